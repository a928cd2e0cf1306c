"""A staff form that was sent after its sign-in had ended waits for its author to send it again."""
