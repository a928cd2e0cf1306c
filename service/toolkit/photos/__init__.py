"""Photos of a release or a complaint, and the safe copies that people see."""
