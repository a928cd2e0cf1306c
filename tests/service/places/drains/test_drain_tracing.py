"""Small drawn networks, in feet east and north, through the layer reader and the tracer."""

import pytest
from shapely.geometry import shape

from service.core.errors import Refusal
from service.places.drains.answers import Ending, Finding, Spot
from service.places.drains.building import build_network
from service.places.drains.importing import read_drains
from service.places.drains.report import report_on
from service.places.drains.tracing import follow
from service.places.map_files.features import Feature, text_of
from tests.support.drain_networks import SCHEMES, Score, degrees, feet_between, invent
from tests.support.drain_networks import feature as drawn


def read(features, name="drains", **told):
    given = [
        Feature(
            number,
            {
                key.upper(): text_of(value)
                for key, value in each["properties"].items()
                if value != ""
            },
            shape(each["geometry"]),
        )
        for number, each in enumerate(features, 1)
    ]
    return read_drains([each for each in given if each.geometry.is_valid], name, **told)


def network(*features, layers=None, **told):
    return build_network(
        [
            (name, row["name"], row["drain"], row["wkb"])
            for name, theirs in (layers or {"drains": features}).items()
            for row in read(theirs, name, **told).rows
        ]
    )


def trace(drains, at=0, within_feet=0):
    return follow(drains, Spot(*degrees(complex(at))[::-1], within_feet))


def assert_comes_out(answer, at, unsure=None):
    assert feet_between(at, answer.outfall.latitude, answer.outfall.longitude) < 1, answer
    assert unsure in " ".join(answer.reasons) if unsure else answer.is_sure, answer.reasons
    assert answer.is_sure is not bool(unsure)


def basin(at, **fields):
    return drawn(at, TYPE="Catchbasin", **fields)


def manhole(at, **fields):
    return drawn(at, TYPE="Manhole", **fields)


def outfall(at, **fields):
    return drawn(at, TYPE="Outfall", **fields)


def pipe(*points, **fields):
    return drawn(*points, **{"TYPE": "Pipe"} | fields)


def ditch(*points):
    return drawn(*points, TYPE="Ditch")


ENDS = basin(0), outfall(400)
STRAIGHT = *ENDS, pipe(0, 200), pipe(200, 400)
BRANCH = pipe(200, 200 + 300j), outfall(200 + 300j)


def test_a_trace_gives_the_basin_the_path_the_outfall_and_the_distance():
    drains = network(basin(0, NAME="CB-1"), pipe(0, 300, 300 + 100j), outfall(300 + 100j, ID="7"))
    answer = trace(drains, 30j)
    assert_comes_out(answer, 300 + 100j)
    assert (answer.outfall.name, answer.outfall.label) == ("outfall 7", "7")
    assert [(each.name, round(each.feet)) for each in answer.basins] == [("CB-1", 30)]
    assert (round(answer.feet), len(answer.path)) == (400, 3)


CASES = {
    "a basin part-way along": ([*ENDS, pipe(-100, 400)], 400, None),
    "a basin a foot off the line": ([*ENDS, pipe(-100 + 1.5j, 100 + 1.5j, 400)], 400, None),
    "a lateral joining mid-pipe": ([*ENDS, pipe(0, 400 - 90j), pipe(400 - 200j, 400)], 400, None),
    "a duplicate": ([*STRAIGHT, pipe(200, 400)], 400, None),
    "a crossing": ([*STRAIGHT, pipe(90 - 90j, 90, 90 + 90j), outfall(90 + 90j)], 400, None),
    "a fork that rejoins": ([*STRAIGHT, pipe(200, 300 + 90j, 400)], 400, None),
    "another's backward lateral": ([*STRAIGHT, pipe(200, 200 + 20j), basin(200 + 20j)], 400, None),
    "an abandoned branch": ([*STRAIGHT, pipe(200, 200 + 90j, STATUS="ABD")], 400, None),
    "an inactive branch": ([*STRAIGHT, pipe(200, 200 + 90j, ACTIVEFLAG=0)], 400, None),
    "a sanitary branch": ([*STRAIGHT, pipe(200, 200 + 90j, WATERTYPE="Sewage")], 400, None),
    "a bare end": ([basin(0), pipe(0, 400)], 400, None),
    "a ditch that leads on": ([*ENDS, pipe(0, 90), ditch(90, 99), pipe(99, 400)], 90, None),
    "a ditch that feeds a basin": ([*STRAIGHT, basin(200), ditch(200 + 90j, 200)], 400, None),
    "a culvert's mouth": (
        [drawn(0, TYPE="Headwall"), pipe(0, 60), drawn(60, TYPE="FES")],
        60,
        None,
    ),
    "a dry well": ([basin(0), pipe(0, 60), drawn(60, TYPE="Dry well")], 60, None),
    "a gap": ([*ENDS, pipe(0, 192), pipe(200, 400)], 400, "gap in the pipes of 8 feet"),
    "a gap before the outfall": ([*ENDS, pipe(0, 390)], 400, "gap"),
    "an overshoot": ([*ENDS, pipe(0, 404 - 90j), pipe(400 - 200j, 400)], 400, "gap"),
    "a wide gap": ([*ENDS, pipe(0, 160), pipe(200, 400)], 160, "the two may join"),
    "a missing lateral": ([*ENDS, pipe(-90 + 20j, 90 + 20j, 400)], 400, "20 feet from the nearest"),
    "a backward pipe": ([*ENDS, pipe(0, 90), pipe(200, 90), pipe(200, 400)], 400, "a pipe against"),
    "a backward last pipe": ([*ENDS, pipe(0, 200), pipe(400, 200)], 400, "against"),
    "a backward, short lateral": ([*ENDS, pipe(395, 0), pipe(400 - 90j, 400)], 400, "against"),
    "a backward lone pipe": ([basin(0), pipe(90, 0)], 90, "against"),
    "a backward pipe to a ditch": (
        [basin(0), pipe(0, 90), manhole(90), pipe(200, 90), ditch(200, 400)],
        200,
        "against",
    ),
    "a fork": ([*STRAIGHT, *BRANCH], 400, "fork"),
    "a dead end": ([basin(0), pipe(0, 200), manhole(200)], 200, "no outfall"),
    "a loop": ([basin(0), pipe(0, 90), pipe(90, 200), pipe(200, 90 + 90j, 90)], 90, "circle"),
    "an outlet on the way": ([*STRAIGHT, drawn(200, TYPE="Outlet")], 200, "going on past"),
    "only an abandoned way": ([*ENDS, pipe(0, 90), pipe(90, 400, STATUS="Abandoned")], 400, "aban"),
    "a combined sewer": ([*ENDS, pipe(0, 400, SYSTEM="Combined")], 400, "treatment plant"),
    "a pipe that climbs": ([basin(0), pipe(0, 400, UPELEV=10, DOWNELEV=14)], 400, "uphill"),
    "unsurveyed levels": ([basin(0), pipe(0, 400, UPELEV=0, DOWNELEV=14)], 400, None),
}


@pytest.mark.parametrize("case", CASES)
def test_the_flow_comes_out_at_the_first_place_where_it_leaves_the_pipes(case):
    features, at, unsure = CASES[case]
    assert_comes_out(trace(network(*features)), at, unsure)


@pytest.mark.parametrize(
    "fields",
    [
        {"FROMMH": "cb-001", "TOMH": "OF 2"},
        {"UP_STRUCT": "CB1"},
        {"DS_NODE": "OF2", "US_NODE": "long gone"},
        {"FlowDir": "Against digitized"},
        {"FLOW_DIRECTION": "East"},
    ],
)
def test_a_field_that_gives_the_direction_overrules_the_vertices(fields):
    ends = basin(0, FACILITYID="CB1"), outfall(400, FACILITYID="OF2")
    assert_comes_out(trace(network(*ends, pipe(400, 0, **fields))), 400)


def test_from_and_to_fields_need_no_layer_of_structures():
    pipes = pipe(0, 200, FROM_ID="a", TO_ID="b"), pipe(400, 200, FROM_ID="b", TO_ID="c")
    assert_comes_out(trace(network(*pipes)), 400)


def test_a_stale_id_joins_nothing():
    far = outfall(900j, ID="OF9"), pipe(500j, 900j)
    assert_comes_out(trace(network(*ENDS, *far, pipe(0, 400, TOMH="OF9"))), 400)


def test_a_pipe_that_stops_short_of_the_structure_that_it_names_joins_it():
    drains = network(basin(0), outfall(400, ID="OF2"), pipe(0, 394, TOMH="OF2"))
    assert_comes_out(trace(drains), 400)


def test_a_fork_leads_with_the_lower_pipe_and_names_the_other_outfall():
    forks = pipe(200, 400, UP_INV=12), pipe(200, 200 + 300j, UP_INV=10), outfall(200 + 300j)
    answer = trace(network(*ENDS, pipe(0, 200), *forks))
    assert_comes_out(answer, 200 + 300j, "fork")
    assert [round(feet_between(400, o.latitude, o.longitude)) for o in answer.other_outfalls] == [0]


def test_the_parts_of_one_line_are_followed():
    parts = [pipe(200, 400)["geometry"]["coordinates"], pipe(0, 200)["geometry"]["coordinates"]]
    both = pipe(0, 1) | {"geometry": {"type": "MultiLineString", "coordinates": parts}}
    assert_comes_out(trace(network(*ENDS, both)), 400)


def test_a_location_is_unsure_if_it_is_vague_far_or_between_two_systems():
    drains = network(*STRAIGHT, basin(-120), pipe(-120, -500), outfall(-500))
    assert_comes_out(trace(drains, 10j, within_feet=20), 400)
    assert_comes_out(trace(drains, 10j, within_feet=80), 400, "comes out somewhere else")
    assert_comes_out(trace(drains, -50 + 10j), 400, "comes out somewhere else")
    assert_comes_out(trace(drains, within_feet=900), 400, "only to about 900 feet")
    assert_comes_out(trace(drains, 10 + 250j), 400, "250 feet away")
    assert_comes_out(trace(drains, 300 + 30j), 400, "starts at the nearest pipe")


def test_no_answer_is_made_up():
    assert trace(Finding.NOT_MAPPED).finding is Finding.NOT_MAPPED
    assert "not mapped" in trace(Finding.NOT_MAPPED).reasons[0]
    assert follow(network(*STRAIGHT), None).finding is Finding.NO_POINT
    assert trace(network(*STRAIGHT), 5000j).finding is Finding.NOTHING_NEAR
    alone = trace(network(basin(0)))
    assert (alone.finding, alone.outfall, alone.is_sure) == (Finding.NO_WAY_OUT, None, False)
    assert trace(network(ditch(0, 90))).finding is Finding.NOTHING_NEAR


@pytest.mark.parametrize(
    ("name", "features", "roles"),
    [
        (
            "pts",
            [{"X1": "Curb Inlet"}, {"X1": "HEADWALL"}, {"X1": "DMH"}],
            "basin headwall manhole",
        ),
        ("pts", [{"TYPE": "Culvert Inlet"}, {"TYPE": "Outlet Control"}], "intake manhole"),
        ("pts", [{"KIND": "CB", "NOTES": "Outfall", "DRAINS_TO": "Outfall"}], "basin"),
        ("pts", [{"PLACE": "Outfall Road"}, {"PLACE": "Inlet Lane"}], "unknown unknown"),
        ("pts", [{"ASSETID": "CB-4"}, {"ASSETID": "OF-1"}], "basin outfall"),
        ("swInlet", [{"INLETTYPE": "Standard"}, {"INLETTYPE": 2}], "basin basin"),
        ("Catch_Basins_2019", [{"GOES": "Outfall"}], "basin"),
        ("MS4 outfalls", [{"TYPE": "Manhole"}, {"TYPE": "Ditch"}], "outfall outfall"),
        ("Inlets and outlets", [{}], "unknown"),
        ("Sanitary manholes", [{}], "sanitary"),
        ("lines", [{"X": "Storm Drain"}, {"X": "Open Ditch"}], "pipe channel"),
        ("lines", [{"TYPE": "Ditch culvert"}, {"TYPE": "Grass swale"}], "pipe channel"),
        ("lines", [{"TYPE": "Detention"}, {"TYPE": "Stream crossing"}], "pipe pipe"),
        ("lines", [{"MATERIAL": "RCP"}, {"MATERIAL": "Ditch"}], "pipe channel"),
        ("lines", [{"GOES": "Stream", "NAME": "Mill Brook Road", "SYSTEM": "San Pedro"}], "pipe"),
        ("lines", [{"X": "Storm"}, {"X": "Sanitary"}, {"X": "Combined"}], "pipe sanitary combined"),
        ("lines", [{"ACTIVE": 0}, {"ACTIVE": 0}, {"ACTIVE": 1}], "pipe pipe pipe"),
        ("lines", [{"X": "12in RCP"}, {"X": "Ditch"}], "pipe channel"),
        ("lines", [{"X": "Closed"}, {"X": "Open"}], "pipe channel"),
        ("lines", [{"MAT": "CMP"}, {"MAT": "Riprap"}], "pipe channel"),
        ("lines", [{"GROUND_TYPE": "Asphalt"}, {"GROUND_TYPE": "Grass"}], "pipe pipe"),
        ("lines", [{"CONDUIT_TY": "Pipe"}, {"CONDUIT_TY": "Ditch"}], "pipe channel"),
        ("Inlets", [{"TYPE": "Catchbasin"}, {"TYPE": "Headwall"}], "basin headwall"),
        ("Outfall survey", [{"TYPE": "Catchbasin"}, {"TYPE": "Outlet"}], "basin outfall"),
        ("Fall River storm lines", [{}], "pipe"),
        ("Open channels", [{"TYPE": "Concrete"}], "channel"),
    ],
)
def test_types_are_found_whatever_their_field_and_file_are_called(name, features, roles):
    points = (0, 90) if name.endswith(("lines", "channels")) else (0,)
    rows = read([drawn(*points, **each) for each in features], name).rows
    assert [row["drain"].split('"')[3] for row in rows] == roles.split()


CODED = (
    *(drawn(at, CD=code) for at, code in ((0, 2), (200, 5))),
    *(drawn(*line, CD=code) for line, code in (((0, 90), 2), ((90, 200), 2), ((200, 400), 4))),
)


def test_the_import_can_be_told_a_field_and_what_its_codes_mean():
    told = {"fields": {"type": "cd"}}
    assert_comes_out(trace(network(*CODED, **told)), 400, "It may be a ditch")
    assert '"2" and "4"' in read(CODED, **told).warnings[1]
    told["types"] = {"2": "catch basin", "5": "outfall", "line:2": "pipe", "line:4": "Ditch"}
    answer = trace(network(*CODED, **told))
    assert_comes_out(answer, 200)
    assert answer.outfall.ending is Ending.OUTFALL
    assert read(CODED, **told).warnings == []


def streets(points, lines, field="TYPE", name="lines", bend=0):
    """Six pipes that come out at 200. Four go on by a ditch, two of them with no outfall."""
    layers = {"a": [], "b": [], name: []}
    for n in range(6):
        at = 900j * n
        said = [{field: each} if each else {} for each in (*points, *lines)]
        layers["a"] += [drawn(at, **said[0]), drawn(at + 100, **said[0])]
        layers["b"] += [drawn(at + 200, **said[1])] if n > 1 else []
        layers[name] += [drawn(at + x, at + x + 100, **said[2]) for x in (0, 100)]
        bends = [at + x + bend * (x % 20) for x in (230, 240, 250) if bend]
        layers[name] += [drawn(at + 200, *bends, at + 400, **said[3])] if n < 4 else []
    return network(layers=layers)


@pytest.mark.parametrize(
    "drawing",
    [
        {"points": ("Catchbasin", "Outlet"), "lines": (2, 4)},
        {"points": ("Catchbasin", "Outlet"), "lines": (2, 4), "name": "Storm pipes"},
        {"points": (2, 5), "lines": (2, 4)},
        {"points": (None, None), "lines": (2, 4)},
        {"points": (2, 5), "lines": (2, 4), "field": "SYM", "bend": 1j},
    ],
)
def test_ditches_with_an_unexplained_code_are_known_by_where_they_lie(drawing):
    drains = streets(**drawing)
    assert_comes_out(trace(drains), 200, "taken for a ditch")
    assert_comes_out(trace(drains, 1800j), 200 + 1800j)


@pytest.mark.parametrize("points", [("Catchbasin", "Outlet"), (None, None)])
def test_a_line_with_no_type_that_starts_at_no_basin_may_be_a_ditch(points):
    drains = streets(points, (None, None))
    assert_comes_out(trace(drains), 400, "It may be a ditch")
    assert_comes_out(trace(drains, 4500j), 200 + 4500j)


def test_what_a_layer_was_told_holds_until_it_is_told_otherwise():
    first = read(CODED, fields={"type": "CD"}, types={"point:2": "basin", "line:4": "channel"})
    again = read(CODED, earlier=first.told)
    assert again.rows == first.rows
    assert '"point:2=basin" and "line:4=channel"' in again.warnings[-1]
    changed = read(CODED, earlier=first.told, types={"4": "pipe", "2": "pipe"}, fields={"type": ""})
    assert changed.told == {"types": {"point:2": "basin", "4": "pipe", "2": "pipe"}}
    assert read(STRAIGHT, earlier=first.told).warnings == []


def test_each_type_that_the_preview_shows_can_be_changed_by_its_key():
    features = [*CODED, drawn(50j)]
    keys = [each.key for each in read(features, fields={"type": "CD"}).values]
    again = read(features, fields={"type": "CD"}, types=dict.fromkeys(keys, "ignore"))
    assert {each.taken_for for each in again.values} == {"ignore"}


def test_a_mistake_in_what_the_import_is_told_is_named():
    with pytest.raises(Refusal, match=r'"bucket".*basin, manhole'):
        read(CODED, types={"2": "bucket"})
    with pytest.raises(Refusal, match=r'"KIND".*fields are: CD'):
        read(CODED, fields={"type": "kind"})
    with pytest.raises(Refusal, match=r'"colour".*type, name'):
        read(CODED, fields={"colour": "CD"})
    assert '"77", so it changed nothing' in read(CODED, types={"77": "basin"}).warnings[0]


def test_a_layer_that_was_kept_with_names_alone_is_traced():
    named = [
        ("Catch basin at 5 Tern Street", 0),
        ("Outfall 3", 200),
        ("", 0, 200),
        ("Ditch", 200, 400),
    ]
    stored = [("Drains", name, "", shape(drawn(*at)["geometry"]).wkb) for name, *at in named]
    answer = trace(build_network(stored))
    assert_comes_out(answer, 200)
    assert answer.outfall.name == "Outfall 3"


def test_the_report_counts_the_basins_that_reach_an_outfall_and_lists_the_worst_fault_first():
    stuck = basin(500j), basin(90 + 500j), pipe(500j, 200 + 500j), manhole(200 + 500j, ID="MH-9")
    report = report_on(network(*ENDS, pipe(0, 192), pipe(200, 400), *stuck, basin(900j)))
    assert report.summary == "1 of 4 catch basins reach an outfall, 0 of them surely."
    assert [(each.what, each.name, each.basins) for each in report.faults] == [
        ("Dead end", "MH-9", 2),
        ("Catch basin with no pipe", "", 1),
        ("Gap between pipes", "", 1),
    ]


@pytest.mark.parametrize(("seed", "scheme"), list(enumerate(SCHEMES)))
def test_a_damaged_town_is_right_where_it_is_clear_and_not_sure_where_it_is_wrong(seed, scheme):
    town = invent(600, seed, damage=0.02, scheme=scheme, ids=seed % 2)
    drains, clear, damaged = network(layers=town.layers), Score(), Score()
    for case in town.cases:
        (damaged if case.damage else clear).count(case, trace(drains, case.at))
    assert clear.cases > 150 and damaged.cases > 20
    assert clear.right >= 0.99 * clear.cases
    # Where codes are not explained, a ditch is a guess, and half of the outfalls have one.
    assert clear.sure >= (0.5 if scheme == "codes" else 0.9) * clear.cases
    assert clear.wrong_and_sure + damaged.wrong_and_sure == 0
