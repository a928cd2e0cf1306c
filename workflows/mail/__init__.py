"""What an e-mail says, and whether to believe who sent it."""
