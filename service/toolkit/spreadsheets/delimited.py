"""Text files, in whatever encoding and with whatever separator an office saved them."""

import codecs
import csv
import io
import re
from collections.abc import Iterator

from service.core.errors import Refusal
from service.toolkit.spreadsheets.sheets import Sheet, SheetRow, within_limits

_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?:\r\n|\r|\n)', re.IGNORECASE)
# UTF-32 comes first, since its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_UTF8_LETTER = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|\xe2\x80[\x80-\xbf]")
_SAVE_AGAIN = "Save it as CSV UTF-8 or as an Excel workbook (.xlsx)."


def readings(content: bytes) -> list[Sheet]:
    """The file as each possible separator divides it. Its header tells which is right."""
    # Old DOS programs end a file with Ctrl-Z.
    text = _decode(content).lstrip("\ufeff").rstrip("\x1a\0")
    if "\0" in text:
        raise Refusal(f"This file is not a table. {_SAVE_AGAIN}")
    if declared := _SEPARATOR_LINE.match(text):
        return [Sheet("", within_limits(_lines(text, declared[1])))]
    return [Sheet("", within_limits(_lines(text, separator))) for separator in _SEPARATORS]


def _decode(content: bytes) -> str:
    encoding = _encoding(content)
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding.startswith(("utf-16", "utf-32")):
            raise Refusal(f"The file is cut short or damaged. {_SAVE_AGAIN}") from error
        row = len((error.object[: error.start] + b".").splitlines())
        raise Refusal(
            f"Row {row}: a character here is not in the same encoding as the rest of the file. "
            f"{_SAVE_AGAIN}"
        ) from error


def _encoding(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    start = content[:200]
    for encoding, high_bytes in (("utf-16-le", start[1::2]), ("utf-16-be", start[::2])):
        if high_bytes.count(0) > len(start) / 3:
            return encoding
    try:
        content.decode()
    except UnicodeDecodeError:
        # Read as Windows-1252, a file that is partly UTF-8 would have its names garbled.
        if not _UTF8_LETTER.search(content) or b"\0" in content:
            return "latin-1" if b"\0" in content else "cp1252"
    return "utf-8"


def _lines(text: str, separator: str) -> Iterator[SheetRow]:
    unpadded = re.sub(rf'" +(?={re.escape(separator)}|\r|\n|$)', '"', text)
    # Strict, or one stray quotation mark would swallow the rows below it.
    reader = csv.reader(
        io.StringIO(re.sub("\r+\n", "\n", unpadded), newline=None),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
    )
    number = 0
    while True:
        number += 1
        try:
            # Excel may write a million empty rows below a table.
            if any(cells := next(reader)):
                yield SheetRow(number, cells)
        except StopIteration:
            return
        except csv.Error as error:
            too_long = "field limit" in str(error)
            fault = "A cell is too long, or a" if too_long else "A"
            yield SheetRow(number, [], f"{fault} quotation mark is unclosed or out of place.")
