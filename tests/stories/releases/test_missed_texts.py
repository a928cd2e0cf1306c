"""Texts that Twilio received and no webhook saved."""

from datetime import UTC, datetime, timedelta

import pytest

from service.app.wiring import create_worker
from service.releases.inbound_sms import catching_up, receiving
from service.releases.retention.erasure import forget_addresses
from tests.support.town import assert_says, on_both_databases

DIESEL = "20 gal of diesel in the catch basin at 12 Main St"
FIRST = "R-2027-0001"
CARD = b"BEGIN:VCARD\r\nitem1.URL;type=pref:http://maps.apple.com/?ll=42.655\\,-70.62\r\nEND:VCARD"


def wait(town, **length):
    town.clock.instant += timedelta(**length or {"minutes": 2})


def miss(person, body, *media, **state):
    town = person.town
    wait(town, seconds=20)
    text = town.twilio.receive(person.phone, body, town.clock.now(), *media, **state)
    wait(town, seconds=1)
    return text


def recover(town, **length):
    wait(town, **length)
    filed = town.worker.catch_up()
    town.work()
    wait(town, seconds=1)
    return filed


def heard(person):
    return " ".join(each.body for each in person.texts())


def references(town):
    return [row[0] for row in town.rows("SELECT reference FROM records WHERE kind = 'release'")]


def troubles(town):
    with town.installation.reading() as tx:
        return " ".join(catching_up.troubles(tx))


def acknowledged(town):
    return town.rows("SELECT alert_id FROM pages WHERE acknowledged_at IS NOT NULL")


def endings(town):
    return [row[0] for row in town.rows("SELECT ending FROM alerts ORDER BY id")]


@on_both_databases
def test_a_text_that_could_not_be_saved_is_filed_once_with_its_true_time(town, monkeypatch):
    text = miss(town.reporter, DIESEL)
    with monkeypatch.context() as broken:
        broken.setattr(receiving, "answer_reporter", None)
        reply = town.reporter.text(DIESEL, MessageSid=text.sid)
    assert_says(reply, "NOT saved yet", "pick it up", "phone dispatch")
    assert recover(town, minutes=30) == 1
    town.fire.expect_text("LATE", "diesel", FIRST)
    assert_says(heard(town.reporter), "LATE reply", FIRST, "/r/", "MINE or SAW")
    assert datetime.fromisoformat(town.release()["notified_at"]) == text.at
    assert (
        "missed, and picked up"
        in town.staff(f"/staff/releases/{FIRST}").follow("whole timeline").text
    )
    town.worker = create_worker(town.installation)
    assert recover(town) == 0 and town.reporter.text(DIESEL, MessageSid=text.sid) == ""
    assert references(town) == [FIRST]


def test_texts_on_many_pages_and_in_one_second_are_filed_oldest_first(town):
    town.twilio.page_size = 2
    for number in range(5):
        town.twilio.receive(f"+1978555016{number}", f"question {number}", town.clock.now())
    assert recover(town, days=3) == 5
    bodies = town.rows("SELECT body FROM inbound_texts ORDER BY id")
    assert bodies == [(f"question {number}",) for number in range(5)]


def test_a_text_whose_webhook_is_in_flight_is_left_to_it(town):
    text = miss(town.reporter, DIESEL)
    assert recover(town, seconds=5) == 0
    assert FIRST in town.reporter.text(DIESEL, MessageSid=text.sid)
    assert recover(town) == 0 and "LATE" not in heard(town.fire)


@pytest.mark.slow
def test_a_single_run_waits_out_a_webhook_that_may_be_in_flight(town):
    miss(town.reporter, DIESEL)
    assert town.worker.follow_up() == 1


def test_a_text_that_twilio_lists_late_is_found_but_none_from_before_the_upgrade(town):
    town.twilio.receive(town.reporter.phone, DIESEL, datetime.now(UTC) - timedelta(hours=2))
    text = miss(town.reporter, DIESEL, is_listed=False)
    assert recover(town) == recover(town, hours=2) == 0
    text.is_listed = True
    assert recover(town) == 1


def test_a_text_that_was_disposed_of_does_not_come_back(town):
    text = miss(town.reporter, "HELP")
    town.reporter.text("HELP", MessageSid=text.sid)
    with town.installation.writing() as tx:
        forget_addresses(tx, [town.reporter.phone], [])
    assert [recover(town, hours=hours) for hours in (1, 4, 9, 9, 9)] == [0] * 5
    assert town.rows("SELECT * FROM inbound_texts") == town.rows("SELECT * FROM seen_texts") == []


def test_a_list_that_twilio_refuses_shows_and_loses_nothing(town):
    recover(town)
    miss(town.reporter, DIESEL)
    town.twilio.list_status = 403
    assert recover(town) == 0 and not troubles(town)
    recover(town, hours=20)
    assert_says(town.client.get("/healthz").text, "may have been missed", "403")
    town.twilio.list_status = None
    assert recover(town) == 1 and not troubles(town)


@on_both_databases
@pytest.mark.slow
def test_a_text_that_cannot_be_read_goes_on_the_board_and_holds_up_no_other(town, monkeypatch):
    parse = receiving.parse_reply
    monkeypatch.setattr(receiving, "parse_reply", lambda body: parse(None if "!" in body else body))
    other = town.stranger("0160")
    miss(other, "Chlorine\x00 leak!")
    miss(town.reporter, DIESEL)
    assert recover(town) == 2
    town.fire.expect_text("diesel")
    assert_says(heard(other), "nobody was alerted", "phone dispatch")
    assert "could not read" in troubles(town)
    board = town.staff()
    assert_says(board.text, "could not read this text", "Chlorine")
    board.submit("It is a spill")
    assert "chlorine" in heard(town.fire).lower() and not troubles(town)


@pytest.mark.parametrize("status", [None, 503])
@pytest.mark.slow
def test_a_missed_text_brings_its_photo_and_location_and_does_not_wait_for_them(town, status):
    town.twilio.media_list_status = status
    photo, card = town.twilio.add_media(b"x"), town.twilio.add_media(CARD, "text/x-vcard")
    miss(town.reporter, "", photo, card)
    recover(town)
    assert FIRST in heard(town.fire)
    town.twilio.media_list_status = None
    recover(town)
    assert photo.requests and town.release()["latitude"] == 42.655


@pytest.mark.slow
def test_several_missed_texts_get_one_reply_with_one_question_that_is_then_answered(town):
    for body in ("diesel spill", "hello anyone there", "diesel spill", "thanks"):
        miss(town.reporter, body)
    recover(town, hours=8)
    said = heard(town.reporter)
    assert said.count("LATE reply") == said.count("?") == said.count("Where is it?") == 1
    assert references(town) == [FIRST] and not town.release()["location"]
    town.reporter.text("behind the school")
    assert town.release()["location"] == "behind the school"


@pytest.mark.slow
def test_missed_texts_are_related_by_when_they_were_sent(town):
    miss(town.reporter, "(1/2) diesel is leaking from a truck at 12 Main St and")
    miss(town.reporter, "(2/2) hydraulic oil is on the ground by 40 Broadway")
    wait(town, days=2)
    miss(town.reporter, "diesel spilled on the road")
    recover(town)
    assert len(references(town)) == 2
    assert len(town.rows("SELECT DISTINCT record_id FROM inbound_texts WHERE body LIKE '(%'")) == 1


@pytest.mark.slow
def test_a_missed_report_joins_its_live_repeat_and_leaves_newer_facts_and_the_question(town):
    miss(town.reporter, "200 gal of diesel in the catch basin at 12 Main St")
    wait(town)
    assert "MINE or SAW" in town.reporter.text(DIESEL)
    town.catch_up()
    recover(town)
    assert references(town) == [FIRST] and town.release()["gallons"] == 20
    assert_says(town.fire.emails()[0].text, "LATE, sent", "200 gal")
    assert "?" not in heard(town.reporter)


@pytest.mark.slow
def test_a_live_text_that_overtook_its_report_becomes_part_of_it(town):
    miss(town.reporter, "diesel spill")
    assert "Nobody was alerted" in town.reporter.text("12 Main St")
    recover(town)
    town.fire.expect_text("diesel", "12 Main St")
    assert town.rows("SELECT id FROM inbound_texts WHERE listed_at IS NOT NULL") == []


@pytest.mark.slow
def test_a_late_reply_that_is_not_pressing_waits_for_office_hours_and_so_does_its_question(town):
    town.set_time("2027-03-06 20:00")
    miss(town.reporter, "Mud washed off our site into the street")
    recover(town, hours=6)
    assert not heard(town.reporter)
    town.advance("2027-03-08 10:00")
    assert_says(heard(town.reporter), "LATE reply", "Where is it?")
    town.reporter.text("behind the school")
    assert town.release()["location"] == "behind the school"


@on_both_databases
def test_a_late_ack_answers_only_the_alert_that_was_sent_before_it(town):
    town.report()
    miss(town.fire, "ACK")
    miss(town.police, "ACK ALL")
    town.report("Chlorine leak", location="3 Broadway")
    town.catch_up()
    recover(town, seconds=20)
    assert len(acknowledged(town)) == 2 and len(set(acknowledged(town))) == 1
    assert_says(heard(town.fire), "LATE reply", f"{FIRST} acknowledged")


@pytest.mark.parametrize("command", ["ACK", "NO RELEASE", "STAND DOWN 1"])
@pytest.mark.slow
def test_a_late_command_does_nothing_to_a_later_alert(town, command):
    miss(town.fire, command)
    town.report()
    recover(town, seconds=20)
    assert not acknowledged(town) and endings(town) == [None]
    assert_says(heard(town.fire), "changed nothing", f"Waiting for your ACK now: {FIRST}")


@pytest.mark.parametrize(
    ("since", "ending"),
    [
        (lambda town: None, "no_release"),
        (lambda town: town.reporter.text("now 200 gallons"), None),
        (lambda town: town.fire.text("UNDO"), None),
        (lambda town: miss(town.fire, "UNDO"), None),
        (lambda town: town.fire.text("STAND DOWN"), "stood_down"),
    ],
)
@pytest.mark.slow
def test_a_late_no_release_holds_only_if_nothing_has_happened_since(town, since, ending):
    town.reporter.text(DIESEL)
    miss(town.fire, "NO RELEASE")
    since(town)
    recover(town)
    assert endings(town) == [ending]


def test_a_late_stop_or_start_does_not_undo_a_newer_one(town):
    miss(town.fire, "STOP")
    miss(town.police, "START")
    miss(town.dpw, "STOP")
    town.fire.text("START")
    town.police.text("STOP")
    recover(town)
    blocked = {row[0] for row in town.rows("SELECT address FROM dead_ends")}
    assert blocked == {town.police.phone, town.dpw.phone}


@pytest.mark.slow
def test_a_late_mine_does_not_undo_a_newer_saw(town):
    town.reporter.text(DIESEL)
    miss(town.reporter, "MINE")
    town.reporter.text("SAW")
    recover(town)
    assert town.release()["reporter"]["responsible"] is False
    assert "MINE changed nothing" in heard(town.reporter)


@pytest.mark.slow
def test_a_question_that_a_missed_text_has_repeated_is_still_answered_by_the_next(town):
    town.reporter.text("diesel spill")
    miss(town.reporter, "hang on")
    miss(town.reporter, "behind the school")
    recover(town)
    assert town.release()["location"] == "behind the school"


@pytest.mark.slow
def test_a_text_that_cannot_even_be_stored_shows_and_holds_up_no_other(town, monkeypatch):
    tidy = receiving.clean
    monkeypatch.setattr(receiving, "clean", lambda body: tidy(body) if body == DIESEL else None)
    text = miss(town.stranger("0160"), "Chlorine leak")
    miss(town.reporter, DIESEL)
    assert [recover(town), recover(town, hours=9)] == [1, 0] and text.sid in troubles(town)
    monkeypatch.undo()
    assert recover(town) == 1 and not troubles(town)


@pytest.mark.slow
def test_a_late_sign_counts_from_when_it_was_sent_and_only_after_the_read_back(town):
    for body in (DIESEL, "MINE", "CONFIRM", "Put down pads"):
        town.reporter.text(body)
    miss(town.reporter, "Replaced the hose")
    miss(town.reporter, "SIGN Pat Doe")
    recover(town)
    assert town.rows("SELECT * FROM confirmations") == []
    assert_says(heard(town.reporter), "SIGN changed nothing", "Replaced the hose", "reply SIGN")
    miss(town.reporter, "SIGN Pat Doe")
    recover(town, days=10)
    assert town.obligation("confirmation")["state"] == "met"
