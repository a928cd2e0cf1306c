"""Twilio's signal blocks a number. So does a plain request from the public, and nothing else."""

import pytest

from tests.support.town import DIESEL, assert_says
from workflows.conversation.opting_out import has_a_request, is_only_a_request


def blocked(town):
    return [row[0] for row in town.rows("SELECT address FROM dead_ends")]


@pytest.mark.parametrize("words", ["Cancel.", "Stop!", "please stop texting me"])
def test_a_firefighter_is_not_silenced_by_words_that_only_look_like_stop(town, words):
    town.report()
    town.catch_up()
    assert town.fire.text(words) == ""
    town.fire.expect_text("still be paged", "STAND DOWN 1", "STOP and nothing else")
    town.report("Chlorine leak", location="3 Broadway")
    town.fire.expect_text("R-2027-0002")


def test_if_twilio_does_block_for_cancel_with_a_stop_that_is_known_before_any_alert(town):
    town.twilio.fail(400, 21610, to=town.fire.phone)
    town.fire.text("Cancel.")
    town.police.text("Cancel.", OptOutType="STOP")
    assert set(blocked(town)) == {town.fire.phone, town.police.phone}


def test_a_reporter_who_texts_cancel_with_a_stop_hears_how_to_do_each_thing_it_may_mean(town):
    town.reporter.text(DIESEL)
    town.reporter.text("Cancel.")
    town.reporter.expect_text("R-2027-0001 stands", "FALSE ALARM", "STOP")
    assert not blocked(town) and "passed that on" in town.reporter.text("FALSE ALARM")


def test_a_plain_request_stops_all_texts_until_start(town):
    town.report()
    town.everyone_acknowledges()
    assert_says(town.reporter.text("Please stop texting me"), "no more", "START")
    town.reporter.text("yes")
    town.advance(days=7)
    assert town.reporter.texts() == []
    assert town.reporter.text("START") == "" and not blocked(town)


def test_a_report_that_asks_for_no_texts_still_alerts(town):
    reply = town.reporter.text(f"{DIESEL}. Don't text me.")
    town.fire.expect_text("diesel")
    assert "R-2027-0001" in reply and "?" not in reply and blocked(town) == [town.reporter.phone]


def test_only_words_about_our_texts_are_a_request():
    for words in ("please stop", "STOP!", "Unsubscribe.", "no more texts", "No me envíe más"):
        assert is_only_a_request(words), words
    for words in (
        *("Cancel.", "End!", "can't stop it", "by the bus stop", "please don't stop texting me"),
        *(
            "why did you stop texting me?",
            "please stop the leak",
            "don't text me until 6",
            "thanks",
        ),
    ):
        assert not (is_only_a_request(words) or has_a_request(words)), words
