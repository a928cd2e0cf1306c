"""Three invented streets and their drains, small enough to load for each test.

Main St drains north to OF-1 at Gull Cove, and Dock St to outfall 7. Elm St's pipe has a gap.
"""

import json

from service.places.addresses.importing import import_addresses
from service.places.drains.current import refresh
from service.places.layers import import_layer
from workflows.common.places import FEET_PER_METER, on_plane

_SOUTH, _WEST = 42.65, -70.63
_PER_DEGREE = on_plane(1, 1, _SOUTH) * FEET_PER_METER
#: How far east each is, in feet. Number N is 25 N feet north.
STREETS = {"Main St": 0, "Dock St": 3_000, "Elm St": 6_000}


def at(east, north):
    """Longitude and latitude."""
    return [_WEST + east / _PER_DEGREE.real, _SOUTH + north / _PER_DEGREE.imag]


def load(installation, first_outfall="OF-1"):
    rows = ["address,longitude,latitude"]
    features = []
    for (street, east), outfall in zip(STREETS.items(), (first_outfall, "7", "OF-3"), strict=True):
        rows += [f"{n} {street},{','.join(map(str, at(east + 20, 25 * n)))}" for n in range(1, 41)]
        for north in range(100, 1_000, 200):
            name, end = f"CB-{street[0]}{north // 100}", north + 200
            gap = 12 if (street, north) == ("Elm St", 500) else 0
            features += [
                _feature("Point", at(east, north), name=name, type="Catchbasin"),
                _feature("LineString", [at(east, north), at(east, end - gap)], type="Pipe"),
            ]
        features.append(_feature("Point", at(east, 1_100), name=outfall, type="Outfall"))
    shore = [at(-200, 1_090), at(200, 1_090), at(200, 1_400), at(-200, 1_400), at(-200, 1_090)]
    cove = _feature("Polygon", [shore], name="Gull Cove")
    import_addresses(installation, "\n".join(rows).encode(), "a test")
    import_layer(installation, _layer(features), "a test", name="Drains", kind="drain")
    import_layer(installation, _layer([cove]), "a test", name="Waters", kind="resource")
    refresh(installation)


def _feature(kind, coordinates, **properties):
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def _layer(features):
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()
