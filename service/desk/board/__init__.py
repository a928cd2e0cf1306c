"""The board of what is due or late, with its digest and calendar."""
