"""Every format reads alike, and no file makes the reader open anything else."""

import json
import os
import socketserver
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path

import pytest
import shapely

from service.core.errors import Refusal
from service.core.settings import load_town
from service.places.layers import import_layer
from service.places.map_files.reading import read_map, under_a_cap
from service.places.parcels import import_parcels
from service.places.shapes import measuring
from tests.support import land
from tests.support.town import assert_says

JOHNSON = Path(__file__).parents[4] / "shared/data/drains_johnson_vt.zip"
NAME = "Lagoa São João"
POND = land.feature(land.rectangle(80, -40, 200, 40), NAME=NAME, DEPTH="4")
[RING] = POND["geometry"]["coordinates"]
PLACEMARK = (
    f'<Placemark><name>{NAME}</name><ExtendedData><Data name="DEPTH"><value>4</value></Data>'
    "</ExtendedData><Polygon><outerBoundaryIs><LinearRing><coordinates>"
    f"{' '.join(f'{x},{y},12' for x, y in RING)}"
    "</coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark>"
)


def read(content, **options):
    return under_a_cap(read_map, load_town("rockport"), content, **options)


def kml(inside=PLACEMARK, first="", encoding="UTF-8"):
    return (
        f'<?xml version="1.0" encoding="{encoding}"?>{first}'
        f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{inside}</Document></kml>'
    ).encode(encoding)


def esri_json(**members):
    in_feet = [land.transformer("EPSG:4326", land.FEET).transform(*corner) for corner in RING]
    fields = [("NAME", "esriFieldTypeString"), ("DEPTH", "esriFieldTypeDouble")]
    document = {
        "geometryType": "esriGeometryPolygon",
        "spatialReference": {"wkid": 102686},
        "fields": [{"name": name, "type": kind} for name, kind in fields],
        "features": [
            {"attributes": {"NAME": NAME, "DEPTH": 4.0}, "geometry": {"rings": [in_feet]}}
        ],
    }
    return json.dumps(document | members).encode()


def topojson(**members):
    pond = {"type": "Polygon", "arcs": [[0]], "properties": POND["properties"]}
    objects = {"ponds": {"type": "GeometryCollection", "geometries": [pond]}}
    return json.dumps({"type": "Topology", "objects": objects, "arcs": [RING]} | members).encode()


def test_every_format_gives_the_same_feature_bare_or_zipped(tmp_path):
    package = land.geopackage(tmp_path / "a.gpkg", ponds=[POND])
    with closing(sqlite3.connect(tmp_path / "a.gpkg")) as database:
        # As QGIS leaves one that it has had open.
        database.execute("PRAGMA journal_mode = WAL")
    files = {
        "a.geojson": land.collection([POND]),
        "long.geojson": b'{"about": "%b", %b' % (b"x" * 20_000, land.collection([POND])[1:]),
        "a.gpkg": package,
        "wal.gpkg": (tmp_path / "a.gpkg").read_bytes(),
        "esri.json": esri_json(),
        "a.topojson": topojson(),
        "a.kml": kml(),
        "latin.kml": kml(encoding="ISO-8859-1"),
        "a.kmz": land.zipped({"doc.kml": kml(f"<Folder>{PLACEMARK}</Folder>"), "pin.png": b"x"}),
        "a.zip": land.zipped(land.shapefile_parts("a", [POND])),
    }
    for name, content in files.items():
        for packed in (content, land.zipped({f"Export/{name}": content, "about.json": b"{}"})):
            [pond] = read(packed).features
            assert (pond.name, pond.fields["DEPTH"]) == (NAME, "4"), name
            assert shapely.hausdorff_distance(pond.geometry, shapely.Polygon(RING)) < 1e-6, name


def test_a_geopackages_parcels_are_joined_to_its_assessors_table(town, tmp_path):
    lot = land.lot(0, 0)
    content = land.geopackage(
        tmp_path / "a.gpkg",
        M252Misc=[POND],
        M252TaxPar=[land.feature(lot["geometry"], LOC_ID=land.MIDDLE)],
        M252Assess=[lot | {"geometry": None}],
    )
    assert import_parcels(town.installation, content, "a test").added == 1
    with town.installation.reading() as tx:
        assert measuring.lots(tx, [land.MIDDLE])[land.MIDDLE].owners[0].name == "OWNER 50-50"
    assert [each.member for each in read(content).features] == ["M252Misc", "M252TaxPar"]
    assert [each.name for each in read(content, member="misc").features] == [NAME]


@pytest.mark.skipif(not JOHNSON.exists(), reason="../shared/data is absent")
def test_a_real_network_of_another_town_loads_whole_with_a_warning(town):
    done = import_layer(town.installation, JOHNSON.read_bytes(), "a", name="J", kind="drain")
    assert (done.added, done.report.left_out) == (64, [])
    assert_says("".join(done.warnings), "lies far from Rockport")


def test_a_layer_that_only_seems_far_away_is_refused(town):
    parts = land.shapefile_parts("a", [POND])
    in_feet = land.shapefile_parts("a", [POND], land.FEET)["a.prj"]
    swapped = land.feature({"type": "Point", "coordinates": RING[0][::-1]})
    for content, cause in [
        (land.zipped(parts | {"a.prj": in_feet}), "feet or meters"),
        (land.collection([swapped]), "swapped"),
    ]:
        with pytest.raises(Refusal, match=cause):
            import_layer(town.installation, content, "a test", name="Ponds")


class Bait:
    """An address on loopback and a file, each of which tells when it is opened."""

    def __init__(self, folder):
        self.opened, self.file = [], str(folder / "canary.csv")
        self._server = socketserver.TCPServer(("127.0.0.1", 0), self._called)
        self.address = f"http://127.0.0.1:{self._server.server_address[1]}/a.json"
        # Opening a pipe to write waits until somebody opens it to read.
        os.mkfifo(self.file)
        self._is_over = False
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def _called(self, *_):
        self.opened.append("address")

    def _watch(self):
        while not self._is_over:
            with Path(self.file).open("wb"):
                self.opened.append("file")

    def close(self):
        self._is_over = True
        reader = os.open(self.file, os.O_RDONLY | os.O_NONBLOCK)
        self._watcher.join()
        os.close(reader)
        self._server.shutdown()
        self._server.server_close()


@pytest.fixture
def bait(tmp_path):
    with closing(Bait(tmp_path)) as bait:
        yield bait


def linked(target):
    return {"type": "link", "properties": {"href": target, "type": "proj4"}}


def vrt(target):
    source = f"<SrcDataSource>{target}</SrcDataSource>"
    return f'<OGRVRTDataSource><OGRVRTLayer name="a">{source}</OGRVRTLayer></OGRVRTDataSource>'


def reaching_package(path, target):
    land.geopackage(path, ponds=[POND])
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"""
            CREATE VIEW seen AS SELECT fid, geom, ogr_layer_Extent('{target}') AS a FROM ponds;
            CREATE VIEW through AS SELECT * FROM outside;
            INSERT INTO gpkg_contents (table_name, data_type) VALUES
                ('seen', 'attributes'), ('through', 'attributes'), ('assess', 'attributes');
            PRAGMA writable_schema = ON;
            INSERT INTO sqlite_master VALUES
                ('table', 'outside', 'outside', 0,
                    'CREATE VIRTUAL TABLE outside USING VirtualOGR(''{target}'')'),
                ('table', 'assess', 'assess', 0,
                    'CREATE VIRTUAL TABLE assess USING VirtualOGR(''{target}'')');
        """)
    return path.read_bytes()


def reaching_files(target, folder):
    """Each names `target` in a way that GDAL or PROJ knows."""
    pipeline = {
        "type": "gdal_streamed_alg",
        "command_line": f"gdal vector pipeline ! read {target}",
    }
    link = f"<NetworkLink><Link><href>{target}</href></Link></NetworkLink>"
    style = f"<Placemark><styleUrl>{target}#a</styleUrl></Placemark>"
    entity = f'<!DOCTYPE kml [<!ENTITY a SYSTEM "{target}">]>'
    grid = f"+proj=longlat +ellps=clrk66 +nadgrids={target} +type=crs"
    parts = land.shapefile_parts("a", [POND], "EPSG:4326")
    yield from (vrt(target).encode(), json.dumps(pipeline).encode(), target.encode())
    yield land.collection([POND], crs=linked(target))
    yield land.collection([POND], crs={"type": "url", "properties": {"url": target}})
    yield land.collection([POND | {"geometry": POND["geometry"] | {"crs": linked(target)}}])
    for name in (target, grid, f"+init={target}:1"):
        yield land.collection([POND], crs={"type": "name", "properties": {"name": name}})
        yield land.zipped(parts | {"a.prj": name.encode()})
    yield topojson(crs=linked(target))
    yield esri_json(exceededTransferLimit=True, url=target)
    yield esri_json(spatialReference={"wkt": target})
    yield kml(link + style + PLACEMARK)
    yield kml(PLACEMARK.replace(NAME, "&a;"), entity)
    yield land.zipped({f"{target}/{name}": part for name, part in parts.items()})
    yield reaching_package(folder / f"{len(target)}.gpkg", target)


@pytest.mark.slow
def test_no_file_makes_the_reader_open_another_file_or_an_address(town, bait, tmp_path):
    for target in (bait.file, bait.address, f"/vsicurl/{bait.address}"):
        for content in reaching_files(target, tmp_path):
            disguised = (land.zipped({f"a.{end}": content}) for end in ("geojson", "gpkg", "vrt"))
            for packed in (content, *disguised):
                with suppress(Refusal):
                    read(packed)
            with suppress(Refusal):
                import_parcels(town.installation, content, "a test")
            assert bait.opened == [], content[:300]
        with suppress(Refusal):
            read(land.pond(), crs=f"+proj=longlat +ellps=clrk66 +nadgrids={target}", member=target)
    assert bait.opened == []
    assert read(land.collection([POND], crs=linked(bait.address))).features[0].name == NAME


@pytest.mark.slow
def test_the_bait_is_taken_by_a_reader_that_is_not_sealed(bait):
    unsealed = "import sys, pyogrio; pyogrio.raw.read(sys.stdin.buffer.read())"
    for content in (land.collection([POND], crs=linked(bait.address)), vrt(bait.file).encode()):
        subprocess.run([sys.executable, "-c", unsealed], input=content, capture_output=True, env={})
    assert set(bait.opened) == {"address", "file"}
