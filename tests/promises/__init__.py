"""What one release promises the next: its database still opens, and its API still answers."""
