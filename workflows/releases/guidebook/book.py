"""The book's figures. It rounds its two units separately, so neither is made from the other."""

import tomllib
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from typing import Literal

import msgspec

from workflows.triage.lexicon import key


class Distance:
    def __init__(self, printed: str) -> None:
        self.us, self.metric = printed.split("|")
        figure, unit = self.metric.split()
        self.meters = float(figure.rstrip("+")) * (1000 if unit == "km" else 1)
        #: "11.0+ km": it may be farther still.
        self.is_open_ended = figure.endswith("+")

    def __str__(self) -> str:
        return f"{self.us} ({self.metric})"

    @property
    def rank(self) -> tuple[bool, float, float]:
        """Of two that are the same in kilometers, one may be longer in miles."""
        figure, unit = self.us.split()
        is_decimal = unit == "mi" and "." in figure
        return self.is_open_ended, self.meters, float(figure.rstrip("+")) if is_decimal else 0


@dataclass(frozen=True)
class Guide:
    page: int
    #: For a liquid, where `solid` is given.
    isolate: Distance
    solid: Distance | None = None
    #: How far to evacuate for a large spill.
    large: Distance | None = None
    is_downwind: bool = False
    #: Unless Table 1 has the material, the isolation is widened downwind as needed.
    widens: bool = False
    #: Only Table 1 gives a distance downwind.
    needs_table: bool = False
    fire_case: str = ""
    fire_isolate: Distance | None = None
    fire_evacuate: Distance | None = None
    special_case: str = ""
    special_isolate: Distance | None = None
    special_evacuate: Distance | None = None


#: To isolate, and to protect downwind by day and by night.
Zones = tuple[Distance, Distance, Distance]
#: In a low, a moderate and a high wind.
Winds = tuple[Distance, Distance, Distance]


@dataclass(frozen=True)
class ToxicRow:
    page: int
    names: tuple[str, ...]
    small: Zones
    #: None where Table 3 has the figures.
    large: Zones | None = None
    spilled: Literal["", "land", "water"] = ""

    def is_named(self, name: str) -> bool:
        return key(name) in map(key, self.names)


@dataclass(frozen=True)
class Container:
    name: str
    isolate: Distance
    day: Winds
    night: Winds


@dataclass(frozen=True)
class Book:
    edition: int
    guides: dict[int, Guide]
    numbers: dict[str, str] = field(repr=False)
    table_1: dict[int, list[ToxicRow]] = field(repr=False)
    table_3: dict[int, list[Container]] = field(repr=False)

    @cached_property
    def guides_by_number(self) -> dict[int, list[str]]:
        """As printed, such as "131P". A few numbers have several."""
        found: dict[int, list[str]] = {}
        for guide, numbers in self.numbers.items():
            for number in numbers.split():
                found.setdefault(int(number), []).append(guide)
        return found

    @cached_property
    def toxic_numbers(self) -> dict[str, list[int]]:
        """By the `key` of a whole name in Table 1."""
        found: dict[str, list[int]] = {}
        for number, rows in self.table_1.items():
            for name in {key(name) for row in rows for name in row.names}:
                found.setdefault(name, []).append(number)
        return found


@cache
def book() -> Book:
    source = (files("workflows.releases.guidebook") / "erg2024.toml").read_text(encoding="utf-8")
    return msgspec.convert(
        tomllib.loads(source), Book, str_keys=True, dec_hook=lambda _, printed: Distance(printed)
    )
