"""The bylaws as pure functions: no Flask, SQL, I/O or clock."""
