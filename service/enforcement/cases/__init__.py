"""Enforcement cases: opening them, entering what happens, and their papers."""
