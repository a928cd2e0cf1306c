"""The Commission's own pages: its meetings, its fees' account, and checking a place."""
