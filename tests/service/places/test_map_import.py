import json
import math
from functools import partial
from itertools import pairwise

import pytest
from click.testing import CliRunner

from service.app.cli import imports, map_commands
from service.core import turns
from service.core.errors import Refusal
from service.places import parcels
from service.places.layers import import_layer
from service.places.map_files.reading import under_a_cap
from service.places.parcels import import_parcels
from service.places.shapes import measuring
from service.places.shapes.measuring import Owner
from service.toolkit.staging import batches
from tests.support import land
from tests.support.town import assert_says, on_both_databases

TAXPAR = "L3_SHP_M252/M252TaxPar_CY26_FY27"
MAIL = "PO BOX 5050, ROCKPORT, MA 01966"


def load(town, content, **options):
    done = import_parcels(town.installation, content, "a test", **options)
    return done.added, done.updated, done.unchanged, done.removed


def lot(town, loc_id=land.MIDDLE):
    with town.installation.reading() as tx:
        return measuring.lots(tx, [loc_id]).get(loc_id)


def in_meters(**members):
    ring = [[272000, 934500], [272030, 934500], [272030, 934530], [272000, 934500]]
    feature = land.feature({"type": "Polygon", "coordinates": [ring]}, LOC_ID="M_1")
    return land.collection([feature], **members)


@on_both_databases
def test_a_towns_newer_file_replaces_its_parcels_and_another_towns_adds_to_them(town):
    assert load(town, land.parcels(1)) == (9, 0, 0, 0)
    assert load(town, land.parcels(1)) == (0, 0, 9, 0)
    assert load(town, land.collection([land.lot(7, 7, CITY="Gloucester")])) == (1, 0, 0, 0)
    newer = [land.lot(0, 0, OWNER1="BUYER"), land.lot(0, 1), land.lot(2, 2)]
    assert load(town, land.collection(newer)) == (1, 1, 1, 7)
    assert lot(town).owners == (Owner("BUYER", MAIL),)
    assert lot(town, land.loc_id(7, 7)).town == "Gloucester"
    assert town.rows("SELECT count(*) FROM parcels") == [(4,)]
    assert len(town.rows("SELECT 1 FROM journal_entries WHERE kind = 'parcels_imported'")) == 3
    assert load(town, land.collection(newer), replace=True) == (0, 0, 3, 1)
    assert lot(town, land.loc_id(7, 7)) is None


def test_an_import_shows_nothing_until_it_is_whole_and_lets_reports_in(town, monkeypatch):
    load(town, land.parcels(1))
    monkeypatch.setattr(batches, "BATCH_ROWS", 5)
    monkeypatch.setattr(turns, "WORK_SECONDS", 0)

    def report_and_die(_seconds):
        town.report()
        raise KeyboardInterrupt

    monkeypatch.setattr(turns, "pause", report_and_die)
    with pytest.raises(KeyboardInterrupt):
        load(town, land.parcels(2, OWNER1="BUYER"))
    assert town.release()
    assert lot(town).owners[0].name == "OWNER 50-50"
    assert lot(town, land.loc_id(-2, -2)) is None

    def import_another(_seconds):
        monkeypatch.setattr(turns, "pause", lambda _seconds: None)
        import_layer(town.installation, land.pond(), "another", name="Ponds")

    monkeypatch.setattr(turns, "pause", import_another)
    with pytest.raises(Refusal, match="at the same time"):
        load(town, land.parcels(2, OWNER1="BUYER"))
    assert load(town, land.parcels(2, OWNER1="BUYER")) == (16, 9, 0, 0)
    assert town.rows("SELECT count(*) FROM parcels") == [(25,)]


def test_every_owner_of_a_parcel_is_kept_from_stacked_outlines_or_the_assessors_table(town):
    features = [
        land.lot(0, 0, OWNER1="CÔTÉ, RENÉE", SITE_ADDR="50 SAMPLE50 ST #1", OWN_ZIP=1966),
        land.lot(0, 0, OWNER1="Lucà", OWN_CO="SECOND OWNER"),
        land.lot(0, 0, OWNER1="Lucà", OWN_CO="U.S.A."),
        land.lot(0, 0, OWNER1="A TRUST", OWN_CO="C/O A BANK"),
        land.lot(0, 0, OWNER1="ABROAD", OWN_CO="Austria", OWN_STATE=None, OWN_ZIP="1010"),
        land.lot(1, 0, OWNER1=""),
    ]
    owners = (
        *(Owner(name, MAIL) for name in ("CÔTÉ, RENÉE", "Lucà", "SECOND OWNER")),
        Owner("A TRUST", f"C/O A BANK, {MAIL}"),
        Owner("ABROAD", "PO BOX 5050, ROCKPORT, 1010, Austria"),
    )
    clutter = land.shapefile_parts("L3_SHP_M252/M252OthLeg", [land.lot(3, 3)])
    clutter[f"__MACOSX/{TAXPAR}.shp"] = clutter["L3_SHP_M252/._M252Assess.dbf"] = b"junk"
    shouted = {name.upper(): part for name, part in land.level_3_parts(features).items()}
    for content in (
        land.collection(features),
        land.zipped(shouted),
        land.zipped(land.level_3_parts(features, land.FEET, "cp1252") | clutter),
    ):
        done = import_parcels(town.installation, content, "a test")
        assert done.warnings == ["1 of the 2 parcels have no owner in the file."]
        assert (lot(town).owners, lot(town).site_address) == (owners, "50 SAMPLE50 ST")
        assert lot(town, land.loc_id(1, 0)).owners == ()


def test_projected_geojson_is_read_once_its_system_is_named(town):
    named = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::26986"}}
    assert load(town, in_meters(crs=named)) == (1, 0, 0, 0)
    assert load(town, in_meters(), crs="EPSG:26986") == (0, 0, 1, 0)
    assert lot(town, "M_1").geometry.bounds[:2] == pytest.approx((-70.62, 42.66), abs=0.01)


def test_a_ring_that_only_touches_itself_is_read_as_a_hole(town):
    ring = [(0, 0), (0, 90), (45, 90), (30, 60), (60, 60), (45, 90), (90, 90), (90, 0)]
    load(town, land.collection([land.feature(land.polygon(*ring), LOC_ID=land.MIDDLE)]))
    assert len(lot(town).geometry.interiors) == 1


def spoiled(geometry, **properties):
    bad = land.feature(geometry, **{"LOC_ID": "F_BAD", "OWNER1": "BAD LUCK"} | properties)
    return land.collection([land.lot(0, 0), land.lot(0, 1), bad])


def ringed(ring):
    return spoiled({"type": "Polygon", "coordinates": [ring]})


def test_a_broken_parcel_that_has_a_place_is_mended_listed_and_still_an_abutter(town):
    [square] = land.rectangle(60, 0, 90, 30)["coordinates"]
    bow_tie = land.polygon((60, 0), (90, 30), (90, 0), (60, 30))
    for content, *phrases in [
        (spoiled(bow_tie), "repaired", "self-intersection at -70.6"),
        (ringed(square[:-1]), "was closed"),
        (ringed([square[0]] * 4), "kept as a speck"),
        (spoiled({"type": "Point", "coordinates": square[0]}), "kept as a speck"),
        (spoiled(land.rectangle(60, 0, 90, 30), LOC_ID=" "), "no LOC_ID, and goes by AT_42.6"),
    ]:
        done = import_parcels(town.installation, content, "a test")
        assert_says("".join(done.report.mended), "Feature 3", *phrases)
        assert done.report.left_out == []
        with town.installation.reading() as tx:
            near = measuring.neighbors(tx, [land.MIDDLE], 100).lots
        assert "BAD LUCK" in [owner.name for each, _ in near for owner in each.owners]


@on_both_databases
def test_a_parcel_with_no_place_is_left_out_listed_and_remembered(town):
    [square] = land.rectangle(60, 0, 90, 30)["coordinates"]
    for content, cause in [
        (spoiled(None), "no shape"),
        (spoiled({"type": "Blob"}), "no shape"),
        (ringed([square[0], [None, 1], *square[2:]]), "no shape"),
        (ringed([square[0], [math.nan, 1], *square[2:]]), "not a number"),
        (ringed([corner[::-1] for corner in square]), "swapped"),
        (ringed([[0, 0], [0, 1], [1, 1], [0, 0]]), "far from Rockport"),
    ]:
        done = import_parcels(town.installation, content, "a test")
        assert_says("".join(done.report.left_out), 'Feature 3 ("F_BAD")', cause)
        assert_says("".join(done.warnings), "Every list of abutters will say so")
        with town.installation.reading() as tx:
            assert measuring.unplaced_parcels(tx) == ["F_BAD"]
    # A second record of a parcel that is on the map needs no outline of its own.
    load(town, spoiled(None, LOC_ID=land.MIDDLE))
    assert [owner.name for owner in lot(town).owners] == ["OWNER 50-50", "BAD LUCK"]
    with town.installation.reading() as tx:
        assert measuring.unplaced_parcels(tx) == []


@pytest.mark.slow
def test_one_pipe_of_no_length_does_not_refuse_the_other_thousands(town):
    def pipe(*ends):
        return land.feature({"type": "LineString", "coordinates": ends}, NAME="Pipe")

    ends = [[land.LONGITUDE + n / 1e6, land.LATITUDE] for n in range(5_000)]
    pipes = [pipe(*pair) for pair in pairwise(ends)] + [pipe(ends[0], ends[0]), pipe()]
    done = import_layer(town.installation, land.collection(pipes), "a", name="P", kind="drain")
    assert done.added == 4_999
    assert done.report.left_out == [
        'Feature 5000 ("Pipe"): it has no length.',
        'Feature 5001 ("Pipe"): it has no shape that can be read.',
    ]


def test_stray_values_in_own_co_are_nobodys_name_and_are_warned_of(town):
    strays = ["0", "01966", "N/A", "MA", "ESSEX", "ESSEX COUNTY", "12 MAIN ST", "SAME AS ABOVE"]
    features = [land.lot(0, 0, OWN_CO=value) for value in (*strays, "LEE, PAT", "9 ELM ST LLC")]
    features += [land.lot(1, n, OWN_CO="FROM OLD SYSTEM") for n in range(21)]
    done = import_parcels(town.installation, land.collection(features), "a test")
    assert_says("".join(done.warnings), "In 29 of the records", *(f'"{each}"' for each in strays))
    names = ("OWNER 50-50", "LEE, PAT", "9 ELM ST LLC")
    assert lot(town).owners == tuple(Owner(name, MAIL) for name in names)
    assert len(lot(town, land.loc_id(1, 0)).owners) == 1
    content = land.collection([land.lot(0, 0, OWN_CO="CHER")])
    assert not import_parcels(town.installation, content, "a", fields={"owner2": "own_co"}).warnings
    assert lot(town).owners[1] == Owner("CHER", MAIL)


def test_a_bad_file_is_refused_with_the_cause_and_nothing_changes(town):
    def archive(**changes):
        changed = parts | {f"{TAXPAR}.{end}": part for end, part in changes.items()}
        return land.zipped({name: part for name, part in changed.items() if part})

    def only(geometry):
        return land.collection([land.feature(geometry, LOC_ID="F_BAD")])

    load(town, land.parcels(1, OWNER1="FIRST"))
    before = town.rows("SELECT * FROM parcels"), town.rows("SELECT * FROM land_sources")
    parts, fewer = land.level_3_parts(land.grid(1)), land.level_3_parts(land.grid(0), land.FEET)
    [square] = land.rectangle(0, 0, 9, 9)["coordinates"]
    swapped = {"type": "Polygon", "coordinates": [[corner[::-1] for corner in square]]}
    for content, *phrases in [
        (only(None), 'Feature 1 ("F_BAD")', "no shape"),
        (only({"type": "Point", "coordinates": square[0]}), "a parcel is an area"),
        (only(swapped), "swapped"),
        (land.collection([land.lot(0, 0, LOC_ID=" ")]), "No parcel has a LOC_ID"),
        (in_meters(), '"M_1"', "not degrees"),
        (in_meters(crs={"type": "name", "properties": {"name": "EPSG:999999"}}), "unknown"),
        (land.parcels(1)[:-30], "cut short at line 1"),
        (land.collection(land.grid(1), exceededTransferLimit=True), "download was cut short"),
        (land.collection(land.grid(1), properties={"exceededTransferLimit": True}), "cut short"),
        (b'{"error": {"code": 499, "message": "Token Required"}}', "server's error message"),
        (land.collection([]), "no features"),
        (land.collection([*land.grid(1), land.lot(5, 5) | {"type": "FEATURE"}]), "1 of the file's"),
        (b"LOC_ID,OWNER1\n", "no map that can be read"),
        (b"<html><body>Sign in</body></html>", "no map that can be read"),
        (b"", "empty"),
        (parts[f"{TAXPAR}.shp"], "Zip it"),
        (archive()[:-40], "damaged"),
        (archive(prj=None), "TaxPar", "no .prj"),
        (archive(prj=b"Local grid"), "unknown"),
        (archive(prj=fewer[f"{TAXPAR}.prj"]), "Feature 1", "feet or meters", "Nothing was changed"),
        (archive(dbf=None), "no .dbf"),
        (archive(shx=None), "no .shx"),
        (archive(shp=parts[f"{TAXPAR}.shp"][:-136]), "cut short"),
        (archive(dbf=parts[f"{TAXPAR}.dbf"][:-300]), "cut short"),
        (archive(dbf=fewer[f"{TAXPAR}.dbf"]), "do not match"),
        (land.zipped(parts | land.shapefile_parts("M107TaxPar", land.grid(0))), "Choose one"),
        (land.zipped({"parcels.gdb/a.gdbtable": b"x"}), "no shapefile"),
    ]:
        with pytest.raises(Refusal) as refusal:
            load(town, content)
        assert_says(str(refusal.value), *phrases)
    assert before == (town.rows("SELECT * FROM parcels"), town.rows("SELECT * FROM land_sources"))


def test_each_limit_refuses_a_file_that_is_past_it(town, monkeypatch):
    archive = land.zipped(land.level_3_parts(land.grid(1)))
    for limit, content, phrase in [
        ("MAP_BYTES", archive, "over the limit"),
        ("MAP_EXPANDED_BYTES", archive, "expands past"),
        ("ARCHIVE_FILES", archive, "over 4 files"),
        ("MAP_SHAPE_POINTS", archive, "over 4 points"),
        ("MAP_FEATURES", archive, "over 4 features"),
        ("MAP_FEATURES", land.parcels(1), "over 4 features"),
    ]:
        monkeypatch.setattr(parcels, "under_a_cap", partial(under_a_cap, land.limited, limit, 4))
        with pytest.raises(Refusal, match=phrase):
            load(town, content)


@pytest.fixture
def command(town, tmp_path, monkeypatch):
    monkeypatch.setattr(map_commands, "open_installation", lambda: town.installation)

    def run(what, name, content, *flags):
        (tmp_path / name).write_bytes(content)
        arguments = [what, str(tmp_path / name), *flags]
        return CliRunner().invoke(imports.import_, arguments, catch_exceptions=False).output

    return run


def test_the_commands_say_what_they_took_a_file_for(town, command):
    layer = partial(command, "layer")
    parcels = land.zipped(land.level_3_parts(land.grid(1)))
    assert_says(command("parcels", "L3.zip", parcels), "Rockport: 9 added", "Massachusetts")
    assert_says(command("parcels", "a.json", spoiled(None)), "Left out: Feature 3")
    with pytest.raises(Refusal, match="--crs EPSG:26986"):
        command("parcels", "a.json", in_meters())
    outline = land.collection([land.feature(land.rectangle(0, 0, 900, 900), TOWN="ROCKPORT")])
    assert_says(layer("rockport_boundary.geojson", outline), '"rockport boundary" (town): 1 added')
    assert_says(layer("DEP_Wetlands_2005.geojson", land.pond()), "(resource)")
    assert_says(layer("outfalls.json", land.drains()), "(drain)")
    assert_says(layer("x.json", land.drains(), "--kind", "drain"), "(drain): 1 added")
    assert_says(layer("X.json", land.drains(90)), "(drain): 1 added", "its own name")

    brook = land.feature(
        {"type": "LineString", "coordinates": [land.degrees(0, n) for n in (0, 9)]}
    )
    brook["properties"]["ARC_CODE"] = "4"
    both = land.shapefile_parts("POLY", json.loads(land.pond())["features"])
    both = land.zipped(both | land.shapefile_parts("ARC", [brook], land.FEET))
    said = layer("dep.zip", both, "--replace", "--kind", "resource")
    assert_says(said, "2 added", "1 removed", "read as one")
    assert_says(layer("dep.zip", both, "--member", "poly", "--name", "dep"), "1 unchanged")
    layer("dep.zip", both, "--column", "name=arc_code")
    assert town.rows("SELECT name FROM layer_features WHERE name IN ('4', 'Sample Pond')") == [
        ("4",)
    ]
    with pytest.raises(Refusal, match=r'no field "CODE".*--column'):
        layer("dep.zip", both, "--column", "name=CODE")
    with pytest.raises(Refusal, match="outline is an area"):
        layer("line.json", land.collection([brook]), "--kind", "town")
    with town.installation.reading() as tx:
        names = {each.name for each in measuring.layers(tx)}
    assert names == {"rockport boundary", "outfalls", "X", "dep"}


def test_a_layers_kind_is_asked_for_and_the_states_towns_are_never_a_resource_area(town, command):
    for name, content in [
        ("TOWNSSURVEY_POLY.json", land.towns()),
        ("towns.json", land.towns()),
        ("wetlands.json", land.towns()),
        ("Springfield.json", land.pond()),
        ("not wetlands.json", land.pond()),
        ("drainage areas.json", land.pond()),
        ("drains.json", land.pond()),
        ("boundary.json", land.pond()),
    ]:
        with pytest.raises(Refusal, match=r"what kind of layer.*--kind"):
            command("layer", name, content)
    with pytest.raises(Refusal, match="These are towns' outlines"):
        command("layer", "towns.json", land.towns(), "--kind", "resource")
    assert town.rows("SELECT * FROM land_sources") == []
    assert_says(command("layer", "towns.json", land.towns(), "--kind", "town"), "3 added")
    bay = land.collection([land.feature(land.rectangle(0, 0, 20_000, 20_000))])
    assert_says(command("layer", "bay.json", bay, "--kind", "resource"), "14 square miles")
