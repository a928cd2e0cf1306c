"""The address list, indexed in memory."""

import cmath
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import msgspec
import sqlalchemy as sa

from service.core.installation import Transaction
from service.places.addresses.spelling import BREAK, KINDS, houses_in, words_of
from service.places.models import ADDRESSES, AddressEdition, AddressPoint
from service.toolkit.staging import editions
from workflows.common.places import on_plane

#: A number, a street, a latitude and a longitude.
Listed = tuple[str, str, float, float]


class KnownAddress(NamedTuple):
    number: str
    street: str
    latitude: float
    longitude: float
    #: Meters east and north.
    at: complex

    @property
    def address(self) -> str:
        return f"{self.number} {self.street}".strip()


@dataclass(eq=False)
class Street:
    name: str
    words: list[str]
    #: `Gazetteer.at`.
    at: Callable[[float, float], complex]
    listed: list[Listed] = field(default_factory=list)

    @cached_property
    def points(self) -> list[KnownAddress]:
        return [self.known(row) for row in self.listed]

    def known(self, row: Listed) -> KnownAddress:
        number, _, latitude, longitude = row
        return KnownAddress(number, self.name, latitude, longitude, self.at(latitude, longitude))

    @property
    def kind(self) -> str:
        return self.words[-1] if len(self.words) > 1 and self.words[-1] in KINDS else ""

    @property
    def stem(self) -> str:
        """Its name without the kind or any space: people write both Hilltop and Hill Top."""
        return "".join(self.words[:-1] if self.kind else self.words)

    @cached_property
    def by_number(self) -> dict[str, list[KnownAddress]]:
        return self._by(lambda number: [number.casefold()])

    @cached_property
    def by_house(self) -> dict[str, list[KnownAddress]]:
        """Under 12 are also 12A and 10-14."""
        return self._by(houses_in)

    def _by(self, keys_of: Callable[[str], list[str]]) -> dict[str, list[KnownAddress]]:
        found: dict[str, list[KnownAddress]] = {}
        for point in self.points:
            for key in keys_of(point.number) if point.number else ():
                found.setdefault(key, []).append(point)
        return found


class Gazetteer:
    """A report may be waiting while it is built, so each street indexes itself on first need."""

    def __init__(self, addresses: Iterable[Listed]) -> None:
        """There is at least one."""
        self._rows = rows = list(addresses)
        self._latitude = rows[0][2]
        self.streets: dict[str, Street] = {}
        self._spelled: dict[str, Street] = {}
        # Where the list mixes Ln and Lane, the commoner spelling names the street.
        for name, _ in Counter(row[1] for row in rows).most_common():
            words = [word for word in words_of(name) if word != BREAK]
            street = Street(name, words, self.at)
            self._spelled[name] = self.streets.setdefault("".join(words), street)
        for row in rows:
            self._spelled[row[1]].listed.append(row)
        self.by_stem: dict[str, list[Street]] = defaultdict(list)
        self.by_kind_and_initial: dict[tuple[str, str], list[Street]] = defaultdict(list)
        for street in self.streets.values():
            self.by_stem[street.stem].append(street)
            self.by_kind_and_initial[street.kind, street.stem[:1]].append(street)
        self.first_words = {word for street in self.streets.values() for word in street.words[:1]}

    def at(self, latitude: float, longitude: float) -> complex:
        return on_plane(latitude, longitude, self._latitude)

    @cached_property
    def points(self) -> list[KnownAddress]:
        return [point for street in self.streets.values() for point in street.points]

    @cached_property
    def _spots(self) -> list[complex]:
        return [on_plane(row[2], row[3], self._latitude) for row in self._rows]

    def nearest_to(self, at: complex) -> tuple[KnownAddress, float]:
        distances = [abs(spot - at) for spot in self._spots]
        row = self._rows[distances.index(meters := min(distances))]
        return self._spelled[row[1]].known(row), meters

    def surrounds(self, at: complex, within_meters: float) -> bool:
        """Whether no straight line parts the spot from all the addresses near it."""
        offsets = (spot - at for spot in self._spots)
        bearings = sorted(cmath.phase(each) for each in offsets if abs(each) <= within_meters)
        around = [*bearings, *(first + math.tau for first in bearings[:1])]
        return bool(bearings) and all(b - a < math.pi for a, b in pairwise(around))


def nearest(points: Iterable[KnownAddress], at: complex) -> tuple[KnownAddress, float]:
    point = min(points, key=lambda each: abs(each.at - at))
    return point, abs(point.at - at)


_cached: tuple[str, Gazetteer] | None = None


def current_gazetteer(tx: Transaction) -> Gazetteer | None:
    """An edition is a digest of the list, so a restored or rolled-back one is never mistaken."""
    global _cached
    if (edition := tx.session.scalar(sa.select(AddressEdition.digest))) is None:
        return None
    cached = _cached
    if cached is None or cached[0] != edition:
        cached = _cached = edition, Gazetteer(stored_addresses(tx))
    return cached[1]


def stored_addresses(tx: Transaction) -> list[Listed]:
    """They come as one value. Row by row, a busy process takes many times as long."""
    columns = AddressPoint.__table__.c["number", "street", "latitude", "longitude"]
    if tx.installation.database.is_sqlite:
        together = sa.func.json_group_array(sa.func.json_array(*columns))
    else:
        together = sa.func.json_agg(sa.func.json_build_array(*columns))
    query = sa.select(sa.cast(together, sa.Text))
    found = tx.session.scalar(query.where(AddressPoint.edition == editions.live(ADDRESSES)))
    return sorted(msgspec.json.decode(found or "[]", type=list[Listed]))
