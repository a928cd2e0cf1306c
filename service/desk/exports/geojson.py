"""A table of records as GeoJSON: a feature for each row, at its record's place."""

from collections.abc import Iterator
from datetime import datetime, tzinfo
from itertools import islice
from typing import Any

import msgspec
import sqlalchemy as sa

from service.core.installation import Installation
from service.core.journal.models import Record
from service.places.models import Place, PlaceBasis
from service.toolkit.spreadsheets.writing import Listing, Value
from workflows.common.text import clean

CONTENT_TYPE = "application/geo+json"
_BATCH = 100


def geojson_pieces(installation: Installation, listing: Listing) -> Iterator[bytes]:
    """The first column of the listing is a record's reference."""
    zone, rows, comma = installation.town.zone, iter(listing.rows), b""
    places = sa.select(Record.reference, Place).join(Place, Place.record_id == Record.id)
    yield b'{"type": "FeatureCollection", "features": [\n'
    while batch := list(islice(rows, _BATCH)):
        with installation.reading() as tx:
            theirs = places.where(Record.reference.in_([row[0] for row in batch]))
            found = dict(tx.session.execute(theirs).all())
        features = []
        for row in batch:
            said = {name: _plain(v, zone) for name, v in zip(listing.headings, row, strict=True)}
            features.append(msgspec.json.encode(_feature(said, found.get(str(row[0])))))
        yield comma + b",\n".join(features)
        comma = b",\n"
    yield b"\n]}\n"


def _feature(said: dict[str, Any], place: Place | None) -> dict[str, Any]:
    geometry, source, is_vague, accuracy = None, None, None, None
    if place and place.latitude is not None:
        geometry = {"type": "Point", "coordinates": [place.longitude, place.latitude]}
        source = "pin" if place.is_at_pin else place.basis
        is_rough = not place.is_at_pin and place.basis is PlaceBasis.STREET
        is_vague = "yes" if place.is_at_vague_pin or is_rough else "no"
        accuracy = place.pin_accuracy_meters if place.is_at_pin else None
    point = {
        "point_from": source,
        "point_is_vague": is_vague,
        "point_accuracy_meters": accuracy,
        "place_doubt": place and place.doubt,
    }
    return {"type": "Feature", "geometry": geometry, "properties": said | point}


def _plain(value: Value, zone: tzinfo) -> Value:
    if isinstance(value, datetime):
        return value.astimezone(zone).isoformat("T", "seconds")
    return (clean(value) or None) if isinstance(value, str) else value
