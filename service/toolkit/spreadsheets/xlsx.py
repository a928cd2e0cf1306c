"""A table as an Excel workbook. openpyxl keeps its rows in a temporary file, not in memory."""

import re
import tempfile
from collections.abc import Iterator
from datetime import date, datetime, tzinfo
from itertools import chain, islice
from typing import Any

from service import limits
from service.toolkit.spreadsheets.writing import PIECE_BYTES, Listing, Value
from workflows.common.text import clean

_ROWS_MEASURED = 100
_ROWS_TO_A_PIECE = 500
_NARROWEST, _WIDEST = 10, 50
# Excel reads "_x0041_" as "A".
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


def xlsx_pieces(listing: Listing, zone: tzinfo) -> Iterator[bytes]:
    """No byte is ready before the last row. Empty pieces show meanwhile that it is a long one."""
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    book.properties.creator = "Spillwire"
    sheet = book.create_sheet(listing.title)
    sheet.freeze_panes = "A2"
    rows = iter(listing.rows)
    first = list(islice(rows, _ROWS_MEASURED))
    for at, column in enumerate(zip(listing.headings, *first, strict=True), 1):
        width = max(map(_width, column)) + 3
        sheet.column_dimensions[get_column_letter(at)].width = min(max(width, _NARROWEST), _WIDEST)
    headings = [_cell(sheet, heading, zone) for heading in listing.headings]
    for cell in headings:
        cell.font = Font(name="Calibri", size=11, bold=True)
    sheet.append(headings)
    with tempfile.TemporaryFile() as saved:
        try:
            for number, row in enumerate(chain(first, rows), 1):
                sheet.append([_cell(sheet, value, zone) for value in row])
                if number % _ROWS_TO_A_PIECE == 0:
                    yield b""
        finally:
            # Only saving removes openpyxl's temporary file, so an abandoned download is saved too.
            book.save(saved)
        saved.seek(0)
        while piece := saved.read(PIECE_BYTES):
            yield piece


def _width(value: Value) -> int:
    # A date in too narrow a column shows as ####, and the first rows may have none to measure.
    return len("yyyy-mm-dd hh:mm") if value is None or isinstance(value, date) else len(str(value))


def _cell(sheet: Any, value: Value, zone: tzinfo) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if isinstance(value, datetime):
        cell = WriteOnlyCell(sheet, value.astimezone(zone).replace(tzinfo=None, microsecond=0))
        cell.number_format = "yyyy-mm-dd hh:mm"
        return cell
    if isinstance(value, str) and value:
        cell = WriteOnlyCell(sheet, _LIKE_AN_ESCAPE.sub("_x005F_", _fitted(clean(value))))
        # openpyxl takes "=1+1" for a formula. The prefix keeps it text when the cell is edited.
        cell.data_type, cell.quotePrefix = "s", True
        return cell
    return None if value == "" else value


def _fitted(text: str) -> str:
    """Excel counts two-byte units, and an emoji is two of those."""
    units, most_bytes = text.encode("utf-16-le"), 2 * limits.WORKBOOK_CELL_CHARACTERS
    if len(units) <= most_bytes:
        return text
    return units[: most_bytes - 2].decode("utf-16-le", errors="ignore") + "…"
