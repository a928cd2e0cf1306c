"""The pages on which staff see a release through."""
