"""Texts to the town's number, and the conversation that a text or an e-mail is a turn in."""
