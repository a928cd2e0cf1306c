"""A number typed into a public form is texted only if its box was ticked."""

import pytest

from service.enforcement.event_log.reminders import routes_to
from service.enforcement.parties.models import Party
from service.toolkit.web.access import Role
from tests.stories.enforcement.test_complaints import complain
from tests.stories.enforcement.test_exemptions import POOL, send
from tests.stories.wetlands.test_applying import apply
from tests.support.town import DIESEL, MUD, assert_says, on_both_databases

PAGE = "/staff/releases/R-2027-0001"
PHONE = "978-555-0150"


def unticked(town, description=MUD, **typed):
    return town.fill_in_form(description, reporter_phone=PHONE, wants_texts="", **typed)


def reach_the_due_date(town):
    for day in (3, 4, 5):
        town.set_time(f"2027-03-0{day}T09:30")
        town.work()


def test_every_public_form_has_the_unticked_box_and_the_wording_that_carriers_ask_for(town):
    for path in ("/report", "/complain", "/exemptions/pool", "/wetlands/file/permit"):
        page = town.browser().open(path)
        (box,) = page.page.select("input[type=checkbox][name=wants_texts]")
        assert not (box.has_attr("checked") or box.has_attr("required"))
        assert_says(
            page.section("#wants_texts-notes"),
            *("text messages", "Town of Rockport", "frequency varies", "STOP", "HELP"),
            "Message and data rates may apply",
        )
        assert page.page.select_one("#wants_texts-notes a")["href"] == "/texting"


@on_both_databases
def test_without_the_tick_responders_get_the_number_and_the_chase_falls_to_dpw(town):
    unticked(town, DIESEL, reporter_responsible="yes")
    town.fire.expect_text(PHONE)
    town.everyone_acknowledges()
    staff = town.staff(PAGE)
    assert_says(staff.text, "calls only, no texts", f"has not agreed to texts: phone {PHONE}")
    reach_the_due_date(town)
    (told,) = [each for each in town.dpw.emails() if "take over" in each.subject]
    assert f"Please phone {PHONE}" in " ".join(told.text.split())
    assert town.reporter.texts() == []


def test_without_the_tick_the_chase_goes_by_email(town):
    unticked(town, reporter_email=town.reporter.email)
    reach_the_due_date(town)
    assert len(town.reporter.emails()) > 1
    assert town.reporter.texts() == []
    assert not [each for each in town.dpw.emails() if "take over" in each.subject]


def test_the_receipt_page_offers_the_texts_again_and_the_choice_is_on_record(town):
    page = unticked(town)
    assert "tick the box first" in page.submit("Start the texts").text
    town.reporter.expect_nothing()
    assert "agreed to texts" in page.submit("Start the texts", wants_texts="yes").post_again().text
    town.reporter.expect_text("R-2027-0001")
    assert_says(town.staff(PAGE).text, "Texts were agreed to", "(agreed to texts)")
    reach_the_due_date(town)
    assert town.reporter.texts()


def test_nothing_that_staff_do_texts_a_number_without_consent(town):
    unticked(town, reporter_name="Pat Doe", reporter_responsible="yes")
    other, staff = town.stranger("0177"), town.staff(f"{PAGE}/correct")
    staff.submit("Save", reporter_phone=other.phone, reason="A slip")
    staff.open(PAGE).submit("Name them", name="Pat Doe", phone=other.phone)
    staff.open(PAGE).follow("Open a case").submit("Open the case", location="12 Main St")
    assert "calls only" in staff.text
    reach_the_due_date(town)
    assert town.reporter.texts() + other.texts() == []


def test_a_case_against_the_reporter_keeps_their_number_for_calls_only(town):
    unticked(town, reporter_name="Pat Doe", reporter_responsible="yes")
    staff = town.staff(PAGE).follow("Open a case")
    assert_says(staff.section("#typed-contacts"), PHONE, "anyone could have typed")
    staff.submit("Open the case", location="12 Main St")
    assert town.rows("select phone, call_only from parties") == [(town.reporter.phone, True)]
    with town.installation.reading() as tx:
        assert routes_to(tx, [tx.session.get_one(Party, 1)]) == []


def test_going_back_can_give_consent_or_take_it_back(town):
    form = town.browser().open("/report").submit("Send", description=MUD, reporter_phone=PHONE)
    form.posted[1]["wants_texts"] = "yes"
    form.post_again()
    town.reporter.expect_text("R-2027-0001")
    form.posted[1].update(wants_texts="", amount="a little")
    form.post_again()
    reach_the_due_date(town)
    assert town.reporter.texts() == []


def test_someone_who_then_texts_the_town_is_texted_as_anyone_is(town):
    unticked(town)
    assert "R-2027-0001" in town.reporter.text("MINE")
    reach_the_due_date(town)
    assert town.reporter.texts()


OTHER_FORMS = {
    "complaint": lambda town, **typed: complain(town, **typed),
    "complaint that alerts": lambda town, **typed: complain(town, DIESEL, **typed),
    "exemption": lambda town, **typed: send(town, "pool", POOL | typed),
    "filing": lambda town, **typed: apply(town, email="", **typed),
}


@pytest.mark.parametrize("fill_in", OTHER_FORMS.values(), ids=OTHER_FORMS)
def test_the_other_forms_text_only_after_a_tick_there_or_on_the_receipt(town, fill_in):
    page = fill_in(town, phone=PHONE)
    town.reporter.expect_nothing()
    page.submit("Start the texts", wants_texts="yes").post_again()
    town.reporter.expect_text("-2027-0001")
    other = town.stranger("0177")
    assert not fill_in(town, phone=other.phone, wants_texts="yes").page.select("#texts")
    other.expect_text("-2027-0002")


def test_staff_are_told_to_phone_a_sender_whom_nothing_else_can_reach(town):
    send(town, "pool", POOL | {"phone": PHONE})
    town.dpw.expect_email(PHONE, "phone them")
    assert "phone them" in town.staff("/staff/exemptions/N-2027-0001").text
    apply(town, email="", phone=PHONE)
    agent = town.staff("/staff/permits/W-2027-0001", Role.CONSERVATION)
    assert_says(agent.section("#links"), PHONE, "Calls only", "phone them")
