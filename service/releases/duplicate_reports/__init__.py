"""Reports of one spill. A link changes no alert, message or obligation."""
