"""PDFs, worded by templates and printed in whatever script people wrote."""
