"""Complaints from the public, and opening a case from one or from any other record."""
