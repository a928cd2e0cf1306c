"""Excel workbooks."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from functools import partial
from itertools import chain
from typing import Any

from service import limits
from service.core.errors import Refusal
from service.toolkit.limited_process import LimitedProcess, TooCostly
from service.toolkit.spreadsheets.bare_workbook import Looks, stripped
from service.toolkit.spreadsheets.sheets import Sheet, SheetRow, too_large, within_limits

_EXCEL_ROWS = 1_048_576
_PIECE_BYTES = 256 * 1024
#: A cell and its value, each opened and closed.
_TAGS_PER_CELL = 4
#: Stands for a formula that a program wrote and no spreadsheet has worked out.
UNCALCULATED = "#UNCALCULATED!"
_READER = LimitedProcess()


def visible_sheets(content: bytes) -> list[Sheet]:
    with _reading():
        _check_archive(content)
    try:
        return _READER.run(_sheets, content)
    except TooCostly:
        raise Refusal("workbooks.too_costly") from None


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (Refusal, MemoryError):
        raise
    # openpyxl lets through whatever its ZIP and XML readers raise.
    except Exception as error:
        raise Refusal("workbooks.damaged") from error


def _check_archive(content: bytes) -> None:
    # Counted before the directory is parsed, which for very many entries would be slow.
    if content.count(b"PK\x01\x02") > limits.ARCHIVE_FILES:
        raise Refusal("workbooks.too_many_parts")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > limits.WORKBOOK_EXPANDED_BYTES:
            raise Refusal("workbooks.expands")
        tags = 0
        for member in members:
            # Only these two are expanded no further than the size that a member declares.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise Refusal("workbooks.damaged")
            with archive.open(member) as opened:
                start = opened.read(_PIECE_BYTES)
                # For a clear and quick answer. One that hides further in meets the cap on memory.
                if b"<!ENTITY" in start.replace(b"\0", b""):
                    raise Refusal("workbooks.entities")
                pieces = chain([start], iter(partial(opened.read, _PIECE_BYTES), b""))
                tags += sum(piece.count(b"<") for piece in pieces)
        if tags > _TAGS_PER_CELL * limits.TABLE_CELLS:
            raise too_large("cells", limits.TABLE_CELLS)


def _sheets(content: bytes) -> list[Sheet]:
    import openpyxl

    with _reading(), warnings.catch_warnings(action="ignore"):
        bare, looks = stripped(content)
        values, formulas = (
            openpyxl.load_workbook(io.BytesIO(bare), read_only=True, data_only=data_only)
            for data_only in (True, False)
        )
        sheets = {
            sheet.title: list(within_limits(_lines(sheet, formulas[sheet.title], looks)))
            for sheet in values.worksheets
            if sheet.sheet_state == "visible"
        }
    cells = (cell for lines in sheets.values() for line in lines for cell in line.cells)
    if sum(map(len, cells)) > limits.WORKBOOK_CHARACTERS:
        raise too_large("characters", limits.WORKBOOK_CHARACTERS)
    return [Sheet(title, iter(lines)) for title, lines in sheets.items()]


def _lines(values: Any, formulas: Any, all_looks: dict[str, Looks]) -> Iterator[SheetRow]:
    looks = all_looks[values._worksheet_path]
    # Some programs declare a size that leaves rows out.
    values.reset_dimensions()
    formulas.reset_dimensions()
    rows = zip(values.iter_rows(), formulas.iter_rows(values_only=True), strict=True)
    #: For each column, the last row of its latest merged cell, and that cell's text.
    carried: dict[int, tuple[int, str]] = {}
    for number, (cells, written) in enumerate(rows, 1):
        if number > _EXCEL_ROWS:
            raise ValueError("More rows than a sheet can have.")
        texts = list(map(_text, cells[: limits.TABLE_COLUMNS], written))
        filled, banner = [at for at, text in enumerate(texts) if text.strip()], range(0)
        # A body merged down its contacts is each one's. Nothing is filled sideways.
        for across, last_row in looks.merges.get(number, ()):
            carried[across.start] = last_row, "".join(texts[across.start : across.start + 1])
            banner = across if filled == [across.start] else banner
        # A row with nothing of its own is a gap, or the lower half of a tall one.
        if filled:
            for at, (last_row, text) in carried.items():
                if number <= last_row:
                    texts += [""] * (at + 1 - len(texts))
                    texts[at] = text
            yield SheetRow(number, texts, hidden=number in looks.hidden_rows, banner=banner)


def _text(cell: Any, written: object) -> str:
    value = cell.value
    if value is None:
        # A formula whose result is the empty text has no value either, but it has that type.
        return "" if written is None or cell.data_type in ("s", "str") else UNCALCULATED
    if isinstance(value, float):
        # A spreadsheet shows 15 digits, and so never 0.30000000000000004.
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime):
        return (value.date() if value.time() == time.min else value).isoformat()
    return str(value)
