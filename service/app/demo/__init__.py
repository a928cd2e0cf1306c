"""`spillwire demo`: the real service in an invented town, with a sandbox for a provider."""
