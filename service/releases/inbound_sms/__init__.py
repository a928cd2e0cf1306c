"""Texts to the town's number: reports, replies and acknowledgements."""
