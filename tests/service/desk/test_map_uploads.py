"""Maps from the browser: uploaded, previewed, chosen about, imported and removed."""

import io
import json
import threading

import pytest

from service import limits
from service.desk.imports import map_views
from service.places.layers import import_layer
from service.places.parcels import import_parcels
from service.toolkit.web.access import Role
from tests.support import land
from tests.support.town import assert_says, on_both_databases

AGAIN, IMPORT = "Preview again", "Import this map"


def upload(town, files, role=Role.DPW, status=200, **chosen):
    picked = [(io.BytesIO(content), name) for name, content in files.items()]
    return town.staff("/staff/maps", role).submit("Preview the map", status, file=picked, **chosen)


def choose(page, name, value):
    """As a person picks from a list, whose name may be any text."""
    options = page.page.find("select", attrs={"name": name}).select("option")
    assert value in [option["value"] for option in options]
    for option in options:
        option.attrs.pop("selected", None)
        option.attrs |= {"selected": ""} if option["value"] == value else {}
    return page


def live(town):
    return town.rows("SELECT kind, name, count FROM land_sources ORDER BY name")


@on_both_databases
def test_a_shapefiles_parts_are_picked_together_previewed_and_imported_once(town):
    parts = land.level_3_parts(land.grid(1), folder="")
    page = upload(town, parts, kind="parcels")
    assert_says(page.text, "Nothing has changed yet", "would add 9", "It replaces nothing")
    assert_says(page.text, "Read as NAD83 / Massachusetts Mainland", "from the file: Rockport")
    assert_says(page.section("#columns"), "OWNER 49-49 · OWNER 49-50")
    assert page.page.select("svg path") and live(town) == []
    assert_says(page.submit(IMPORT).text, "is imported: 9 added", "Rockport: 9 parcels")
    assert_says(page.post_again().text, "is imported: 9 added")
    assert live(town) == [("parcels", "Rockport", 9)]
    assert len(town.rows("SELECT 1 FROM journal_entries WHERE kind = 'parcels_imported'")) == 1
    assert town.rows("SELECT * FROM upload_pieces") == []

    page = upload(town, {"newer.json": land.parcels(0, OWNER1="BUYER")}, kind="parcels")
    assert_says(page.section("#summary"), "change 1", "remove 8", "takes the place of Rockport")


@pytest.mark.slow
def test_what_a_file_lacks_is_answered_on_its_preview_without_sending_it_again(town):
    theirs = [
        land.feature(each["geometry"], PID=n, WHO=f"Owner {n}")
        for n, each in enumerate(land.grid(1))
    ]
    parts = land.shapefile_parts("lots", theirs) | land.shapefile_parts("ways", theirs[:1])
    del parts["lots.prj"]
    page = upload(town, {"gis.zip": land.zipped(parts)})
    assert_says(page.text, "Say what the file holds")
    assert IMPORT not in page.text
    assert_says(page.submit(AGAIN, kind="parcels").text, "Several layers could be the parcels")
    assert_says(choose(page, "member", "lots").submit(AGAIN).text, "no .prj file")
    assert_says(page.submit(AGAIN, crs="EPSG:2249").text, "feet or meters")
    assert_says(page.submit(AGAIN, crs="EPSG:26986").text, "No parcel has a LOC_ID")
    assert_says(page.section("#fields"), "WHO Owner 0 · Owner 1")
    assert_says(choose(page, "column.LOC_ID", "PID").submit(AGAIN).text, "names no owners")
    assert_says(page.section("#mended"), "Feature 1", "no LOC_ID")
    # A choice that was never previewed is not imported, and is not lost.
    choose(page, "column.OWNER1", "WHO").submit(IMPORT, 422, name="Essex")
    assert_says(page.text, "Nothing was imported yet")
    assert live(town) == []
    page.submit(IMPORT)
    assert live(town) == [("parcels", "Essex", 9)]
    assert "Owner 4" in str(town.rows("SELECT owners FROM parcels WHERE loc_id = '4'"))


def test_a_drains_types_are_chosen_and_what_was_left_out_is_shown(town):
    def line(*norths):
        return {"type": "LineString", "coordinates": [land.degrees(0, n) for n in norths]}

    basin = land.feature({"type": "Point", "coordinates": land.degrees(0, 0)}, TYPE=2)
    network = land.collection([basin, land.feature(line(0, 90)), land.feature(line(5, 5))])
    page = upload(town, {"storm.json": network}, kind="drain")
    assert_says(page.section("#left-out"), "Feature 3", "no length")
    choose(page, "type.point:2", "outfall").submit(AGAIN).submit(IMPORT)
    assert page.url == "/staff/drains"
    assert "outfall" in str(town.rows("SELECT drain FROM layer_features"))


def test_conservation_keeps_its_own_layers_and_cannot_touch_the_drains(town):
    import_layer(town.installation, land.drains(), "a test", name="Storm", kind="drain")
    [(drains,)] = town.rows("SELECT id FROM land_sources")
    page = upload(town, {"storm.json": land.pond()}, Role.CONSERVATION, kind="resource")
    assert_says(page.text, "cannot change the drains")
    assert_says(page.submit(AGAIN, kind="drain", name="More").text, "cannot change the drains")
    page.submit(AGAIN, kind="resource", name="<b>Ponds</b>").submit(IMPORT)
    assert_says(page.section("#loaded"), "<b>Ponds</b>: 1 feature")
    page.open(f"/staff/maps/{drains}/removal", 403)
    town.staff(role=Role.VIEWER).open("/staff/maps", 403)
    page.open("/staff/permits").follow("Maps")
    assert page.url == "/staff/maps"


def test_towns_outlines_cannot_be_uploaded_as_resource_areas(town):
    page = upload(town, {"towns.json": land.towns()}, kind="resource")
    assert_says(page.text, "These are towns' outlines")
    page.submit(AGAIN, kind="town").submit(IMPORT)
    assert live(town) == [("town", "towns", 3)]


@on_both_databases
def test_removal_asks_first_says_what_is_lost_and_never_takes_another_map(town):
    import_layer(town.installation, land.pond(), "a test", name="Ponds")
    page = town.staff("/staff/maps").follow("Remove")
    assert_says(page.text, "Remove Ponds?", "no longer be alerted", "No other map of this kind")
    assert live(town)
    assert_says(page.submit("Remove it").text, "Ponds is removed")
    assert live(town) == town.rows("SELECT * FROM layer_features") == []
    import_layer(town.installation, land.pond(), "a test", name="Marsh")
    assert_says(page.post_again().text, "removed or replaced already")
    assert live(town) == [("resource", "Marsh", 1)]
    assert len(town.rows("SELECT 1 FROM journal_entries WHERE kind = 'map_removed'")) == 1


def test_a_file_is_kept_in_pieces_for_its_sender_alone_and_not_for_ever(town):
    page = upload(town, {"a.json": land.pond() + b" " * 2 * limits.MEGABYTE}, kind="resource")
    assert_says(page.text, "would add 1")
    assert len(town.rows("SELECT 1 FROM upload_pieces")) == 3
    town.staff().open(page.url, 404)
    town.advance(hours=limits.PREVIEW_HOURS)
    assert_says(upload(town, {"b.txt": b"a letter"}, kind="town").text, "no map that can be read")
    assert len(town.rows("SELECT 1 FROM upload_pieces")) == 1
    assert_says(upload(town, {}, status=422).text, "Choose a file")


def test_readings_leave_threads_free_for_reports(town, monkeypatch):
    page = upload(town, {"a.json": land.pond()}, kind="resource")
    monkeypatch.setattr(map_views, "_READINGS", threading.Semaphore(0))
    assert_says(page.open(page.url, 503).text, "Other maps are being read")


def test_every_list_of_abutters_names_the_parcels_that_have_no_place(town):
    lost = land.lot(9, 9) | {"geometry": None}
    import_parcels(town.installation, land.collection([*land.grid(1), lost]), "a test")
    applicant = {"name": "Pat Invented", "address": "PO Box 1"}
    filing = {"kind": "permit", "description": "A dock", "parcels": [land.MIDDLE]}
    filed = town.api("POST", "/permits", filing | {"applicant": applicant})
    assert_says(json.dumps(filed), "no outline for parcel 59-59 (59 SAMPLE59 ST)")
    assert_says(town.staff("/staff/maps").text, "With no place on the map: 59-59")
