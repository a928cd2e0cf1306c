"""Setting up on-call rotations, swapping turns, and their calendars."""
