"""A message is a row, written in the transaction that caused it and sent at least once."""
