"""The spatial index: one indexed number for each shape, alike on both databases.

Grids of ever larger cells lie over the earth. A shape belongs to the finest grid whose cells are
as large as it is, in the cell of its south-west corner. So whatever touches a box is in that box's
cells, or one cell to the south or west, and each row of those is one range of the index.
"""

import sqlalchemy as sa

from service.places.shapes.models import ImportStage, Source, StoredShape

#: West, south, east and north.
Box = tuple[float, float, float, float]

_CELL_DEGREES = (0.002, 0.016, 0.128, 360.0)
_SPAN = 1 << 20
#: Past this many rows, one wide range is cheaper than many narrow ones.
_MOST_ROWS = 16


def cell_of(box: Box) -> int:
    west, south, east, north = box
    size = max(east - west, north - south)
    level = next(level for level, degrees in enumerate(_CELL_DEGREES) if size <= degrees)
    return _cell(level, *_row_and_column(level, south, west))


def touching(model: type[StoredShape], box: Box) -> sa.ColumnElement[bool]:
    """The live shapes whose own boxes touch this one."""
    west, south, east, north = box
    ranges = []
    for level, degrees in enumerate(_CELL_DEGREES):
        bottom, left = _row_and_column(level, south - degrees, west - degrees)
        top, right = _row_and_column(level, north, east)
        rows = [(row, row) for row in range(bottom, top + 1)]
        for first, last in rows if len(rows) <= _MOST_ROWS else [(bottom, top)]:
            ranges.append(model.cell.between(_cell(level, first, left), _cell(level, last, right)))
    return sa.and_(
        sa.or_(*ranges),
        model.west <= east,
        model.east >= west,
        model.south <= north,
        model.north >= south,
        is_live(model),
    )


def is_live(model: type[StoredShape]) -> sa.ColumnElement[bool]:
    live = sa.select(Source.id).where(Source.stage == ImportStage.LIVE).correlate(None)
    return model.source_id.in_(live)


def _row_and_column(level: int, latitude: float, longitude: float) -> tuple[int, int]:
    degrees = _CELL_DEGREES[level]
    return max(0, int((latitude + 90) // degrees)), max(0, int((longitude + 180) // degrees))


def _cell(level: int, row: int, column: int) -> int:
    return (level * _SPAN + row) * _SPAN + column
