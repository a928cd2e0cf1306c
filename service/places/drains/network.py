"""A network whose every way out is worked out already. Asking it needs no library and no SQL."""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from typing import NamedTuple

from service.places.drains.answers import Spot
from service.places.drains.graph import (
    SAME_OUTFALL_FEET,
    Concern,
    Flat,
    Link,
    Node,
    length_of,
    nearest_on,
)

#: Nothing is traced from a drain that is farther from the spill than this.
REACH_FEET = 400
#: With the nearest basin farther than this, the ground may slope to somewhere else.
_NEAR_FEET = 150
VAGUE_FEET = 165
#: A point this close to a pipe, and not at a basin, is on the pipe.
_ON_PIPE_FEET, _AT_BASIN_FEET = 3, 15
_CELL_FEET = 200


class Grid:
    """Which numbered things pass through each square."""

    def __init__(self, lines: Iterable[tuple[int, tuple[complex, ...]]]) -> None:
        cells: dict[tuple[int, int], dict[int, None]] = {}
        for number, line in lines:
            for a, b in pairwise(line):
                steps = math.ceil(abs(b - a) / _CELL_FEET) or 1
                for start, end in pairwise(a + (b - a) * n / steps for n in range(steps + 1)):
                    for cell in product(*_spans(start, end)):
                        cells.setdefault(cell, {})[number] = None
        self._cells = {cell: tuple(numbers) for cell, numbers in cells.items()}

    def within(self, corner: complex, opposite: complex) -> set[int]:
        """All that is in the box, and some that is beside it."""
        columns, rows = _spans(corner, opposite)
        cells: Iterable[tuple[int, int]] = product(columns, rows)
        if len(columns) * len(rows) > len(self._cells):
            cells = (cell for cell in self._cells if cell[0] in columns and cell[1] in rows)
        return {number for cell in cells for number in self._cells.get(cell, ())}

    def around(self, at: complex, feet: float) -> set[int]:
        return self.within(at - complex(feet, feet), at + complex(feet, feet))


def _spans(a: complex, b: complex) -> tuple[range, range]:
    def span(one: float, other: float) -> range:
        return range(int(min(one, other) // _CELL_FEET), int(max(one, other) // _CELL_FEET) + 1)

    return span(a.real, b.real), span(a.imag, b.imag)


class Start(NamedTuple):
    """Where a spill gets into the pipes."""

    #: For a start on a pipe, a node that is in no network. None if no way leads on.
    node: Node | None
    #: The entries near it, with their distances, nearest first.
    entries: list[tuple[float, int]]
    concerns: list[Concern]
    #: Where its flow may come out, the likeliest first.
    outfalls: tuple[int, ...] = ()

    @property
    def is_sure(self) -> bool:
        return bool(self.node and self.node.is_sure and not self.concerns)


class Network:
    def __init__(
        self, flat: Flat, nodes: list[Node], pipes: list[Link], entries: list[int], order: list[int]
    ) -> None:
        """Each of `pipes` points the way that its flow is taken to go."""
        self.flat, self.nodes, self.pipes, self.entries = flat, nodes, pipes, entries
        #: Each node after the one that it drains to.
        self.order = order
        self.pipe_grid = Grid((number, pipe.line) for number, pipe in enumerate(pipes))
        self._entry_grid = Grid((index, (nodes[index].at,) * 2) for index in entries)
        #: By outfall, the entries and the pipes that may drain to it.
        self.entries_above: dict[int, list[int]] = {}
        self.pipes_above: dict[int, list[int]] = {}
        for index in entries:
            for outfall in nodes[index].outfalls:
                self.entries_above.setdefault(outfall, []).append(index)
        for number, pipe in enumerate(pipes):
            for outfall in nodes[pipe.target].outfalls:
                self.pipes_above.setdefault(outfall, []).append(number)
        ends = {index for node in nodes if node.way for index in node.outfalls}
        self._outfall_grid = Grid((index, (nodes[index].at,) * 2) for index in ends)

    def start(self, spot: Spot) -> Start:
        at = self.flat.at(spot.latitude, spot.longitude)
        near = self._nearest(self._entry_grid, at, REACH_FEET)
        feet = near[0][0] if near else math.inf
        # Water may run past the nearest basin, and the spill may not be quite at the point.
        margin = min(feet, _NEAR_FEET / 2) + 2 * min(spot.within_feet, VAGUE_FEET) + 5
        rivals = [self.nodes[index] for far, index in near if far <= feet + margin]
        concerns = [Concern("vague", spot.within_feet)] if spot.within_feet > VAGUE_FEET else []
        node = next((each for each in rivals if each.outfalls), None)
        is_exact = spot.within_feet <= _ON_PIPE_FEET
        if is_exact and feet > _AT_BASIN_FEET and (found := self._on_pipe(at, _ON_PIPE_FEET)):
            node, rivals = found[1], rivals if feet <= _NEAR_FEET else []
        elif feet > _NEAR_FEET and (found := self._on_pipe(at, min(feet / 2, REACH_FEET))):
            node, rivals = found[1], []
            concerns.append(Concern("no_basin", found[0]))
        elif near and feet > _NEAR_FEET:
            concerns.append(Concern("far", feet))
        if node is None:
            return Start(None, near, concerns)
        outfalls = self._outfalls_of([node, *rivals])
        if len(outfalls) > len(node.outfalls):
            concerns.append(Concern("rival"))
        if not all(each.outfalls for each in rivals):
            concerns.append(Concern("loose_rival"))
        return Start(node, near, concerns, outfalls)

    def path_from(self, node: Node) -> Iterator[Link]:
        while node.way:
            yield node.way
            node = self.nodes[node.way.target]

    def concerns_below(self, node: Node) -> list[Concern]:
        concerns = [Concern("fork")] if len(node.outfalls) > 1 else []
        turned = set()
        for link in self.path_from(node):
            # However many laterals cut a pipe into lengths, it is one pipe.
            concerns += () if link.part in turned else link.concerns
            concerns += self.nodes[link.target].concerns
            turned |= {link.part} if link.concerns and link.part is not None else set()
        return concerns

    def outfalls_near(self, at: complex, feet: float) -> list[tuple[float, int]]:
        return self._nearest(self._outfall_grid, at, feet)

    def is_one_place(self, one: int, other: int) -> bool:
        return abs(self.nodes[one].at - self.nodes[other].at) <= SAME_OUTFALL_FEET

    def _outfalls_of(self, nodes: list[Node]) -> tuple[int, ...]:
        outfalls: list[int] = []
        for outfall in (index for node in nodes for index in node.outfalls):
            if not any(self.is_one_place(outfall, known) for known in outfalls):
                outfalls.append(outfall)
        return tuple(outfalls)

    def _nearest(self, grid: Grid, at: complex, feet: float) -> list[tuple[float, int]]:
        found = ((abs(self.nodes[index].at - at), index) for index in grid.around(at, feet))
        return sorted(each for each in found if each[0] <= feet)

    def _on_pipe(self, at: complex, feet: float) -> tuple[float, Node] | None:
        """The distance to the nearest pipe, and a node at the nearest point of it."""
        found = [
            (*nearest_on(self.pipes[number].line, at), self.pipes[number])
            for number in sorted(self.pipe_grid.around(at, feet))
            if self.nodes[self.pipes[number].target].outfalls
        ]
        if not found or (best := min(found, key=lambda each: each[0]))[0] > feet:
            return None
        far, segment, foot, pipe = best
        line, below = (foot, *pipe.line[segment + 1 :]), self.nodes[pipe.target]
        # Where pipes cross, or one starts at an outfall, the point may be on either.
        also = [self.nodes[each[3].target] for each in found if each[0] <= far + _ON_PIPE_FEET / 2]
        outfalls = self._outfalls_of([below, *also])
        way = Link(pipe.source, pipe.target, line, length_of(line), 0, pipe.concerns, pipe.part)
        is_sure = below.is_sure and not pipe.concerns and len(outfalls) == 1
        return far, Node(foot, way=way, outfalls=outfalls, is_sure=is_sure)
