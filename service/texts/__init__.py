"""Texts to the town's number."""
