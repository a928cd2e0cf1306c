"""The town's addresses, and where a record is among them."""
