"""The facility register's pages, posters and the operator's own page."""
