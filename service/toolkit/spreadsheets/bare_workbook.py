"""A workbook without its trimmings.

openpyxl refuses a whole workbook over a filter, a font or a print area that it does not expect,
and other programs write many such. None of them bears on what a cell holds.
"""

import io
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from xml.etree import ElementTree

from service import limits
from service.toolkit.spreadsheets.sheets import position

_SHEET = re.compile(rb"<((?:\w+:)?)worksheet\b[^>]*>")
_ROW = re.compile(rb"<(?:\w+:)?row\b([^<>]*)>")
_NUMBER = re.compile(rb"""\sr=["'](\d{1,7})["']""")
_HIDDEN = re.compile(rb"""\s(hidden=["'](1|true)|ht=["']0(\.0+)?)["']""")
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})["']""")
_NEEDLESS = re.compile(r"docProps/|xl/(chartsheets|externalLinks|media|worksheets/_rels)/")
#: What tells a date from a number, and where the sheets are.
_KEPT = {
    "xl/styles.xml": {"numFmts": None, "cellXfs": "numFmtId"},
    "xl/workbook.xml": {"workbookPr": "date1904", "sheets": None},
}


@dataclass
class Looks:
    """What openpyxl does not tell of a sheet in read-only mode, which keeps a large one cheap."""

    hidden_rows: set[int] = field(default_factory=set)
    #: By first row, the positions and the last row of each merged cell.
    merges: dict[int, list[tuple[range, int]]] = field(default_factory=dict)


def stripped(content: bytes) -> tuple[bytes, dict[str, Looks]]:
    """Also each sheet's looks, by the name of its part."""
    bare, looks = io.BytesIO(), defaultdict[str, Looks](Looks)
    with (
        zipfile.ZipFile(io.BytesIO(content)) as whole,
        zipfile.ZipFile(bare, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as kept,
    ):
        for name in dict.fromkeys(whole.namelist()):
            if _NEEDLESS.match(name):
                continue
            part = whole.read(name)
            if name in _KEPT:
                part = _only(part, _KEPT[name])
            elif sheet := _SHEET.search(part, 0, 10_000):
                looks[name], part = _looks(part), _only_cells(part, sheet)
            kept.writestr(name, part)
    return bare.getvalue(), looks


def _only(part: bytes, wanted: dict[str, str | None]) -> bytes:
    """Those elements: whole, or with only the attribute that is named."""
    root = ElementTree.fromstring(part)
    root[:] = [each for each in root if each.tag.rpartition("}")[2] in wanted]
    root.attrib = {}
    for each in root:
        if attribute := wanted[each.tag.rpartition("}")[2]]:
            for inner in (each, *each):
                inner.attrib = {name: v for name, v in inner.attrib.items() if name == attribute}
            for inner in each:
                del inner[:]
    return bytes(ElementTree.tostring(root))


def _only_cells(part: bytes, sheet: re.Match[bytes]) -> bytes:
    opening, closing = b"<%ssheetData" % sheet[1], b"</%ssheetData>" % sheet[1]
    if (end := part.rfind(closing)) < 0:
        # Empty, or cut short, which the parser must still find out.
        return part
    cells = part[part.index(opening) : end]
    return b"%s%s%s</%sworksheet>" % (part[: sheet.end()], cells, closing, sheet[1])


def _looks(part: bytes) -> Looks:
    looks, number = Looks(), 0
    for row in _ROW.finditer(part):
        number = int(given[1]) if (given := _NUMBER.search(row[1])) else number + 1
        if _HIDDEN.search(row[1]):
            looks.hidden_rows.add(number)
    for first, first_row, last, last_row in _MERGED.findall(part):
        across = range(position(first.decode()), position(last.decode()) + 1)
        if across.start < limits.TABLE_COLUMNS:
            looks.merges.setdefault(int(first_row), []).append((across, int(last_row)))
    return looks
