"""Releases (§ 290-9): the report, its notices, its written confirmation and its record."""
