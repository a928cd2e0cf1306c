"""Staff accounts, API tokens, and the gate that checks every request."""
