"""Dates, deadlines, text and the other values that every bylaw's rules share."""
