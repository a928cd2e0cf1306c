"""What follows when a filing's facts change after its papers have gone out. All is invented."""

import pytest

from service.core.errors import Refusal
from service.enforcement.parties.matching import Named
from service.places.parcels import import_parcels
from service.places.shapes.parcel_names import numbers_in, parts_of
from service.toolkit.web.access import Role
from service.wetlands.permits import actions, private_links
from service.wetlands.permits.actions import FilingParticulars
from service.wetlands.permits.issued import papers_out
from service.wetlands.permits.lookup import permit_or_404
from service.wetlands.permits.parcel_lookup import resolve_parcels
from tests.stories.wetlands.test_abutters import load
from tests.stories.wetlands.test_permit_papers import EVERYONE, SITTING, Filing, text_of
from tests.support import land
from tests.support.town import assert_says, on_both_databases
from workflows.wetlands.rules import FilingKind

pytestmark = pytest.mark.slow

MEETING = "/staff/wetlands/meetings/2027-04-21"
TODAY = "2027-04-01"


@pytest.fixture(autouse=True)
def april(town):
    town.set_time(f"{TODAY} 10:00")


def record(filing):
    return filing.town.api("GET", f"/permits/{filing.reference}")


def flags(filing, code="paper_outdated"):
    found = record(filing)["flags"]
    return [each["message"] for each in found if each["code"] == code and each["needs_action"]]


def their_page(filing):
    with filing.town.installation.writing() as tx:
        path = private_links.private_path(tx, permit_or_404(tx, filing.reference))
    return filing.town.browser().open(path)


def correct(filing, **changes):
    filing.act(actions.correct_application, FilingParticulars(**filing.particulars | changes))


def add_meeting(filing):
    meeting = {"day": "2027-04-21", "at": "19:00", "place": SITTING["place"]}
    filing.staff.open("/staff/wetlands/meetings").submit("Add the meeting", **meeting)


def noticed(town):
    """Its hearing is set for 21 April by event 2, and everyone has had notice."""
    filing = Filing(town)
    add_meeting(filing)
    filing.enter("application_complete", TODAY)
    filing.enter("hearing_scheduled", TODAY, date="2027-04-21", **SITTING)
    filing.enter("newspaper_published", TODAY)
    filing.enter("hearing_notice_sent", TODAY)
    filing.enter("affidavit_filed", TODAY, served_by="Robin Example", by="both")
    assert not flags(filing)
    filing.applicant.catch_up()
    return filing


def through_the_api(filing):
    event = {"type": "hearing_scheduled", "on": TODAY, "date": "2027-04-20", **SITTING}
    filing.town.api("POST", f"/permits/{filing.reference}/events", event)


def void_and_enter(filing):
    filing.act(actions.void_event, 2, "PRIVATE")
    filing.applicant.catch_up()
    filing.enter("hearing_scheduled", TODAY, date="2027-04-20", **SITTING)


MOVES = {
    "api": through_the_api,
    "void": void_and_enter,
    "meeting": lambda f: f.staff.open(MEETING).submit("Save the change", day="2027-04-20"),
}
CANCELLATIONS = {
    "meeting": lambda f: f.staff.open(MEETING).submit("Cancel the meeting", why="PRIVATE"),
    "void": lambda f: f.act(actions.void_event, 2, "PRIVATE"),
    "page": lambda f: f.staff.open(f.page).follow("Call off").submit("Enter it", note="PRIVATE"),
    "too_soon": lambda f: f.staff.open(MEETING).submit("Save the change", day="2027-04-05"),
    "withdrawal": lambda f: f.enter("application_withdrawn", TODAY, note="PRIVATE"),
}


def but_the_first_slow(ways):
    first, *rest = ways
    return [first, *(pytest.param(each, marks=pytest.mark.slow) for each in rest)]


@pytest.mark.parametrize("way", but_the_first_slow(MOVES))
def test_everything_follows_a_hearing_that_is_moved(town, way):
    filing = noticed(town)
    MOVES[way](filing)
    town.work()
    filing.applicant.expect_email("Public hearing on Tue Apr 20")
    page = their_page(filing)
    assert "Apr 20" in page.section("#facts") and "Apr 21" not in page.text
    assert len(page.page.select("#issued li")) == 1
    assert "notices that you served are out of date" in page.section("#wanted")
    assert "set for Tue Apr 20" in filing.read("/abutters/papers/notices.pdf")
    assert "not to be sent" in filing.read(2)
    assert "hearing on Tue Apr 20" in filing.staff.open(filing.page).section("#papers-newspaper")
    assert filing.reference in town.browser().open("/wetlands/agenda/2027-04-20").section("#items")
    assert not town.browser().open("/wetlands/agenda/2027-04-21").page.select("#items")
    (paper,) = [e for e in record(filing)["obligations"] if e["kind"] == "newspaper_notice"]
    assert (paper["due"], paper["state"]) == ("2027-04-12", "open")
    found = flags(filing)
    assert len(found) == 3 and all("Apr 21, 2027 then, Tue Apr 20" in each for each in found)
    assert "the newspaper" in filing.staff.open("/staff").text

    filing.enter("newspaper_published", TODAY)
    filing.enter("hearing_notice_sent", TODAY)
    filing.enter("affidavit_filed", TODAY, served_by="Robin Example", by="both")
    assert not flags(filing)


@pytest.mark.parametrize("way", but_the_first_slow(CANCELLATIONS))
def test_everything_follows_a_hearing_that_is_called_off(town, way):
    filing = noticed(town)
    CANCELLATIONS[way](filing)
    assert "PRIVATE" not in filing.applicant.expect_email("Apr 21").text
    page = their_page(filing)
    assert "Apr 21" not in page.section("#facts") and "PRIVATE" not in page.text
    assert not page.page.select("#issued")
    assert "Apr 21" not in filing.read("/abutters/papers/notices.pdf")
    agenda = town.browser().open("/wetlands/agenda/2027-04-21")
    assert not agenda.page.select("#items") and "PRIVATE" not in agenda.text
    assert [each.count("Apr 21, 2027 then, none now") for each in flags(filing)] == [1, 1, 1]
    owed = [each["kind"] for each in record(filing)["obligations"] if each["state"] == "open"]
    assert owed == ([] if way == "withdrawal" else ["hearing"])


def test_a_cancellation_is_taken_back_by_voiding_it_and_cannot_be_entered_twice(town):
    filing = noticed(town)
    with pytest.raises(Refusal, match="is set for Wed Apr 21"):
        filing.enter("hearing_cancelled", TODAY, date="2027-04-20")
    off = filing.enter("hearing_cancelled", TODAY, date="2027-04-21", reasons="No quorum.")
    assert_says(their_page(filing).section("#called-off"), "Apr 21", "No quorum.")
    assert flags(filing, "hearing_cancelled")
    with pytest.raises(Refusal, match="is on file"):
        filing.enter("hearing_cancelled", TODAY, date="2027-04-21")
    filing.applicant.catch_up()
    filing.act(actions.void_event, off, "There is a quorum")
    filing.applicant.expect_email("The hearing on file is on Wed Apr 21")
    assert not flags(filing)


def test_a_continuance_flags_the_notices_only_if_it_comes_before_their_day(town):
    filing, later = noticed(town), {"date": "2027-05-05", "reasons": "A survey.", **SITTING}
    early = filing.enter("hearing_continued", TODAY, **later)
    assert len(flags(filing)) == 3
    filing.act(actions.void_event, early, "Too soon")
    assert_says(*flags(filing), "continued hearing", "May 5, 2027 then, Wed Apr 21")
    town.set_time("2027-04-21 21:00")
    filing.enter("hearing_continued", "2027-04-21", **later)
    assert not flags(filing)

    filing.enter("hearing_cancelled", "2027-04-21", date="2027-05-05")
    meeting = {"day": "2027-05-19", "at": "19:00", "place": "Library"}
    filing.staff.open("/staff/wetlands/meetings").submit("Add the meeting", **meeting)
    filing.staff.open(filing.page).submit("Set the hearing for Wed May 19")
    assert any("May 5, 2027 then, Wed May 19" in each for each in flags(filing))
    filing.enter("hearing_notice_sent", "2027-04-21")
    assert not flags(filing)


def test_a_review_moves_with_its_meeting_but_its_notice_is_not_taken_as_given(town):
    filing = Filing(town)
    add_meeting(filing)
    filing.enter("permit_issued", TODAY)
    filing.enter("review_noticed", TODAY, date="2027-04-21", cause="Silt.", **SITTING, **EVERYONE)
    filing.staff.open(MEETING).submit("Save the change", place="Library")
    assert_says(*flags(filing), "“Town Hall Annex” then, “Library” now", "the abutters")
    assert flags(filing, "review_notice_owed")
    told = dict.fromkeys(EVERYONE, "yes")
    filing.staff.open(filing.page).follow("Give notice of a hearing").submit("Enter it", **told)
    assert not flags(filing) and not flags(filing, "review_notice_owed")
    assert "Nothing was changed" in filing.staff.open(MEETING).submit("Save the change").text


def test_a_stale_form_does_not_move_a_meeting_back(town):
    filing = Filing(town)
    add_meeting(filing)
    other = town.staff(MEETING, Role.CONSERVATION)
    filing.staff.open(MEETING).submit("Save the change", place="Library")
    assert "6:00 PM, Library" in other.submit("Save the change", at="18:00").section("#meetings")


@on_both_databases
def test_an_affidavit_stops_counting_when_the_list_gains_someone_and_names_them(town):
    load(town)
    filing = Filing(town, parcels=(land.MIDDLE,))
    served = {"served_by": "Robin Example", "by": "both"}
    filing.enter("abutters_certified", TODAY)
    filing.enter("affidavit_filed", TODAY, **served)
    clerk = filing.staff.open(f"{filing.page}/abutters")
    clerk.follow("OWNER 50-51").submit("Strike from the list", why_struck="PRIVATE")
    assert_says(*flags(filing), "Certified list", "no longer OWNER 50-51")

    neighbor = {"OWNER1": "OWNER 50-49", "OWN_ADDR": "PO BOX 5049"}
    load(town, land.lot(1, 1, OWNER1="NEW BUYER"), land.lot(0, 1, **neighbor))
    clerk.submit("Draw up the list again")
    (affidavit,) = [each for each in flags(filing) if "Affidavit" in each]
    assert "NEW BUYER" in affidavit and "OWNER" not in affidavit
    assert "Out of date Affidavit of service" in clerk.section("#abutter-service")
    page = their_page(filing)
    assert "Still to be served: NEW BUYER" in page.section("#wanted") and "PRIVATE" not in page.text
    assert page.page.select("[name=sent_as][value=affidavit]")

    town.set_time("2027-04-02 10:00")
    filing.enter("affidavit_filed", "2027-03-31", **served)
    assert len(flags(filing)) == 2
    filing.enter("abutters_certified", "2027-04-02")
    filing.enter("affidavit_filed", "2027-04-02", **served)
    assert not flags(filing) and "affidavit" not in their_page(filing).section("#wanted")


def test_a_permit_is_flagged_when_its_facts_change_or_it_is_voided_and_when_it_predates_this(town):
    filing = Filing(town)
    filing.enter("owner_served", TODAY, by="mail")
    permit = filing.enter("permit_issued", TODAY)
    correct(filing, location="7 Other Road", owner=Named(name="New Trust", address="1 Elm St"))
    service, issued = flags(filing)
    assert_says(issued, "“5 Marsh Lane” then, “7 Other Road” now", "Tell Robin Example")
    assert_says(service, "Proof of service on the owner", "New Trust")
    with town.installation.writing() as tx:
        file = permit_or_404(tx, filing.reference)
        fresh = {each.key: each for each in papers_out(tx, file)}[f"event:{permit}"]
        assert fresh.facts_then()["location"] == "5 Marsh Lane"
    filing.act(actions.void_event, permit, "Wrong land")
    assert any("Nothing has been issued in its place" in each for each in flags(filing))
    filing.enter("permit_issued", TODAY)
    filing.enter("owner_served", TODAY, by="mail")
    assert not flags(filing)


def test_a_permit_that_is_entered_again_as_history_is_compared_with_the_one_that_went_out(town):
    filing = Filing(town)
    permit = filing.enter("permit_issued", TODAY, conditions=[{"text": "A fence."}])
    town.set_time("2027-06-01 10:00")
    filing.act(actions.void_event, permit, "Wrong condition")
    filing.enter("permit_issued", TODAY, conditions=[{"text": "Two fences."}])
    assert_says(*flags(filing), "Two fences.", "A fence.")


def test_it_is_the_signed_draft_that_is_compared_and_a_draft_can_be_discarded(town):
    filing = Filing(town)
    token = filing.staff.open(filing.page).page.select_one("[name=csrf_token]")["value"]
    typed = {"csrf_token": token, "on": TODAY, "grounds": ["effects"], "note": "PRIVATE"}

    def print_draft():
        filing.staff.posted = f"{filing.page}/drafts/permit_denied.pdf", typed
        assert "PRIVATE" not in text_of(filing.staff.post_again().response.data)

    print_draft()
    filing.staff.open(filing.page).submit("Discard the draft", why="Voted down")
    assert "Open the draft" not in filing.staff.text
    assert "Voted down" in filing.staff.follow("The whole file").text
    print_draft()
    correct(filing, location="7 Other Road")
    filing.enter("permit_denied", TODAY, grounds=["effects"])
    assert_says(*flags(filing), "“5 Marsh Lane” then")


def test_a_receipt_that_quoted_another_fee_is_flagged_until_the_fee_is_paid(town):
    filing = Filing(town)
    with town.installation.writing() as tx:
        permit_or_404(tx, filing.reference).fee = "100.00"
    filing.enter("application_complete", TODAY)
    filing.enter("fee_set", TODAY, amount="200", note="By vote")
    assert_says(*flags(filing), "receipt", "$100.00 then, $200.00 now")
    filing.enter("fee_paid", TODAY, amount="200")
    assert not flags(filing)


def test_a_payment_that_is_voided_after_the_decision_needs_action(town):
    filing = Filing(town)
    filing.enter("fee_set", TODAY, amount="200", note="By vote")
    paid = filing.enter("fee_paid", TODAY, amount="200")
    filing.enter("permit_denied", TODAY, grounds=["effects"])
    filing.act(actions.void_event, paid, "The check bounced")
    assert "$200.00 of the fee is unpaid" in filing.staff.open("/staff").text


@pytest.mark.parametrize("on_a_request", [False, True])
def test_a_permit_with_its_full_certificate_is_neither_renewed_nor_certified_again(
    town, on_a_request
):
    filing = Filing(town)
    request = Filing(town, FilingKind.CERTIFICATE, concerns=filing.reference)
    filing.enter("permit_issued", "2026-04-01")
    (request if on_a_request else filing).enter("certificate_issued", "2027-03-01", partial=True)
    filing.enter("renewal_requested", "2027-03-02")
    (request if on_a_request else filing).enter("certificate_issued", "2027-03-03")
    assert not flags(filing, "renewal_to_decide")
    for file, step in (
        *((filing, "permit_renewed"), (filing, "renewal_requested")),
        (filing if on_a_request else request, "certificate_issued"),
    ):
        with pytest.raises(Refusal, match="full certificate of compliance on Wed Mar 3, 2027"):
            file.enter(step, TODAY)


def test_a_request_for_a_certificate_about_other_land_is_flagged(town):
    load(town)
    permit = Filing(town, parcels=(land.MIDDLE, land.loc_id(1, 0)), location="50 Sample50 St")
    request = Filing(town, FilingKind.CERTIFICATE, concerns=permit.reference)
    for said, is_other in (
        ({"parcels": (land.MIDDLE,)}, False),
        ({"parcels": (land.MIDDLE, land.loc_id(2, 0))}, True),
        ({"location": "51 Sample50 Street, Rockport"}, False),
        ({"location": "Map 50 Lot 52"}, True),
        ({"location": "9 Far Rd"}, True),
    ):
        correct(request, **said)
        assert bool(flags(request, "other_land")) is is_other, said
    assert "other land" in request.staff.open(f"{request.page}/enter/certificate_issued").text
    correct(permit, location="9 Far Road")
    assert not flags(request, "other_land")


@pytest.mark.parametrize(
    "typed",
    [
        *("Map 6 Lot 7", "map 6, lot 7", "MAP #6 LOT #7", "Map 6/Lot 7", "Map 6 - Lot 7", "M6 L7"),
        *("Lot 7, Map 6", "lot 7 on Assessor\u2019s Map 6", "Assessors Map No. 6, Parcel 7", "6/7"),
        *("Map/Lot 6-7", "Map and lot: 6/7", "Parcel 6-7", "map6lot7", "006-0007", "6-7-0", "M6L7"),
    ],
)
def test_a_map_and_lot_is_read_however_it_is_written(typed):
    assert parts_of(typed) == ["6", "7"]


@on_both_databases
def test_a_map_and_lot_finds_its_parcel_wherever_one_is_typed(town):
    numbers = ["006-007", "6-8", "6-70", "16-7", "6-7A", "16-C-7"]
    lots = [land.lot(n, 0, MAP_PAR_ID=number) for n, number in enumerate(numbers)]
    import_parcels(town.installation, land.collection(lots), "a test")
    with town.installation.reading() as tx:
        for typed, columns in {
            "Map 6, Lot 7": [0],
            "Map 6, Lots 7, 8 and 70": [0, 1, 2],
            "Map 6 Lot 7A, Map 16 Lot 7": [4, 3],
            "Lot 7, Map 6\nMap 16 Block C Lot 7": [0, 5],
            "Map 16C, Lot 7": [5],
            "Map 6 Lot 7 and Map 6 Lot 8": [0, 1],
            "Map 6 Lots 7-8, Rockport, MA": [0, 1],
            "Mapa 6, Lote 7": [0],
        }.items():
            assert resolve_parcels(tx, typed) == tuple(land.loc_id(n, 0) for n in columns), typed
        with pytest.raises(Refusal, match="6-9"):
            resolve_parcels(tx, "Map 6 Lot 9")
    filed = {"kind": "permit", "description": "A deck", "applicant": {"name": "Ada Sample"}}
    for land_as in ({"parcels": ["Map 6 Lot 7"]}, {"parcels": [], "location": "Map 6 Lot 7"}):
        assert town.api("POST", "/permits", filed | land_as)["parcels"] == [land.MIDDLE]
    assert len(town.api("GET", "/permits?parcel=Map+6+Lot+7")) == 2
    desk = town.staff("/staff/wetlands/check?place=Map+6+Lot+7", Role.CONSERVATION)
    assert "006-007" in desk.text and "6-70" not in desk.text
    for field in ("parcel", "q"):
        assert "W-2027-0001" in desk.open(f"/staff/permits?{field}=Map+6+Lot+7").text
        assert "W-2027-0001" not in desk.open(f"/staff/permits?{field}=Map+6+Lot+8").text


def test_affidavits_for_one_hearing_add_up_and_serve_only_those_they_cover(town):
    load(town)
    filing = Filing(town, parcels=(land.MIDDLE,))
    served = {"served_by": "Robin Example", "by": "both"}
    filing.enter("hearing_scheduled", TODAY, date="2027-04-21", **SITTING)
    filing.enter("affidavit_filed", TODAY, **served)
    for owner in ("Ann Late", "Bo Later"):
        added = {"owner": owner, "address": "1 Cove Ln", "reason": "The Assessors added them"}
        filing.staff.open(f"{filing.page}/abutters").submit("Add", **added)

    def further(*whom):
        form = filing.staff.open(f"{filing.page}/enter/affidavit_filed")
        ticked = [each["value"] for each in form.page.select("[name=covers][checked]")]
        form.submit("Enter it", covers=[e for e in ticked if e.startswith(whom)], **served)

    further("Ann")
    (flag,) = flags(filing)
    assert "Bo Later" in flag and "Ann Late" not in flag and "OWNER" not in flag
    further("Bo")
    assert not flags(filing)
    correct(filing, description="A larger deck")
    assert len(flags(filing)) == 3, "The first still stands, and gave the old proposal."
    correct(filing)
    filing.act(actions.void_event, 2, "Never signed")
    (flag,) = flags(filing)
    assert "OWNER 50-51" in flag and "Late" not in flag

    filing.enter("affidavit_filed", TODAY, **served)
    filing.enter("hearing_scheduled", TODAY, date="2027-04-28", **SITTING)
    filing.enter("affidavit_filed", TODAY, covers=["Ann Late, 1 Cove Ln"], **served)
    assert_says(*flags(filing), "OWNER 50-51", "Bo Later")


def test_a_decision_is_entered_only_once_read_or_printed_as_it_stands(town):
    filing = noticed(town)
    url, typed = (
        f"{filing.page}/enter/permit_denied",
        {"by": "by_hand", "grounds": ["information"], "findings": "Too near"},
    )
    desk = filing.staff.open(url).submit("Enter it", 422, **typed)
    assert "Nothing is entered yet" in desk.text and "Too near" in desk.section("#preview")
    correct(filing, location="9 Elm St")
    assert "9 Elm St" in desk.submit("Enter it", 422).section("#preview")
    filing.applicant.expect_nothing()
    assert "Denied" in desk.submit("Enter it").post_again().section("#state")

    filing.act(actions.void_event, 6, "Wrong day")
    _, posted = desk.open(url).submit("Enter it", 422, **typed).posted
    printed = desk.client.post(f"{filing.page}/drafts/permit_denied.pdf", data=posted)
    assert printed.mimetype == "application/pdf"
    correct(filing, location="11 Elm St")
    assert "A draft was printed" in desk.open(url).submit("Enter it", 422, **typed).text
    correct(filing, location="9 Elm St")
    assert "Denied" in desk.open(url).submit("Enter it", **typed).post_again().section("#state")


def test_a_filing_entered_in_error_is_struck_out_and_not_withdrawn(town):
    filing = Filing(town)
    filing.enter("application_complete", TODAY)
    filing.enter("fee_paid", TODAY, amount="50")
    desk = filing.staff.open(filing.page).follow("Strike it out")
    assert "stands as event 2" in desk.submit("Enter it", 422, note="PRIVATE").text
    filing.act(actions.void_event, 2, "Another filing's")
    assert "Entered in error" in desk.submit("Enter it").section("#state")
    struck = record(filing)
    assert (struck["stage"], struck["needs_action"]) == ("struck_out", False)
    assert {each["state"] for each in struck["obligations"]} == {"waived"}
    theirs = their_page(filing).text
    assert "in error" in theirs and "PRIVATE" not in theirs and "withdrawn" not in theirs
    desk.open(f"{filing.page}/enter/fee_paid")
    assert "void event 3" in desk.submit("Enter it", 422, amount="50").text
    filing.act(actions.void_event, 3, "It was real")
    assert record(filing)["stage"] == "complete"


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        ("Map 6 Lots 7 through 9", "6-7 6-8 6-9"),
        ("Lots 7 to 8 and 12, Map 6", "6-7 6-8 6-12"),
        ("Map 6 Lot 7 & 8", "6-7 6-8"),
        ("Lot 7 and 8 on Map 6", "6-7 6-8"),
        ("Map 6 Lot 7 and 8 Main St", "6-7"),
        ("Map 6 Lot 7-9", "6-7-9"),
        ("Map 6 Lots 7-1 and 7-2", "6-7-1 6-7-2"),
        ("Map 6 Lots 1 to 99999", "6-1 to 99999"),
    ],
)
def test_no_lot_of_several_is_dropped(typed, numbers):
    assert " ".join(numbers_in(typed)) == numbers


def test_a_permit_with_no_place_is_known_by_its_parcels_address(town):
    load(town)
    permit = Filing(town, parcels=(land.MIDDLE,), location="")
    request = Filing(town, FilingKind.CERTIFICATE, concerns=permit.reference, location="9 Far Rd")
    assert flags(request, "other_land")


def test_a_notice_that_was_replaced_is_not_flagged_again_when_the_hearing_is_called_off(town):
    filing = noticed(town)
    through_the_api(filing)
    filing.enter("newspaper_published", TODAY)
    filing.enter("hearing_notice_sent", TODAY)
    filing.enter("hearing_cancelled", TODAY, date="2027-04-20")
    [newspaper] = (each for each in flags(filing) if "Newspaper notice" in each)
    assert "Apr 20" in newspaper and len(flags(filing)) == 3


def test_a_former_owner_is_among_those_to_tell(town):
    filing = Filing(town, owner=Named(name="Old Owner", address="1 Old Rd"))
    filing.enter("permit_issued", TODAY, years=3)
    correct(filing, owner=Named(name="New Owner", address="2 New Rd"))
    assert "New Owner and Old Owner, 1 Old Rd." in flags(filing)[0]
