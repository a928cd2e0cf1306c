"""What responders need to know of a facility before they get there."""
