"""Reading GeoJSON."""

import json
import re
from typing import Any

import msgspec
import shapely

from service.core.errors import Refusal
from service.core.glossary import say
from service.places.map_files.features import Collection, Feature, check_count, fields_of
from workflows.common.decoding import decode

_ABSENT = msgspec.Raw(b"null")
#: By what GEOS says, the sentence that says it plainly.
_CAUSES = {
    "closed linestring": "maps.open_ring",
    "number of points": "maps.short_ring",
    "point array": "maps.short_line",
    "must be number": "maps.not_a_number",
}
_LIBRARY_WORDS = re.compile(r"\w+Exception: |\[json[^]]*\] ")


class _Item(msgspec.Struct):
    """Members stay unparsed until their turn, which keeps a large file small in memory."""

    type: str = ""
    geometry: msgspec.Raw = _ABSENT
    properties: dict[str, Any] | None = None


class _Document(msgspec.Struct):
    type: str = ""
    features: list[msgspec.Raw] | None = None
    crs: Any = None


def read_geojson(content: bytes, wanted: frozenset[str]) -> Collection:
    try:
        content, document = _document(content)
    except (msgspec.ValidationError, RecursionError) as error:
        raise Refusal("maps.not_a_map") from error
    if document.type == "FeatureCollection" and document.features is not None:
        items = document.features
    elif document.type == "Feature":
        items = [msgspec.Raw(content)]
    elif document.type.endswith(("Point", "LineString", "Polygon", "GeometryCollection")):
        items = [msgspec.Raw(b'{"geometry": %b}' % content)]
    else:
        raise Refusal("maps.not_a_map")
    check_count(len(items))
    features = [_feature(number, item, wanted) for number, item in enumerate(items, 1)]
    return Collection(features, _system(document.crs))


def _document(content: bytes) -> tuple[bytes, _Document]:
    content = (decode(content) or "").encode()
    try:
        return content, msgspec.json.decode(content, type=_Document)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError:
        if not content.lstrip().startswith(b"{"):
            raise Refusal("maps.not_a_map") from None
    # The slower parser takes the NaN that some exporters write, and says where a fault is.
    try:
        content = msgspec.json.encode(json.loads(content))
    except json.JSONDecodeError as error:
        raise Refusal("maps.bad_json", error=error) from error
    except ValueError as error:
        raise Refusal("maps.not_a_map") from error
    return content, msgspec.json.decode(content, type=_Document)


def _feature(number: int, raw: msgspec.Raw, wanted: frozenset[str]) -> Feature:
    try:
        item = msgspec.json.decode(raw, type=_Item)
    except (msgspec.DecodeError, RecursionError):
        return Feature(number, {}, None, say("maps.not_a_feature"))
    feature = Feature(number, fields_of(item.properties or {}, wanted), None)
    if (text := bytes(item.geometry)) == b"null":
        return feature
    if text.count(b"GeometryCollection") > 10:
        feature.fault = say("maps.nested")
        return feature
    try:
        feature.geometry = shapely.from_geojson(text)
    except shapely.errors.GEOSException as error:
        said = _LIBRARY_WORDS.sub("", str(error)).strip()[:120]
        known = (cause for words, cause in _CAUSES.items() if words in said)
        feature.fault = say(next(known, "maps.unreadable"), said=said)
    return feature


def _system(crs: Any) -> str | None:
    """The member that the 2008 specification had, which ArcGIS and QGIS still write."""
    match crs:
        case None:
            return None
        case str(name) | {"properties": {"name": str(name)}}:
            return name
        case {"properties": {"code": code}}:
            return f"EPSG:{code}"
    return json.dumps(crs)
