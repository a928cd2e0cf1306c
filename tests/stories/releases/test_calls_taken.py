"""Calls that reach a person, calls from responders, and calls while nothing can be saved."""

from contextlib import contextmanager

import pytest
import sqlalchemy as sa

from service.releases.lookup import release_or_404
from service.releases.retention.disposal import Approval, dispose
from service.toolkit.web.access import Role
from service.town.contacts.models import Contact
from tests.support import juniper_ford
from tests.support.fake_caller import Caller
from tests.support.town import DIESEL, assert_says, link_in, on_both_databases

PAT = "+19785550150"


def taken(town, number=PAT, **options):
    """The caller, and the page behind the link that Fire was sent."""
    caller = Caller(town, number, **options).stay_silent().is_picked_up(presses="1")
    link = link_in(town.fire.expect_text("Log it", "5 minutes").body)
    town.catch_up()
    return caller, town.browser().open(link)


def waiting(town):
    board = town.staff()
    return board.section("#calls") if board.page.select("#calls") else ""


@on_both_databases
def test_whoever_presses_the_key_logs_the_call_from_their_link(town):
    caller, page = taken(town, repeats=True)
    assert [cut for words, _, cut in caller.other_end.said if "recorded" in words] == [False]
    assert_says(page.text, "978-555-0150", "10:00 AM", "fire contact")
    town.advance(minutes=3)
    caller.other_end_hangs_up()
    assert_says(waiting(town), "Not logged", "fire contact")

    assert "Tell us" in page.submit("Log it", 422, location="12 Main St").text
    page.submit("Log it", description=DIESEL, reporter_responsible="yes").post_again()
    assert "R-2027-0001" in page.text and len(town.api("GET", "/releases")) == 1
    town.police.expect_text("HAZARDOUS", "10:00 AM", "12 Main St", "978-555-0150")
    town.reporter.expect_text("R-2027-0001", "Confirm it in writing")
    assert town.obligation("confirmation")["required"] is True
    assert "978-555-0150" not in waiting(town)
    town.everyone_acknowledges()
    town.advance(minutes=30)
    town.expect_silence()


@pytest.mark.parametrize("presses", [None, "5"])
def test_a_voicemail_never_takes_a_call(town, presses):
    caller = Caller(town, PAT).stay_silent().is_picked_up(presses=presses)
    assert not caller.is_talking and caller.is_listened_to
    town.expect_silence()


@pytest.mark.slow
def test_phones_that_a_voicemail_cut_off_are_rung_again(town):
    second = town.add_contact("deputy", "fire", "0121", "sms", 1)
    caller = Caller(town, PAT).stay_silent()
    assert caller.ringing == [town.fire.phone, second.phone]
    assert caller.is_picked_up(town.fire.phone).ringing == [second.phone]
    caller.is_picked_up(presses="1")
    second.expect_text("Log it")


@pytest.mark.slow
def test_whoever_takes_a_call_hears_its_language_in_english(town):
    caller = Caller(town, PAT).press("3").is_picked_up(presses="1")
    assert "The caller chose Portuguese" in caller.other_end.hears()
    town.browser().open(link_in(town.fire.expect_text().body)).submit("Log it", description=DIESEL)
    assert town.release()["language"] == "pt"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reports_end", "dial_reports", "minutes"),
    [(True, False, 5), (False, True, 5), (False, False, 13)],
)
def test_a_call_that_is_not_logged_pages_as_unknown_and_names_who_took_it(
    town, reports_end, dial_reports, minutes
):
    caller, page = taken(town, reports_end=reports_end)
    town.advance(minutes=2)
    caller.hang_up(dial_reports=dial_reports)
    town.advance(minutes=minutes, seconds=-1)
    town.expect_silence()
    town.advance(seconds=1)
    town.police.expect_text("UNKNOWN", "taken by fire contact (Fire)", "978-555-0150")
    assert "paged as unknown" in waiting(town)

    page.submit("Log it", description=DIESEL, location="12 Main St")
    assert "diesel" in town.police.texts()[-1].body
    assert [each["hazard_class"] for each in town.api("GET", "/releases")] == ["hazardous"]
    assert "978-555-0150" not in waiting(town)


@pytest.mark.slow
def test_no_spill_ends_it_and_can_be_thought_better_of(town):
    caller, page = taken(town)
    page.submit("No spill").post_again()
    caller.hang_up()
    town.advance(minutes=30)
    town.expect_silence()
    assert "978-555-0150" not in waiting(town)
    page.submit("Log it", description=DIESEL)
    town.police.expect_text("HAZARDOUS")
    refused = page.client.post(page.url, data={"way": "no_spill"})
    assert refused.status_code == 422 and "call that report off" in refused.text


@pytest.mark.slow
def test_no_spill_after_the_page_tells_those_who_were_paged_and_calls_nobody_off(town):
    caller, page = taken(town)
    caller.hang_up()
    town.advance(minutes=5)
    town.catch_up()
    page.submit("No spill")
    town.police.expect_text("UPDATE", "fire contact says", "no spill")
    assert town.obligation("confirmation")["state"] == "open"


@pytest.mark.slow
def test_staff_log_a_call_from_the_board_or_on_their_own_form(town):
    taken(town)[0].hang_up()
    assert not town.staff(role=Role.VIEWER).page.select("#calls a.btn")
    town.staff().follow("Log it").submit("Log it", description=DIESEL)
    town.catch_up()
    taken(town, "+19785550177")[0].hang_up()
    town.staff("/staff/log").submit("Log it", description="bleach", reporter_phone="978-555-0177")
    town.advance(minutes=5)
    assert len(town.api("GET", "/releases")) == 2 and "978-555" not in waiting(town)


@pytest.mark.slow
def test_a_reporters_second_call_can_be_added_to_their_report(town):
    town.report()
    town.catch_up()
    taken(town)[1].submit("Add it to R-2027-0001", description="It is 100 gallons now")
    assert [each["gallons"] for each in town.api("GET", "/releases")] == [100]


@pytest.mark.slow
def test_a_calls_link_opens_only_that_call_and_only_for_a_contact(town):
    first, second = taken(town)[1], taken(town, "anonymous")[1]
    assert "Number withheld" in second.text
    town.browser().open(first.url.replace("/calls/1/", "/calls/2/"), status=404)
    with town.installation.writing() as tx:
        tx.session.get_one(Contact, town.fire.contact_id).retired_at = tx.now
    first.open(first.url, status=403)


def test_a_responder_who_calls_back_hears_the_alert_and_is_no_reporter(town):
    town.report()
    town.catch_up()
    Caller(town, town.dpw.phone).hang_up()
    caller = Caller(town, town.police.phone)
    assert_says(caller.hears(), "hazardous spill", "12 Main St", "9 7 8, 5 5 5, 0 1 5 0")
    assert "acknowledged for Police" in caller.press("1").hears()
    caller.wait_to_the_end()
    assert town.stages()["police"] == "acknowledged" != town.stages()["dpw"]
    assert "978-555" not in waiting(town) and not town.police.texts() + town.dpw.texts()
    assert len(town.api("GET", "/releases")) == 1


@pytest.mark.slow
def test_a_responder_can_report_and_is_not_put_through_to_themselves(town):
    caller = Caller(town, town.fire.phone).press("2").stay_silent()
    assert caller.ringing == [town.police.phone]
    caller.nobody_answers().say(DIESEL)
    town.police.expect_text("HAZARDOUS")


@pytest.mark.slow
def test_a_call_never_goes_round_in_a_circle(town):
    forwarded = Caller(town, PAT, ForwardedFrom=town.fire.phone).stay_silent()
    assert forwarded.ringing == [town.police.phone]
    assert Caller(town, town.twilio.number).is_over
    assert len(town.rows("SELECT id FROM inbound_calls")) == 1


@pytest.mark.slow
def test_with_nobody_to_ring_the_line_takes_the_report(make_town):
    assert Caller(make_town(contacts={}), PAT).stay_silent().is_listened_to


@contextmanager
def failing(town, *statements):
    def refuse(_connection, _cursor, statement, *_):
        if statement.startswith(statements):
            raise sa.exc.OperationalError(statement, None, OSError("the disk has failed"))

    engine, town.worker_is_up = town.installation.database.engine, False
    sa.event.listen(engine, "before_cursor_execute", refuse)
    try:
        yield
    finally:
        sa.event.remove(engine, "before_cursor_execute", refuse)
        town.worker_is_up = True


def test_a_call_that_cannot_be_saved_is_still_put_through(town):
    with failing(town, "INSERT", "UPDATE"):
        caller = Caller(town, PAT).is_picked_up(presses="1")
    assert caller.is_talking and "Write it down" in caller.other_end.hears()
    caller.hang_up()
    assert "978-555-0150" in waiting(town)


def test_with_no_database_the_caller_is_told_to_phone(town):
    midway = Caller(town, PAT, reports_end=False).reach_the_line("2")
    midway.hears()
    with failing(town, ""):
        caller = Caller(town, PAT, reports_end=False)
        midway.say("derrame de diesel")
    assert_says(caller.hears(), "could not be saved", "dial 9 1 1", "marque el 9 1 1")
    assert "no se pudo guardar" in midway.hears() and caller.is_over and midway.is_over


@pytest.mark.slow
@on_both_databases
def test_disposal_erases_a_call_with_its_recording_and_its_messages(town):
    Caller(town, PAT).hang_up()
    town.staff().submit("Dealt with")
    caller, page = taken(town)
    page.submit("Log it", description=DIESEL)
    caller.hang_up()
    Caller(town, PAT).reach_the_line().say("", 0).leave_message(hangs_up=True)
    for number in (1, 2):
        town.fire.text(f"NO RELEASE {number}")
    town.advance(days=1)
    town.set_time("2040-03-02T10:00")
    with town.installation.writing() as tx:
        both = [release_or_404(tx, f"R-2027-000{number}") for number in (1, 2)]
        dispose(tx, both, Approval("RCB-1", tx.today), "a test")
    assert not town.rows("SELECT id FROM inbound_calls") + town.rows("SELECT id FROM attachments")
    assert "0150" not in str(town.rows("SELECT address, subject, text FROM messages"))
    page.open(page.url, status=404)


@pytest.mark.slow
def test_a_call_that_was_cleared_while_it_rang_must_still_be_logged(town):
    caller = Caller(town, PAT).stay_silent()
    town.staff().submit("Dealt with")
    caller.is_picked_up(presses="1").hang_up()
    assert "Not logged" in waiting(town)


@pytest.mark.slow
def test_a_town_with_its_own_dispatch_line_has_that_rung_and_asks_for_the_day(make_town):
    town = make_town(contacts=juniper_ford.CONTACTS, SPILLWIRE_TOWN="juniper_ford")
    caller = Caller(town, PAT).stay_silent()
    assert caller.ringing == ["+17195550190"]
    caller.is_picked_up(presses="1")
    assert "taken by dispatch" in town.district.expect_text().body
    (text,) = (each for each in town.twilio.texts if each.to == "+17195550190")
    assert "by dispatch" in town.browser().open(link_in(text.body)).submit("No spill").text

    caller = Caller(town, PAT).reach_the_line().say(f"{DIESEL} at 12 Main St").press("1")
    assert "What day" in caller.hears()
    caller.say("Yesterday.")
    assert town.release()["released_on"] == "2027-03-01"


@pytest.mark.slow
def test_the_place_is_read_from_the_few_words_that_a_dispatcher_logs(town):
    _, page = taken(town)
    page.submit("Log it", description="His truck lost 12 gal of antifreeze at 2 Mt Pleasant St")
    town.police.expect_text("Where: 2 Mt Pleasant St")


def test_a_page_for_an_unlogged_call_puts_no_words_in_the_callers_mouth(town):
    caller, _ = taken(town)
    caller.other_end_hangs_up()
    town.advance(minutes=5)
    text = town.police.expect_text("UNKNOWN", "not logged").body
    assert '"' not in text and "Photo" not in text
    assert "reporter's words" not in town.police.expect_email("not logged").text
