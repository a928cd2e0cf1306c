"""The one exception whose message is meant for a person."""


class Refusal(Exception):
    """Bad input or a bad set-up. The message names the cause, and nothing has changed."""

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field
