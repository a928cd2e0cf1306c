"""The people and companies named in cases and permits, each kept once."""
