"""E-mail to the spill address: reports, and replies to what Spillwire has sent."""
