"""GDAL and PROJ, kept to the bytes that they are handed. For the limited process only.

A map can name other files and addresses in more ways than can be listed: a GeoJSON `crs` link, a
GeoPackage's virtual table, a projection's grid. So while either library works on one, the process
may open no file and no socket at all.
"""

import resource
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import pyproj

DRIVERS = frozenset({"ESRI Shapefile", "GeoJSON", "GPKG", "ESRIJSON", "TopoJSON", "LIBKML"})
#: Keeps every byte of a table, so that each value can be decoded once it is cut out of its row.
AS_BYTES = "ISO-8859-1"

_OPTIONS = {
    "OGR_SQLITE_STATIC_VIRTUAL_OGR": False,
    "LIBKML_READ_GROUND_OVERLAY": False,
    # The process's cap on memory is the limit.
    "OGR_GEOJSON_MAX_OBJ_SIZE": 0,
    "OGR_GEOJSON_DATE_AS_STRING": True,
}


@contextmanager
def sealed() -> Iterator[Any]:
    """Gives pyogrio."""
    pyogrio = _prepared()
    # PROJ keeps its own database open once it has looked something up, in each thread.
    pyproj.CRS("EPSG:4326")
    usual = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, usual[1]))
    try:
        with warnings.catch_warnings(action="ignore"):
            yield pyogrio
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, usual)


@cache
def _prepared() -> Any:
    import pyogrio

    pyproj.network.set_network_enabled(False)  # type: ignore[attr-defined]
    others = ",".join(pyogrio.list_drivers().keys() - DRIVERS)
    pyogrio.set_gdal_config_options(_OPTIONS | {"GDAL_SKIP": others})
    # GDAL drops those that it is to skip as it registers the rest.
    pyogrio._ogr._register_drivers()
    if (left := pyogrio.list_drivers().keys()) != DRIVERS:
        raise RuntimeError(f"GDAL has the drivers {sorted(left)}.")
    # What a first reading loads from the disk, no later one could.
    pyogrio.raw.read(b'{"type": "Point", "coordinates": [0, 0]}')
    b"".decode(AS_BYTES)
    return pyogrio
