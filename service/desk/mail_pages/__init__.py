"""E-mail that came in, as staff read it and deal with it."""
