"""Audits of the records kept on site, legal holds, and disposal of the Town's copy."""
