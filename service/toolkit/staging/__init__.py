"""Writing a large import out of sight, without keeping reports waiting."""
