"""Staff's views across every kind of record: the board, statistics, exports and imports."""
