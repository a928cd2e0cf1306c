"""Address points that come as a map. All of them are invented."""

import io

import pytest

from service.core.errors import Refusal
from service.core.settings import load_town
from service.desk.imports.importers import layout_of
from service.toolkit.spreadsheets.reading import Choices, table_of
from tests.support import land, processes
from tests.support.town import assert_says

pytestmark = pytest.mark.slow


def point(east, number, street="MAIN ST", **more):
    at = {"type": "MultiPoint", "coordinates": [land.degrees(east, 0)]}
    return land.feature(at, ADDR_NUM=number, STREETNAME=street, **more)


POINTS = [point(0, "12", LAT="0"), point(100, "14A")]
POND = land.feature(land.rectangle(0, 0, 9, 9), NAME="Pond")
PARTS = land.shapefile_parts("AddressPts_M252", POINTS)


def read(content, crs="", **choices):
    return table_of(layout_of("addresses", load_town("rockport"), content, Choices(**choices), crs))


def test_each_format_gives_the_same_rows_placed_by_their_shapes(tmp_path):
    bare = {name: part for name, part in PARTS.items() if not name.endswith(".prj")}
    tables = [
        read(land.zipped(PARTS)),
        read(land.zipped(bare), land.METERS),
        read(land.geopackage(tmp_path / "a.gpkg", land.FEET, points=POINTS, ponds=[POND])),
        read(land.collection(POINTS)),
    ]
    first = {
        "number": "12",
        "street": "MAIN ST",
        "latitude": "42.658400",
        "longitude": "-70.619000",
    }
    assert [(len(each.rows), each.rows[0].cells) for each in tables] == [(2, first)] * 4


def test_a_map_without_points_is_refused_and_one_with_two_layers_of_them_asks(tmp_path):
    with pytest.raises(Refusal, match="no points"):
        read(land.parcels(1))
    with pytest.raises(Refusal, match="Choose a zip"):
        read(PARTS["AddressPts_M252.shp"])
    both = land.geopackage(tmp_path / "a.gpkg", old=POINTS[:1], new=POINTS)
    with pytest.raises(Refusal, match="more than one sheet"):
        read(both)
    assert len(read(both, sheet="new").rows) == 2


def test_an_uploaded_map_places_reports_and_says_what_it_left_out(town):
    broken = [land.feature(None, ADDR_NUM="1", STREETNAME="ELM ST"), point(50, "", "")]
    page = town.staff("/staff/imports?kind=addresses")
    page.submit("Preview", file=(io.BytesIO(land.collection(POINTS + broken)), "points.geojson"))
    assert_says(page.text, "Feature 3: it has no shape", "lack of a street: 1")
    assert "2 added" in page.submit("Import these changes").text
    assert town.report(location="12 Main St")["latitude"] == land.LATITUDE


def test_the_command_takes_a_zipped_shapefile(environ, tmp_path):
    (path := tmp_path / "AddressPts_M252.zip").write_bytes(land.zipped(PARTS))
    assert "2 added" in processes.run(environ, "import", "addresses", path).stdout
