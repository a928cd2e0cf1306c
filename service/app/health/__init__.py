"""Whether alerts can go out, and if not, why."""
