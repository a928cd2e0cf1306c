"""The layers on one plane: what touches is a node, and each pipe points downstream."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from service.places.drains.facts import Facts, Role
from service.places.drains.graph import Concern, Flat, Link, Node, length_of, nearest_on

#: Ends this close are one point, drawn without snapping.
TOUCHING_FEET = 1
#: Pipes are often drawn to a structure's wall, and its point is at the middle.
STRUCTURE_FEET = 2
#: A from or to field that names a structure farther from its pipe than this is out of date.
_NAMED_FEET = 100
#: Less is within what a survey can be off by.
_UPHILL_FEET = 0.5
_PIPES = (Role.PIPE, Role.COMBINED, Role.DISUSED)
#: Where two points are at one place, the earlier role stands.
_STRUCTURES = (
    *(Role.OUTFALL, Role.HEADWALL, Role.DRY_WELL, Role.INTAKE),
    *(Role.BASIN, Role.MANHOLE, Role.UNKNOWN),
)


@dataclass(slots=True)
class Structure:
    facts: Facts
    at: complex
    node: int = 0


@dataclass(slots=True)
class Part:
    """One drawn line, from its upstream end."""

    facts: Facts
    line: tuple[complex, ...]
    #: Which of the features it is part of.
    feature: int
    source: int = 0
    target: int = 0
    #: Nodes along it, each after the number of its segment and its distance along that.
    cuts: list[tuple[int, float, int]] = field(default_factory=list)

    @property
    def runs_uphill(self) -> bool:
        up, down = self.facts.up_invert, self.facts.down_invert
        return up is not None and down is not None and down - up > _UPHILL_FEET


class Shapes:
    """Finds which of some shapes are near each of many points."""

    def __init__(self, shapes: Any) -> None:
        self._tree = shapely.STRtree(shapes)

    def near(self, points: Sequence[complex], feet: float) -> Iterator[tuple[int, int, float]]:
        """The point's number, the shape's, and the distance."""
        if not (points and len(self._tree)):
            return iter(())
        asked = points_of(points)
        which, found = self._tree.query(asked, "dwithin", feet)
        distances = shapely.distance(asked[which], self._tree.geometries[found])
        return zip(which.tolist(), found.tolist(), distances.tolist(), strict=True)

    def around(self, points: Sequence[complex], feet: float) -> list[list[tuple[float, int]]]:
        """For each point, the distances and the shapes' numbers, nearest first."""
        found: list[list[tuple[float, int]]] = [[] for _ in points]
        for point, shape, distance in self.near(points, feet):
            found[point].append((distance, shape))
        return [sorted(each) for each in found]


def points_of(points: Sequence[complex]) -> Any:
    return shapely.points(np.array(points, dtype=complex).view(float).reshape(-1, 2))


class Plan:
    def __init__(self, facts: Sequence[Facts], geometries: Sequence[BaseGeometry]) -> None:
        """There is at least one feature."""
        longitude, latitude = np.median(shapely.get_coordinates(geometries), axis=0).tolist()
        self.flat = Flat(latitude, longitude)
        scale = self.flat.feet_per_degree
        flats = shapely.transform(geometries, lambda each: (each - (longitude, latitude)) * scale)
        shapes, owners = shapely.get_parts(flats, return_index=True)
        points = shapely.get_coordinates(shapes).view(complex).ravel().tolist()
        stops = np.cumsum(shapely.get_num_coordinates(shapes)).tolist()
        self.structures: list[Structure] = []
        self.parts: list[Part] = []
        #: Each with its first point.
        self.channels: list[tuple[Facts, complex]] = []
        pipes, channels, sewers = [], [], []
        for shape, kind, owner, (start, stop) in zip(
            shapes,
            shapely.get_type_id(shapes).tolist(),
            owners.tolist(),
            pairwise([0, *stops]),
            strict=True,
        ):
            said = facts[owner]
            if kind == shapely.GeometryType.POINT and said.role in _STRUCTURES:
                self.structures.append(Structure(said, points[start]))
            elif kind == shapely.GeometryType.LINESTRING and said.role in _PIPES:
                self.parts.append(Part(said, tuple(points[start:stop]), owner))
                pipes.append(shape)
            elif said.role is Role.CHANNEL:
                self.channels.append((said, points[start]))
                channels.append(shape)
            elif said.role is Role.SANITARY:
                sewers.append(shape)
        self.pipe_shapes, self.channel_shapes = Shapes(pipes), Shapes(channels)
        self.sewer_shapes = Shapes(sewers)
        self.nodes: list[Node] = []
        self._make_nodes()
        #: From one node to another, where a pipe stops short of the structure that it names.
        self.named_joins: list[tuple[int, int]] = []
        self._point_downstream()

    def cut(self, number: int, at: complex, node: int | None = None) -> int:
        """The node on that part which is nearest to the point: an end, or else a new one."""
        part = self.parts[number]
        _, segment, foot = nearest_on(part.line, at)
        if node is None:
            for end, index in ((part.line[0], part.source), (part.line[-1], part.target)):
                if abs(foot - end) <= TOUCHING_FEET:
                    return index
            node = len(self.nodes)
            self.nodes.append(Node(foot))
        part.cuts.append((segment, abs(foot - part.line[segment]), node))
        return node

    def pipes(self) -> list[Link]:
        links = []
        for number, part in enumerate(self.parts):
            role = part.facts.role
            concerns = () if role is Role.PIPE else (Concern(role.value),)
            source, line, passed = part.source, [part.line[0]], 0
            for segment, along, node in [
                *sorted(part.cuts),
                (len(part.line) - 2, None, part.target),
            ]:
                end = part.line[-1] if along is None else self.nodes[node].at
                line += [*part.line[passed + 1 : segment + 1], end]
                if source != node:
                    links.append(
                        Link(source, node, tuple(line), length_of(line), 0, concerns, number)
                    )
                source, line, passed = node, [end], segment
        return links

    def _make_nodes(self) -> None:
        ends = [end for part in self.parts for end in (part.line[0], part.line[-1])]
        # However many are stacked at one place, it is searched around once.
        spots: dict[complex, int] = {}
        numbers = [
            spots.setdefault(complex(round(at.real, 1), round(at.imag, 1)), len(spots))
            for at in (*ends, *(each.at for each in self.structures))
        ]
        of_ends, of_structures = set(numbers[: len(ends)]), set(numbers[len(ends) :])
        leaders = list(range(len(spots)))

        def leader(spot: int) -> int:
            while leaders[spot] != spot:
                leaders[spot] = leaders[leaders[spot]]
                spot = leaders[spot]
            return spot

        for one, other, feet in Shapes(points_of([*spots])).near([*spots], STRUCTURE_FEET):
            if feet <= TOUCHING_FEET or (one in of_structures and other in of_ends):
                leaders[leader(one)] = leader(other)
        nodes: dict[int, int] = {}
        indexes = [nodes.setdefault(leader(spot), len(nodes)) for spot in numbers]
        places = dict(zip(indexes, (*ends, *(each.at for each in self.structures)), strict=True))
        self.nodes = [Node(places[index]) for index in range(len(nodes))]
        for number, part in enumerate(self.parts):
            part.source, part.target = indexes[2 * number : 2 * number + 2]
        for structure, index in zip(self.structures, indexes[len(ends) :], strict=True):
            structure.node, node, said = index, self.nodes[index], structure.facts
            if node.role is None or _STRUCTURES.index(said.role) < _STRUCTURES.index(node.role):
                node.at, node.role, node.code = structure.at, said.role, said.code
                node.name = said.name

    def _point_downstream(self) -> None:
        """By its direction field, else its from and to fields, else the order of its vertices."""
        features = defaultdict(list)
        for part in self.parts:
            if part.facts.from_id or part.facts.to_id or part.facts.direction:
                features[part.feature].append(part)
        places = self._places_of_ids()
        meeting = Counter(end for part in self.parts for end in (part.source, part.target))
        for parts in features.values():
            said, ends = parts[0].facts, (parts[0].source, parts[-1].target)
            up, down = (
                self._named(places.get(each, ()), ends) for each in (said.from_id, said.to_id)
            )
            votes = [sign * found[1] for sign, found in ((1, up), (-1, down)) if found]
            if (said.direction or sum(votes)) < 0:
                for part in parts:
                    part.line, part.source, part.target = part.line[::-1], part.target, part.source
                ends = ends[::-1]
            if len(set(votes)) != 1:
                continue
            for found, end, step in ((up, ends[0], -1), (down, ends[1], 1)):
                is_loose = meeting[end] == 1 and self.nodes[end].role is None
                if found and is_loose and found[0] not in ends:
                    one, other = (end, found[0])[::step]
                    self.named_joins.append((one, other))

    def _places_of_ids(self) -> dict[str, list[int]]:
        """An ID is where its structure is, or else where all the pipes that name it meet."""
        places, shared, times = defaultdict(list), dict[str, set[int]](), Counter[str]()
        for structure in self.structures:
            for each in structure.facts.ids:
                places[each].append(structure.node)
        for part in self.parts:
            for each in {part.facts.from_id, part.facts.to_id} - {""}:
                ends = {part.source, part.target}
                shared[each] = shared.get(each, ends) & ends
                times[each] += 1
        met = {each: [*at] for each, at in shared.items() if len(at) == 1 and times[each] > 1}
        # An ID that many structures share is a placeholder.
        return met | {each: at for each, at in places.items() if len(at) <= len(_STRUCTURES)}

    def _named(self, places: Sequence[int], ends: tuple[int, int]) -> tuple[int, int] | None:
        """The node that is meant, and 1 if it is at the first end or -1 if at the last."""
        if set(ends) <= set(places):
            return None
        for index in sorted(places, key=lambda index: index not in ends):
            first, last = (abs(self.nodes[index].at - self.nodes[end].at) for end in ends)
            end = ends[first > last]
            # Another structure at that end shows that the ID is stale.
            is_free = index == end or self.nodes[end].role is None
            if is_free and min(first, last) <= min(_NAMED_FEET, max(first, last) / 2):
                return index, 1 if first < last else -1
        return None
