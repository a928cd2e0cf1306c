"""Every word that a person reads: pages, messages, documents and their static files."""
