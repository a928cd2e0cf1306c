import json
import random

import pytest
import shapely

from service.places.layers import import_layer
from service.places.parcels import import_parcels
from service.places.shapes import measuring
from service.places.shapes.projection import Plane
from tests.support import land
from tests.support.town import on_both_databases

HERE = (land.LATITUDE, land.LONGITUDE)


def load(town, *features):
    return import_parcels(town.installation, land.collection(list(features)), "a test")


def load_layer(town, name, kind, *features):
    return import_layer(
        town.installation, land.collection(list(features)), "a test", name=name, kind=kind
    )


def around(town, *loc_ids, feet=300):
    with town.installation.reading() as tx:
        return measuring.neighbors(tx, loc_ids or [land.MIDDLE], feet)


def warnings(town, *loc_ids, feet=300):
    found = around(town, *loc_ids, feet=feet)
    return found.past_loaded, found.past_town_line


def at(east, north):
    return shapely.Point(land.degrees(east, north))


@pytest.mark.parametrize("system", [None, land.METERS, land.FEET])
def test_the_sample_parcel_has_90_neighbors_in_every_format(town, shared, system):
    content = (shared / "data/parcels_sample.geojson").read_bytes()
    if system:
        content = land.zipped(land.level_3_parts(json.loads(content)["features"], system))
    done = import_parcels(town.installation, content, "a test")
    assert (done.name, done.added) == ("Somerville", 499)
    assert town.rows("SELECT count(*) FROM parcels") == [(500,)]
    found = around(town, "F_758032_2970696")
    assert len({lot.loc_id for lot, _ in found.lots}) == len(found.lots) == 90
    assert found.lots[-1][1] == pytest.approx(293.19, abs=0.02)
    assert (found.past_loaded, found.past_town_line) == (False, False)


def test_neighbors_are_measured_edge_to_edge_from_every_subject_and_unowned_ways_are_not_listed(
    town,
):
    street = land.feature(land.rectangle(-90, -600, -50, 600), POLY_TYPE="ROW", LOC_ID="F_ROW")
    rails = land.feature(
        land.rectangle(-90, 0, -80, 50), POLY_TYPE="RAIL_ROW", LOC_ID="F_RAIL", OWNER1="A Railroad"
    )
    load(town, *land.grid(), street, rails)
    feet = {lot.loc_id: feet for lot, feet in around(town, feet=140).lots}
    assert [feet[land.loc_id(column, 0)] for column in (1, -1, 2, -2)] == [0, 40, 140, 140]
    assert not {land.MIDDLE, land.loc_id(2, 2), "F_ROW"} & set(feet)
    assert feet["F_RAIL"] == 30

    found = around(town, "f_500_500", land.MIDDLE, land.loc_id(4, 4), "F_ROW", feet=10)
    assert [lot.loc_id for lot in found.subjects] == [land.MIDDLE, land.loc_id(4, 4)]
    assert found.unknown == ["F_ROW"]
    assert len(found.lots) == 3
    assert found.circle.contains(at(-59, 0))
    assert not found.circle.contains(at(-61, 0))
    assert around(town, "nowhere") == measuring.Neighborhood([], ["nowhere"], [], None, False, None)


def test_the_circle_warns_at_the_edge_of_the_map_and_of_the_town_but_not_at_streets(town):
    load(town, *land.grid())
    assert warnings(town) == (False, False)
    # The map ends 480 feet east of the middle lot, and 480 west.
    assert warnings(town, feet=470) == (False, False)
    assert warnings(town, feet=500) == (True, None)

    hole = {land.loc_id(column, row) for column in (2, 3) for row in (0, 1)}
    outside = [each for each in land.grid() if each["properties"]["LOC_ID"] not in hole]
    load(town, *outside)
    assert warnings(town) == (True, None)
    load(town, *outside, land.feature(land.rectangle(190, -50, 390, 150), POLY_TYPE="WATER"))
    assert warnings(town) == (False, False)

    load(town, *(land.lot(c, r, CITY="GLOUCESTER") for c in range(5, 9) for r in range(-4, 5)))
    assert warnings(town) == (False, False)
    assert warnings(town, land.loc_id(4, 0)) == (False, True)

    ours = land.feature(land.rectangle(-900, -900, 900, 400), TOWN="ROCKPORT")
    theirs = land.feature(land.rectangle(-900, 400, 900, 900), TOWN="GLOUCESTER")
    load_layer(town, "Towns", "town", ours, theirs)
    assert warnings(town) == (False, False)
    assert warnings(town, land.loc_id(0, 1)) == (False, True)
    assert warnings(town, land.loc_id(0, -4)) == (True, False)


@on_both_databases
def test_the_index_finds_what_brute_force_finds_and_parcels_are_found_by_what_they_go_by(town):
    dice, boxes = random.Random(7), {}
    for number in range(150):
        x, y = dice.uniform(-3000, 3000), dice.uniform(-3000, 3000)
        wide, tall = (10 ** dice.uniform(1, 3.5) for _ in range(2))
        boxes[f"B_{number}"] = (x, y, x + wide, y + tall)
    boxes["VAST"] = (-60_000, -60_000, -2_000, 2_000)
    drawn = {key: shapely.box(*box).segmentize(150) for key, box in boxes.items()}
    load(
        town, *(land.feature(land.polygon(*g.exterior.coords), LOC_ID=k) for k, g in drawn.items())
    )
    with town.installation.reading() as tx:
        for feet in [0, 100, 300, 900] * 5 + [20_000]:
            x, y = dice.uniform(-3000, 3000), dice.uniform(-3000, 3000)
            near = {key for key, g in drawn.items() if g.distance(shapely.Point(x, y)) <= feet}
            assert {lot.loc_id for lot in measuring.lots_near(tx, at(x, y), feet)} == near

    odd = land.lot(5, 5, SITE_ADDR="5  O'BRIEN LANE", MAP_PAR_ID="5-50")
    import_parcels(town.installation, land.collection([*land.grid(1), odd]), "a test", replace=True)
    with town.installation.reading() as tx:

        def found(words):
            return [lot.loc_id for lot in measuring.find_lots(tx, words)]

        assert found(" f_500_500") == found("50_50") == found("50 Sample50 Street") == [land.MIDDLE]
        assert found("5 obrien ln") == found("O'Bri") == found("5-50") == [land.loc_id(5, 5)]
        assert found("%") == found("") == found("\0") == found("B_1") == []
        assert len(measuring.find_lots(tx, "sample", most=4)) == 4
        assert measuring.lot_at(tx, *HERE).loc_id == land.MIDDLE
        assert measuring.lot_at(tx, *reversed(land.degrees(-70, 0))) is None


def test_a_place_is_not_checked_until_resources_are_loaded_nor_covered_far_from_them(town):
    import_layer(town.installation, land.drains(), "a test", name="Drains", kind="drain")
    here = measuring.point(*HERE)
    with town.installation.reading() as tx:
        assert measuring.resources_near(tx, here, 100) == measuring.Check(False, False, [])
        assert not measuring.has_resources(tx)
        assert not measuring.has_parcels(tx)
    import_layer(town.installation, land.pond(), "a test", name="Ponds")
    with town.installation.reading() as tx:
        [hit] = measuring.resources_near(tx, here, 100).hits
        assert (hit.layer, hit.name, hit.feet) == ("Ponds", "Sample Pond", 80)
        assert measuring.resources_near(tx, at(-20, 0), 100).hits
        assert measuring.resources_near(tx, at(-21, 0), 100) == measuring.Check(True, True, [])
        assert measuring.resources_near(tx, at(-9000, 0), 100) == measuring.Check(True, False, [])
        assert [(h.name, h.feet) for h in measuring.drains_near(tx, here, 100)] == [
            ("Catch basin 1", 60)
        ]
        layers = measuring.layers(tx)
        assert [(each.name, each.kind, each.count, each.imported_at) for each in layers] == [
            ("Drains", "drain", 1, tx.now),
            ("Ponds", "resource", 1, tx.now),
        ]


@pytest.mark.parametrize("system", [land.METERS, land.FEET])
def test_distances_are_in_feet_whatever_the_unit_of_the_plane(system):
    import pyproj

    one, other = Plane(pyproj.CRS(system)).all_to_feet([at(0, 0), at(180, 240)])
    assert one.distance(other) == pytest.approx(300, abs=0.001)
