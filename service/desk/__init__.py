"""The staff's pages: the board, and each release with what can be done about it."""
