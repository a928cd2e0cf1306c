"""The formats in which a table can be downloaded."""

from service.toolkit.spreadsheets.writing import csv_pieces
from service.toolkit.spreadsheets.xlsx import xlsx_pieces

#: By extension: what writes it, and its content type.
FORMATS = {
    "csv": (csv_pieces, "text/csv; charset=utf-8"),
    "xlsx": (xlsx_pieces, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}
