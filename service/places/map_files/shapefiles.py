"""Reading zipped shapefiles: a layer's, or the state's parcels with their assessors' table."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

import shapefile
import shapely

from service.core.errors import Refusal
from service.core.glossary import say
from service.places.map_files.archives import Archive
from service.places.map_files.features import Collection, Feature, Fields, check_count, fields_of
from service.toolkit.spreadsheets.import_plans import quoted
from workflows.common.decoding import decode

_DAMAGE = (shapefile.ShapefileException, struct.error, ValueError, LookupError, OverflowError)
_BAD_SHAPE = (
    *(shapefile.GeoJSON_Error, shapefile.RingSamplingError, shapely.errors.ShapelyError),
    *(ValueError, IndexError),
)
#: Keeps every byte, so that each value can be decoded once it is cut out of its row.
_AS_BYTES = "latin-1"

# pyshp would log each ring that winds the wrong way, which it reads rightly all the same.
shapefile.VERBOSE = False


def read_layer(archive: Archive, member: str | None, wanted: frozenset[str]) -> Collection:
    """All of its shapefiles together: the state ships wetlands as areas and as lines."""
    first, *others = paths = _shapefiles(archive, member)
    collection = _read(archive, first, wanted)
    for path in others:
        other = _read(archive, path, wanted)
        if other.system != collection.system:
            raise Refusal("shapefiles.systems_differ", choose=_choose(paths))
        collection.features += other.features
        check_count(len(collection.features))
    if others:
        collection.warnings.append(say("shapefiles.joined", choose=_choose(paths)))
    return collection


def read_parcels(archive: Archive, member: str | None, wanted: frozenset[str]) -> Collection:
    paths = _shapefiles(archive, member)
    paths = _named(paths, "taxpar") or _named(paths, "parcel") or paths
    if len(paths) > 1:
        raise Refusal("shapefiles.which_parcels", choose=_choose(paths))
    collection = _read(archive, paths[0], wanted)
    if table := _assessors_table(archive, paths[0]):
        collection.assessed = [row for row in _rows(archive, table, wanted) if row]
    elif not any("OWNER1" in feature.fields for feature in collection.features):
        collection.warnings.append(say("shapefiles.no_assessors"))
    return collection


def _shapefiles(archive: Archive, member: str | None) -> list[PurePosixPath]:
    if not (paths := archive.ending(".shp")):
        raise Refusal("shapefiles.none")
    if member is None:
        return paths
    exact = [path for path in paths if member.lower() in (path.stem.lower(), path.name.lower())]
    if chosen := exact or [path for path in paths if member.lower() in str(path).lower()]:
        return chosen
    raise Refusal("shapefiles.not_found", name=quoted(member), choose=_choose(paths))


def _named(paths: list[PurePosixPath], word: str) -> list[PurePosixPath]:
    return [path for path in paths if word in path.stem.lower()]


def _choose(paths: list[PurePosixPath]) -> str:
    return say("shapefiles.choose", names=[quoted(path.stem) for path in paths[:10]])


def _assessors_table(archive: Archive, parcels: PurePosixPath) -> PurePosixPath | None:
    tables = _named(archive.ending(".dbf"), "assess")
    tables = [table for table in tables if table != archive.beside(parcels, ".dbf")]
    its_name = parcels.stem.lower().replace("taxpar", "assess")
    tables = [table for table in tables if table.stem.lower() == its_name] or tables
    tables = [table for table in tables if table.parent == parcels.parent] or tables
    if len(tables) > 1:
        names = ", ".join(quoted(table.name) for table in tables[:10])
        raise Refusal("shapefiles.several_tables", names=names)
    return tables[0] if tables else None


def _read(archive: Archive, path: PurePosixPath, wanted: frozenset[str]) -> Collection:
    table, index = archive.beside(path, ".dbf"), archive.beside(path, ".shx")
    if not table:
        raise Refusal("shapefiles.no_dbf", name=quoted(path.name))
    rows = _rows(archive, table, wanted)
    files = {"shp": io.BytesIO(archive.read(path))}
    if index:
        files["shx"] = io.BytesIO(archive.read(index))
    with _reading(path), shapefile.Reader(**files) as reader:
        # Strict, because a file that is cut short must not pass for a smaller town.
        pairs = enumerate(zip(rows, reader.iterShapes(), strict=True), 1)
        features = [_feature(n, row, shape, path) for n, (row, shape) in pairs if row is not None]
    prj = archive.beside(path, ".prj")
    system = decode(archive.read(prj)) if prj else None
    return Collection(features, system and system.strip(), path.name)


def _feature(number: int, fields: Fields, shape: shapefile.Shape, path: PurePosixPath) -> Feature:
    feature = Feature(number, fields, None, member=path.name)
    if shape.shapeType != shapefile.NULL:
        try:
            feature.geometry = shapely.geometry.shape(shape.__geo_interface__)
        except _BAD_SHAPE as error:
            feature.fault = say("maps.unreadable", said=str(error).strip()[:120])
    return feature


def _rows(archive: Archive, path: PurePosixPath, wanted: frozenset[str]) -> list[Fields | None]:
    """None for a deleted row, whose shape is still in the .shp."""
    content = io.BytesIO(archive.read(path))
    rows: list[Fields | None] = []
    with _reading(path), shapefile.DbfReader(content, encoding=_AS_BYTES) as table:
        check_count(len(table), f"rows in {quoted(path.name)}")
        names = [field.name for field in table.data_fields if field.name.upper() in wanted]
        for record in table.iterRecords(fields=names, deleted_as_None=True):
            if record is None:
                rows.append(None)
                continue
            values = {name: _decoded(value) for name, value in record.as_dict().items()}
            rows.append(fields_of(values, wanted))
    return rows


def _decoded(value: object) -> object:
    """The .cpg file that should name the encoding is often missing or wrong."""
    if isinstance(value, str) and not value.isascii():
        if (text := decode(value.encode(_AS_BYTES))) is None:
            raise Refusal("shapefiles.encoding")
        return text
    return value


@contextmanager
def _reading(path: PurePosixPath) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except _DAMAGE as error:
        raise Refusal("shapefiles.damaged", name=quoted(path.name)) from error
