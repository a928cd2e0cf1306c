"""Every legal clock as a row, and the timers that act on them."""
