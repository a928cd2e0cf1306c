"""Text files, in whatever encoding and with whatever separator an office saved them."""

import csv
import io
import re
from collections.abc import Iterator

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.toolkit.spreadsheets.sheets import Sheet, SheetRow, within_limits
from workflows.common.decoding import decode

_SEPARATORS = ",;\t|"
#: An accented letter in UTF-8, as Windows-1252 shows it.
_GARBLED = re.compile("Ã[¡-¿]")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?:\r\n|\r|\n)', re.IGNORECASE)


def readings(content: bytes) -> list[Sheet]:
    """The file as each possible separator divides it. Its header tells which is right."""
    # Old DOS programs end a file with Ctrl-Z.
    text = (decode(content) or "").lstrip("\ufeff").rstrip("\x1a\0")
    if not text or "\0" in text:
        raise Refusal("tables.not_a_table")
    if (garbled := _GARBLED.search(text)) and garbled[0].encode("cp1252") in content:
        raise Refusal("tables.mixed_encodings", line=text.count("\n", 0, garbled.start()) + 1)
    if declared := _SEPARATOR_LINE.match(text):
        return [Sheet("", within_limits(_lines(text, declared[1])))]
    return [Sheet("", within_limits(_lines(text, separator))) for separator in _SEPARATORS]


def _lines(text: str, separator: str) -> Iterator[SheetRow]:
    # A narrative may run to many pages.
    csv.field_size_limit(limits.IMPORT_BYTES)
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
        except csv.Error:
            yield SheetRow(number, [], say("tables.stray_quote"))
