"""Texts that report no spill: they wake nobody, and wait on the board for a person."""

import pytest

from service.toolkit.web.access import Role
from tests.support.town import assert_says, on_both_databases

LIGHT = "Light out on the pole by the school"


@pytest.mark.parametrize("words", [LIGHT, "my trash wasnt picked up again", "45 South St"])
def test_it_is_answered_never_chased_and_stays_on_the_board(town, words):
    assert_says(
        town.reporter.text(words), "Nobody was alerted", "reply SPILL", "DPW on 978-546-3525"
    )
    town.advance(days=40)
    town.reporter.expect_nothing()
    town.police.expect_nothing()
    assert town.api("GET", "/releases") == []
    board = town.staff()
    assert words in board.section("#other-texts") and not board.page.select("#calm")


def test_words_of_danger_are_told_to_call_911_first(town):
    assert town.reporter.text("Wire down across the road, sparking").startswith("Call 911")
    assert not town.reporter.text(LIGHT).startswith("Call 911")
    town.expect_silence()


def test_one_press_deals_with_it_and_another_puts_it_back(town):
    town.reporter.text(LIGHT)
    assert not town.staff(role=Role.VIEWER).page.select("#other-texts button")
    board = town.staff().submit("Dealt with")
    assert "none is waiting" in board.section("#other-texts")
    assert_says(board.follow("Every text").text, LIGHT, f"Dealt with by {board.email}")
    assert LIGHT in board.submit("Put it back").open("/staff").section("#other-texts")


@on_both_databases
def test_one_press_makes_it_a_release_whose_clocks_run_from_the_text(town):
    town.reporter.text("the brook by 9 Granite St needs a look")
    town.advance(days=1)
    desk = town.staff().submit("It is a spill")
    desk.post_again()
    town.police.expect_text("UNKNOWN", "9 Granite St")
    town.reporter.expect_text("R-2027-0001")
    (release,) = town.api("GET", "/releases")
    assert release["confirmation_due"] == "2027-03-05"
    assert "none is waiting" in desk.open("/staff").section("#other-texts")
    assert "Added to R-2027-0001" in town.reporter.text("about 5 gallons")


def test_one_press_makes_it_a_complaint(town):
    town.reporter.text("Storm drain is blocked at 9 Granite St")
    page = town.staff().submit("Make it a complaint")
    assert_says(page.text, "Q-2027-0001", "Storm drain is blocked", "978-555-0150")
    town.reporter.expect_text("Q-2027-0001")
    town.police.expect_nothing()
