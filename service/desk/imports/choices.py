"""What a person has chosen on a preview. It is in the page's address, so nothing is stored."""

from collections.abc import Collection, Mapping

from service.toolkit.spreadsheets.layouts import TITLE_ROWS, Choices, Layout
from workflows.common.text import one_line

_COLUMN = "column."


def chosen_columns(query: Mapping[str, str]) -> dict[str, str]:
    """What the `column_choices` macro sends, for `columns.match`. "?" is no answer yet."""
    asked = {name: value for name, value in query.items() if name.startswith(_COLUMN)}
    return {name.removeprefix(_COLUMN): value for name, value in asked.items() if value != "?"}


def table_choices(query: Mapping[str, str]) -> Choices:
    """Another sheet has another row of headings, and another row has other columns."""
    sheet, row = query.get("sheet", ""), query.get("row", "")
    if sheet != query.get("shown_sheet", sheet):
        return Choices(sheet=sheet)
    columns = chosen_columns(query) if row == query.get("shown_row", row) else {}
    header_row = int(row) if row.isdecimal() and len(row) < 8 else None
    return Choices(columns, sheet, header_row, query.get("hidden", ""))


def without_the_rest(form: Mapping[str, str], settings: Collection[str]) -> dict[str, str]:
    """Only the choices, for the page's address."""
    names = {"sheet", "shown_sheet", "row", "shown_row", "hidden", *settings}
    return {name: text for name, text in form.items() if name in names or name.startswith(_COLUMN)}


def heading_rows(layout: Layout) -> dict[int, str]:
    """By number, the beginning of each row that may be the headings."""
    near = layout.top[: TITLE_ROWS // 2]
    rows = {line.number: line.cells for line in (*near, layout.header) if line.number}
    return {number: one_line(", ".join(filter(None, cells))[:70]) for number, cells in rows.items()}
