"""Excel workbooks."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

from service import limits
from service.errors import Refusal
from service.tables.sheets import Line, Sheet

#: A real workbook's XML packs about tenfold.
EXPANDED_BYTES = 10 * limits.IMPORT_BYTES
_EXCEL_ROWS = 1_048_576
_COLUMNS = 256
#: Stands for a formula that a program wrote and no spreadsheet has worked out.
UNCALCULATED = "#UNCALCULATED!"


def visible_sheets(content: bytes) -> list[Sheet]:
    import openpyxl

    try:
        _check_size(content)
        with warnings.catch_warnings(action="ignore"):
            values, formulas = (
                openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)
                for data_only in (True, False)
            )
            return [
                Sheet(sheet.title, iter(list(_lines(sheet, formulas[sheet.title]))))
                for sheet in values.worksheets
                if sheet.sheet_state == "visible"
            ]
    except Refusal:
        raise
    # openpyxl lets through whatever its ZIP and XML readers raise.
    except Exception as error:
        raise Refusal(
            "This file is damaged, or is not an Excel workbook. Save it as .xlsx or as CSV."
        ) from error


def _check_size(content: bytes) -> None:
    # zipfile reads no further than the size that a member declares.
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > EXPANDED_BYTES:
            raise Refusal(
                f"This workbook expands to more than {EXPANDED_BYTES // limits.MEGABYTE} MB. "
                "Save only the sheet that is needed, as CSV."
            )


def _lines(values: Any, formulas: Any) -> Iterator[Line]:
    # Some programs declare a size that leaves rows out.
    values.reset_dimensions()
    formulas.reset_dimensions()
    rows = zip(values.iter_rows(), formulas.iter_rows(values_only=True), strict=True)
    for number, (cells, written) in enumerate(rows, 1):
        if number > _EXCEL_ROWS:
            raise ValueError("More rows than a sheet can have.")
        if texts := list(map(_text, cells[:_COLUMNS], written)):
            yield Line(number, texts)


def _text(cell: Any, written: object) -> str:
    value = cell.value
    if value is None:
        # A formula whose result is the empty text has no value either, but it has that type.
        return "" if written is None or cell.data_type in ("s", "str") else UNCALCULATED
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime):
        return (value.date() if value.time() == time.min else value).isoformat()
    return str(value)
