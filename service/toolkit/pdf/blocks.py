"""The page's measurements, and the blocks of which a document is made. Lengths are in points."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

PAGE_WIDTH, PAGE_HEIGHT = 612, 792
MARGIN = 66
WIDTH = PAGE_WIDTH - 2 * MARGIN
#: A table, list or chart no taller than this is never split between pages.
SHORT = 280


@dataclass(frozen=True)
class TextStyle:
    size: float
    leading: float
    bold: bool = False
    gray: int = 0


@dataclass
class Block:
    """A paragraph, table or picture, measured and waiting for its place on a page."""

    height: float
    draw: Callable[[], object]
    #: If the block may run over a page, how much of it must fit where it starts.
    opening: float | None = None
    space_above: float = 0
    stays_with_next: bool = False
    starts_page: bool = False


def room_needed(blocks: Sequence[Block]) -> float:
    """For the first of these and whatever must stay with it."""
    room = 0.0
    for block in blocks:
        if block.starts_page and room:
            break
        room += block.space_above + (block.opening or block.height)
        if block.opening or not block.stays_with_next:
            break
    return room
