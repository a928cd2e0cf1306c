"""A file's cells, before anything is known of what they mean."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from service import limits
from service.core.errors import Refusal


@dataclass(frozen=True)
class SheetRow:
    #: As a spreadsheet shows it, counting titles and blank rows.
    number: int
    cells: list[str]
    #: Why it could not be read.
    fault: str = ""


@dataclass(frozen=True)
class Sheet:
    name: str
    lines: Iterator[SheetRow]


def within_limits(lines: Iterable[SheetRow]) -> Iterator[SheetRow]:
    """Refuses at the first line too many, before the rest has cost anything."""
    cells = 0
    for count, line in enumerate(lines, 1):
        if count > limits.TABLE_ROWS:
            raise too_large("rows", limits.TABLE_ROWS)
        if (cells := cells + len(line.cells)) > limits.TABLE_CELLS:
            raise too_large("cells", limits.TABLE_CELLS)
        yield line


def too_large(things: str, most: int) -> Refusal:
    return Refusal("tables.too_large", most=most, things=things)
