"""Sheets of mailing labels: Avery 5160, three across and ten down."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from service.toolkit.pdf.blocks import TextStyle

if TYPE_CHECKING:
    from service.toolkit.pdf.pages import Pages

_ACROSS, _DOWN = 3, 10
_LEFT, _TOP = 13.5, 36
_WIDTH, _HEIGHT, _PITCH = 189, 72, 198
#: Printers feed a sheet a little askew.
_SIDE, _EDGE = 9, 5
_SIZES = (10.5, 10, 9.5, 9, 8.5, 8, 7.5, 7, 6.5, 6, 5.5, 5)
#: Down to this size, smaller type is better than a broken line of an address.
_SMALLEST_UNBROKEN = 8


def draw_labels(pdf: "Pages", labels: Iterable[str]) -> None:
    for number, label in enumerate(labels):
        down, across = divmod(number % (_ACROSS * _DOWN), _ACROSS)
        if number and not down and not across:
            pdf.add_page()
        lines, style = _fitted(pdf, label)
        pdf.set_y(_TOP + down * _HEIGHT + (_HEIGHT - style.leading * len(lines)) / 2)
        pdf.put("\n".join(lines), style, _LEFT + across * _PITCH + _SIDE, _WIDTH - _SIDE)


def _fitted(pdf: "Pages", label: str) -> tuple[list[str], TextStyle]:
    given = [line for line in label.splitlines() if line.strip()]
    for size in _SIZES:
        style = TextStyle(size, size * 1.15)
        lines = pdf.wrap("\n".join(given), style, _WIDTH - 2 * _SIDE)
        most = int((_HEIGHT - 2 * _EDGE) / style.leading)
        if len(lines) <= most and (len(lines) <= max(len(given), 1) or size <= _SMALLEST_UNBROKEN):
            return lines, style
    # The end is what gets a letter there, so the cut is made, and shown, above it.
    return [*lines[: most - 4], "…", *lines[-3:]], style
