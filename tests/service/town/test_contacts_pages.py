import pytest

from service.core.outbox import blocked_addresses
from service.core.providers.sending import Channel, Fault
from service.toolkit.web.access import Role
from service.town.contacts import warnings
from tests.support.town import assert_says, on_both_databases

CONTACTS = "/staff/contacts"
ON_DUTY = "/staff/contacts/on-duty"


def edit(town, person):
    return town.staff(f"{CONTACTS}/{person.contact_id}")


def send_away(town, person, stand_in=None, status=200, **days):
    days = {"first_on": "2027-03-02", "last_on": "2027-03-05"} | days
    chosen = str(stand_in.contact_id) if stand_in else ""
    return edit(town, person).submit("Save the absence", status, stand_in=chosen, **days)


def mark(town, channel, address, fault):
    with town.installation.writing() as tx:
        blocked_addresses.mark(tx, channel, address, fault, "No such mailbox.")


def gaps(town):
    with town.installation.reading() as tx:
        return warnings.gaps(tx)


@on_both_databases
def test_a_contact_added_on_the_page_is_alerted_and_journalled(town):
    page = town.staff(CONTACTS).follow("Add a contact for Harbormaster")
    page.submit(
        "Add the contact", name="Night", body="fire", phone="(978) 555\u20110142", channels="sms"
    )
    assert_says(page.section("#body-fire"), "Night", "978-555-0142", "By text")
    assert_says(page.section("#history"), "Night (Fire): added", page.email)
    town.report()
    town.stranger("0142").expect_text("R-2027-0001")


def test_an_edit_keeps_what_was_not_touched(town):
    page = edit(town, town.fire).submit("Save the contact", step="2")
    assert_says(page.section("#body-fire"), "Step 2", "978-555-0101", "By text, e-mail")
    assert "fire contact (Fire): step changed" in page.section("#history")


@pytest.mark.parametrize(
    ("field", "typed", "advice"),
    [
        ("phone", "978-555-0101 x12", "neither texted nor called"),
        ("hours", "Mon 8-4", "morning or evening"),
        ("step", "first", "whole number"),
        ("name", "Backup Contact", "already has a contact"),
    ],
)
def test_a_mistake_is_shown_beside_its_field_and_what_was_typed_stays(town, field, typed, advice):
    town.add_contact("backup", "fire", "0111", "sms", 2)
    page = edit(town, town.fire).submit("Save the contact", 422, **{field: typed})
    assert advice in page.section(f"#{field}-notes")
    assert page.page.select_one(f"#{field}")["value"] == typed


def test_retiring_the_last_contact_of_a_required_body_is_shown_loudly(town):
    page = edit(town, town.police).submit("Retire").post_again()
    assert "Nobody can be told for Police" in page.section("#body-police .alert-danger")
    assert "police" not in gaps(town)
    page.open(f"{CONTACTS}/{town.police.contact_id}", 404).open(f"{CONTACTS}/{2**40}", 404)
    town.report()
    town.police.expect_nothing()


@pytest.mark.parametrize("role", [Role.VIEWER, Role.RESPONDER, Role.CONSERVATION])
def test_other_staff_may_look_but_not_change(town, role):
    page = town.staff(ON_DUTY, role).open(CONTACTS)
    assert "fire contact" in page.text
    assert "Edit" not in page.text
    token = {"csrf_token": page.page.select_one("[name=csrf_token]")["value"]}
    for path in ("new", "1", "1/retire", "1/absences", "1/absences/1/cancel"):
        assert page.client.post(f"{CONTACTS}/{path}", data=token).status_code == 403


def test_a_stop_and_a_bounce_are_flagged(town):
    mark(town, Channel.SMS, town.fire.phone, Fault.OPTED_OUT)
    mark(town, Channel.EMAIL, town.dpw.email, Fault.PERMANENT)
    page = town.staff(CONTACTS)
    assert "Texted STOP" in page.section("#body-fire")
    assert_says(page.section("#body-dpw"), "E-mail bounced", "No such mailbox.")


def test_weak_steps_are_warned_of_beforehand(town):
    town.add_contact("mute", "fire", "0111", "", 2)
    town.add_contact("inbox", "fire", "0112", "email", 3)
    page = town.staff(CONTACTS)
    fire = page.section("#body-fire")
    assert_says(fire, "Step 2 has nobody", "No usable channel", "Step 3 has only e-mail")
    assert "no second step" not in fire + page.section("#body-select_board")
    assert "no second step" in page.section("#body-police")


@on_both_databases
def test_a_stand_in_is_alerted_until_the_absence_is_cancelled(town):
    harbor = town.add_contact("harbor", "harbormaster", "0111", "sms", 3)
    page = send_away(town, town.dpw, harbor).post_again()
    assert "Step 1: harbor contact, standing in for dpw contact" in town.staff(ON_DUTY).text
    town.report("Gasoline on the pavement")
    harbor.expect_text("R-2027-0001")
    town.dpw.expect_nothing()

    assert "None is planned" in page.submit("Cancel the absence").post_again().text
    town.report("Gasoline on the pavement at the school", location="4 Jerdens Lane")
    assert any("R-2027-0002" in text.body for text in town.dpw.texts())


def test_an_absent_contact_is_alerted_when_the_stand_in_is_retired(town):
    harbor = town.add_contact("harbor", "harbormaster", "0111", "sms", 1)
    send_away(town, town.dpw, harbor)
    page = edit(town, harbor).submit("Retire")
    assert_says(page.section("#body-dpw"), "the stand-in is retired", "nobody on duty")
    assert gaps(town) == {"dpw": [(town.clock.now(), town.local("2027-03-06"))]}
    town.report()
    town.dpw.expect_text("R-2027-0001")


def test_a_cycle_of_stand_ins_is_warned_of_from_its_first_day(town):
    send_away(town, town.dpw, town.police)
    send_away(town, town.police, town.dpw, first_on="2027-03-04")
    assert "Nobody stands in on Thu Mar 4" in town.staff(CONTACTS).section("#body-dpw")


def test_an_absence_that_cannot_be_is_refused(town):
    send_away(town, town.dpw)
    assert "already away" in send_away(town, town.dpw, status=422, last_on="2027-03-09").text
    assert "not before" in send_away(town, town.fire, status=422, last_on="2027-03-01").text
    assert "Enter a date" in send_away(town, town.fire, status=422, last_on="").text
    assert "another contact" in send_away(town, town.fire, town.fire, 422).text


def test_the_night_line_is_alerted_at_night_and_the_day_line_is_not(town):
    night = town.add_contact("night", "dpw", "0111", "sms", 1)
    edit(town, town.dpw).submit("Save the contact", hours="8am-4pm")
    edit(town, night).submit("Save the contact", hours="4pm-8am")
    assert gaps(town) == {}
    town.set_time("2027-03-14 03:00")
    town.report()
    night.expect_text("R-2027-0001")
    town.dpw.expect_nothing()


def test_uncovered_hours_are_shown_and_fall_to_whoever_is_off_duty(town):
    edit(town, town.dpw).submit("Save the contact", hours="Mon-Fri 8am-4pm")
    town.set_time("2027-03-02 20:00")
    shown = town.staff(ON_DUTY).section("#body-dpw")
    assert_says(shown, "Off duty", "Fri Mar 12, 2027, 4:00 PM to Mon Mar 15, 2027, 8:00 AM")
    town.report()
    town.dpw.expect_text("R-2027-0001")
