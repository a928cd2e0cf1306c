"""The drains as nodes and links, on a plane in feet. A point is east + north * 1j."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import msgspec

from service.places.drains.answers import Ending, LatLon
from service.places.drains.facts import Role

OUTLETS = (Role.OUTFALL, Role.HEADWALL)
#: Twin barrels are one place to put a boom.
SAME_OUTFALL_FEET = 20
_FEET_PER_DEGREE = 364_800


class Concern(NamedTuple):
    """A reason to be unsure. Its kind is a key of `drain_doubts` in the glossary."""

    kind: str
    feet: float = 0


class Link(msgspec.Struct, gc=False):
    """A length of pipe, or a connection that the map implies."""

    source: int
    target: int
    line: tuple[complex, ...]
    feet: float
    #: How much of a guess it is to go this way. Taking one pipe backwards costs 1.
    cost: float = 0
    concerns: tuple[Concern, ...] = ()
    #: Which drawn line it is part of. None for a connection.
    part: int | None = None


class Node(msgspec.Struct, gc=False):
    at: complex
    #: Of the structure there, if there is one.
    role: Role | None = None
    name: str = ""
    #: The structure's type, if its role is a guess.
    code: str = ""
    #: Set where the flow stops. Every other node that leads anywhere has a `way`.
    ending: Ending | None = None
    way: Link | None = None
    concerns: tuple[Concern, ...] = ()
    #: Where its flow may come out, the likeliest first.
    outfalls: tuple[int, ...] = ()
    #: Along its way to the first of them.
    feet: float = 0
    #: Nothing from here to the outfall is in doubt.
    is_sure: bool = False


class Graph:
    def __init__(self, nodes: list[Node], links: list[Link]) -> None:
        self.nodes = nodes
        self.links: list[Link] = []
        self.leaving: dict[int, list[Link]] = {}
        self.entering: dict[int, list[Link]] = {}
        for link in links:
            self.add(link)

    def add(self, link: Link) -> None:
        self.links.append(link)
        self.leaving.setdefault(link.source, []).append(link)
        self.entering.setdefault(link.target, []).append(link)

    def sinks(self) -> list[int]:
        return [index for index in self.entering if index not in self.leaving]

    def is_head(self, index: int) -> bool:
        return index in self.leaving and index not in self.entering


class Flat(NamedTuple):
    """A plane around the network, wherever on earth that is. Across a city it errs by under 1%."""

    latitude: float
    longitude: float

    @property
    def feet_per_degree(self) -> tuple[float, float]:
        return _FEET_PER_DEGREE * math.cos(math.radians(self.latitude)), _FEET_PER_DEGREE

    def at(self, latitude: float, longitude: float) -> complex:
        east, north = self.feet_per_degree
        return complex((longitude - self.longitude) * east, (latitude - self.latitude) * north)

    def degrees(self, at: complex) -> LatLon:
        east, north = self.feet_per_degree
        return self.latitude + at.imag / north, self.longitude + at.real / east


def length_of(line: Sequence[complex]) -> float:
    return sum(abs(b - a) for a, b in pairwise(line))


def nearest_on(line: Sequence[complex], at: complex) -> tuple[float, int, complex]:
    """The distance, the number of the nearest segment, and the point on it."""
    return min(_feet_to_segments(line, at), key=lambda each: each[0])


def _feet_to_segments(line: Sequence[complex], at: complex) -> Iterator[tuple[float, int, complex]]:
    for number, (a, b) in enumerate(pairwise(line)):
        share = min(1.0, max(0.0, ((at - a) / (b - a)).real)) if a != b else 0
        foot = a + (b - a) * share
        yield abs(at - foot), number, foot
