"""Gathering all that is wrong with a file, so that it can be mended in one go."""

from collections.abc import Iterator
from contextlib import contextmanager

from service.core.errors import Refusal
from service.core.glossary import say

ROWS_SHOWN = 20


class Problems:
    def __init__(self) -> None:
        self._causes: dict[int, str] = {}

    def add(self, row: int, cause: str) -> None:
        self._causes.setdefault(row, cause)

    @contextmanager
    def in_row(self, row: int) -> Iterator[None]:
        """Note a refusal against this row, and go on to the next."""
        try:
            yield
        except Refusal as refusal:
            self.add(row, str(refusal))

    def refuse_if_any(self) -> None:
        if not self._causes:
            return
        rows = sorted(self._causes)
        lines = [say("tables.row", row=row, cause=self._causes[row]) for row in rows[:ROWS_SHOWN]]
        if more := rows[ROWS_SHOWN:]:
            lines.append(say("tables.more_rows", rows=more))
        raise Refusal.worded("\n".join([say("tables.nothing_imported"), *lines]))


def quoted(value: str) -> str:
    """A cell, short enough for a message."""
    return f'"{value}"' if len(value) <= 60 else f'"{value[:57]}..."'
