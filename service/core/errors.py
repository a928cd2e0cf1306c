"""The one exception whose message is meant for a person."""

from typing import Any, Self

from service.core.glossary import say
from service.core.languages import readers, speaking


class Refusal(Exception):
    """Bad input or a bad set-up. The message names the cause, and nothing has changed."""

    def __init__(self, name: str, /, *, field: str | None = None, **context: Any) -> None:
        """`name` is the sentence's "table.key" in the glossary."""
        with speaking(readers().code):
            super().__init__(say(name, **context))
        self.field = field

    @classmethod
    def worded(cls, words: str, field: str | None = None) -> Self:
        return cls("refusal.worded", words=words, field=field)

    def __reduce__(self) -> tuple[Any, ...]:
        """It may come back from a limited process."""
        return self.worded, (str(self), self.field)
