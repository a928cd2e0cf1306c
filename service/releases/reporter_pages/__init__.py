"""The public report form, and the pages behind a reporter's private link."""
