"""Who may sign a case's papers: a member of the bylaw's body, or its written delegate."""
