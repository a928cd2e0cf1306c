"""A map of address points, read as a table with a sheet for each layer."""

import re
from typing import TYPE_CHECKING

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.places.addresses.importing import COLUMNS
from service.toolkit.spreadsheets.columns import known_headings, recognised
from service.toolkit.spreadsheets.sheets import Sheet, SheetRow, too_large
from workflows.town.profile import Town

if TYPE_CHECKING:
    from service.places.map_files.placing import Placed

_BEGINS_AS_A_MAP = re.compile(
    rb'SQLite format 3\0|(\xef\xbb\xbf)?\s*(\{\s*"|<.{0,2000}?\bkml\b)', re.S
)
_LONE_SHP = b"\0\0\x27\x0a"
_NAMES_A_MAP = re.compile(rb"\.(shp|gpkg|gdb|kml|kmz|json|geojson|topojson|zip)", re.I)
#: The shape says where a point is, whatever its fields say.
_PLACING = known_headings([c for c in COLUMNS if c.name in ("latitude", "longitude", "x", "y")])
_FAULTS_SHOWN = 10


def sheets_of_map(town: Town, content: bytes, crs: str) -> list[Sheet]:
    """Empty if the file is no map. `crs` overrules the file."""
    if content.startswith(_LONE_SHP):
        raise Refusal("addresses.one_part")
    is_archive = content.startswith(b"PK") and b"[Content_Types].xml" not in content
    if not (_NAMES_A_MAP.search(content) if is_archive else _BEGINS_AS_A_MAP.match(content)):
        return []
    from service.places.map_files.reading import under_a_cap

    return under_a_cap(_sheets, town, content, crs)


def _sheets(town: Town, content: bytes, crs: str) -> list[Sheet]:
    from service.places.map_files.reading import read_map

    read = read_map(town, content, crs=crs or None)
    points = (each for each in read.features if each.geometry.geom_type.endswith("Point"))
    if not (layers := dict.fromkeys(each.member for each in points)):
        raise Refusal("addresses.no_points")
    return [_sheet(read, name) for name in layers]


def _sheet(read: "Placed", name: str) -> Sheet:
    """Row 1 has the headings, so a feature is in the row after its number."""
    from service.places.map_files.features import Fault, told

    features = [each for each in read.features if each.member == name]
    if len(features) > limits.ADDRESS_ROWS:
        raise too_large("rows", limits.ADDRESS_ROWS)
    fields = dict.fromkeys(key for each in features for key in each.fields)
    headings = [each for each in fields if not recognised(each, _PLACING)]
    lines = [SheetRow(1, [*headings, "latitude", "longitude"])]
    faults = [each for each in read.left_out if each.feature.member == name]
    for each in features:
        if not each.geometry.geom_type.endswith("Point"):
            faults.append(Fault(each, say("addresses.no_point")))
            continue
        point = each.geometry.representative_point()
        cells = [each.fields.get(heading, "") for heading in headings]
        lines.append(SheetRow(each.number + 1, [*cells, f"{point.y:.6f}", f"{point.x:.6f}"]))
    left_out = [say("addresses.left_out", fault=each) for each in told(faults, _FAULTS_SHOWN)]
    return Sheet(name, iter(lines), is_map=True, warnings=left_out)
