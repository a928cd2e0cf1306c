"""Every import reads any office's file like a clean one, and answers a bad one with a refusal."""

import copy
import json
from contextlib import suppress

import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from service.core.errors import Refusal
from service.materials.reading import read
from service.places.addresses.importing import import_addresses
from service.places.layers import import_layer
from service.places.parcels import import_parcels
from service.toolkit.spreadsheets.reading import Column, read_table
from service.toolkit.spreadsheets.writing import Listing, csv_pieces
from service.toolkit.spreadsheets.xlsx import xlsx_pieces
from tests.support import land
from tests.support.fuzzing import (
    AWKWARD,
    as_csv,
    as_workbook,
    damaged,
    examples,
    jumbles,
    saved_by_an_office,
)
from tests.support.imports import import_contacts, import_facilities, import_materials, read_listing


def load_materials(installation, content, actor):
    import_materials(installation, read_listing(content), actor)
    with installation.reading() as tx:
        read(tx, "zorbex spilled")


#: The importer, an invented file, and a query for all that it stores.
TABLES = {
    "contacts": (
        import_contacts,
        [
            ["name", "body", "phone", "email", "channels", "step", "hours"],
            ["Conceição, Ana", "Select Board", "(978) 555-0142", "a@example.org", "sms", "2", ""],
            ['The "night" line', "fire", "9785550143", "", "", "", "Mon-Fri 4pm-8am; Sat"],
        ],
        "SELECT name, body, phone, email, CAST(channels AS text), step, hours FROM contacts",
    ),
    "facilities": (
        import_facilities,
        [
            ["name", "type", "address", "contact", "phone", "email"],
            ["Conceição & Sons", "commercial", "1 Elm St", "Al", "(978) 555-0142", "a@example.org"],
            ["Quay; North | South", "", "T Wharf, rear", "", "9785550143 x2", ""],
        ],
        "SELECT f.name, type, address, p.name, phone, email "
        "FROM facilities f JOIN facility_people p ON p.facility_id = f.id",
    ),
    "addresses": (
        import_addresses,
        [
            ["number", "street", "latitude", "longitude"],
            ["17 1/2", "Conceição St", "42.6501", "-70.6201"],
            ["3-5", "T WHARF", "42.66", "-70.61"],
        ],
        "SELECT number, street, latitude, longitude FROM addresses",
    ),
    "materials": (
        load_materials,
        [
            ["name", "class", "aliases", "UN number", "guide", "RQ", "density"],
            ["Zorbex 2,4-D", "hazardous", "zorbe; solução z", "UN 1993", "128", "1,000 lb", "7.5"],
            ["Quarry fines", "no", "", "", "", "", ""],
        ],
        "SELECT name, hazard_class, CAST(aliases AS text), un_number, guide, reportable_pounds, "
        "pounds_per_gallon FROM materials",
    ),
}
each_table = pytest.mark.parametrize("kind", TABLES)


def stored_from(town, kind, content):
    """What an import stores. It is then removed, so that each example starts afresh."""
    load, _, query = TABLES[kind]
    load(town.installation, content, "a test")
    rows = town.rows(query)
    with town.installation.writing() as tx:
        for table in ("facility_people", kind):
            tx.session.connection().exec_driver_sql(f"DELETE FROM {table}")
    return set(rows)


@pytest.fixture
def town(make_town):
    return make_town(contacts={})


@st.composite
def with_odd_cells(draw, rows):
    rows = copy.deepcopy(rows)
    for _ in range(draw(st.integers(1, 2))):
        row, at = draw(st.sampled_from(rows[1:])), draw(st.integers(0, len(rows[0]) - 1))
        row[at] = draw(jumbles(row[at], *row[at].split()))
    return as_csv(rows)


@each_table
def test_a_table_imports_the_same_however_an_office_saved_it(town, kind):
    rows = TABLES[kind][1]
    clean = stored_from(town, kind, as_csv(rows))
    assert len(clean) == 2

    @examples(4)
    @given(saved_by_an_office(rows))
    def check(content):
        assert stored_from(town, kind, content) == clean

    check()


@each_table
def test_a_table_with_odd_cells_or_damaged_bytes_is_imported_or_refused(town, kind):
    rows = TABLES[kind][1]
    files = [as_csv(rows), as_csv(rows, "utf-16"), as_workbook(rows)]

    @examples(8)
    @given(with_odd_cells(rows) | st.sampled_from(files).flatmap(damaged))
    def check(content):
        with suppress(Refusal):
            stored = stored_from(town, kind, content)
            assert "\0" not in "".join(str(cell) for row in stored for cell in row)

    check()


@pytest.mark.parametrize("write", [csv_pieces, xlsx_pieces])
@examples(6)
@given(st.lists(st.text("aé王01=+-@',;|\" ", max_size=6), min_size=1, max_size=4))
def test_exported_text_is_read_back_as_it_was(write, texts):
    # Reading takes a leading apostrophe, and ="...", for another program's way to keep text.
    texts = [" ".join(text.split()).lstrip("' ").replace('="', "=") for text in texts]
    content = b"".join(write(Listing("Test", ["id", "it"], enumerate(texts)), None))
    table = read_table(content, [Column("id", required=True), Column("it", required=True)])
    assert [row.cells["it"] for row in table.rows] == texts


# Maps

LOTS = [land.lot(0, 0, OWNER1="CONCEIÇÃO ANA"), land.lot(0, 1)]
PONDS = [land.feature(land.rectangle(80, -40, 200, 40), NAME="Lagoa São João")]
MAPS = {
    "parcels": (
        lambda installation, content: import_parcels(installation, content, "a test", replace=True),
        LOTS,
        "SELECT wkb, loc_id, site_address, CAST(owners AS text) FROM parcels ORDER BY loc_id",
    ),
    "layer": (
        lambda installation, content: import_layer(
            installation, content, "a test", name="Ponds", kind="resource"
        ),
        PONDS,
        "SELECT wkb, name FROM layer_features",
    ),
}
each_map = pytest.mark.parametrize("kind", MAPS)
odd_json = st.sampled_from(
    [*AWKWARD, None, True, [], {}, [[]], 0, -1e308, 10**400, float("nan"), "Point", "MultiPolygon"]
)


@st.composite
def exported_by_a_gis(draw, features):
    rename = draw(st.sampled_from([str, str.lower, str.title]))
    features = [
        land.feature(each["geometry"], **{rename(k): v for k, v in each["properties"].items()})
        for each in draw(st.permutations(features))
    ]
    encoding = draw(st.sampled_from(["utf-8", "cp1252"]))
    if system := draw(st.sampled_from([None, land.METERS, land.FEET])):
        return land.zipped(land.shapefile_parts("Export/map", features, system, encoding))
    document = {"features": features, "type": "FeatureCollection"}
    text = json.dumps(document, ensure_ascii=False, indent=draw(st.sampled_from([None, 2])))
    content = text.encode(draw(st.sampled_from([encoding, "utf-8-sig", "utf-16"])))
    return land.zipped({"map.geojson": content}) if draw(st.booleans()) else content


@st.composite
def with_an_odd_member(draw, features):
    crs = {"properties": {"name": "EPSG:4326"}}
    document = json.loads(land.collection(features, crs=crs))
    places = []

    def walk(value):
        for key in value if isinstance(value, dict) else range(len(value)):
            places.append((value, key))
            if isinstance(value[key], dict | list):
                walk(value[key])

    walk(document)
    holder, key = places[draw(st.integers(0, len(places) - 1))]
    holder[key] = draw(odd_json)
    return json.dumps(document).encode()


@st.composite
def with_a_damaged_part(draw, parts):
    name = draw(st.sampled_from(sorted(parts)))
    return land.zipped(parts | {name: draw(damaged(parts[name]))})


@each_map
def test_a_map_imports_the_same_however_it_was_exported(town, kind):
    load, features, query = MAPS[kind]
    load(town.installation, land.collection(features))
    clean = town.rows(query)
    assert len(clean) == len(features)

    @examples(4)
    @given(exported_by_a_gis(features))
    def check(content):
        load(town.installation, content)
        for (outline, *said), (clean_outline, *clean_said) in zip(
            town.rows(query), clean, strict=True
        ):
            assert said == clean_said
            # About a hand's breadth, in degrees.
            assert shapely.hausdorff_distance(*shapely.from_wkb([outline, clean_outline])) < 1e-6

    check()


def test_an_archive_with_a_nameless_member_is_refused_in_plain_words(town):
    content = land.zipped({"nameless": b""}).replace(b"nameless", bytes(8))
    with pytest.raises(Refusal, match="holds no shapefile"):
        import_parcels(town.installation, content, "a test")


@each_map
@pytest.mark.filterwarnings("ignore:.* encountered in:RuntimeWarning")
def test_a_damaged_map_is_imported_or_is_refused_and_changes_nothing(town, kind):
    load, features, query = MAPS[kind]
    parts = (
        land.level_3_parts(features) if kind == "parcels" else land.shapefile_parts("a", features)
    )
    whole = st.sampled_from([land.collection(features), land.zipped(parts)])

    @examples(8)
    @given(with_an_odd_member(features) | with_a_damaged_part(parts) | whole.flatmap(damaged))
    def check(content):
        before = town.rows(query)
        try:
            load(town.installation, content)
        except Refusal:
            assert town.rows(query) == before
        else:
            assert all(shapely.from_wkb(row.wkb).is_valid for row in town.rows(query))

    check()
