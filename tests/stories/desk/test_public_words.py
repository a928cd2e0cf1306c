"""What the public may read of what people typed. All names are invented."""

import pytest

from service.core.journal import entries
from service.places.addresses.importing import import_addresses
from tests.service.desk.test_evidence import PAGE, add, text_of, unpacked
from tests.stories.wetlands.test_permits import add_meetings, agent, enter_filing, take
from tests.support.town import assert_says


@pytest.mark.slow
def test_a_public_copy_does_not_say_where_the_reporters_phone_was(town, tmp_path):
    import_addresses(town.installation, b"address,lat,lon\n7 Elm St,42.6505,-70.6201", "a test")
    town.reporter.text("Smell of heating oil from next door, 42.65051, -70.62012 is where I am")
    town.reporter.text("https://maps.google.com/?q=42.65052,-70.62013")
    note = "Met her at 7 Elm Street, saw 7 drums"
    add(town, lambda tx, id_: entries.append(tx, id_, "note", "x", text=note))

    staff = town.staff(PAGE)
    text = text_of(staff.submit("public-records copy", notes="yes").response.data)
    assert_says(text, "Nearest known place [withheld] Elm St", "door, [withheld] is where I am")
    assert_says(text, "at [withheld] Elm Street, saw 7 drums")
    for private in ("7 Elm", "42.65", "70.62", "maps.google"):
        assert private not in text
    assert_says(unpacked(staff.open(PAGE), tmp_path / "pack")[1], "place 7 Elm St", "42.65051")


def test_the_agenda_withholds_contact_details_typed_into_a_filing_and_staff_see_it_first(town):
    desk = agent(town)
    add_meetings(desk, "2027-04-21")
    enter_filing(
        desk,
        description="A 12 x 20 deck at 9 Cove Lane. Ring 555 0177 or bo@example.com, PO Box 77, "
        "or write to 31 Gull Road",
        location="9 Cove Ln, 508-555-0111 for the gate",
        applicant_address="PO Box 77, 31 Gull Rd",
        owner_name="Cove Trust",
        owner_address="9 Cove Ln",
    )
    words = (
        "9 Cove Ln, [withheld] for the gate",
        "A 12 x 20 deck at 9 Cove Lane. Ring [withheld] or [withheld], PO Box [withheld], "
        "or write to [withheld] Gull Road",
    )
    assert_says(take(desk, "Mark the filing complete").section("#published"), "reword", *words)
    desk.submit("Set the hearing for Wed Apr 21")
    assert_says(town.browser().open("/wetlands/agenda/2027-04-21").text, "Ada Tern", *words)
