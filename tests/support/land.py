"""Invented land around 42.6584, -70.6190, as the files that a town would import.

Places are given in feet east and north of that point. `parcels()` is a grid of 100-foot lots, with
a 40-foot street after every second row and column. The point is the middle of the lot `MIDDLE`.
"""

import io
import json
import zipfile
from functools import cache

LATITUDE, LONGITUDE = 42.6584, -70.6190
LOT_FEET, STREET_FEET = 100, 40
METERS, FEET = "EPSG:26986", "EPSG:2249"


def loc_id(column, row):
    """Columns count east and rows north, from the middle lot's (0, 0)."""
    return f"F_{500 + column}_{500 + row}"


MIDDLE = loc_id(0, 0)


@cache
def transformer(source, target):
    import pyproj

    return pyproj.Transformer.from_crs(source, target, always_xy=True)


def degrees(east, north):
    """Longitude and latitude."""
    x, y = transformer("EPSG:4326", METERS).transform(LONGITUDE, LATITUDE)
    return list(transformer(METERS, "EPSG:4326").transform(x + east * 0.3048, y + north * 0.3048))


def polygon(*corners):
    return {"type": "Polygon", "coordinates": [[degrees(*at) for at in (*corners, corners[0])]]}


def rectangle(west, south, east, north):
    return polygon((west, south), (west, north), (east, north), (east, south))


def feature(geometry, **properties):
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def collection(features, **members):
    return json.dumps({"type": "FeatureCollection", "features": features, **members}).encode()


def lot(column, row, **changes):
    west, south = (n * LOT_FEET + n // 2 * STREET_FEET - LOT_FEET / 2 for n in (column, row))
    properties = {
        "LOC_ID": loc_id(column, row),
        "MAP_PAR_ID": f"{50 + row}-{50 + column}",
        "POLY_TYPE": "FEE",
        "SITE_ADDR": f"{50 + column} SAMPLE{50 + row} ST",
        "CITY": "ROCKPORT",
        "OWNER1": f"OWNER {50 + row}-{50 + column}",
        "OWN_ADDR": f"PO BOX {50 + row}{50 + column}",
        "OWN_CITY": "ROCKPORT",
        "OWN_STATE": "MA",
        "OWN_ZIP": "01966",
    }
    outline = rectangle(west, south, west + LOT_FEET, south + LOT_FEET)
    return feature(outline, **properties | changes)


def grid(reach=4, **changes):
    span = range(-reach, reach + 1)
    return [lot(column, row, **changes) for row in span for column in span]


def parcels(reach=4, **changes):
    """With the usual reach, 300 feet from `MIDDLE` stays on the map."""
    return collection(grid(reach, **changes))


def pond(east=80, name="Sample Pond"):
    """Its near shore is `east` feet from the point, and 50 fewer from `MIDDLE`'s edge."""
    return collection([feature(rectangle(east, -40, east + 120, 40), NAME=name)])


def drains(north=60):
    basin = {"type": "Point", "coordinates": degrees(0, north)}
    return collection([feature(basin, NAME="Catch basin 1")])


def towns():
    """Three outlines, side by side, as in the state's layer of all its towns."""
    sides = {"GLOUCESTER": -30_000, "ROCKPORT": -10_000, "ESSEX": -50_000}
    return collection(
        [feature(rectangle(x, -9_000, x + 20_000, 9_000), TOWN=name) for name, x in sides.items()]
    )


def limited(limit, most, work, *arguments):
    """For the limited process, which would not see a limit that a test lowers."""
    from service import limits

    usual = getattr(limits, limit)
    setattr(limits, limit, most)
    try:
        return work(*arguments)
    finally:
        setattr(limits, limit, usual)


def geopackage(path, system=METERS, **layers):
    """Features without geometry make a bare table."""
    import numpy as np
    import shapely
    from pyogrio.raw import write

    project = transformer("EPSG:4326", system).transform
    for name, features in layers.items():
        fields = list(dict.fromkeys(key for each in features for key in each["properties"]))
        columns = [np.array([f["properties"].get(key) for f in features], object) for key in fields]
        drawn = [shapely.geometry.shape(each["geometry"]) for each in features if each["geometry"]]
        shapes = shapely.to_wkb(shapely.transform(drawn, project, interleaved=False))
        placed = {"geometry_type": "Unknown", "crs": system} if drawn else {}
        write(path, shapes if drawn else None, columns, fields, layer=name, driver="GPKG", **placed)
    return path.read_bytes()


def shapefile_parts(name, features, system=METERS, encoding="utf-8"):
    """A shapefile's files by name. Features without geometry make a bare table."""
    import pyproj
    import shapefile
    import shapely

    is_table = not features[0]["geometry"]
    files = {end: io.BytesIO() for end in (("dbf",) if is_table else ("shp", "shx", "dbf"))}
    fields = list(dict.fromkeys(key for each in features for key in each["properties"]))
    project = transformer("EPSG:4326", system).transform
    with shapefile.Writer(**files, encoding=encoding) as writer:
        for field in fields:
            writer.field(field, "C", 80)
        for each in features:
            writer.record(*(each["properties"].get(field) or "" for field in fields))
            if not is_table:
                drawn = shapely.geometry.shape(each["geometry"])
                writer.shape(shapely.transform(drawn, project, interleaved=False))
    parts = {f"{name}.{end}": file.getvalue() for end, file in files.items()}
    if not is_table:
        parts[f"{name}.prj"] = pyproj.CRS(system).to_wkt("WKT1_ESRI").encode()
    return parts


def level_3_parts(features, system=METERS, encoding="utf-8", folder="L3_SHP_M252/"):
    """As the state publishes parcels: outlines in one file, and owners in another."""
    mapped = ("LOC_ID", "MAP_PAR_ID", "POLY_TYPE")
    outlines, records = {}, []
    for each in features:
        said = each["properties"]
        outlines[said["LOC_ID"]] = feature(each["geometry"], **{key: said[key] for key in mapped})
        records.append(feature(None, **{key: said[key] for key in said if key not in mapped[1:]}))
    return shapefile_parts(
        f"{folder}M252TaxPar_CY26_FY27", list(outlines.values()), system
    ) | shapefile_parts(f"{folder}M252Assess_CY26_FY27", records, encoding=encoding)


def zipped(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()
