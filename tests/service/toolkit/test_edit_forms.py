"""Two people have one form open, and the slower undoes nothing."""

from service.toolkit.web.access import Role
from tests.support.town import assert_says


def both_open(town, path):
    return town.staff(path), town.staff(path)


def fire_contact(town):
    query = f"SELECT name, phone, body, step FROM contacts WHERE id = {town.fire.contact_id}"
    return tuple(town.rows(query)[0])


def test_a_stale_contact_form_keeps_the_number_that_a_colleague_changed(town):
    ann, bob = both_open(town, f"/staff/contacts/{town.fire.contact_id}")
    ann.submit("Save the contact", phone="978-555-0199", step="2", channels=["sms"])
    bob.submit("Save the contact", name="Fire dispatch")
    assert fire_contact(town) == ("Fire dispatch", "+19785550199", "fire", 2)
    bob.open(f"/staff/contacts/{town.fire.contact_id}")
    assert [box["value"] for box in bob.page.select("[name=channels][checked]")] == ["sms"]


def test_a_field_that_both_changed_is_refused_once_with_both_values_and_nothing_lost(town):
    ann, bob = both_open(town, f"/staff/contacts/{town.fire.contact_id}")
    ann.submit("Save the contact", name="Engine 1", body="police", step="3")
    bob.submit("Save the contact", 422, name="Ladder 2", body="dpw", phone="978-555-0177")
    assert_says(bob.text, "“Engine 1”", "“Ladder 2”", "Their answer: Police")
    assert fire_contact(town) == ("Engine 1", "+19785550101", "police", 3)
    bob.submit("Save the contact")
    assert fire_contact(town) == ("Ladder 2", "+19785550177", "dpw", 3)


def test_the_same_change_by_both_or_sent_twice_is_no_clash(town):
    ann, bob = both_open(town, f"/staff/contacts/{town.fire.contact_id}")
    ann.submit("Save the contact", name="Engine 1")
    bob.submit("Save the contact", name="Engine 1").post_again()
    assert fire_contact(town)[0] == "Engine 1"


def test_a_slip_does_not_make_the_form_forget_what_it_opened_with(town):
    ann, bob = both_open(town, f"/staff/contacts/{town.fire.contact_id}")
    bob.submit("Save the contact", 422, name="")
    ann.submit("Save the contact", phone="978-555-0199")
    bob.submit("Save the contact", name="Engine 1")
    assert fire_contact(town)[:2] == ("Engine 1", "+19785550199")


def test_a_script_that_sends_no_digest_saves_what_it_sends(town):
    ann, bob = both_open(town, f"/staff/contacts/{town.fire.contact_id}")
    ann.submit("Save the contact", name="Engine 1")
    bob.submit("Save the contact", name="Ladder 2", shown="")
    assert fire_contact(town)[0] == "Ladder 2"


def test_a_stale_facility_form_keeps_the_type_that_a_colleague_chose(town):
    added = town.staff("/staff/facilities/new").submit("Save the facility", name="Granite Fuel")
    ann, bob = both_open(town, f"{added.url}/edit")
    ann.submit("Save the facility", type="commercial")
    bob.submit("Save the facility", address="4 Dock Sq")
    assert town.rows("SELECT type, address FROM facilities") == [("commercial", "4 Dock Sq")]


def test_a_stale_accounts_page_does_not_give_back_a_role_that_was_taken_away(town):
    town.staff()
    ann, bob = (town.staff("/staff/accounts", Role.ADMIN) for _ in range(2))
    ((user,),) = town.rows("SELECT id FROM users WHERE role = 'dpw'")
    for each in (ann, bob):
        for row in each.page.select(f"#people > li:not(#user-{user})"):
            row.decompose()
    ann.submit("Change the role", role="viewer")
    bob.submit("Change the role")
    assert "Someone else changed" in bob.text
    assert town.rows(f"SELECT role FROM users WHERE id = {user}") == [("viewer",)]
