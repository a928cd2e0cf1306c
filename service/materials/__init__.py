"""The materials that a town adds to the built-in catalogue."""
