"""The layers that a file or an archive holds, and each one's rows as GDAL reads them."""

import re
import struct
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import PurePosixPath
from typing import Any

import msgspec

from service import limits
from service.core.errors import Refusal
from service.places.map_files.archives import Archive, zipped
from service.places.map_files.features import Fields, check_count, text_of
from service.places.map_files.sealed import AS_BYTES, sealed
from service.toolkit.spreadsheets.import_plans import quoted
from workflows.common.decoding import decode

DEGREES = "EPSG:4326"

_WHOLE_FILES = (".geojson", ".json", ".topojson", ".gpkg", ".kml")
_SHAPEFILE_MARK = b"\x00\x00\x27\x0a"
_SQLITE_MARK = b"SQLite format 3\0"
_ARCHIVES_DEEP = 3
#: GDAL knows GeoJSON by how it begins.
_GLANCE_BYTES = 1_000
_PLAIN = (str, int, float)
_MAP_JSON = re.compile(rb'"(features|coordinates|Topology)"')
_CUT_SHORT = re.compile(rb'"exceededTransferLimit"\s*:\s*true')
_SERVER_ERROR = re.compile(rb'\s*\{\s*"error"\s*:')
_WHERE = re.compile(r"line (\d+)")
#: GDAL gives every placemark these, which say how to draw it.
_KML_FIELDS = frozenset({"tessellate", "extrude", "visibility", "drawOrder", "altitudeMode"})


class _Listing(msgspec.Struct):
    features: list[msgspec.Raw]


@dataclass(frozen=True)
class Rows:
    fields: list[Fields]
    #: Each row's geometry as well-known binary, or None.
    shapes: Any
    #: The coordinate system, as the file or its format states it.
    system: str | None


@dataclass(frozen=True)
class Layer:
    #: Blank if the file is one bare layer.
    name: str
    #: The folder that it is in.
    folder: str
    has_shapes: bool
    #: What GDAL is handed. No name from the file is ever among it.
    content: Callable[[], bytes]
    index: int = 0
    #: A shapefile's, which gives the text of its .prj.
    prj: Callable[[], str | None] | None = None

    def rows(self, wanted: Collection[str] | None = None, first: int | None = None) -> Rows:
        """With only the `wanted` fields, or of only the `first` so many features."""
        content, most = self.content(), first or limits.MAP_FEATURES + 1
        with _opening(self.name, content) as pyogrio:
            about, numbers, shapes, columns = pyogrio.raw.read(
                content,
                layer=self.index,
                encoding=AS_BYTES if self.prj else None,
                max_features=most,
                force_2d=True,
                return_fids=True,
                datetime_as_string=True,
            )
        check_count(len(numbers))
        if not first and (passed_over := _listed_in(content) - len(numbers)) > 0:
            raise Refusal("maps.not_features", count=passed_over)
        text = cache(_recoded if self.prj else text_of)
        records: list[Fields] = [{} for _ in numbers]
        for heading, column in zip(about["fields"], columns, strict=True):
            name = text(heading).upper()
            if heading not in _KML_FIELDS and (wanted is None or name in wanted):
                for record, value in zip(records, column.tolist(), strict=True):
                    # A blank number comes as NaN, which is not equal to itself.
                    if value == value and isinstance(value, _PLAIN) and (said := text(value)):
                        record[name] = said
        return Rows(records, shapes, self.prj() if self.prj else about["crs"] or DEGREES)


def layers_in(content: bytes) -> list[Layer]:
    """Bare tables are among them."""
    if len(content) > limits.MAP_BYTES:
        raise Refusal("maps.too_many_bytes")
    if not content or content.isspace():
        raise Refusal("maps.empty")
    if content.startswith(_SHAPEFILE_MARK):
        raise Refusal("maps.one_part")
    is_archive = content.startswith(b"PK")
    layers = list(
        _in_archive(Archive(content)) if is_archive else _in_file(content, PurePosixPath())
    )
    if not any(layer.has_shapes for layer in layers):
        raise Refusal("map_layers.none" if is_archive and not layers else "maps.no_features")
    return layers


def chosen(layers: Sequence[Layer], member: str | None) -> list[Layer]:
    """Those with shapes that `member` names, or all of them."""
    drawn = [layer for layer in layers if layer.has_shapes]
    if not member:
        return drawn
    wanted = member.casefold().removesuffix(".shp")
    exact = [layer for layer in drawn if wanted == layer.name.casefold()]
    if found := exact or [each for each in drawn if wanted in f"{each.folder}/{each.name}".lower()]:
        return found
    raise Refusal("map_layers.not_found", field="member", name=quoted(member), names=names(drawn))


def names(layers: Sequence[Layer]) -> str:
    return ", ".join(quoted(layer.name) for layer in layers[:10])


def _in_archive(archive: Archive, depth: int = 1) -> Iterator[Layer]:
    shapefiles = archive.ending(".shp")
    for path in shapefiles:
        parts = cache(partial(_shapefile, archive, path))
        yield Layer(path.stem, str(path.parent), True, parts, prj=partial(_prj, archive, path))
    for path in archive.ending(".dbf"):
        if not archive.beside(path, ".shp"):
            table = partial(_table, archive, path)
            yield Layer(path.stem, str(path.parent), False, table, prj=lambda: None)
    for path in archive.ending(*_WHOLE_FILES):
        # One that lies beside a shapefile of its name is the same map over again.
        if not archive.beside(path, ".shp"):
            content = archive.read(path)
            if path.suffix.lower() != ".json" or _MAP_JSON.search(_as_utf8(content)):
                yield from _in_file(content, path)
    for path in archive.ending(".zip", ".kmz") if depth < _ARCHIVES_DEEP else ():
        yield from _in_archive(Archive(archive.read(path), archive), depth + 1)


def _in_file(content: bytes, path: PurePosixPath) -> Iterator[Layer]:
    if not content.startswith(_SQLITE_MARK):
        content = _as_utf8(content)
        if _CUT_SHORT.search(content):
            raise Refusal("maps.transfer_limit")
        if _SERVER_ERROR.match(content):
            raise Refusal("maps.server_error")
        if not content.lstrip().startswith((b"{", b"<")):
            raise Refusal("maps.not_a_map")
    if content.lstrip().startswith(b"{") and b'"Topology"' not in content:
        # It has one layer, and asking would read it all.
        listed = [(path.stem, "Unknown")]
        if content.find(b'"FeatureCollection"') > _GLANCE_BYTES:
            content = content.replace(b"{", b'{"type": "FeatureCollection", ', 1)
    else:
        with _opening(path.stem, content) as pyogrio:
            listed = pyogrio.list_layers(content).tolist()
    if b"<NetworkLink>" in content and b"<Placemark" not in content and not path.name:
        raise Refusal("maps.only_links")
    for index, (name, shapes) in enumerate(listed):
        # Where the file gives it no name, GDAL makes up another at each reading.
        called = path.stem if name.startswith("pyogrio_") else text_of(name)
        yield Layer(called, str(path.parent), bool(shapes), lambda: content, index)


def _listed_in(content: bytes) -> int:
    """GDAL passes over an entry of a GeoJSON file that it does not take for a feature."""
    if not content.lstrip().startswith(b"{"):
        return 0
    strict = content.replace(b"NaN", b"0").replace(b"Infinity", b"0")
    try:
        return len(msgspec.json.decode(strict, type=_Listing).features)
    except (msgspec.DecodeError, RecursionError):
        return 0


def _as_utf8(content: bytes) -> bytes:
    if content.isascii() and b"\0" not in content:
        return content
    text = decode(content) or ""
    return re.sub(r"\A\s*<\?xml[^>]*>", "", text).encode()


def _shapefile(archive: Archive, path: PurePosixPath) -> bytes:
    parts = {}
    for ending in (".dbf", ".shp", ".shx"):
        if not (part := archive.beside(path, ending)):
            raise Refusal("map_layers.no_part", name=quoted(path.name), ending=ending)
        parts[f"map{ending}"] = archive.read(part)
    table, shapes, index = (part[:100].ljust(100) for part in parts.values())
    # GDAL would let one that is cut short pass for a smaller town.
    is_whole = 2 * struct.unpack_from(">I", shapes, 24)[0] <= len(parts["map.shp"])
    is_matched = struct.unpack_from("<I", table, 4)[0] == (len(parts["map.shx"]) - len(index)) // 8
    if not (is_whole and is_matched):
        raise Refusal("map_layers.damaged", name=quoted(path.stem), line=None)
    return zipped(parts)


def _table(archive: Archive, path: PurePosixPath) -> bytes:
    # GDAL would take an archive of one file for that file, and not know it by its ending.
    return zipped({"map.dbf": archive.read(path), "beside": b""})


def _prj(archive: Archive, path: PurePosixPath) -> str | None:
    found = archive.beside(path, ".prj")
    return (decode(archive.read(found)) or "").strip() if found else None


def _recoded(value: object) -> str:
    """The .cpg file that should name a table's encoding is often missing or wrong."""
    if not isinstance(value, str) or value.isascii():
        return text_of(value)
    if (text := decode(value.encode(AS_BYTES, "replace"))) is None:
        raise Refusal("map_layers.encoding")
    return text_of(text)


@contextmanager
def _opening(name: str, content: bytes) -> Iterator[Any]:
    with sealed() as pyogrio:
        errors = pyogrio.errors
        try:
            yield pyogrio
            return
        except (errors.DataSourceError, errors.DataLayerError, ValueError, OverflowError) as error:
            said = str(error)
    if "out of memory" in said.lower():
        raise MemoryError
    if "not recognized as" in said and not content.startswith(b"PK"):
        raise Refusal("maps.not_a_map")
    line = _WHERE.search(said)
    raise Refusal("map_layers.damaged", name=name and quoted(name), line=line and line[1])
