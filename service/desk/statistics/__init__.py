"""Statistics for a period, on a page and as a PDF."""
