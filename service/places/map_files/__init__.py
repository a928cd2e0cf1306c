"""Reading map files of every usual format."""
