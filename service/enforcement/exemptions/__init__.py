"""§ 290-7: the exempt flows, and the notices, approvals, permits and emergencies behind them."""
