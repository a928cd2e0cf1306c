"""Filing with the Commission, as applicants meet it. It is Tuesday 2 March 2027."""

import io
import re
from decimal import Decimal
from importlib.resources import files

import pytest
from PIL import Image

from service import limits
from service.places.parcels import import_parcels
from service.toolkit.web.access import Role
from service.wetlands.permits import actions, private_links
from service.wetlands.permits.lookup import find_permit, standing_of
from tests.support import land
from tests.support.town import assert_says, link_in
from workflows.wetlands import events

pytestmark = pytest.mark.slow

FIRST = "W-2027-0001"
PDF = b"%PDF-1.4\n% an invented plan\n%%EOF\n"
ROCKPORT = (files("workflows") / "towns/rockport.toml").read_text(encoding="utf-8")
INVENTED_FEES = "".join(
    f'\n[wetlands.fees.{key}]\nkind = "{kind}"\nname = "Sample {key}"\namount = "{amount}"\n'
    for key, kind, amount in (
        ("deck", "permit", "110.00"),
        ("house", "permit", "1250.50"),
        ("request", "determination", "40.00"),
    )
)
TYPED = {
    "location": "7 Marsh Lane",
    "description": "A deck <b>by the pond</b>",
    "plans_follow": "yes",
    "name": "Pat Doe",
    "address": "7 Marsh Lane, Rockport, MA 01966",
    "email": "pat@example.org",
    "owns": "yes",
}


def upload(content=PDF, name="plan.pdf"):
    return io.BytesIO(content), name


def apply(town, kind="permit", status=200, sender="203.0.113.1", **typed):
    form = town.browser(sender).open(f"/wetlands/file/{kind}")
    return form.submit("File the", status, **TYPED | typed)


def enter(town, event_type, papers=(), **fields):
    with town.installation.writing() as tx:
        file = find_permit(tx, FIRST)
        event = event_type(on=standing_of(tx, file).as_of, **fields)
        actions.enter_event(tx, file, event, "staff@example.org", papers=papers)
    town.work()


def audiences(town):
    with town.installation.reading() as tx:
        return [each.audience for each in private_links.routes_for(tx, find_permit(tx, FIRST))]


def with_profile(make_town, tmp_path, text):
    (tmp_path / "town.toml").write_text(text, encoding="utf-8")
    return make_town(SPILLWIRE_TOWN=str(tmp_path / "town.toml"))


def test_an_application_is_filed_once_with_its_plans_whole_and_gets_a_receipt(town):
    Image.new("L", (5000, 3000), "white").save(sheet := io.BytesIO(), "PNG")
    pat = town.browser().open("/report").follow("wetlands")
    assert_says(pat.text, "You must notify the abutters", "will tell you the filing fee")
    pat.follow("Apply for a wetlands permit")
    assert "$" not in pat.text
    for content, why in (
        (b"MZ a program", "not a PDF"),
        (PDF[:12], "cut short"),
        (sheet.getvalue()[:500], "cut short"),
    ):
        pat.submit("File the", 422, **TYPED, papers=upload(content))
        assert_says(pat.text, "plan.pdf cannot be kept", why, "Choose your files again")
    pat.submit("File the", 422, owns="no", email="", plans_follow="")
    assert_says(pat.text, "owner's name", "e-mail or a phone", "Choose your plans", "by the pond")
    assert town.rows("select * from permits") == []

    owner = {"owner_name": "Lee Roe", "owner_address": "1 Elm", "owner_email": "0160@example.org"}
    pat.submit("File the", **TYPED | {"owns": "no"}, **owner, papers=upload(sheet.getvalue()))
    first_page = pat.url
    pat.posted[1]["papers"] = upload(sheet.getvalue())
    assert pat.post_again().url == first_page
    assert len(town.rows("select * from permits")) == 1
    assert_says(pat.text, FIRST, "Work may not start", "<b>by the pond</b>", "tell you the filing")
    assert_says(pat.section("#wanted"), "certified list", "affidavit", "copy of the filing to the")
    assert pat.follow("plan.png").response.data == sheet.getvalue()
    assert pat.open(first_page).follow("Notices to abutters").response.data.startswith(b"%PDF")

    receipt = town.reporter.expect_email(FIRST, "not a permit", "abutters written notice")
    assert not re.search("Marsh|deck|Doe", receipt.text)
    to_owner = town.stranger("0160").expect_email("names you as the owner")
    assert link_in(to_owner.text) != link_in(receipt.text)
    assert FIRST in town.browser().open(link_in(to_owner.text)).text


def test_parcels_are_found_by_address_or_number_and_a_doubt_is_never_guessed(town):
    lots = [*land.grid(1), land.lot(2, 2, SITE_ADDR="51 SAMPLE51 ST")]
    import_parcels(town.installation, land.collection(lots), "a test")
    pat = apply(town, status=422, parcels="51 Sample51 Street")
    assert_says(pat.text, "more than one parcel", land.loc_id(1, 1), land.loc_id(2, 2))
    assert "OWNER" not in pat.text
    assert "not exactly any" in pat.submit("File the", 422, parcels="49 Sample50").text
    assert "leave the parcels empty" in pat.submit("File the", 422, parcels="9 Nowhere Rd").text
    several = f"50 sample50 street, Rockport, MA 01966\n49-49, {land.loc_id(2, 2).lower()}; 50-50"
    pat.submit("File the", parcels=several)
    assert f"Parcels{land.MIDDLE}, {land.loc_id(-1, -1)}, {land.loc_id(2, 2)}" in pat.text
    assert land.MIDDLE in apply(town, location="50 Sample50 St").text
    assert "Parcels" not in apply(town, location="Behind the quarry").section("#facts")


def test_the_fee_comes_from_the_schedule_and_a_certificate_names_its_permit(make_town, tmp_path):
    town = with_profile(make_town, tmp_path, ROCKPORT + INVENTED_FEES)
    pat = apply(town, status=422, fee="request")
    assert_says(pat.section("#schedule"), "Sample deck: $110.00", "Sample house: $1,250.50")
    assert "Pay the Commission $1,250.50" in pat.submit("File the", fee="house").text
    town.reporter.expect_email("$1,250.50")
    enter(town, events.FeePaid, amount=Decimal("1000.00"))
    assert "Pay the Commission $250.50" in pat.open(pat.url).text
    assert "Pay the Commission $40.00" in apply(town, "determination").text

    typed = {key: each for key, each in TYPED.items() if key != "plans_follow"}
    pat.open("/wetlands/file/certificate").submit("File the", 422, **typed)
    assert "Enter the permit's number" in pat.text
    assert "No permit has that" in pat.submit("File the", 422, concerns="W-2027-0099").text
    assert "is not a permit" in pat.submit("File the", 422, concerns="W-2027-0002").text
    assert "W-2027-0003" in pat.submit("File the", concerns=FIRST, name="Lee Roe").text
    staff = town.staff("/staff/permits/W-2027-0003", Role.CONSERVATION)
    assert_says(staff.section("#next"), "shows no permit issued", "not on file as the permit's")


def test_the_private_page_shows_as_done_only_what_staff_have_checked(town):
    desk = town.add_contact("agent", "conservation", "0120", "email", 1)
    pat = apply(town)
    page = pat.url
    enter(town, events.InformationRequested, wanted="A wetland line", note="SECRET")
    enter(town, events.InformationRequested, wanted="MISTAKEN")
    enter(town, events.Note, [actions.Paper("memo.pdf", "application/pdf", PDF)], note="SECRET")
    with town.installation.writing() as tx:
        actions.void_event(tx, find_permit(tx, FIRST), 2, "Wrong file", "staff@example.org")
    assert "A wetland line" in pat.open(page).section("#wanted")
    assert not re.search("SECRET|MISTAKEN|memo", pat.response.text)
    ((memo,),) = town.rows("select id from attachments where filename = 'memo.pdf'")
    pat.open(f"{page}/files/{memo}", 404).open(f"{page}/papers/3.pdf", 404).open(page)
    assert "No permit has been issued" in pat.submit("Send it", 422, sent_as="renewal").text

    enter(town, events.ApplicationComplete)
    enter(town, events.HearingScheduled, date=town.local("2027-03-17T12:00").date())
    assert "before the hearing on Wed Mar 17, 2027" in pat.open(page).text
    town.set_time("2027-03-17T20:00")
    enter(town, events.HearingClosed)
    enter(town, events.PermitIssued, years=5)
    assert "permit" in pat.open(page).section("#issued li").lower()
    assert pat.open(pat.page.select_one("#issued a")["href"]).response.data.startswith(b"%PDF")

    desk.catch_up()
    assert "Attach the signed" in pat.open(page).submit("Send it", 422, sent_as="recording").text
    pat.submit("Send it", papers=upload(name="deeds.pdf"))
    assert_says(pat.text, "Work may not start", "not yet checked", "deeds.pdf")
    desk.expect_email(FIRST)
    staff = town.staff(f"/staff/permits/{FIRST}", Role.CONSERVATION)
    assert "permit is recorded" in staff.section("#unchecked")
    assert "recording_certified" in staff.follow("If it is in order").url
    assert "not yet checked" in town.staff("/staff", Role.CONSERVATION).text
    enter(town, events.RecordingCertified, recorded_at="Book 1, page 2")
    assert "not yet checked" not in town.staff("/staff", Role.CONSERVATION).text
    assert_says(pat.open(page).text, "Work may start", "have it by Fri Mar 17, 2028")
    assert "yet checked" not in pat.text

    assert "when and where" in pat.submit("Send it", 422, sent_as="yearly_notice").text
    assert "have it by Mon Mar 19, 2029" in pat.submit("Send it", words="June, the ditch").text
    town.worker_is_up = False
    town.set_time("2032-03-18T09:00")
    pat.open(page).submit("Send it", 422, sent_as="renewal", words="More time, please")
    assert_says(pat.text, "expired on Wed Mar 17, 2032", "More time, please", "Work may not start")
    town.set_time("2032-03-17T23:00")
    assert "has not been decided" in pat.submit("Send it").post_again().text
    assert "was received on Wed Mar 17, 2032" in pat.submit("Send it", 422, sent_as="renewal").text
    assert len(town.rows("select * from events where type = 'renewal_requested'")) == 1


def test_a_paper_sent_through_the_link_needs_action_until_staff_deal_with_it(town):
    def needs_action():
        return town.api("GET", "/permits")[0]["needs_action"]

    pat = apply(town)
    enter(town, events.ApplicationComplete)
    enter(town, events.AbuttersCertified)
    enter(town, events.AffidavitFiled, served_by="Pat Doe", by="by_hand")
    assert not needs_action()
    pat.open(pat.url).submit("Send it", sent_as="extension", papers=upload())
    assert needs_action()
    with town.installation.writing() as tx:
        actions.void_event(tx, find_permit(tx, FIRST), 4, "The wrong paper", "staff@example.org")
    assert not needs_action()
    pat.submit("Send it", sent_as="extension", words="Again", papers=upload())
    assert needs_action()
    enter(town, events.InformationRequested, wanted="Sign the extension")
    assert not needs_action()


def test_filing_in_anothers_name_shows_nothing_of_theirs_and_conservation_can_merge(town):
    known = {"name": "PAT DOE, Inc.", "address": "7 Marsh Ln, Unit 5"}
    filing = {"kind": "permit", "description": "A shed", "parcels": [], "applicant": known}
    town.api("POST", "/permits", filing)
    for _ in range(2):
        pat = apply(town, description=f"Deck {_}")
        assert "Pat Doe" in pat.text and "Inc." not in pat.text
    assert town.rows("select applicant_id from permits order by id") == [(1,), (2,), (3,)]

    agent = town.staff("/staff/parties/1", Role.CONSERVATION)
    for _ in range(2):
        agent.follow("Compare and merge").submit("Merge them")
    assert "9 Dune Rd" in agent.submit("Save", address="9 Dune Rd").text
    assert town.rows("select distinct applicant_id from permits") == [(1,)]
    assert "Inc." not in apply(town, description="Another deck").text


def test_a_typed_address_is_rationed_until_proven_and_a_link_can_be_revoked(town):
    for number in range(4):
        apply(town, description=f"Deck {number}")
    receipts = town.reporter.emails()
    assert len(receipts) == 3
    assert audiences(town) == []
    link = link_in(next(each.text for each in receipts if FIRST in each.text))
    pat = town.browser().open(link).submit("Send it", sent_as="plans", papers=upload())
    assert audiences(town) == ["reporter"]

    viewer = town.staff(f"/staff/permits/{FIRST}", Role.VIEWER)
    assert "pat@example.org" in viewer.section("#links")
    assert not viewer.page.select("#links form")
    staff = town.staff(f"/staff/permits/{FIRST}", Role.CONSERVATION)
    assert link.rpartition("/")[2] not in staff.response.text
    assert "Say why" in staff.submit("Revoke the link").text and pat.open(link)
    staff.submit("Revoke the link", why="Sent astray").follow("The whole file")
    assert "Reason: Sent astray" in staff.text
    pat.open(link, 404)
    assert audiences(town) == []
    staff.submit("Send a fresh link").post_again()
    fresh = link_in(town.reporter.expect_email("new private link").text)
    assert "no more messages" in pat.open(fresh).submit("Stop messages").text
    assert audiences(town) == []

    with town.installation.writing() as tx:
        applicant = actions.Named(name="Pat Doe", email="right@example.org")
        particulars = actions.FilingParticulars(description="Deck", applicant=applicant)
        actions.correct_application(tx, find_permit(tx, FIRST), particulars, "staff@example.org")
    pat.open(fresh, 404)
    assert audiences(town) == ["reporter"]


def test_marking_a_filing_complete_lifts_the_ration(town):
    apply(town)
    assert audiences(town) == ["typed"]
    enter(town, events.ApplicationComplete)
    assert audiences(town) == ["reporter"]


def test_the_public_can_file_and_upload_only_so_much_in_a_day(town, monkeypatch):
    monkeypatch.setattr(limits, "PLAN_BYTES_PER_DAY", 3 * limits.MEGABYTE)
    monkeypatch.setattr(limits, "WETLANDS_FILINGS_PER_NETWORK_PER_HOUR", 2)
    large = PDF + b" " * 1_500_000
    apply(town, papers=upload(large))
    pat = apply(town, status=422, papers=upload(large))
    assert "cannot take more files today" in pat.text
    assert "W-2027-0002" in pat.submit("File the", papers=upload()).text
    assert "too many tries" in apply(town, status=422).text
    assert "W-2027-0003" in apply(town, sender="198.51.100.7").text


def test_a_town_without_the_table_has_no_such_pages(make_town, tmp_path):
    tables = re.split(r"(?m)^(?=\[)", ROCKPORT)
    kept = "".join(each for each in tables if not re.match(r"\[+wetlands", each))
    town = with_profile(make_town, tmp_path, kept)
    public = town.browser().open("/report")
    assert "wetlands" not in public.text
    public.open("/wetlands", 404).open("/wetlands/file/permit", 404)
    town.staff().open("/staff/wetlands/fees", 404)
