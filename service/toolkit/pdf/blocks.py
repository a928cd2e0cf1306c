"""The page's measurements, and the blocks of which a document is made. Lengths are in points."""

from collections.abc import Callable, Iterator, Sequence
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
    #: The small print, and its language, from the page that this block starts.
    footer: tuple[list[str], str] | None = None


def room_needed(run: Sequence[Block]) -> float:
    return sum(block.space_above + (block.opening or block.height) for block in run)


def runs(blocks: Sequence[Block], page: float) -> Iterator[list[Block]]:
    """The blocks that stay together, as far as a page can hold them."""
    run: list[Block] = []
    for block in blocks:
        is_joined = run and run[-1].stays_with_next and not (run[-1].opening or block.starts_page)
        if run and not (is_joined and room_needed([*run, block]) <= page):
            yield run
            run = []
        run.append(block)
    if run:
        yield run
