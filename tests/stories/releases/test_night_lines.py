"""Contacts who keep hours, or have only a phone that rings."""

import pytest

from tests.support.imports import import_contacts
from tests.support.town import CONTACTS, MUD, Person

DPW = b"""name,body,phone,email,channels,step,hours
Office,dpw,978-555-0104,dpw@example.org,sms email,1,Mon-Sun 08:00-16:00
Night line,dpw,978-555-0124,,voice,1,Mon-Sun 16:00-08:00
Director,dpw,978-555-0114,,sms,2,
"""


@pytest.fixture
def town(make_town):
    town = make_town(contacts={key: row for key, row in CONTACTS.items() if key != "dpw"})
    import_contacts(town.installation, DPW, "a test")
    town.office, town.night = Person(town, "+19785550104", "dpw@example.org"), town.stranger("0124")
    return town


def test_whoever_comes_on_duty_during_an_alert_is_paged_with_the_next_step(town):
    town.set_time("2027-03-02 15:58")
    town.report()
    town.office.expect_text("diesel", "Mar 2 3:58 PM")
    town.night.expect_nothing()
    town.advance(minutes=5)
    assert len(town.night.calls()) == 1


def test_someone_who_is_only_ever_called_is_called_with_the_place(town):
    town.set_time("2027-03-02 23:00")
    town.reporter.text("diesel is leaking from my truck")
    town.press(town.night.calls()[0], "1")
    town.reporter.text("12 Main St")
    (call,) = town.night.calls()
    assert "12 Main St" in call.twiml


def test_paperwork_at_night_goes_to_the_offices_mailbox(town):
    town.set_time("2027-03-02 23:30")
    town.report(MUD)
    town.api("POST", "/releases/R-2027-0001/confirmation", {"signed_by": "Pat Doe"})
    assert town.office.expect_email("Written confirmation").attachments
    town.night.expect_nothing()


def test_a_notice_call_that_rings_out_is_texted_with_a_link(make_town):
    town = make_town(contacts=CONTACTS | {"dpw": ("dpw", "0104", "voice", 1)})
    town.report(MUD, notified_at="2027-03-01T10:00")
    town.receipt(town.dpw.calls()[0], "no-answer")
    assert "Press 1" not in town.dpw.expect_text("R-2027-0001", "/p/").body


def test_a_body_whose_every_address_has_failed_fails_the_health_check(town):
    town.set_time("2027-03-02 10:00")
    town.twilio.fail(400, 21211, to=town.fire.phone)
    town.report()
    town.email_events(town.fire.expect_email(), "bounce")
    assert "Every address for Fire has failed" in town.client.get("/healthz").text
    assert "CANNOT reach Fire" in town.stranger("0160").text("gasoline on Broadway")
