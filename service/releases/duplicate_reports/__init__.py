"""Reports of one spill. A link alone changes no alert, message or obligation."""
