"""Photos of a release, from a form or a text, and the safe copies that people see."""
