"""Who is told for each body, and how."""
