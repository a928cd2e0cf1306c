"""Which of the book's figures hold. Whatever is not known counts towards the larger one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from workflows.releases.guidebook.book import Container, Distance, Guide, ToxicRow, book
from workflows.releases.guidebook.identifying import Substance

#: The guide for what nobody can name.
UNIDENTIFIED = 111
#: A large spill is more than this.
SMALL_GALLONS = 55


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """None is "not known"."""

    gallons: float | None = None
    pounds: float | None = None
    is_night: bool | None = None
    reached_water: bool | None = None


@dataclass(frozen=True)
class Figure:
    distance: Distance
    source: Literal["guide", "table_1", "table_3"]
    #: For Table 3, the page of Table 1 that refers to it.
    page: int
    guide: str = ""
    is_downwind: bool = False
    #: It holds only for a spill into water.
    is_for_water: bool = False


@dataclass(frozen=True)
class Distances:
    substance: Substance
    is_large: bool | None
    isolate: Figure
    #: How far to evacuate or protect. None where the book gives no figure, which is not zero.
    protect: Figure | None
    #: By its number as printed.
    guides: dict[str, Guide]
    #: With those that do not hold for this spill.
    rows: list[ToxicRow]
    containers: list[Container]
    #: The number has rows for several names, and nothing says which this is.
    is_among_names: bool


def distances_for(substance: Substance, now: Conditions) -> Distances:
    number, is_large = substance.number or 0, _is_large(substance, now)
    names = substance.guides or (str(UNIDENTIFIED),)
    guides = {name: book().guides[int(name.rstrip("P"))] for name in names}
    listed = book().table_1.get(number, [])
    named = [row for row in listed if row.is_named(substance.name)]
    rows = named or listed
    holding = [row for row in rows if row.spilled != "water" or now.reached_water is not False]
    containers = book().table_3.get(number, [])
    pairs = [pair for row in holding for pair in _by_table(row, containers, is_large, now)]
    # A row for water adds to the guide, since some of the spill is still on land.
    if all(row.spilled == "water" for row in holding):
        pairs += [_by_guide(name, guide, substance, is_large) for name, guide in guides.items()]
    isolate = largest(first for first, _ in pairs)
    assert isolate
    is_among_names = not named and len({row.names for row in rows}) > 1
    protect = largest(second for _, second in pairs)
    return Distances(
        substance, is_large, isolate, protect, guides, rows, containers, is_among_names
    )


def largest(figures: Iterable[Figure | None]) -> Figure | None:
    return max(filter(None, figures), key=lambda each: each.distance.rank, default=None)


def _is_large(substance: Substance, now: Conditions) -> bool | None:
    """Nobody knows the shares of a mixture, so the whole amount counts for each material."""
    if not substance.is_measured:
        return None
    gallons = now.gallons
    if not gallons and now.pounds and substance.pounds_per_gallon:
        gallons = now.pounds / substance.pounds_per_gallon
    return round(gallons, 6) > SMALL_GALLONS if gallons else None


def _by_guide(
    name: str, guide: Guide, substance: Substance, is_large: bool | None
) -> tuple[Figure, Figure | None]:
    is_solid = re.search(r", solid\b", substance.name) and "liquid" not in substance.name.lower()
    isolate = Figure(
        guide.solid if guide.solid and is_solid else guide.isolate, "guide", guide.page, name
    )
    if is_large is False or not guide.large:
        return isolate, None
    return isolate, Figure(guide.large, "guide", guide.page, name, guide.is_downwind)


def _by_table(
    row: ToxicRow, containers: list[Container], is_large: bool | None, now: Conditions
) -> Iterator[tuple[Figure, Figure | None]]:
    def pair(
        source: Literal["table_1", "table_3"], isolate: Distance, protect: Distance
    ) -> tuple[Figure, Figure]:
        in_water = row.spilled == "water"
        return (
            Figure(isolate, source, row.page, is_for_water=in_water),
            Figure(protect, source, row.page, is_downwind=True, is_for_water=in_water),
        )

    by_day, by_night = now.is_night is not True, now.is_night is not False
    if zones := row.small if is_large is False else row.large:
        isolate, day, night = zones
        yield from (
            pair("table_1", isolate, each) for each in (day,) * by_day + (night,) * by_night
        )
        return
    for container in containers:
        for each in container.day * by_day + container.night * by_night:
            yield pair("table_3", container.isolate, each)
