"""Invented parcels and layers around the invented streets, loaded as a town loads its own.

The map is ruled into cells. A street's house lots fill two cells by four, with odd numbers on the
west, and each cell around them is one parcel of back land.
"""

import json
from collections.abc import Iterator
from itertools import product
from typing import Any

from shapely import LineString, Point, affinity, box, union_all
from shapely.geometry import mapping
from shapely.geometry.base import BaseGeometry

from service.app.demo import drains
from service.app.demo.invented import INVENTED, InventedStreet
from service.core.installation import Installation
from service.places.layers import import_layer
from service.places.parcels import import_parcels

Feature = dict[str, Any]

NUMBERS = range(1, 41)
# All in degrees. A cell is about 270 feet wide and 365 long.
_CELL = 0.001
_PER_NUMBER = 0.0001
_HALF_STREET = 0.00007
_SETBACK = 0.00015


def address_file() -> bytes:
    rows = ["address,latitude,longitude"]
    for street, number in product(INVENTED.streets, NUMBERS):
        house = _beside(street, number, _SETBACK)
        rows.append(f"{number} {street.name},{house.y:.5f},{house.x:.5f}")
    return "\n".join(rows).encode()


def load(installation: Installation, actor: str) -> None:
    parcels = [*_house_lots(), *_back_land()]
    import_parcels(installation, _collection(parcels), actor, town=installation.town.name)
    outline = _feature(box(-70.64, 42.64, -70.60, 42.685), NAME=installation.town.name)
    for name, kind, features in (
        ("Invented wetlands", "resource", list(_resource_areas())),
        ("Invented storm drains", "drain", [_feature(s, **f) for s, f in drains.network()]),
        ("Invented town line", "town", [outline]),
    ):
        import_layer(installation, _collection(features), actor, name=name, kind=kind)


def _beside(street: InventedStreet, number: int, back: float) -> Point:
    side = -1 if number % 2 else 1
    return Point(street.longitude + side * back, street.latitude + number * _PER_NUMBER)


def _house_lots() -> Iterator[Feature]:
    businesses = {each.address: each.name for each in INVENTED.facilities.values()}
    for (sheet, street), number in product(enumerate(INVENTED.streets, 1), NUMBERS):
        front, rear = (_beside(street, number, back).x for back in (_HALF_STREET, _CELL))
        south = street.latitude + ((number - 1) // 2 * 2 + 0.5) * _PER_NUMBER
        lot = box(min(front, rear), south, max(front, rear), south + 2 * _PER_NUMBER)
        address = f"{number} {street.name}"
        yield _parcel(lot, sheet, number, businesses.get(address), address, address)


def _back_land() -> Iterator[Feature]:
    """Enough of it that the abutters' circle around any house lot stays on the map."""

    def cells(columns: range, rows: range) -> set[tuple[int, int]]:
        return {
            (round(street.longitude / _CELL) + column, round(street.latitude / _CELL) + row)
            for street, column, row in product(INVENTED.streets, columns, rows)
        }

    around = cells(range(-3, 3), range(-1, 5)) - cells(range(-1, 1), range(4))
    for number, (column, row) in enumerate(sorted(around), 1):
        west, south = column * _CELL, row * _CELL + _PER_NUMBER / 2
        cell = box(west, south, west + _CELL, south + _CELL)
        yield _parcel(cell, len(INVENTED.streets) + 1, number, None, "", f"PO Box {number}")


def _parcel(
    outline: BaseGeometry, sheet: int, number: int, owner: str | None, site: str, mail: str
) -> Feature:
    names = INVENTED.families
    family = names[(sheet * 5 + number) % len(names)]
    return _feature(
        outline,
        LOC_ID=f"F_{sheet}_{number}",
        MAP_PAR_ID=f"{sheet}-{number}",
        SITE_ADDR=site,
        OWNER1=f"{owner or family + (' Family' if site else ' Land Trust')} (invented)",
        OWN_ADDR=mail,
        OWN_CITY="Rockport",
        OWN_STATE="MA",
        OWN_ZIP="01966",
    )


def _resource_areas() -> Iterator[Feature]:
    streets = {street.name: street for street in INVENTED.streets}

    def pool(street: str, number: int, back: float, length: float) -> BaseGeometry:
        middle = _beside(streets[street], number, back)
        lobe = affinity.translate(middle, 0.00012, length * 0.0002).buffer(0.00018, 6)
        return union_all([affinity.scale(middle.buffer(0.00025, 6), 1, length), lobe])

    bends = zip(range(1, 41, 4), (11, 9, 10, 8, 7, 9, 8, 10, 12, 11), strict=True)
    brook = LineString([_beside(streets["Derrick Lane"], n, back / 10_000) for n, back in bends])
    beach = drains.at("Derrick Lane", 51, 0.0003)
    for name, shape in (
        ("Bayberry Pond", pool("Bayberry Court", 14, 0.0009, 1.3)),
        ("Salt marsh off Cobble Wharf", pool("Cobble Wharf", 29, 0.0005, 2)),
        ("Larkspur Swamp", pool("Larkspur Hill Road", 8, 0.001, 1.8)),
        ("Vernal pool off Tern Street", pool("Tern Street", 7, 0.0012, 0.7)),
        ("Derrick Brook", brook),
        ("Pebble Cove Beach", affinity.scale(beach.buffer(0.00015, 6), 4, 1)),
    ):
        yield _feature(shape, NAME=f"{name} (invented)")


def _feature(shape: BaseGeometry, **properties: str) -> Feature:
    return {"type": "Feature", "geometry": mapping(shape), "properties": properties}


def _collection(features: list[Feature]) -> bytes:
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()
