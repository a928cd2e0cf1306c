"""Sheets of mailing labels: Avery 5160, three across and ten down."""

from collections.abc import Iterable

from service.toolkit.pdf.rows import MARGIN, Page, PageRow, words
from service.toolkit.pdf.typesetting import Style, TextLine, typeset

_ACROSS, _DOWN = 3, 10
_LEFT, _TOP = 13.5, 36
_WIDTH, _HEIGHT, _PITCH = 189, 72, 198
#: Printers feed a sheet a little askew.
_SIDE, _EDGE = 9, 5
_SIZES = (10.5, 10, 9.5, 9, 8.5, 8, 7.5, 7, 6.5, 6, 5.5, 5)
#: Down to this size, smaller type is better than a broken line of an address.
_SMALLEST_UNBROKEN = 8


def label_sheets(labels: Iterable[object]) -> list[Page]:
    sheets: list[Page] = []
    for number, label in enumerate(labels):
        down, across = divmod(number % (_ACROSS * _DOWN), _ACROSS)
        if not down and not across:
            sheets.append([])
        lines = _fitted(words(label))
        leading = lines[0].style.leading
        x = _LEFT + across * _PITCH + _SIDE - MARGIN
        top = _TOP + down * _HEIGHT + (_HEIGHT - leading * len(lines)) / 2
        sheets[-1] += [
            (top + index * leading, PageRow(leading, [(x, line)]))
            for index, line in enumerate(lines)
        ]
    return sheets


def _fitted(label: str) -> list[TextLine]:
    given = [line for line in label.splitlines() if line.strip()]
    for size in _SIZES:
        style = Style(size, size * 1.15)
        lines = typeset("\n".join(given), style, _WIDTH - 2 * _SIDE)
        most = int((_HEIGHT - 2 * _EDGE) / style.leading)
        if len(lines) <= most and (len(lines) <= max(len(given), 1) or size <= _SMALLEST_UNBROKEN):
            return lines
    # The end is what gets a letter there, so the cut is made, and shown, above it.
    return [*lines[: most - 4], *typeset("…", style, _WIDTH), *lines[-3:]]
