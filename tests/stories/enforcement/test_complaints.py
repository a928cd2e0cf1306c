import io
from datetime import date

import sqlalchemy as sa
from PIL import Image
from sqlalchemy.exc import OperationalError

from service.enforcement.cases.actions import enter_event
from service.enforcement.cases.lookup import case_or_404
from service.enforcement.complaints import board_rows, public_views
from service.releases.lookup import release_or_404
from service.releases.retention import board_rows as audits
from service.releases.retention.eligibility import DisposalBar, standing_of
from service.toolkit.web.access import Role
from tests.support.town import MUD, assert_says, link_in, on_both_databases
from workflows.enforcement import events

LEAVES = "They rake leaves and grass clippings into the catch basin"
CASE, RELEASE = "C-2027-0001", "/staff/releases/R-2027-0001"
COMPLAINT = "/staff/complaints/Q-2027-0001"


def complain(town, description=LEAVES, address="203.0.113.1", status=200, **typed):
    page = town.browser(address).open("/complain")
    return page.submit("Send the complaint", status, description=description, **typed)


def waiting(town):
    with town.installation.reading() as tx:
        return [flag.reference for flag in board_rows.flags(tx)]


def filed(town, reference=CASE):
    with town.installation.reading() as tx:
        record_id = case_or_404(tx, reference).id
    rows = town.rows(f"SELECT type, happened_on FROM events WHERE record_id = {record_id}")
    return sorted((kind, str(day)) for kind, day in rows)


def enter(town, event, reference=CASE):
    with town.installation.writing() as tx:
        enter_event(tx, case_or_404(tx, reference), event, "a test")


def is_barred(town):
    with town.installation.reading() as tx:
        return DisposalBar.IN_A_CASE in standing_of(tx, release_or_404(tx, "R-2027-0001")).bars


def typed(page, *names):
    return [page.page.select_one(f"[name={name}]").get("value") for name in names]


def test_a_complaint_becomes_a_case_that_does_not_know_who_complained(town):
    photo = io.BytesIO()
    Image.new("RGB", (40, 30)).save(photo, "JPEG")
    photo.seek(0)
    said = {"location": "4 Mill Ln", "timing": "recurring", "about": "obstruction"}
    page = complain(town, status=422, email="pat@", photos=(photo, "a.jpg"), **said)
    assert_says(page.text, LEAVES, "We kept your photo")
    page.submit("Send", name="Pat Quill", email=town.reporter.email, phone=town.reporter.phone)
    assert_says(page.post_again().text, "Q-2027-0001", "waiting", "One photo")
    assert "Quill" not in town.dpw.expect_email("Q-2027-0001", LEAVES, "4 Mill Ln").text
    town.reporter.expect_email("Q-2027-0001", "/complain/r/")
    town.expect_silence()
    assert waiting(town) == ["Q-2027-0001"]
    assert "Quill" not in town.staff(COMPLAINT, Role.VIEWER).response.text

    desk = town.staff("/staff/complaints").follow("Q-2027-0001")
    assert desk.client.get(desk.page.select_one(".photos img")["src"]).mimetype == "image/jpeg"
    desk.follow("Open a case")
    for telling in ("pat  quill saw it", "Call 555-0150", "From PAT@example.org"):
        assert "identifies" in desk.submit("Open the case", 422, description=telling).text
    desk.submit("Open the case", description="Basin full of leaves", violator="Lawn Co")
    assert desk.post_again().url.endswith(CASE)
    assert "Quill" not in desk.response.text
    assert town.rows("SELECT violation, origin FROM cases") == [("obstruction", "complaint")]
    assert filed(town) == waiting(town) == []
    assert "enforcement case" in page.open(page.url).text
    assert "Lawn Co" not in page.text


@on_both_databases
def test_a_hazard_or_a_discharge_in_progress_alerts_and_the_two_records_share_a_case(town):
    page = complain(town, "Someone poured motor oil down the drain last week", timing="past")
    assert_says(page.text, "Phone dispatch now", "R-2027-0001")
    town.fire.expect_text("R-2027-0001")
    assert "confirmation" not in [each["kind"] for each in town.release()["obligations"]]
    assert "R-2027-0002" in complain(town, MUD, timing="now").text
    assert "R-2027-0003" in complain(town, "Green stuff is coming out of a pipe right now").text

    desk = town.staff(RELEASE)
    assert "Q-2027-0001" in desk.section("#enforcement")
    desk.follow("Open a case from this").submit("Open the case", location="T Wharf")
    assert waiting(town) == ["Q-2027-0002", "Q-2027-0003"]
    assert is_barred(town)
    enter(town, events.CaseClosed(on=date(2027, 3, 2), note="Nobody was found"))
    assert not is_barred(town)


def test_a_flood_is_all_kept_and_pesters_neither_the_desk_nor_a_stranger(town):
    for number in range(6):
        complain(town, f"{LEAVES} {number}", email="pat@example.org")
    complain(town, address="203.0.113.9", email="p.at+1@example.org")
    assert waiting(town)[:4] == [f"Q-2027-000{each}" for each in (1, 2, 3, 7)]
    assert len(waiting(town)) == 7
    assert [each.subject[:4] for each in town.dpw.emails()].count("Many") == 1
    assert len(town.sendgrid.emails) == 4 + 1 + 3
    assert not any("leaves" in each.text for each in town.reporter.emails())


def test_a_complaint_that_cannot_be_stored_says_so_and_keeps_the_words(town, monkeypatch):
    def fail(*_args, **_options):
        raise OperationalError("INSERT", None, sa.exc.SQLAlchemyError("disk full"))

    monkeypatch.setattr(public_views, "take_complaint", fail)
    assert_says(complain(town, status=503).text, "NOT saved", LEAVES)


def test_staff_log_dismiss_restore_and_attach_to_the_case_of_an_inspection(town):
    desk = town.staff("/staff/cases").follow("from an inspection")
    found = {"location": "9 Dock Sq", "findings": "Sink piped to the basin", "ground": "consent"}
    assert "who consented" in desk.submit("Open the case", 422, **found).text
    assert "future" in desk.submit("Open the case", 422, inspected_on="2027-03-03").text
    desk.submit("Open the case", inspected_on="2027-03-01", ground_detail="The manager")
    assert desk.post_again().url.endswith(CASE)
    assert filed(town) == [("inspected", "2027-03-01"), ("violation_observed", "2027-03-01")]

    desk.open("/staff/complaints/new").submit("Log the complaint", description=LEAVES)
    assert "Anonymous" in desk.post_again().text
    assert town.staff().text.count(LEAVES) == 1
    assert "Say why" in desk.submit("Dismiss the complaint", 422).text
    assert "Swept" in desk.submit("Dismiss the complaint", reason="Swept").post_again().text
    assert waiting(town) == []
    assert "was dismissed" in desk.open(f"{COMPLAINT}/case", 422).text
    desk.open(COMPLAINT).submit("Put it back", reason="It was not swept")
    assert "No case has" in desk.submit("Add to the case", 422, case="R-2027-0001").text
    assert "In a case" in desk.submit("Add to the case", case=CASE.lower()).post_again().text
    viewer = town.staff("/staff/releases?q=c-2027-1", Role.VIEWER)
    assert "Q-2027-0001" in viewer.section("#particulars")
    assert viewer.open("/staff/releases?q=Q-2027-0001").url == COMPLAINT


def test_a_lead_can_name_a_known_violator_who_owns_the_property(town):
    town.report(MUD, facility={"name": "Inn"})
    desk, owns = town.staff(f"{RELEASE}/case"), {"owner_is_violator": "y"}
    assert "Another owner" in desk.submit("Open the case", 422, owner="Trust", **owns).text
    assert "Name the violator" in desk.submit("Open the case", 422, violator="", owner="").text
    desk.submit("Open the case", violator="Harbor Inn", violator_address="1 Pier Rd")
    assert "The violator" in desk.section("#particulars")

    known = {"known_violator": "1", "another": "y"}
    desk.open(f"{RELEASE}/case")
    assert "not both" in desk.submit("Open the case", 422, violator="Plumber", **known).text
    desk.submit("Open the case", violator="Inn")
    assert_says(desk.section("#histories"), "Harbor Inn", CASE)


def test_a_release_opens_one_case_with_its_overflow_and_a_broken_order_opens_the_next(town):
    town.report("Raw sewage from a manhole ran into the catch basin", facility={"name": "Inn"})
    desk = town.staff(RELEASE).follow("Open a case from this")
    assert typed(desk, "violator", "location", "first_day") == ["Inn", "12 Main St", "2027-03-02"]
    desk.submit("Open the case", overflow="y")
    assert filed(town) == [("sewer_overflow", "2027-03-02"), ("violation_observed", "2027-03-02")]
    assert f"{CASE} was already" in desk.open(f"{RELEASE}/case").submit("Open the case", 422).text
    desk.submit("Open the case", another="y", violator="Plumber")
    assert_says(desk.open(RELEASE).section("#enforcement"), CASE, "C-2027-0002", "Plumber")

    order = {"kind": events.OrderKind.REMEDIATION, "requirements": "Clean the basin"}
    enter(town, events.OrderIssued(on=date(2027, 3, 2), deadline=date(2027, 3, 5), **order))
    broken = f"/staff/cases/{CASE}/order-case?order="
    assert "violating the order" not in desk.open(f"/staff/cases/{CASE}").text
    assert "until the end of Fri Mar 5, 2027" in desk.open(f"{broken}3", 422).text
    assert "no such order" in desk.open(f"{broken}x", 422).text
    town.set_time("2027-03-08 10:00")
    desk = town.staff(f"/staff/cases/{CASE}").follow("Open a case for violating the order")
    assert typed(desk, "violator", "first_day", "last_day") == ["Inn", "2027-03-06", "2027-03-08"]
    desk.submit("Open the case")
    for reference in (CASE, "C-2027-0002"):
        enter(town, events.CaseClosed(on=date(2027, 3, 8), note="Done"), reference)
    assert filed(town, "C-2027-0003") == [("violation_observed", "2027-03-06")]
    assert is_barred(town)


def test_only_a_required_confirmation_that_was_missed_is_ground_for_a_case(town):
    town.staff("/staff/log").submit("Log", description=MUD, location="2 Wharf Rd")
    town.report(MUD)
    missed = f"{RELEASE}/confirmation-case"
    assert "not due until 2027-03-05" in town.staff().open(missed, 422).text
    town.set_time("2028-03-10 10:00")
    desk = town.staff()
    assert "requested, not required" in desk.open(missed.replace("0001", "0002"), 422).text
    desk.open(RELEASE).follow("missed confirmation")
    assert typed(desk, "first_day", "last_day") == ["2027-03-06", "2028-03-10"]
    assert (
        "before Sat Mar 6, 2027" in desk.submit("Open the case", 422, first_day="2027-03-05").text
    )
    desk.submit("Open the case", first_day="2027-03-06")
    assert [day for _, day in filed(town, "C-2028-0001")] == ["2027-03-06", "2028-03-06"]
    assert "missed confirmation" not in desk.open(RELEASE).section("#warnings")


def test_a_missing_record_leaves_the_board_for_a_case_and_a_second_visit_joins_it(town):
    town.report(MUD, facility={"name": "Quarry Co", "type": "commercial"})

    def find_missing():
        desk = town.staff(RELEASE).follow("Record an inspection")
        name = desk.page.select_one("input[value=no]")["name"]
        return desk.submit("Record", **{name: "no"}).follow("Open a case for")

    def flagged():
        with town.installation.reading() as tx:
            return [each for each in audits.flags(tx) if "missing" in each.words]

    desk = find_missing()
    assert flagged()
    assert desk.submit("Open the case").post_again().url.endswith(CASE)
    assert not flagged()
    assert f"Referred for enforcement, in {CASE}" in desk.open(RELEASE).text
    town.set_time("2027-03-04 10:00")
    find_missing().submit(f"Add this record to {CASE}").post_again()
    assert [day for _, day in filed(town)] == ["2027-03-02", "2027-03-04"]
    assert not flagged()
    assert is_barred(town)


def test_the_person_named_for_a_complaints_release_learns_nothing_of_the_complainant(town):
    complain(town, "I am Pat Quill, and diesel runs off their lot", name="Pat Quill")
    party = town.stranger("0177")
    desk = town.staff(RELEASE)
    desk.submit("Name them", name="Lot Co", email=party.email)
    letter = party.expect_email("R-2027-0001").text
    theirs = town.browser().open(link_in(letter)).response.text
    assert "Quill" not in letter + theirs + desk.open(f"{RELEASE}/case").response.text


def test_a_place_that_points_to_the_complainant_is_not_filled_in_or_taken(town):
    complain(town, location="4 Mill Ln, behind my house", timing="recurring", name="Pat Quill")
    desk = town.staff(COMPLAINT).follow("Open a case")
    assert typed(desk, "location") == [""] and "behind my house" in desk.text
    for telling in ("Behind Mrs. Quill", "Next to the Quills' house"):
        assert "identifies" in desk.submit("Open the case", 422, location=telling).text
    assert desk.submit("Open the case", location="4 Quill Ln").url.endswith(CASE)
