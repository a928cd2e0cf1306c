"""A facility's pre-plan: who keeps it up, and who sees it. The facilities are invented."""

import io
import zipfile

import pytest

from service.town.accounts.models import Role
from tests.support.imports import import_facilities
from tests.support.town import MUD, assert_says, link_in, on_both_databases

REGISTER = """name,type,address,contact,phone,email
Harbor Fuel,commercial,12 Main St,Dana Ferris,978-555-0171,0171@example.org
Harbour Fuels,commercial,3 Pier Ave,,,
"""
FIRST, SECOND = "/staff/facilities/1", "/staff/facilities/2"
VALVE = "Red valve behind the kiosk"
HARBOR = {"name": "Harbor Fuel"}


@pytest.fixture
def planned(town):
    import_facilities(town.installation, REGISTER.encode(), "a test")
    town.staff(FIRST).follow("Edit the pre-plan").submit("Save", shut_offs=VALVE)
    return town


def operator(town):
    dana = town.stranger("0171")
    town.browser().open("/operator").submit("E-mail me", email=dana.email)
    return town.browser().open(link_in(dana.emails()[-1].text)).follow("See or change the plan")


def behind(town, person):
    return town.browser().open(link_in(person.texts()[-1].body))


def test_fire_sees_what_staff_and_the_operator_wrote_and_who_wrote_it(planned):
    planned.advance(days=1)
    form = operator(planned)
    form.submit("Save the plan", contractor="<b>Clean Co</b> (978) 555-0173")
    assert_says(form.post_again().text, "That is saved", "Changed by the Town on Tue Mar 2")
    planned.report(facility=HARBOR)
    page = behind(planned, planned.fire)
    assert_says(page.section(".preplan-shut_offs"), VALVE, "From the Town", "Mar 2")
    assert_says(page.section(".preplan-contractor"), "<b>Clean", "operator, Dana Ferris, Wed Mar 3")
    phones = [each["href"] for each in page.page.select(".preplan a")]
    assert phones == ["tel:+19785550171", "tel:+19785550173"]
    assert "wrong facility" not in page.text
    assert planned.rows("SELECT count(*) FROM preplan_entries") == [(2,)]


def test_nobody_else_sees_it(planned):
    reporter = planned.fill_in_form(facility_name="Harbor Fuel", location="12 Main St")
    assert VALVE in behind(planned, planned.police).text
    assert VALVE not in behind(planned, planned.select_board).response.text
    assert VALVE not in reporter.response.text
    planned.catch_up()
    planned.report(MUD, facility=HARBOR)
    planned.advance(to="2027-03-03T08:01")
    for person, sees in ((planned.select_board, False), (planned.fire, True)):
        notice = next(each for each in person.emails() if "R-2027-0002" in each.subject)
        assert (VALVE in planned.browser().open(link_in(notice.text)).text) is sees
    pack = planned.staff(FIRST, Role.ADMIN).submit("Download the evidence pack").response.data
    with zipfile.ZipFile(io.BytesIO(pack)) as archive:
        contents = b"".join(map(archive.read, archive.namelist()))
    assert b"preplan_changed" in contents and VALVE.encode() not in contents
    # Papers and public copies are made from these.
    for table in ("journal_payloads", "messages"):
        assert VALVE not in str(planned.rows(f"SELECT * FROM {table}"))


def test_a_guessed_match_is_not_shown_as_fact(planned):
    planned.report()
    assert_says(behind(planned, planned.fire).section(".preplan"), "may be the wrong", "Perhaps")


def test_a_stale_form_undoes_nothing_and_a_clash_shows_both(planned):
    first, second = operator(planned), planned.staff(f"{FIRST}/preplan")
    planned.staff(f"{FIRST}/preplan").submit("Save", shut_offs="Blue valve")
    first.submit("Save", spill_kit="By the door")
    second.submit("Save", 422, shut_offs="Green valve")
    assert_says(second.text, "Blue valve", "Green valve", "By the door")
    assert_says(second.submit("Save").section("#preplan"), "Green valve", "By the door")
    assert_says(second.follow("Edit the pre-plan").text, "Earlier wordings", VALVE, "Blue valve")


def test_an_operator_whose_link_has_ended_keeps_what_they_typed(planned):
    form = operator(planned)
    planned.staff(FIRST).submit("Revoke the link")
    assert_says(form.submit("Save", 404, stored="9 drums").text, "not saved", "9 drums")
    assert VALVE not in form.open(form.url, 404).text
    assert "9 drums" not in planned.staff(FIRST).text


@on_both_databases
def test_merging_undoing_that_and_retiring_lose_nothing(planned):
    planned.staff(f"{SECOND}/preplan").submit("Save", shut_offs="Breaker 4")
    stale = planned.staff(f"{SECOND}/preplan")
    staff = planned.staff(f"{SECOND}/merge?into=1").submit("Merge them")
    assert_says(staff.section("#preplan"), VALVE, "Breaker 4")
    assert_says(
        stale.submit("Save", spill_kit="Shed").section("#preplan"), VALVE, "Breaker", "Shed"
    )
    staff.follow("Edit the pre-plan").submit("Save", shut_offs="Both are in the kiosk")
    staff.submit("Undo the merge", reason="Two firms")
    assert "Breaker 4" not in staff.open(FIRST).section("#preplan")
    assert "Breaker 4" in staff.open(SECOND).submit("Retire").section("#preplan")
