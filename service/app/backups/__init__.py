"""One file that holds a whole SQLite installation: taking it, checking it and restoring it."""
