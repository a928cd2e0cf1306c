"""Finding releases by their words and by filters."""
