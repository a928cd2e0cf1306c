"""An Excel workbook that is sent while it is written.

openpyxl makes the workbook, with its styles and heading row. The rows are spliced into it here,
because its write-only mode yields no byte until the last row is in a temporary file.
"""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from itertools import chain, islice
from math import isfinite
from xml.sax.saxutils import escape

from service import limits
from service.toolkit.spreadsheets.writing import PIECE_BYTES, Listing, Value
from workflows.common.text import clean

_SHEET = "xl/worksheets/sheet1.xml"
_EPOCH, _DAY = datetime(1899, 12, 30), timedelta(days=1)  # noqa: DTZ001
_ROWS_MEASURED = 100
_NARROWEST, _WIDEST = 10, 50
# Excel reads "_x0041_" as "A".
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


@dataclass(frozen=True)
class _Styles:
    text: int
    day: int
    moment: int


class _Outlet(io.BytesIO):
    """Cannot seek, so that zipfile never goes back to what has been sent."""

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def drain(self) -> bytes:
        piece = self.getvalue()
        self.seek(0)
        self.truncate()
        return piece

    def is_full(self) -> bool:
        return super().tell() >= PIECE_BYTES


def xlsx_pieces(listing: Listing, zone: tzinfo) -> Iterator[bytes]:
    rows = iter(listing.rows)
    first = list(islice(rows, _ROWS_MEASURED))
    parts, styles, letters = _empty_workbook(listing, first)
    head, end, tail = parts.pop(_SHEET).partition(b"</sheetData>")
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
        with archive.open(_SHEET, "w") as sheet:
            sheet.write(re.sub(rb"<dimension [^>]*>", b"", head))
            for number, row in enumerate(chain(first, rows), 2):
                cells = "".join(
                    f'<c r="{letter}{number}"{_cell(value, styles, zone)}</c>'
                    for letter, value in zip(letters, row, strict=True)
                    if value is not None and value != ""
                )
                sheet.write(f'<row r="{number}">{cells}</row>'.encode())
                if outlet.is_full():
                    yield outlet.drain()
            sheet.write(end + tail)
    yield outlet.drain()


def _empty_workbook(
    listing: Listing, sample: list[Sequence[Value]]
) -> tuple[dict[str, bytes], _Styles, list[str]]:
    from openpyxl import Workbook
    from openpyxl.cell import Cell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook()
    book.properties.creator = "Spillwire"
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = listing.title, "A2"
    letters = [get_column_letter(at + 1) for at in range(len(listing.headings))]
    for at, heading in enumerate(listing.headings):
        sheet.cell(1, at + 1, heading).font = Font(name="Calibri", size=11, bold=True)
        longest = max(map(_width, (heading, *(row[at] for row in sample))))
        sheet.column_dimensions[letters[at]].width = min(max(longest + 3, _NARROWEST), _WIDEST)

    def style(number_format: str, *, is_text: bool = False) -> int:
        cell = Cell(sheet, row=1, column=1)
        # The prefix keeps text from becoming a formula or a number when someone edits the cell.
        cell.number_format, cell.quotePrefix = number_format, is_text
        return cell.style_id

    styles = _Styles(style("General", is_text=True), style("yyyy-mm-dd"), style("yyyy-mm-dd hh:mm"))
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as archive:
        return {name: archive.read(name) for name in archive.namelist()}, styles, letters


def _width(value: Value) -> int:
    # A date in too narrow a column shows as ####, and the first rows may have none to measure.
    return len("yyyy-mm-dd hh:mm") if value is None or isinstance(value, date) else len(str(value))


def _cell(value: Value, styles: _Styles, zone: tzinfo) -> str:
    if isinstance(value, datetime):
        local = value.astimezone(zone).replace(tzinfo=None, microsecond=0)
        return f' s="{styles.moment}"><v>{(local - _EPOCH) / _DAY}</v>'
    if isinstance(value, date):
        return f' s="{styles.day}"><v>{(value - _EPOCH.date()).days}</v>'
    if isinstance(value, int | float) and isfinite(value):
        return f"><v>{value}</v>"
    text = escape(_LIKE_AN_ESCAPE.sub("_x005F_", _fitted(clean(str(value)))))
    return f' s="{styles.text}" t="inlineStr"><is><t>{text}</t></is>'


def _fitted(text: str) -> str:
    if (
        len(text) * 2 <= limits.WORKBOOK_CELL_CHARACTERS
        or len(units := text.encode("utf-16-le")) <= limits.WORKBOOK_CELL_CHARACTERS * 2
    ):
        return text
    return (
        units[: (limits.WORKBOOK_CELL_CHARACTERS - 1) * 2].decode("utf-16-le", errors="ignore")
        + "…"
    )
