"""Pins along Rockport's real boundary, which Spillwire itself is never given."""

import json
from itertools import pairwise

from service.places.addresses.gazetteer import current_gazetteer, nearest
from service.places.addresses.importing import import_addresses
from service.places.town_line import doubt_of_pin

#: The land border is a few straight lines, each longer than any piece of the coast.
_STRAIGHT_METERS = 1_000


def test_every_pin_fifty_meters_into_gloucester_is_flagged(town, shared):
    content = (shared / "data/rockport_addresses.csv").read_bytes()
    import_addresses(town.installation, content, "a test")
    with town.installation.reading() as tx:
        gazetteer = current_gazetteer(tx)
    (outline,) = json.loads((shared / "data/rockport_boundary.geojson").read_text())["features"]
    pins = []
    for ring, *_ in outline["geometry"]["coordinates"]:
        for start, end in pairwise(gazetteer.at(y, x) for x, y, *_ in ring):
            if (length := abs(end - start)) > _STRAIGHT_METERS:
                along = (end - start) / length
                westward = min(along * 1j, along * -1j, key=lambda across: across.real)
                pins += [start + along * m + westward * 50 for m in range(0, int(length), 25)]
    assert len(pins) > 300
    assert all(doubt_of_pin(gazetteer, at, nearest(gazetteer.points, at)[1], 10) for at in pins)
