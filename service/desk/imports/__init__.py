"""Imports by upload, with a preview."""
