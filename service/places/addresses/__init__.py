"""The town's list of addresses: importing it, and finding an address in typed words."""
