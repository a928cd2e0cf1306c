"""Filings with the Conservation Commission, from application to certificate of compliance."""
