"""Calls to the spill line: put through to a person, or else taken down by speech."""
