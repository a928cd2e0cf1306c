import csv
import io

import openpyxl
import pytest
from pypdf import PdfReader

from service.core.db import Database
from service.core.errors import Refusal
from service.enforcement.parties.matching import Named
from service.places.parcels import import_parcels
from service.places.shapes import projection
from service.toolkit.web.access import Role
from service.wetlands.permits import actions, private_links
from service.wetlands.permits.abutters import drawing_up
from service.wetlands.permits.abutters.drawing_up import abutters_of, warnings_of
from service.wetlands.permits.abutters.papers import for_envelope
from service.wetlands.permits.lookup import find_permit
from tests.support import land
from tests.support.town import assert_says, on_both_databases
from workflows.wetlands import events
from workflows.wetlands.rules import FilingKind

REFERENCE = "W-2027-0001"
PAGE = f"/staff/permits/{REFERENCE}/abutters"
APPLICANT = Named(name="Ada Sample", address="1 Sample St, Rockport, MA 01966")


def particulars(*parcels, **more):
    said = {"description": "Build a deck by the pond", "applicant": APPLICANT} | more
    return actions.FilingParticulars(parcels=parcels, **said)


def file(town, *parcels, kind=FilingKind.PERMIT, **more):
    with town.installation.writing() as tx:
        actions.file_application(tx, kind, particulars(*parcels, **more), "a test")


def enter(town, event, **fields):
    with town.installation.writing() as tx:
        day = tx.now.astimezone(tx.town.zone).date()
        actions.enter_event(tx, find_permit(tx, REFERENCE), event(on=day, **fields), "a test")


def load(town, *changed):
    """The grid, with some of its lots replaced."""
    ids = {each["properties"]["LOC_ID"] for each in changed}
    rest = [each for each in land.grid() if each["properties"]["LOC_ID"] not in ids]
    import_parcels(town.installation, land.collection([*rest, *changed]), "a test")


def listed(town, reference=REFERENCE):
    with town.installation.reading() as tx:
        found = find_permit(tx, reference)
        rows = [(row.loc_id, row.owner, row.address) for row in abutters_of(tx, found)]
        return rows, " ".join(warnings_of(tx, found, abutters_of(tx, found)))


def pages_of(clerk, name):
    content = clerk.client.get(f"{PAGE}/papers/{name}").data
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(content)).pages]


@on_both_databases
@pytest.mark.slow
def test_the_list_is_kept_until_it_is_drawn_up_again_and_staffs_changes_survive_that(town):
    load(town, land.lot(0, 1, OWNER1=""))
    file(town, land.MIDDLE)
    rows, warnings = listed(town)
    ids = {loc_id for loc_id, *_ in rows}
    # The near edge of column 3 is 240 feet off, and that of column -3 is 280.
    assert {land.loc_id(3, 0), land.loc_id(-3, 0), land.loc_id(0, 1)} <= ids
    assert not ids & {land.MIDDLE, land.loc_id(4, 0), land.loc_id(3, 3)}
    assert warnings == "No owner is on record for parcel 51-50. Ask the Assessors."

    clerk = town.staff(PAGE, Role.CONSERVATION)
    far = {"owner": "Far <b>Shore</b>", "address": "2 Far Rd, Gloucester, MA 01930"}
    clerk.submit("Add to the list", 422, **far)
    assert clerk.page.select_one("#owner")["value"] == far["owner"]
    clerk.submit("Add to the list", reason="Across the cove").post_again()
    clerk.follow("OWNER 50-51").submit("Strike from the list", 422)
    clerk.submit("Strike from the list", why_struck="The applicant's own").post_again()
    clerk.follow("OWNER 50-49").submit("Save the correction", address="9 New Rd", reason="Moved")
    edited, _ = listed(town)
    assert len(edited) == len(rows) and edited[-1] == ("", *far.values())

    enter(town, events.AbuttersCertified)
    clerk.open(PAGE).submit("Draw up the list again")
    assert listed(town)[0] == edited and "has changed since" not in clerk.text
    load(town, land.lot(1, 1, OWNER1="NEW BUYER"), land.lot(1, 0, OWN_ADDR="PO BOX 7"))
    assert listed(town)[0] == edited
    assert "differ from this list" in clerk.open(PAGE).text

    clerk.submit("Draw up the list again")
    rows, warnings = listed(town)
    owners = {owner: address for _, owner, address in rows}
    assert {"NEW BUYER", "OWNER 51-50", far["owner"]} <= owners.keys()
    assert not {"OWNER 51-51", "OWNER 50-51"} & owners.keys()
    assert owners["OWNER 50-49"] == "9 New Rd"
    assert "has changed since the Assessors certified it" in warnings
    assert_says(clerk.text, "2 new, 2 no longer listed", "Out of date", far["owner"])
    changes = clerk.section("#changes")
    assert_says(changes, "NEW BUYER", "No longer listed", "Reason: Moved")
    assert changes.count("Across the cove") == changes.count("The applicant's own") == 1

    enter(town, events.AbuttersCertified)
    assert listed(town)[1] == ""
    clerk.open(PAGE).submit("Put back", why="Sold after all")
    assert "PO BOX 7" in clerk.section("#list") and "has changed since" in clerk.text
    viewer = town.staff(PAGE, Role.VIEWER)
    assert not viewer.page.select("main form") and "NEW BUYER" in viewer.text


def test_a_filing_stands_without_a_list_but_not_with_an_unknown_parcel(town):
    file(town, land.MIDDLE)
    file(town, kind=FilingKind.DETERMINATION)
    assert_says(listed(town)[1], "not drawn up", "no parcels were loaded")
    assert_says(listed(town, "W-2027-0002")[1], "not drawn up", "names no parcel")
    clerk = town.staff(PAGE, Role.CONSERVATION).submit("Draw up the list")
    assert "No parcels are loaded" in clerk.text
    assert "Name: ___" in pages_of(clerk, "notices.pdf")[0]
    clerk.open(f"{PAGE}/papers/sheet.pdf", 404)

    load(town, land.lot(4, 3, CITY="GLOUCESTER"))
    with pytest.raises(Refusal, match="F_9_9") as refused:
        file(town, land.MIDDLE, "F_9_9")
    assert refused.value.field == "parcels" and len(town.rows("SELECT id FROM permits")) == 2
    clerk.open(PAGE).submit("Draw up the list")
    alone, warnings = listed(town)
    assert alone and not warnings

    with town.installation.writing() as tx:
        both = particulars(land.MIDDLE, land.loc_id(3, 3))
        actions.correct_application(tx, find_permit(tx, REFERENCE), both, "a test")
    rows, warnings = listed(town)
    assert set(alone) < set(rows) and len(set(rows)) == len(rows)
    assert_says(warnings, "runs past the loaded parcels", "runs past the town line")


@pytest.mark.slow
def test_the_papers_address_each_owner_once_and_leave_the_certifying_to_the_assessors(town):
    twice = {"OWNER1": "=Nguyễn Trust", "OWN_ADDR": "5 ELM ST"}
    load(town, land.lot(1, 0, **twice), land.lot(0, 1, **twice), land.lot(1, 1, OWNER1=""))
    file(town, land.MIDDLE, owner=Named(name="Olga Owner", address="3 Sample St"))
    day = town.clock.now().date().replace(day=17)
    enter(town, events.HearingScheduled, date=day, place="Town Hall")
    rows, _ = listed(town)
    clerk = town.staff(PAGE, Role.CONSERVATION)
    assert "Not on file Proof of service on the owner" in clerk.section("#abutter-service")

    sheet = " ".join(pages_of(clerk, "sheet.pdf"))
    assert_says(sheet, "not certified until the Assessors sign", "No owner is on record")
    assert all(owner in sheet for _, owner, _ in rows)
    notices = pages_of(clerk, "notices.pdf")
    assert len(notices) == len(rows) - 1
    (theirs,) = [page for page in notices if "Nguyễn" in page]
    assert_says(theirs, "50-51", "51-50", "Build a deck", "Mar 17, 2027", "may be examined")
    labels = " ".join(pages_of(clerk, "labels.pdf"))
    assert (labels.count("Nguyễn"), labels.count("01966")) == (1, len(rows) - 2)
    assert_says(pages_of(clerk, "affidavit.pdf")[0], "Olga Owner", "penalties of perjury")

    text = clerk.client.get(f"{PAGE}/papers/list.csv").data.decode("utf-8-sig")
    table = list(csv.DictReader(io.StringIO(text)))
    assert [row["LOC_ID"] for row in table] == [loc_id for loc_id, *_ in rows]
    assert "'=Nguyễn Trust" in {row["Owner"] for row in table}
    book = openpyxl.load_workbook(io.BytesIO(clerk.client.get(f"{PAGE}/papers/list.xlsx").data))
    assert len(list(book.active.values)) == len(rows) + 1


def test_no_copy_of_the_sheet_gives_staffs_reasons(town):
    load(town)
    file(town, land.MIDDLE)
    with town.installation.writing() as tx:
        found = find_permit(tx, REFERENCE)
        first, second, *_ = abutters_of(tx, found)
        drawing_up.strike(tx, found, first, "PRIVATE", "a test")
        said = {"owner": "New Owner", "address": "9 New Rd", "reason": "PRIVATE"}
        drawing_up.correct(tx, found, second, **said, actor="a test")
        path, struck = private_links.private_path(tx, found), first.owner
    assert " ".join(pages_of(town.staff(PAGE), "sheet.pdf")).count("PRIVATE") == 0
    theirs = PdfReader(io.BytesIO(town.browser().open(f"{path}/abutters/sheet.pdf").response.data))
    text = " ".join(page.extract_text() for page in theirs.pages)
    assert "PRIVATE" not in text and "New Owner" in text and struck in text


def test_the_projection_is_loaded_before_a_filing_takes_the_writers_lock(town, monkeypatch):
    load(town)
    projection._plane.cache_clear()
    writing, loaded = Database.writing, []

    def watched(*arguments, **options):
        loaded.append(projection._plane.cache_info().currsize)
        return writing(*arguments, **options)

    monkeypatch.setattr(Database, "writing", watched)
    filing = {"kind": "permit", "description": "A deck", "parcels": [land.MIDDLE]}
    town.api("GET", "/permits")
    loaded.clear()
    town.api("POST", "/permits", filing | {"applicant": {"name": "Ada Sample"}})
    assert loaded and all(loaded)


@pytest.mark.parametrize(
    "lines",
    [
        ["5 ELM ST, UNIT 2", "ROCKPORT, MA 01966-1234"],
        ["C/O A BANK", "PO BOX 1", "Salem MA 01970"],
        ["1 Rue Haute, Paris, France"],
    ],
)
def test_a_label_gives_the_town_and_zip_code_a_line_of_their_own(lines):
    assert for_envelope(", ".join(lines)).splitlines() == lines
