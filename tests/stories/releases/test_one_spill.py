"""Two reports of one spill by one party: staff may take one confirmation, and the graver class."""

import pytest

from tests.stories.releases.test_changed_facts import BOX, confirm, flags
from tests.stories.releases.test_confirmation import words_in
from tests.support.town import DIESEL, MUD, assert_says, link_in, on_both_databases

FIRST, SECOND = "R-2027-0001", "R-2027-0002"
SHARE = "Take one confirmation for both"
WHY = {"reason": "A slip"}


def page(town, reference):
    return town.staff(f"/staff/releases/{reference}")


def states(town):
    return [town.obligation("confirmation", reference=each)["state"] for each in (FIRST, SECOND)]


def chased_for(town, until):
    town.catch_up()
    town.advance(to=until)
    said = " ".join(text.body for text in town.reporter.texts())
    return [each for each in (FIRST, SECOND) if each in said]


@pytest.fixture
def linked(town):
    town.report(MUD)
    town.advance(days=1)
    town.report(DIESEL)
    town.everyone_acknowledges()
    desk = page(town, SECOND).submit("Link them", other=FIRST)
    town.catch_up()
    return desk


def test_a_link_offers_one_confirmation_and_the_graver_class_and_changes_neither(town, linked):
    assert_says(linked.section("#warnings"), "same phone", SHARE, f"Raise {FIRST} to hazardous")
    assert town.release(FIRST)["hazard_class"] == "nonhazardous"
    assert chased_for(town, "2027-03-05 12:00") == [FIRST, SECOND]


@on_both_databases
def test_one_confirmation_is_chased_once_meets_both_and_is_owed_by_both_if_voided(town, linked):
    linked.submit(SHARE)
    town.reporter.expect_text(f"{FIRST} and {SECOND}", "Fri Mar 5")
    assert "Nothing was changed" in linked.post_again().text
    assert states(town) == ["open", "open"]
    assert chased_for(town, "2027-03-05 12:00") == [FIRST]
    confirm(town, SECOND)
    assert states(town) == ["met", "met"]
    first = page(town, FIRST).submit("Close the release", close_reason="Swept")

    page(town, SECOND).submit("Take back the confirmation", **WHY)
    assert states(town) == ["open", "open"]
    town.reporter.expect_text("needed again", "Fri Mar 5")
    assert "something is owed again" in first.open(first.url).text


@pytest.mark.parametrize("button", [f"Unlink {FIRST}", "Take back the one confirmation"])
@pytest.mark.slow
def test_a_confirmation_that_has_come_covers_the_other_only_until_they_part(town, linked, button):
    confirm(town, FIRST)
    linked.open(linked.url).submit(SHARE)
    town.reporter.expect_text(f"of {FIRST} also covers spill {SECOND}")
    assert states(town) == ["met", "met"]
    linked.submit(button, **WHY)
    assert states(town) == ["met", "open"]
    town.reporter.expect_text(f"{SECOND} now needs", "Mon Mar 8")
    assert chased_for(town, "2027-03-05 12:00") == [SECOND]


@pytest.mark.slow
def test_waiving_one_waives_no_other(town, linked):
    linked.submit(SHARE)
    page(town, FIRST).submit("Waive it", why="Only mud")
    assert states(town) == ["waived", "open"]
    assert chased_for(town, "2027-03-05 12:00") == [SECOND]


@pytest.mark.slow
def test_another_party_ends_the_sharing_and_is_offered_none(town, linked):
    confirm(town, FIRST)
    linked.open(linked.url).submit(SHARE)
    owner = town.stranger("0160")
    linked.submit("Name them", name="Harbor Fuel", phone=owner.phone)
    assert states(town) == ["met", "open"]
    owner.expect_text("responsible", SECOND)
    assert SHARE not in linked.text


@pytest.mark.slow
def test_the_graver_class_pages_and_is_put_in_doubt_by_unlinking(town, linked):
    linked.submit(f"Raise {FIRST} to hazardous")
    town.fire.expect_text("HAZARDOUS", FIRST)
    assert "Nothing was changed" in linked.post_again().text
    assert f"class of {FIRST} was taken from" in linked.submit(f"Unlink {FIRST}", **WHY).text
    assert_says(page(town, FIRST).text, "Hazardous", "Check the class")


@pytest.mark.slow
def test_whoever_owes_one_confirmation_for_both_is_given_the_earlier_deadline(town, linked):
    page(town, SECOND).submit("Print a chasing letter", letter_address=BOX)
    linked.submit(SHARE)
    town.catch_up()
    page(town, SECOND).submit("Remind them now")
    reminder = town.reporter.expect_text(SECOND, "Fri Mar 5")
    assert "end of Fri Mar 5" in town.browser().open(link_in(reminder.body)).text
    printed = page(town, SECOND).submit("Print a chasing letter").response.data
    assert "due on Fri Mar 5" in words_in(printed)
    assert not flags(town)
    page(town, FIRST).submit("Waive it", why="Only mud")
    assert any(SECOND in text.body and "Mon Mar 8" in text.body for text in town.reporter.texts())


@pytest.mark.slow
@on_both_databases
def test_a_confirmation_for_both_is_flagged_when_the_other_report_is_corrected(town, linked):
    def correct(reference, **typed):
        town.staff(f"/staff/releases/{reference}/correct").submit("Save", **WHY, **typed)

    assert "share a confirmation and the graver class" in linked.text
    confirm(town, SECOND)
    linked.open(linked.url).submit(SHARE).submit(f"Raise {FIRST} to hazardous")
    assert not flags(town)
    correct(FIRST, gallons="300")
    assert_says(*flags(town), f"of {SECOND}, which stands for this report too", "300 gallons")
    correct(FIRST, gallons="20")
    assert not flags(town)
    correct(FIRST, gallons="300")
    page(town, FIRST).submit("Take back the one confirmation", **WHY)
    assert not flags(town)
