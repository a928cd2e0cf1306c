"""The dispatch screen: a page for the wall, behind a link that can only read."""
