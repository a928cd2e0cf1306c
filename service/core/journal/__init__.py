"""Records, and what each one keeps: its journal, its attachments and its private links."""
