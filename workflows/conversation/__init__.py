"""The conversation by text. `machine.py` has its table."""
