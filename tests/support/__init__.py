"""Stand-ins for the outside world, all on loopback."""
