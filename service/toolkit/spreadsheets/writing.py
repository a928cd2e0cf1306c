"""A table on its way out, a piece at a time, so that its length costs no memory."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, tzinfo

from workflows.common.text import clean, visible

Value = str | int | float | date | datetime | None

#: About how much is gathered before it is handed on.
PIECE_BYTES = 64 * 1024
# A spreadsheet drops the leading zero of a ZIP code, and rounds a long number.
_MISREAD_AS_NUMBER = re.compile(r"0\d+|\d{10,}")


@dataclass(frozen=True)
class Listing:
    title: str
    headings: Sequence[str]
    #: Read once, as the file is written.
    rows: Iterable[Sequence[Value]]


def csv_pieces(listing: Listing, zone: tzinfo) -> Iterator[bytes]:
    """UTF-8 with the mark, without which Excel reads it as Windows-1252."""
    buffer = io.StringIO()
    buffer.write("\ufeff")
    csv.writer(buffer).writerow(listing.headings)
    # All text is quoted, since some programs also split an unquoted cell at a semicolon or a tab.
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    for row in listing.rows:
        writer.writerow([_cell(value, zone) for value in row])
        if buffer.tell() >= PIECE_BYTES:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def looks_like_formula(text: str) -> bool:
    """Spreadsheets pass over spaces and invisible marks, and some accept full-width signs."""
    if text[:1].isalnum():
        return False
    return visible(text).lstrip().lstrip("'").startswith(("=", "+", "-", "@"))


def _cell(value: Value, zone: tzinfo) -> Value:
    if isinstance(value, str):
        text = clean(value)
        is_risky = looks_like_formula(text) or _MISREAD_AS_NUMBER.fullmatch(text)
        return f"'{text}" if is_risky else text
    if isinstance(value, datetime):
        return value.astimezone(zone).replace(tzinfo=None).isoformat(" ", "seconds")
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value
