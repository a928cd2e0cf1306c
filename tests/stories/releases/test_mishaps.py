"""Mishaps that have tripped other paging and reporting systems, met from end to end."""

import csv
import io
import re
import sqlite3
from xml.etree import ElementTree

import pytest
import sqlalchemy as sa
from pypdf import PdfReader

from service.app.wiring import create_worker
from service.core.errors import Refusal
from service.places.addresses.importing import import_addresses
from service.toolkit.web.access import Role
from service.town.contacts.changes import retire
from service.town.contacts.models import Contact
from tests.support.imports import import_facilities, import_materials, read_listing
from tests.support.town import DIESEL, LADDER, MUD, assert_says

PAGE = "/staff/releases/R-2027-0001"


def exported(staff, name):
    content = staff.client.get(f"/staff/exports/{name}.csv").data
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_an_ack_long_after_closing_still_says_what_happened(town):
    town.report(reporter={})
    town.everyone_acknowledges()
    desk = town.staff(PAGE).submit("The call was made").submit("Waive it", why="The Town's truck")
    desk.submit("Close the release", close_reason="It had washed away")
    history = "R-2027-0001 was already acknowledged for Fire"
    town.set_time("2027-03-04 10:00")
    assert history in town.chief.text("ACK") and history in town.chief.text("ACK 1")
    town.set_time("2027-05-04 10:00")
    assert "in the last month" in town.chief.text("ACK 1")
    assert history in town.chief.text("ACK R-2027-0001")


def test_retiring_the_only_contact_of_a_middle_step_is_warned_of(paged):
    paged.add_contact("last", "dpw", "0124", "sms", 3)
    with paged.installation.writing() as tx:
        retire(tx, tx.session.get(Contact, paged.dpw_backup.contact_id), "a test")
    assert "Step 2 has nobody" in paged.staff("/staff/contacts").section("#body-dpw")


def test_a_call_repeats_the_place_and_the_material_past_a_voicemail_greeting(paged):
    paged.report("Diesel. " + "It keeps coming. " * 200, location="12 Main St")
    (call,) = paged.fire.calls()
    spoken = ElementTree.fromstring(call.twiml).iter("Say")
    heard = " ".join(f"{say.text} " * int(say.get("loop", "1")) for say in spoken).lower()
    assert heard.count("12 main st") > 1 and heard.count("diesel") > 1


def test_a_new_worker_takes_up_an_escalation_between_steps_and_repeats_nothing(paged):
    paged.report()
    paged.fire.text("ACK")
    paged.advance(minutes=4)
    paged.catch_up()
    paged.worker.stop()
    paged.worker = create_worker(paged.installation)
    paged.work()
    paged.expect_silence()

    paged.advance(minutes=1)
    paged.police_backup.expect_text("diesel")
    paged.dpw_backup.expect_text("diesel")
    paged.expect_silence()


def test_calls_and_texts_go_out_while_every_email_hangs(paged):
    paged.sendgrid.hang()
    paged.worker_is_up = False
    running = create_worker(paged.installation)
    running.start()
    try:
        # Enough to occupy every sender of e-mail.
        twilio = paged.twilio
        for sent in ((5, 2), (10, 4)):
            paged.report(reporter={})
            twilio.wait_for(lambda sent=sent: (len(twilio.texts), len(twilio.calls)) == sent, 5)
        assert paged.sendgrid.emails == []
    finally:
        paged.sendgrid.recover()
        running.stop()


def test_staff_are_warned_while_the_database_is_out_and_carry_on_when_it_is_back(town):
    staff, engine = town.staff(), town.installation.database.engine

    def unreachable(*_):
        raise sa.exc.OperationalError("connect", None, sqlite3.OperationalError("It is gone."))

    sa.event.listen(engine, "before_cursor_execute", unreachable)
    town.worker_is_up = False
    assert town.client.get("/healthz").status_code == 503
    assert_says(staff.open("/staff", 503).text, "A fault on our side", "phone dispatch")

    sa.event.remove(engine, "before_cursor_execute", unreachable)
    town.worker_is_up = True
    town.report()
    town.fire.expect_text("diesel")
    assert "R-2027-0001" in staff.open("/staff").text


def test_callbacks_calls_redirects_and_the_api_keep_the_public_address(make_town):
    base = "https://town.example/spills/"
    town = make_town(SPILLWIRE_PUBLIC_URL=base[:-1], contacts=LADDER)
    token = {"Authorization": f"Bearer {town.token}"}
    made = [
        town.client.post("/spills/api/v1/releases", json={"description": DIESEL}, headers=token)
        for _ in range(2)
    ]
    listed = town.client.get("/spills/api/v1/releases?page_size=1", headers=token)
    turned_away = town.client.get("/spills/staff")
    for link in (made[0].location, listed.headers["Link"][1:], turned_away.location):
        assert link.startswith("/spills/")
    assert "next=/spills/staff" in turned_away.location

    town.work()
    call, email = town.fire.calls()[0], town.fire.emails()[0]
    action = ElementTree.fromstring(call.twiml).find("Gather").get("action")
    bodies = " ".join(part["value"] for part in email.payload["content"])
    links = [each for each in re.findall(r"\w+://\S+", bodies) if "openstreetmap" not in each]
    links += [action, call.status_callback, town.fire.texts()[0].status_callback]
    assert len(links) > 3 and all(link.startswith(base) for link in links)
    assert "acknowledged for Fire" in town.press(call, "1")


def test_after_a_week_down_each_open_deadline_gets_one_reminder_the_latest(town):
    other, done = town.stranger("0160"), town.stranger("0161")
    for person in (town.reporter, other, done):
        town.report(MUD, reporter={"phone": person.phone})
    town.api("POST", "/releases/R-2027-0003/confirmation", {"signed_by": "Pat Doe"})
    for person in (town.reporter, other, done):
        person.catch_up()

    town.set_time("2027-03-09 11:00")
    town.work()
    town.advance(hours=12)
    town.reporter.expect_text("R-2027-0001", "overdue")
    other.expect_text("R-2027-0002", "overdue")
    done.expect_nothing()


def test_a_logged_call_is_taken_from_a_form_left_open_for_hours(town):
    staff = town.staff("/staff/log")
    town.advance(hours=3)
    staff.submit("Log it", description=DIESEL)
    town.fire.expect_text("diesel")


def test_unnumbered_parts_of_a_long_text_stay_one_report_in_any_order(town):
    whole = (
        "Our delivery truck lost a lot of diesel outside 12 Main St when the hose came off, and "
        "the driver has put down what pads he had but it is not nearly enough. Some paint from "
        "the load spilled on Broadway too as he pulled over, and we have coned that off as well as "
        "we can for now. I will stay until six by the bleach drums at 4 Granite St"
    )
    parts = [whole[:153], whole[153:306], whole[306:]]
    staff = town.staff()
    for number, order in enumerate([parts[::-1], parts[1:] + parts[:1]], 1):
        sender = town.stranger(f"020{number}")
        for part in order:
            sender.text(part)
        assert len(town.api("GET", "/releases")) == number
        assert_says(staff.open(f"/staff/releases/R-2027-{number:04}").text, *map(str.strip, parts))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_an_uploaded_name_is_exported_intact_as_marked_utf8(town, encoding):
    file = io.BytesIO("name,phone\nConceição,(978) 555-0142\n".encode(encoding))
    staff = town.staff("/staff/imports?kind=facilities", Role.ADMIN)
    staff.submit("Preview", file=(file, "a.csv")).submit("Import these")
    assert [row["name"] for row in exported(staff, "facilities")] == ["Conceição"]


IMPORTS = {
    "facilities": (import_facilities, "name,phone", "Firm {0},978-555-01{0:02}", "Firm,555"),
    "addresses": (import_addresses, "address,lat,lon", "1{0} Elm St,42.65,-70.62", "1 Elm,x,1"),
    "materials": (
        lambda into, content, actor: import_materials(into, read_listing(content), actor),
        *("name,guide", "Zorbex {0},128", "Zorbex,12"),
    ),
}


@pytest.mark.parametrize(
    ("table", "reason"),
    [("facilities", 'phone "555"'), ("addresses", 'latitude "x"'), ("materials", 'guide "12"')],
)
def test_a_bad_row_is_named_and_the_mended_file_ends_in_a_hundred_records(town, table, reason):
    importer, header, good, bad = IMPORTS[table]
    rows = [good.format(number) for number in range(100)]

    def load(rows):
        importer(town.installation, "\n".join([header, *rows]).encode(), "a test")

    with pytest.raises(Refusal, match="no rows"):
        load([])
    with pytest.raises(Refusal, match=f"Row 40: The {reason}"):
        load([*rows[:38], bad, *rows[39:]])
    for _ in range(2):
        load(rows)
        assert town.rows(f"SELECT count(*) FROM {table}") == [(100,)]


def test_an_exported_phone_is_text_and_an_exported_longitude_is_a_number(town):
    town.fill_in_form("-oil", reporter_phone="+44 20 7946 0958", pin="42.65,-70.62,10")
    (row,) = exported(town.staff(), "releases")
    assert (row["description"], row["reporter_phone"]) == ("'-oil", "'+442079460958")
    assert row["longitude"] == "-70.62"


def test_a_confirmation_prints_names_and_formulas_and_never_a_gap(town):
    town.report("H₂SO₄ in the drain \ue000")
    town.catch_up()
    signed = {"signed_by": "Nguyễn 王芳"}
    town.api("POST", "/releases/R-2027-0001/confirmation", signed)
    ((_, _, content),) = town.dpw.expect_email("R-2027-0001").attachments
    printed = " ".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages)
    assert_says(printed, "Nguyễn", "王芳", "H₂SO₄", "[U+E000]")
