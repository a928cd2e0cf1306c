"""What the wall shows, and what its link can and cannot do. Chromium has the rest."""

import pytest
import sqlalchemy as sa

from service.toolkit.web.access import Role
from tests.support.town import MUD, assert_says, on_both_databases


def set_up_screen(town):
    chief = town.staff("/staff/screens", Role.RESPONDER)
    chief.submit("Add the screen", name="Watch desk").post_again()
    (address,) = chief.page.select("input[readonly]")
    return chief, address["value"]


@pytest.fixture
def look(town):
    _, address = set_up_screen(town)
    return lambda: town.browser().open(address)


@on_both_databases
def test_the_wall_shows_an_alert_who_has_answered_and_for_how_long_until_it_is_over(town, look):
    town.report(MUD)
    assert_says(look().text, "No open alerts", "Fire fire contact")
    town.report("20 gal of diesel, says Pat Quill")
    town.fire.text("ACK")
    town.advance(seconds=95)
    assert_says(
        look().section(".call"),
        *("12 Main St", "1m 35s", "R-2027-0002", "diesel, 20 gal"),
        *("Fire fire contact, 10:00 AM", "Police no answer yet"),
    )
    assert not any(private in look().response.text for private in ("Quill", "555-01", "555015"))
    assert "Not on the map: 1" in town.browser().open(f"{look().url}/map").response.text
    town.advance(minutes=30)
    assert "Police did not answer" in look().text
    town.fire.text("NO RELEASE")
    assert "No open alerts" in look().text


@pytest.mark.slow
def test_the_unanswered_come_first_and_after_a_day_are_only_counted(town, look):
    town.report(location="1 Old Rd")
    town.advance(minutes=1)
    town.report(location="2 New Rd")
    for person in (town.fire, town.police, town.dpw):
        person.text("ACK 2")
    assert [each.get_text().strip() for each in look().page.select(".where")] == [
        "1 Old Rd",
        "2 New Rd",
    ]
    town.advance(hours=25)
    assert_says(look().text, "No open alerts", "1 unanswered from over a day ago")


@pytest.mark.slow
def test_a_drill_is_marked_and_leaves_after_an_hour(town, look):
    town.staff("/staff/drills").submit("Send a drill now")
    assert "Drill: not a real spill" in look().text
    town.advance(hours=1)
    assert "No open alerts" in look().text


@pytest.mark.slow
def test_a_flood_of_reports_shows_as_its_summary(town, look):
    for number in range(8):
        town.fill_in_form(location=f"{number} Dock St")
    assert "more not paged yet" in look().text
    town.advance(minutes=1)
    assert_says(look().section(".summary"), "more reports:", "Dock St", "S-2027-0001")


@pytest.mark.slow
def test_asking_again_writes_nothing_and_costs_the_same_in_a_storm(town, look):
    def statements():
        engine, seen = town.installation.database.engine, []
        note = lambda *event: seen.append(event[2])  # noqa: E731
        sa.event.listen(engine, "before_cursor_execute", note)
        look()
        sa.event.remove(engine, "before_cursor_execute", note)
        return seen

    town.report()
    town.worker_is_up = False
    with_one = statements()
    for _ in range(5):
        town.report()
    assert len(statements()) == len(with_one)
    assert {each if each.startswith("BEGIN") else each.split()[0] for each in with_one} <= {
        "BEGIN",
        "SELECT",
    }


def test_showing_it_here_signs_the_browser_out_and_the_link_gives_no_staff_powers(town):
    chief, address = set_up_screen(town)
    assert "This browser is signed in" in chief.follow("Look at it").text
    chief.open("/staff/screens").submit("Sign out and show it here")
    assert chief.page.select("main a, main form") == []
    assert chief.open("/staff").url == "/login"
    town.set_time("2028-03-02 10:00")
    assert "No open alerts" in chief.open(address).text
    chief.open(address.replace("/screen/", "/"), 404)


@pytest.mark.slow
def test_a_revoked_screen_says_so_and_shows_nothing_more(town):
    chief, address = set_up_screen(town)
    town.report()
    chief.submit("Revoke the address")
    revoking = chief.posted
    chief.submit("Add the screen", name="Watch desk").posted = revoking
    assert chief.post_again().page.select("input[readonly]")
    text = town.browser().open(address).text
    assert "This screen is switched off" in text
    assert "Main St" not in text
    town.browser().open(f"{address}/map", 404)
