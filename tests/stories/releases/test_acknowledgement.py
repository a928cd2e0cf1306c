"""Making "Fire has it" a recorded fact."""

from xml.etree import ElementTree

import pytest

from service.toolkit.web.access import Role
from tests.support.town import DIESEL, assert_says, link_in, on_both_databases

PAGE = "/staff/releases/R-2027-0001"


@pytest.mark.parametrize(
    "words",
    [
        "ACK",
        "Ack 1.",
        "ack\n\nLt. Example\n978-555-0199",
        "ACK R-2027-00\u200b01",
        "ok, acknowledged",
    ],
)
def test_a_reply_acknowledges_however_it_is_typed_and_says_so(paged, words):
    paged.report()
    assert_says(paged.fire.text(words), "R-2027-0001 acknowledged for Fire", "Police and DPW")
    assert paged.stages()["fire"] == "acknowledged"
    assert len(paged.api("GET", "/releases")) == 1


def test_the_chief_answers_for_fire(paged):
    paged.report()
    paged.chief.text("ack")
    assert paged.stages()["fire"] == "acknowledged"


def test_an_ack_from_a_number_that_was_not_paged_does_nothing(paged):
    paged.report()
    assert "acknowledged for" not in paged.stranger("0177").text("ACK 1")
    assert "acknowledged" not in paged.stages().values()
    assert len(paged.api("GET", "/releases")) == 1


@pytest.mark.parametrize("reaction", ["Liked “{}”", 'Disliked "{}"', "Reacted 👍 to “{}”"])
def test_a_tapback_takes_no_command_opens_no_report_and_says_how_to_acknowledge(paged, reaction):
    paged.report()
    assert "Reply ACK 1" in paged.fire.text(reaction.format(paged.fire.expect_text().body))
    assert paged.stages()["fire"] == "sent"
    assert len(paged.api("GET", "/releases")) == 1


def test_an_ack_after_a_colleagues_or_after_the_end_says_what_happened(paged):
    paged.report()
    paged.fire.text("ACK")
    assert "already acknowledged for Fire by fire contact" in paged.chief.text("ACK")
    paged.fire.text("stand down")
    paged.advance(days=3)
    for words in ("ACK", "ACK 1"):
        assert "R-2027-0001 was stood down by fire contact" in paged.police.text(words)


def test_with_several_pages_open_ack_needs_a_number_and_the_reply_lists_them(paged):
    paged.report()
    paged.report("gasoline in the gutter", location="Broadway")
    assert_says(paged.fire.text("ACK"), "Nothing was", "R-2027-0001", "R-2027-0002", "Broadway")
    assert "no alert with that number" in paged.fire.text("ACK 7")
    assert "R-2027-0002 acknowledged" in paged.fire.text("ack 0002")
    assert paged.stages()["fire"] == "sent"
    assert "R-2027-0001 acknowledged" in paged.fire.text("ack")
    assert_says(paged.police.text("ack all"), "R-2027-0001", "R-2027-0002")


def test_a_responders_other_words_are_a_note_on_their_open_page_or_else_a_report(paged):
    paged.report()
    assert_says(paged.fire.text("looks like more diesel than that"), "Noted", "NOT acknowledged")
    paged.fire.text("ACK")
    assert "Noted" in paged.fire.text("thanks")
    assert "Noted" in paged.fire.text("R-2027-0001 oil boom is out")
    assert_says(paged.staff(PAGE).text, "more diesel than that", "oil boom is out")
    assert "R-2027-0002" in paged.fire.text("heating oil leaking at 4 Pleasant St")
    assert "R-2027-0003" in paged.police.text("SPILL paint in the brook")


def test_the_link_shows_the_details_and_only_its_button_acknowledges(paged):
    paged.report()
    page = paged.browser().open(link_in(paged.dpw.expect_email().text))
    assert_says(page.text, DIESEL, "978-555-0150")
    assert page.response.headers["Cache-Control"] == "no-store"
    page.open(page.url + "/acknowledge", 405)
    assert paged.stages()["dpw"] == "sent"
    page.open(link_in(paged.dpw.expect_text().body)).submit("Acknowledge for DPW")
    assert "acknowledged for DPW" in page.text
    assert paged.stages()["dpw"] == "acknowledged"


@on_both_databases
def test_a_call_reads_the_alert_and_only_pressing_one_acknowledges(paged):
    paged.report()
    (call,) = paged.fire.calls()
    say = ElementTree.fromstring(call.twiml).find("Gather/Say")
    assert_says(say.text, "diesel", "12 Main St", "Press 1")
    assert "Nothing has been acknowledged" in paged.press(call, "5")
    assert paged.stages()["fire"] == "sent"
    assert "acknowledged for Fire" in paged.press(call, "1")
    paged.receipt(call, "completed")
    assert paged.stages()["fire"] == "acknowledged"
    assert paged.select_board.calls() == []


def test_voicemail_hears_it_repeated_and_is_never_shown_as_reached(make_town):
    town = make_town(contacts={"fire": ("fire", "0101", "voice", 1)})
    town.sendgrid.fail(500)
    town.report("diesel </Say><Dial>900</Dial> " + "&" * 3000)
    (call,) = town.fire.calls()
    twiml = ElementTree.fromstring(call.twiml)
    assert int(twiml.find("Gather/Say").get("loop")) > 1 and twiml.find(".//Dial") is None
    town.receipt(call, "in-progress")
    town.twilio.fail(500)
    town.receipt(call, "completed")
    assert town.stages()["fire"] not in ("sent", "delivered", "acknowledged")
    assert town.obligation("immediate_notice", "fire")["met_at"] is None


def test_an_acknowledgement_drops_that_bodys_queued_call_and_the_others_still_escalate(paged):
    paged.twilio.fail(429, to=paged.fire.phone)
    paged.report()
    paged.browser().open(link_in(paged.fire.expect_email().text)).submit("Acknowledge")
    paged.twilio.recover()
    paged.advance(minutes=5)
    assert paged.fire.calls() == []
    paged.fire_backup.expect_nothing()
    paged.police_backup.expect_text("diesel")
    paged.dpw_backup.expect_text("diesel")


def test_dispatch_can_acknowledge_for_a_body_reached_by_radio(paged):
    paged.report()
    paged.browser().open(link_in(paged.police.expect_text().body)).submit("I reached DPW")
    staff = paged.staff(PAGE, Role.RESPONDER).submit("Reached Fire by radio")
    assert_says(staff.text, "DPW acknowledged by radio", "Fire acknowledged by radio")
    link = link_in(paged.select_board.expect_text().body)
    assert paged.client.post(f"{link}/radio", data={"body": "police"}).status_code == 403


def test_fire_can_stand_everyone_down_but_the_confirmation_is_still_owed(paged):
    paged.report()
    assert "Only Fire" in paged.police.text("stand down")
    link = link_in(paged.fire.expect_text().body)
    paged.catch_up()
    paged.browser().open(link).submit("Stand down")
    for person in (paged.police, paged.dpw, paged.select_board):
        person.expect_text("STAND DOWN", "R-2027-0001")
    paged.catch_up()
    paged.advance(hours=2)
    paged.expect_silence()
    assert paged.obligation("confirmation")["state"] == "open"


def test_no_release_ends_the_paging_and_every_duty_until_staff_take_it_back(paged):
    paged.report()
    paged.catch_up()
    paged.fire.text("No release")
    paged.police.expect_text("NO RELEASE")
    paged.catch_up()
    paged.advance(days=10)
    paged.expect_silence()
    assert (paged.release()["confirmation_due"], paged.release()["retain_until"]) == (None, None)

    paged.staff(PAGE).submit("Save the class")
    paged.police.expect_text("HAZARDOUS")
    assert paged.release()["confirmation_due"] == "2027-03-05"


def test_a_hazard_revealed_after_a_stand_down_pages_again(paged):
    reporter = paged.fill_in_form("something is leaking from a truck")
    paged.fire.text("stand down")
    paged.advance(minutes=1)
    paged.catch_up()
    reporter.follow("Add or correct").submit("Save", text="The driver says it is gasoline")
    paged.fire.expect_text("HAZARDOUS", "gasoline")
    assert paged.stages()["fire"] == "sent"


def test_a_phone_that_answers_every_text_gets_a_few_replies_and_is_still_paged(paged):
    paged.report()
    assert paged.fire.text("I'm driving with Do Not Disturb turned on.") == ""
    replies = [paged.fire.text("Back on Monday") for _ in range(8)]
    assert [bool(reply) for reply in replies] == [True] * 3 + [False] * 5
    paged.fire.catch_up()
    assert paged.report("gasoline")["reference"] == "R-2027-0002"
    paged.fire.expect_text("gasoline")
    assert "acknowledged for Fire" in paged.fire.text("ACK 2")


def test_a_contact_with_only_a_landline_is_read_the_routine_notice(make_town):
    town = make_town(contacts={"dpw": ("dpw", "0104", "voice", 1)})
    town.report("mud in the street", notified_at="2027-03-01T10:00")
    call = next(call for call in town.dpw.calls() if "mud" in call.twiml)
    assert "Press 1" in call.twiml and "http" not in ElementTree.fromstring(call.twiml)[0][0].text
    assert town.obligation("routine_notice", "dpw")["state"] == "open"
    town.press(call, "1")
    assert town.obligation("routine_notice", "dpw")["state"] == "met"
