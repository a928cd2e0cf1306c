"""The public form is no tool for pestering a stranger."""

import pytest

from service import limits
from tests.support.town import MUD, link_in


def type_in(town, person, n=0, **typed):
    return town.fill_in_form(f"{MUD} ({n})", f"203.0.113.{n}", reporter_phone=person.phone, **typed)


def test_a_typed_address_gets_nothing_that_was_typed(town):
    rude = dict.fromkeys(("location", "amount", "facility_name", "reporter_name"), "RUDE")
    pat = town.reporter
    town.fill_in_form("RUDE oil", reporter_phone=pat.phone, reporter_email=pat.email, **rude)
    town.advance(days=14)
    said = [text.body for text in pat.texts()] + [e.subject + e.text for e in pat.emails()]
    assert len(said) == 8
    assert all("RUDE" not in text and "/not-me" in text for text in said)


@pytest.mark.parametrize(
    "number", ["+44 7911 123456", "416-555-0142", "876-555-0142", "900-555-0142", "978-555-0142 x3"]
)
def test_only_an_ordinary_us_number_is_texted_but_any_is_kept_for_calling_back(town, number):
    town.fill_in_form(MUD, reporter_phone=number)
    assert town.twilio.texts == []
    assert town.release()["reporter"]["phone"].startswith("+")


def test_a_silent_address_gets_a_receipt_and_three_reminders_and_then_dpw_takes_over(town):
    type_in(town, town.reporter)
    # A mail scanner or a link preview proves nothing.
    town.browser().open(link_in(town.reporter.expect_text().body))
    town.advance(days=40)
    assert len(town.reporter.texts()) == 3
    assert sum("take over" in email.subject for email in town.dpw.emails()) == 1
    assert "the chase is yours" in town.staff("/staff/releases/R-2027-0001").text


def press_yes(town, link):
    town.browser().open(link).submit("Yes, it was me")


def answer(town, _link):
    town.reporter.text("MINE")


@pytest.mark.parametrize("prove", [press_yes, answer])
def test_once_its_owner_is_heard_from_the_chase_goes_on(town, prove):
    type_in(town, town.reporter)
    prove(town, link_in(town.reporter.expect_text().body))
    town.advance(days=11)
    assert len(town.reporter.texts()) == 7


def test_the_person_who_typed_a_number_cannot_vouch_for_it(town):
    typist = type_in(town, town.reporter)
    town.client.post(f"{typist.url}/mine")
    town.advance(days=40)
    assert len(town.reporter.texts()) == 4


def test_this_wasnt_me_stops_this_chase_and_later_ones(town):
    type_in(town, town.reporter)
    stranger = town.browser().open(link_in(town.reporter.expect_text().body) + "/not-me")
    town.dpw.expect_nothing()
    assert "We have stopped" in stranger.submit("stop the messages").text
    town.dpw.expect_email("take over")
    town.advance(days=2)
    type_in(town, town.reporter, 1)
    town.advance(days=20)
    town.reporter.expect_nothing()


def test_one_address_gets_only_so_many_messages_a_day_and_every_report_stands(town):
    for n in range(6):
        type_in(town, town.reporter, n, reporter_email=f"pat+{n}@example.org")
    cap = limits.TYPED_MESSAGES_PER_ADDRESS_PER_DAY
    assert len(town.reporter.texts()) == len(town.sendgrid.emails) == cap
    assert len(town.api("GET", "/releases")) == 6


def test_typed_addresses_together_have_a_daily_cap(town, monkeypatch):
    monkeypatch.setattr(limits, "TYPED_MESSAGES_PER_DAY", 2)
    for n in range(4):
        type_in(town, town.stranger(f"016{n}"), n)
    assert len(town.twilio.texts) == 2
