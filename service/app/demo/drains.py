"""The invented streets' storm drains: a main under each, with a few faults for DPW to mend."""

from collections.abc import Iterator
from itertools import pairwise

from shapely import LineString, Point
from shapely.geometry.base import BaseGeometry

from service.app.demo.invented import INVENTED

Drawn = tuple[BaseGeometry, dict[str, str]]

_STREETS = {street.name: street for street in INVENTED.streets}
_BASINS = range(3, 41, 5)
#: In degrees, as the house lots are.
_PER_NUMBER, _GUTTER = 0.0001, 0.00004
#: The house number at which each street's main turns off, and where it then ends.
_WAYS_OUT = {
    "Derrick Lane": (41, ("Derrick Lane", 50, 0.0003), "Outfall OF-1"),
    "Cobble Wharf": (31, ("Cobble Wharf", 31, -0.0003), "Outfall OF-2"),
    "Easel Row": (1, ("Cobble Wharf", 11, 0), ""),
    "Paving Cutter Road": (41, ("Paving Cutter Road", 46, 0.0004), "Outfall OF-3"),
    "Larkspur Hill Road": (9, ("Larkspur Hill Road", 9, 0.00075), "Outfall OF-4"),
    "Bayberry Court": (14, ("Bayberry Court", 14, 0.00065), "Outfall OF-5"),
    "Tern Street": (1, ("Tern Street", -2, 0.0005), "Outfall OF-6"),
    "Capstan Way": (41, ("Capstan Way", 42, 0), ""),
}
#: The main that leaves this manhole stops nine feet short of the next.
_GAP, _GAP_NUMBERS = ("Paving Cutter Road", 23), 0.25
_DEAD_END = "Capstan Way"


def at(street: str, number: float, east: float = 0) -> Point:
    known = _STREETS[street]
    return Point(known.longitude + east, known.latitude + number * _PER_NUMBER)


def network() -> Iterator[Drawn]:
    for street, (low, end, outfall) in _WAYS_OUT.items():
        for number in _BASINS:
            basin = at(street, number, _GUTTER * (-1 if number % 2 else 1))
            yield basin, {"TYPE": "Catch basin", "NAME": f"Catch basin at {number} {street}"}
            yield _pipe(basin, at(street, number))
        for one, other in pairwise(sorted({*_BASINS, low})):
            upper, lower = (one, other) if other <= low else (other, one)
            short = _GAP_NUMBERS * ((street, upper) == _GAP)
            yield _pipe(at(street, upper), at(street, lower - short))
        yield _pipe(at(street, low), at(*end))
        if outfall:
            yield at(*end), {"TYPE": "Outfall", "NAME": outfall}
        elif street == _DEAD_END:
            yield at(*end), {"TYPE": "Manhole", "NAME": f"Manhole at the top of {street}"}


def _pipe(start: Point, end: Point) -> Drawn:
    return LineString([start, end]), {"TYPE": "Pipe"}
