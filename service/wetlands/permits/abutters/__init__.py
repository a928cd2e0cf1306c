"""A filing's abutters: the neighbors who must be given notice of it."""
