"""The drains in an installation: imported, kept ready for alerts, and shown to DPW."""

import json
import threading

import pytest
import sqlalchemy as sa

from service.app.demo import land
from service.places.addresses.importing import import_addresses
from service.places.drains import current, tracing
from service.places.drains.answers import Finding, Spot, spot_of_address
from service.places.layers import import_layer
from service.places.models import Place
from service.town.accounts.models import Role
from tests.support.drain_networks import degrees, feature, geojson, invent
from tests.support.processes import Server, run
from tests.support.town import DIESEL, assert_says, on_both_databases

PIPES = [
    feature(0, 200),
    feature(200, 400),
    feature(150j, 150 + 150j, 192 + 4j),
    feature(-900, -800),
]
BASINS = [feature(at, ID=f"CB-{n}") for n, at in enumerate((0, 150j, -900))]


def point(at):
    return degrees(complex(at))[::-1]


def load(town, name, features, kind="drain", **told):
    import_layer(town.installation, geojson(features), "a test", name=name, kind=kind, **told)


def load_all(town):
    load(town, "Outfalls", [feature(400, ID="OF-7")])
    load(town, "Pipes", PIPES)
    load(town, "Catch basins", BASINS)
    rows = ["address,latitude,longitude", "12 Main St,{},{}".format(*point(-30j))]
    rows.append("3 Gap Rd,{},{}".format(*point(180j)))
    import_addresses(town.installation, "\n".join(rows).encode(), "a test")


def downstream(town, at):
    with town.installation.reading() as tx:
        return tracing.downstream(tx, Spot(*point(at)))


@on_both_databases
def test_a_network_is_several_files_and_says_what_lies_at_the_outfall(town):
    assert downstream(town, 0).finding is Finding.NOT_MAPPED
    load_all(town)
    assert not downstream(town, 0).has_resource_layers
    load(town, "Beaches", [feature(450 - 90j, 450 + 90j, NAME="Back Beach")], "resource")
    answer = downstream(town, 0)
    assert (answer.outfall.name, answer.is_sure) == ("outfall OF-7", True)
    assert [(each.name, round(each.feet, -1)) for each in answer.resources] == [("Back Beach", 50)]
    load(town, "Outfalls", [feature(400, ID="OF-8")])
    assert downstream(town, 0).outfall.label == "OF-8"


def test_from_a_sheen_the_basins_upstream_are_found_and_any_point_can_be_tested(town):
    load_all(town)
    with town.installation.reading() as tx:
        answer = tracing.upstream(tx, Spot(*point(430)))
        (catchment,) = answer.catchments
        assert [(b.name, b.is_sure) for b in catchment.basins] == [("CB-0", True), ("CB-1", False)]
        assert answer.reasons == (
            "For 1 of the catch basins, it is not sure that they drain here.",
        )
        spots = [Spot(*point(at)) for at in (0, 150j, -900)]
        assert [tracing.drains_to(tx, s, catchment.outfall) for s in spots] == [True, None, False]
        assert tracing.upstream(tx, Spot(*point(9000))).finding is Finding.NOTHING_NEAR


def test_the_first_alert_names_a_sure_outfall_for_an_address_or_a_pin_and_no_unsure_one(town):
    load_all(town)
    current.refresh(town.installation)
    town.report()
    town.fire.expect_text("R-2027-0001", "OF-7")
    town.fill_in_form(f"{DIESEL} again", pin="{},{},5".format(*point(-10)))
    town.work()
    town.fire.expect_text("R-2027-0002", "OF-7")
    town.report("Gasoline all over the road", location="3 Gap Rd", reporter={})
    assert "OF-7" not in town.fire.expect_text("R-2027-0003").body


def test_the_first_alert_names_the_outfall_for_coordinates_in_a_text(town):
    load(town, "Drains", [feature(0, TYPE="CB"), feature(0, 400), feature(400, ID="OF-7")])
    current.refresh(town.installation)
    town.reporter.text("Diesel pouring into the drain at {:.6f}, {:.6f}".format(*point(-10)))
    town.fire.expect_text("R-2027-0001", "OF-7")


def test_a_layer_that_is_imported_again_keeps_what_it_was_told(town):
    coded = [feature(0, 90, TYPE=2), feature(90, 400, TYPE=4)]
    load(town, "Drains", coded, types={"2": "pipe", "4": "channel"})
    load(town, "drains", [*coded, feature(0, TYPE="CB")])
    answer = downstream(town, 0)
    assert (round(answer.feet), answer.is_sure) == (90, True)


def test_the_alerts_look_up_runs_no_sql_and_traces_nothing(town, monkeypatch):
    load_all(town)
    current.refresh(town.installation)
    monkeypatch.delattr(current.Network, "start")
    with town.installation.reading() as tx:
        (*_, latitude, longitude), _ = current.stored_addresses(tx)
        monkeypatch.setattr(tx, "session", None)
        assert (
            tracing.sure_outfall(tx, Place(latitude=latitude, longitude=longitude))
            == "outfall OF-7"
        )
        assert tracing.sure_outfall(tx, Place(latitude=latitude, longitude=longitude + 1e-5)) == ""


@pytest.mark.parametrize("was_ready", [False, True])
def test_a_cold_or_rebuilding_network_delays_no_alert_and_no_page(town, monkeypatch, was_ready):
    load_all(town)
    if was_ready:
        current.refresh(town.installation)
        load(town, "Outfalls", [feature(400, ID="OF-8")])
    began, may_finish, build = threading.Event(), threading.Event(), current._build

    def stuck(*given):
        began.set()
        assert may_finish.wait(60)
        return build(*given)

    monkeypatch.setattr(current, "_build", stuck)
    with current.watching(town.installation):
        try:
            assert began.wait(60)
            town.fill_in_form(pin="{},{},5".format(*point(-10)))
            town.work()
            assert "OF-" not in town.fire.expect_text("diesel").body
            assert downstream(town, 0).finding is Finding.NOT_READY
        finally:
            may_finish.set()
        current.refresh(town.installation)
        assert downstream(town, 0).is_sure
    with town.installation.reading() as tx:
        assert "OF-" in tracing.sure_outfall(tx, tx.session.scalar(sa.select(Place)))


def test_dpw_sees_what_to_mend_on_a_map_and_downloads_it(town):
    assert_says(town.staff("/staff/drains").text, "No drains are loaded")
    load_all(town)
    load(town, "Manholes", [feature(-800, ID="=MH<b>")])
    page = town.staff("/staff/drains", Role.VIEWER)
    assert_says(page.text, "2 of 3 catch basins reach an outfall, 1 of them surely", "=MH<b>")
    page.follow("Gap between pipes")
    assert_says(page.text, "Show the whole network", "OF-7")
    rows = page.client.get("/staff/drains/to-mend.csv").text.splitlines()
    assert [row.split(",")[0] for row in rows[1:]] == ['"Dead end"', '"Gap between pipes"']
    assert page.client.get("/staff/drains/to-mend.xlsx").data.startswith(b"PK")


def test_the_demo_has_a_sure_way_to_a_beach_and_an_unsure_one(town):
    land.load(town.installation, "a test")
    rows = (row.split(",") for row in land.address_file().decode().splitlines()[1:])
    spots = {name: spot_of_address(float(north), float(east)) for name, north, east in rows}
    with town.installation.reading() as tx:
        names = "18 Derrick Lane", "9 Paving Cutter Road", "14 Cobble Wharf", "30 Easel Row"
        fuel, garage, gull, painters = (tracing.downstream(tx, spots[name]) for name in names)
    assert (fuel.outfall.name, fuel.is_sure) == ("Outfall OF-1", True)
    assert fuel.resources[0].name == "Pebble Cove Beach (invented)"
    assert "gap in the pipes of 9 feet" in garage.reasons[0]
    assert gull.is_sure and painters.is_sure and gull.outfall == painters.outfall


def traced(environ, *points):
    lines = "".join(json.dumps({"latitude": a, "longitude": b}) + "\n" for a, b in points)
    return [json.loads(line) for line in run(environ, "trace", stdin=lines).stdout.splitlines()]


@pytest.mark.slow
def test_the_command_answers_each_line_and_names_a_bad_one(environ):
    (answer,) = traced(environ, point(0))
    assert (answer["outfall"], answer["sure"]) == (None, False)
    done = run(environ, "trace", stdin='\n{"latitude": "north", "longitude": 1}\n', check=False)
    assert done.returncode and "Line 2 is not like" in done.stderr


@pytest.mark.slow
def test_johnsons_layers_are_traced_as_they_are(environ, shared):
    import pyogrio.raw
    import pyproj
    import shapely

    file = shared / "data" / "drains_johnson_vt.zip"
    done = run(environ, "import", "layer", file, "--kind", "drain")
    assert_says(done.stdout + done.stderr, "far from Rockport", "reach an outfall")
    meta, _, shapes, (_, types) = pyogrio.raw.read(
        file, layer="storm_pts", columns=["OBJECTID", "Type"]
    )
    to_degrees = pyproj.Transformer.from_crs(meta["crs"], 4326)
    points = [to_degrees.transform(each.x, each.y) for each in shapely.from_wkb(shapes)]
    kinds = {(round(a, 5), round(b, 5)): kind for (a, b), kind in zip(points, types, strict=True)}
    answers = traced(environ, *(at for at, kind in zip(points, types, strict=True) if kind == 2))
    ends = [each["outfall"] for each in answers if each["sure"]]
    reached = [kinds[round(end["latitude"], 5), round(end["longitude"], 5)] for end in ends]
    assert sorted(reached) == [5] * 7 + [9]


@pytest.mark.slow
def test_a_running_server_takes_up_a_large_network_that_another_process_imports(town, tmp_path):
    invented = invent(1_000, 3)
    rows = "address,latitude,longitude\n12 Main St,{},{}".format(*point(-5000 - 30j))
    import_addresses(town.installation, rows.encode(), "a test")
    features = [each for layer in invented.layers.values() for each in layer]
    features += [feature(-5000, STRUC_TYPE="Inlet"), feature(-5000, -5400)]
    features.append(feature(-5400, STRUC_TYPE="Outfall", FACILITYID="OF-7"))
    (file := tmp_path / "drains.geojson").write_bytes(geojson(features))
    with Server(town.environ, "web") as server:
        run(town.environ, "import", "layer", file, "--kind", "drain")
        server.wait_for_log("drain network is ready", timeout=60)
        report = {"description": DIESEL, "location": "12 Main St"}
        assert server.client(town.token).post("/api/v1/releases", json=report).status_code == 201
    assert any("OF-7" in str(row) for row in town.rows("SELECT * FROM messages"))
