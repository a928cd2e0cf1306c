"""A file's cells, before anything is known of what they mean."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    #: As a spreadsheet shows it, counting titles and blank rows.
    number: int
    cells: list[str]
    #: Why it could not be read.
    fault: str = ""


@dataclass(frozen=True)
class Sheet:
    name: str
    lines: Iterator[Line]
