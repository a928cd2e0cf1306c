"""Words that name things, places and figures without telling of them. All are invented."""

import pytest

from tests.stories.releases.test_conversation import (
    DIESEL,
    assert_nobody_is_texted,
    count,
    paged,
    talk,
)
from tests.support.town import MUD, assert_says

pytestmark = pytest.mark.slow

FACTS = "SELECT materials, gallons, location FROM releases ORDER BY id"


@pytest.mark.parametrize(
    ("cleanup", "prevention"),
    [
        ("used 3 bags of speedy dry and a 55 gallon drum", "moved the gasoline cans to the shed"),
        ("We took the pads to our shop at 31 Tern St", "prevention new hose and a drip pan"),
        ("swept the diesel up, drums are at 31 Tern St", "PREVENTION a drip pan in case of leaks"),
        ("I used bleach and 40 lbs of sand", "We now keep the kerosene in a 275 gallon tank"),
    ],
)
def test_an_account_of_what_was_done_changes_no_fact_and_wakes_nobody(town, cleanup, prevention):
    paged(town)
    before = town.rows(FACTS)
    assert_says(talk(town, "CONFIRM", cleanup, prevention), cleanup, "reply SIGN")
    assert town.rows(FACTS) == before
    assert_nobody_is_texted(town)


@pytest.mark.parametrize(
    ("words", "news"),
    [
        ("moved the truck, gasoline is pouring out of it too", "gasoline"),
        ("we moved the drum and it spilled 90 gallons", "90 gal"),
        ("put down pads and recovered 200 gallons", "200 gal"),
    ],
)
def test_news_inside_an_account_still_reaches_fire(town, words, news):
    paged(town)
    talk(town, "CONFIRM", words)
    assert any(news in text.body for text in town.fire.texts())


@pytest.mark.parametrize("first", [DIESEL, MUD])
@pytest.mark.parametrize("words", ["my kid drank some", "man collapsed", "he isnt breathing"])
def test_danger_to_life_is_told_911_and_reaches_fire_at_once(town, first, words):
    assert "call 911" in talk(town, first, words).lower()
    assert any(words in text.body for text in town.fire.texts())


def test_a_smell_of_gas_is_told_to_get_away(town):
    first, *_ = town.reporter.text_for_replies("smell gas in the basement, feel dizzy")
    assert_says(first, "Phone dispatch now", "get away and call 911", "R-2027-0001")


def test_corrections_hold_up_no_worse_news(town):
    paged(town)
    for words in ("only 9 gal", "wait no its 2 gallons", "oops, 3 gallons"):
        assert "text the correction" in town.reporter.text(words)
        town.catch_up()
    for gallons in (30, 60, 100, 500):
        town.reporter.text(f"now {gallons} gallons")
        town.fire.expect_text("UPDATE", f"{gallons} gal")


@pytest.mark.parametrize("before", [(), ("CONFIRM",)])
@pytest.mark.parametrize("words", ["yes", "No.", "hang on", "one sec", "sign it"])
def test_chatter_is_neither_news_nor_an_answer(town, before, words):
    paged(town)
    reply = talk(town, *before, words)
    assert reply.endswith("clean it up?") if before else "text what is right" in reply
    assert town.rows("SELECT text FROM additions") == []


def test_putting_off_the_signing_leaves_the_confirmation(town):
    paged(town)
    assert "Nothing was signed" in talk(town, "CONFIRM", "sign it later")


def test_the_first_one_is_the_earlier_of_two_reports(town):
    talk(town, DIESEL, "SPILL paint at 9 Elm St", "no the first one was at 5 Main St")
    assert [place for *_, place in town.rows(FACTS)] == ["5 Main St", "9 Elm St"]


def test_spill_alone_joins_an_alert_that_has_just_gone_and_no_other(town):
    assert_says(talk(town, DIESEL, "spill"), "Added to R-2027-0001", "different spill")
    town.fire.text("STAND DOWN")
    talk(town, "spill")
    assert count(town) == 2


def test_a_false_alarm_is_texted_to_fire_and_calls_nobody_off(town):
    paged(town)
    assert "stands until the Town calls it off" in talk(town, "false alarm it was just water")
    town.fire.expect_text("UPDATE", "false alarm")


def test_thanks_for_the_answer_to_other_business_is_not_answered_again(town):
    assert "Nobody was alerted" in talk(town, "pothole on Main St")
    assert not talk(town, "ok thanks")


def test_pages_lead_with_the_facts_as_they_now_stand(town):
    talk(town, DIESEL, "actually it's 50 gallons of gasoline")
    for path in ("/staff/releases/R-2027-0001", "/staff/releases", "/staff"):
        before_history = town.staff(path).page.get_text().partition("First told as")[0]
        assert "gasoline, 50 gallons" in before_history and "20 gallons" not in before_history
