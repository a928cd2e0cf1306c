"""§ 290-9: who is told of a release, by when, and what is then owed."""
