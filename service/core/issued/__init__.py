"""What was signed, served or sent, and whether the facts that it rested on still hold."""
