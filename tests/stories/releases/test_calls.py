"""Calls that no person takes: the greeting, the report by speech, and what is never lost."""

import io
import zipfile

import pytest

from service.toolkit.web.access import Role
from tests.support.fake_caller import Caller
from tests.support.town import DIESEL, MUD, assert_says, link_in, on_both_databases

PAT = "+19785550150"
AT_MAIN_ST = f"{DIESEL} at 12 Main St."


def on_the_line(town, number=PAT, key=None, **options):
    caller = Caller(town, number, **options).reach_the_line(key)
    caller.hears()
    return caller


def waiting(town):
    board = town.staff()
    return board.section("#calls") if board.page.select("#calls") else ""


def releases(town):
    return town.api("GET", "/releases")


def texts_to(person):
    return " ".join(text.body for text in person.texts())


@on_both_databases
def test_a_report_by_speech_pages_on_the_first_answer_and_asks_only_for_the_rest(town):
    caller = Caller(town, PAT)
    assert_says(caller.hears(), "9 1 1", "recorded", "español", "português", "press 9")
    assert_says(waiting(town), "978-555-0150", "On the line")
    assert caller.stay_silent().ringing == [town.fire.phone]
    assert int(caller.verb.get("timeout")) + 5 == 20

    town.advance(seconds=40)
    caller.nobody_answers().say("There's diesel running into the catch basin.")
    town.fire.expect_text("HAZARDOUS", "diesel", "978-555-0150")
    assert_says(caller.hears(), "We have your report", "alerting Fire", "Where is it?")
    assert "how many gallons" in caller.say("It's at 12 Main Street.").hears()
    assert "press 1" in caller.say("About 20.").hears()
    assert "Which company" in caller.press("1").hears()
    read_back = caller.say("Harbor Fuel.").hears()
    assert_says(read_back, "diesel", "Gallons: 20", "Place: 12 Main Street.", "drain or water")
    goodbye = caller.stay_silent().hears()
    assert_says(goodbye, "R, 2 0 2 7, 0 0 0 1", "You must confirm it in writing by Friday, March 5")

    assert caller.is_over
    town.reporter.expect_text("R-2027-0001", "/r/")
    release = town.release()
    assert (release["gallons"], release["location"]) == (20, "12 Main Street")
    assert release["facility"]["name"] == "Harbor Fuel"
    assert "978-555-0150" not in waiting(town)


def test_the_confirmation_is_required_from_the_day_on_which_the_phone_rang(town):
    town.set_time("2027-03-02T23:59:50")
    caller = on_the_line(town)
    town.advance(seconds=30)
    caller.say(AT_MAIN_ST).hang_up()
    assert town.release()["confirmation_due"] == "2027-03-05"
    assert town.obligation("confirmation")["required"] is True


@pytest.mark.parametrize(
    ("key", "tag", "recorded", "report", "read_back"),
    [
        ("1", "en-US", "recorded", AT_MAIN_ST, "Gallons: 20"),
        ("2", "es-US", "graba", "Se derramaron 20 galones de diesel en 12 Main St", "Galones: 20"),
        ("3", "pt-BR", "gravad", "Vazaram 20 galões de diesel na 12 Main St", "Galões: 20"),
    ],
)
def test_a_caller_hears_one_language_and_is_told_of_the_recording_before_any_speech(
    town, key, tag, recorded, report, read_back
):
    caller = Caller(town, PAT)
    assert not caller.is_listened_to
    greeting = len(caller.said)
    caller.reach_the_line(key)
    assert caller.is_listened_to
    assert any(recorded in words and not cut for words, _, cut in caller.said[greeting:])

    caller.say(report).wait_to_the_end()
    assert {language for _, language, _ in caller.said[greeting:]} == {tag}
    assert read_back in caller.hears()
    assert town.release()["language"] == tag[:2]
    town.fire.expect_text("HAZARDOUS spill", "diesel, 20 gal")
    everything = " ".join(words for words, _, _ in caller.said[greeting:]) + texts_to(town.reporter)
    assert (key == "1") is any(word in everything.split() for word in ("the", "your", "is"))


@pytest.mark.slow
@pytest.mark.parametrize("when", ["at the greeting", "at the question"])
def test_a_caller_who_will_not_be_recorded_is_never_listened_to_and_can_still_alert(town, when):
    caller = on_the_line(town, key="9") if "greeting" in when else on_the_line(town).press("9")
    assert not caller.is_listened_to
    caller.press("1")
    town.fire.expect_text("UNKNOWN", "chose not to be recorded", "978-555-0150")
    while not caller.is_over:
        assert not caller.is_listened_to
        caller.stay_silent()
    assert "Where is it?" in texts_to(town.reporter)


def test_the_caller_goes_on_by_text_from_where_they_hung_up(town):
    on_the_line(town).say("Diesel is leaking from a truck.").hang_up()
    assert_says(texts_to(town.reporter), "/r/", "R-2027-0001: diesel", "Where is it?")
    assert "How much" in town.reporter.text("12 Main St")
    assert town.release()["location"] == "12 Main St"
    assert "R-2027-0001" in town.reporter.text("STATUS") and len(releases(town)) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("correction", "fact", "value"),
    [
        ("14 Granite Street.", "location", "14 Granite Street"),
        ("No, it's 50 gallons.", "gallons", 50),
    ],
)
def test_what_is_read_back_can_be_put_right(town, correction, fact, value):
    caller = on_the_line(town).say(AT_MAIN_ST).press("2")
    caller.hears()
    assert str(value) in caller.press("1").say(correction).hears()
    assert town.release()[fact] == value


@pytest.mark.slow
@pytest.mark.parametrize("steps", range(8))
def test_a_hang_up_at_any_step_leaves_a_report_or_a_number_to_call_back(town, steps):
    caller = Caller(town, PAT)
    moves = [
        *(caller.stay_silent, caller.nobody_answers, lambda: caller.say("Diesel is leaking.")),
        *(lambda: caller.say("T Wharf."), caller.stay_silent, lambda: caller.press("2")),
        lambda: caller.press("1"),
    ]
    for move in moves[:steps]:
        move()
    caller.hang_up()
    if steps < 3:
        assert_says(waiting(town), "978-555-0150", "Call back")
        town.reporter.expect_text("nobody was alerted", "/report")
        town.expect_silence()
    else:
        assert "HAZARDOUS" in texts_to(town.fire) and "/r/" in texts_to(town.reporter)
        assert (town.release()["location"] == "T Wharf") is (steps > 3)


def test_a_silent_caller_is_told_that_nothing_was_reported_and_can_text_instead(town):
    assert "No spill has been reported" in Caller(town, PAT).wait_to_the_end().hears()
    town.reporter.expect_text("To report a spill, reply")
    town.expect_silence()
    assert "R-2027-0001" in town.reporter.text(DIESEL)
    town.staff().submit("Dealt with")
    assert "978-555-0150" not in waiting(town)
    assert "Dealt with by" in town.staff("/staff/board/all-calls").text


@pytest.mark.slow
def test_a_hang_up_is_followed_up_though_twilio_never_says_so(town):
    Caller(town, PAT, reports_end=False).hang_up()
    town.advance(minutes=4)
    town.reporter.expect_text("nobody was alerted")
    assert "Call back" in waiting(town)


@pytest.mark.slow
def test_words_that_arrive_after_word_of_the_end_still_page(town):
    caller = on_the_line(town)
    caller.report_end()
    caller.say(AT_MAIN_ST)
    town.fire.expect_text("HAZARDOUS")
    assert "R-2027-0001" in texts_to(town.reporter) and "978-555-0150" not in waiting(town)


def test_every_request_can_be_sent_twice(town):
    caller = on_the_line(town, repeats=True).say("mm the uh", 0.1).leave_message()
    caller.press("1").wait_to_the_end()
    assert len(releases(town)) == 1 and len(town.rows("SELECT id FROM inbound_calls")) == 1
    assert texts_to(town.fire).count("UNKNOWN spill") == 1
    assert len(town.rows("SELECT id FROM attachments")) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "confidence", "hazard_class", "is_recorded"),
    [
        (AT_MAIN_ST, None, "hazardous", False),
        (MUD, None, "nonhazardous", False),
        (MUD, 0.2, "unknown", True),
        (DIESEL, 0.2, "hazardous", True),
        ("Banana window seven of the", None, "unknown", True),
        ("Banana window seven of the", 0.95, "unknown", True),
        ("", 0.0, "unknown", True),
    ],
)
def test_what_may_have_been_misheard_pages_at_once_and_is_recorded(
    town, words, confidence, hazard_class, is_recorded
):
    caller = on_the_line(town).say(words, confidence)
    assert town.release()["hazard_class"] == hazard_class
    assert (caller.verb.tag == "Record") is is_recorded
    assert ("not understood" in texts_to(town.fire)) is is_recorded


@pytest.mark.slow
def test_an_unclear_addition_to_a_harmless_report_pages(town):
    caller = on_the_line(town).say(f"{MUD} at 12 Main St").say("I don't know.").press("2")
    town.fire.expect_nothing()
    assert caller.press("1").say("and the ah lean", 0.2).verb.tag == "Record"
    assert_says(texts_to(town.fire), "UNKNOWN", "and the ah lean")


@pytest.mark.slow
@pytest.mark.parametrize(
    "told_by", [("action", "callback"), ("ended", "callback", "action"), ("callback",), ("action",)]
)
def test_a_recording_is_kept_played_from_the_alert_and_deleted_at_twilio(town, told_by):
    caller = on_the_line(town).stay_silent().leave_message(hangs_up=True, told_by=told_by)
    town.work()
    alert, update = town.fire.texts()
    assert_says(alert.body, "UNKNOWN", "recorded", "978-555-0150")
    assert "can now be played" in update.body
    page = town.browser().open(link_in(alert.body))
    source = page.page.select_one("audio")["src"]
    assert page.client.get(source).data == caller.recording.content
    assert page.client.get(source, headers={"Range": "bytes=0-3"}).data == b"RIFF"
    assert caller.recording.is_deleted


def test_a_recording_is_for_its_own_alert_and_goes_into_the_evidence_pack(town):
    caller = on_the_line(town).say("", 0).leave_message(hangs_up=True)
    source = town.browser().open(link_in(town.fire.texts()[0].body)).page.select_one("audio")["src"]
    town.report("gasoline on T Wharf")
    other = link_in(town.fire.expect_text("gasoline").body)
    assert town.client.get(f"{other}/recordings/{source.rpartition('/')[2]}").status_code == 404

    staff = town.staff("/staff/releases/R-2027-0001")
    assert staff.client.get(staff.page.select_one("audio")["src"]).mimetype == "audio/wav"
    with zipfile.ZipFile(io.BytesIO(staff.submit("vidence pack").response.data)) as pack:
        (name,) = (each for each in pack.namelist() if each.endswith("call-1.wav"))
        assert pack.read(name) == caller.recording.content


@pytest.mark.slow
def test_twilio_keeps_a_recording_until_it_is_safely_here(town):
    caller = on_the_line(town).say("", 0)
    town.worker_is_up = False
    recording = caller.leave_message(hangs_up=True).recording
    town.worker_is_up, recording.status, recording.delete_status = True, 404, 500
    town.advance(seconds=20)
    page = town.browser().open(link_in(town.fire.texts()[0].body))
    assert "on its way" in page.text and not recording.is_deleted
    recording.status = None
    town.advance(minutes=2)
    assert page.open(page.url).page.select("audio") and not recording.is_deleted
    recording.delete_status = 204
    town.everyone_acknowledges()
    town.advance(hours=6)
    assert recording.is_deleted


@pytest.mark.slow
def test_a_recording_that_failed_still_pages(town):
    on_the_line(town).stay_silent().leave_message(
        hangs_up=True, told_by=["callback"], status="failed"
    )
    page = town.browser().open(link_in(town.fire.expect_text("UNKNOWN").body))
    assert "could not be kept" in page.text


@pytest.mark.slow
def test_other_business_alerts_nobody_unless_the_caller_presses_the_key(town):
    caller = on_the_line(town).say("When is trash pickup this week?")
    assert_says(caller.hears(), "nobody has been alerted", "press 1")
    caller.hang_up()
    assert "trash pickup" in waiting(town) and not releases(town)
    on_the_line(town).say("There's a pothole on Main Street.").press("1")
    town.fire.expect_text("UNKNOWN", "pothole")


@pytest.mark.slow
@pytest.mark.parametrize("withheld", ["anonymous", "+266696687", ""])
def test_a_withheld_number_can_report_and_is_asked_for_one(town, withheld):
    Caller(town, withheld).hang_up()
    assert "Number withheld" in waiting(town) and not town.twilio.texts
    caller = on_the_line(town, withheld).say(AT_MAIN_ST)
    town.fire.expect_text("HAZARDOUS", "No call-back number")
    assert "not a whole phone number" in caller.press("555#").hears()
    caller.press("9785550150#").wait_to_the_end()
    town.reporter.expect_text("R-2027-0001", "Wasn't you?")
    assert town.release()["reporter"]["phone"] == PAT


@pytest.mark.slow
def test_a_caller_who_cannot_be_texted_is_told_to_write_the_reference_down(town):
    caller = on_the_line(town, "+442079460958").say(AT_MAIN_ST).wait_to_the_end()
    assert "write it down: R, 2 0 2 7, 0 0 0 1" in caller.hears()
    assert all(text.to != "+442079460958" for text in town.twilio.texts)


def test_a_reporter_who_calls_again_adds_to_their_report_unless_it_is_another_spill(town):
    town.reporter.text(AT_MAIN_ST)
    town.everyone_acknowledges()
    caller = on_the_line(town).say("It's more like 100 gallons of diesel now.")
    assert "added that to your report" in caller.hears()
    caller.hang_up()
    town.fire.expect_text("UPDATE R-2027-0001", "100 gal")
    assert "978-555-0150" not in waiting(town)

    on_the_line(town).say("Is anyone coming?").hang_up()
    assert_says(waiting(town), "Called again", "Is anyone coming?")
    on_the_line(town).say("A drum of bleach has tipped over at 4 Granite Street.").hang_up()
    assert town.release("R-2027-0002")["location"] == "4 Granite Street"


@pytest.mark.slow
def test_a_reporter_can_say_that_their_second_call_is_about_a_different_spill(town):
    on_the_line(town).say(AT_MAIN_ST).hang_up()
    caller = on_the_line(town).say("Diesel is leaking from a boat.").stay_silent()
    assert "different spill, press 2" in caller.hears()
    caller.press("2")
    assert town.release("R-2027-0002")["description"] == "Diesel is leaking from a boat."


@pytest.mark.slow
def test_a_flood_of_calls_spares_the_dispatcher_and_drops_none(town):
    for _ in range(5):
        assert Caller(town, PAT).stay_silent().hang_up()
    assert len(town.reporter.texts()) == 2
    assert Caller(town, PAT).stay_silent().is_listened_to
    assert Caller(town, "+19785550177").stay_silent().ringing

    for _ in range(5):
        on_the_line(town, "anonymous").say(AT_MAIN_ST).hang_up()
    assert len(releases(town)) == 5 > len(town.fire.texts())
    town.advance(minutes=1)
    town.fire.expect_text("SUMMARY")


@pytest.mark.slow
def test_plain_answers_are_understood_in_the_callers_language(town):
    caller = on_the_line(town, key="2").say("Hay diesel en la calle.").say("No sé.").say("Unos 20.")
    caller.press("1").say("Casa.")
    release = town.release()
    assert (release["gallons"], release["facility"]["type"]) == (20, "residential")
    assert not release["location"]


@pytest.mark.slow
def test_the_doctor_says_whom_a_call_would_ring(town):
    assert "now rings 978-555-0101" in town.staff("/staff/checklist", Role.ADMIN).text


@pytest.mark.slow
def test_our_doubt_of_a_call_is_quoted_neither_as_the_callers_words_nor_as_their_address(town):
    on_the_line(town).say("Banana window seven of the", 0.2)
    assert_says(town.fire.expect_text().body, '"Banana window seven of the"', "not understood")
    ours, _, theirs = town.fire.expect_email().text.partition("In the reporter's words")
    assert "not understood" in ours and "not understood" not in theirs
    page = town.browser().open(link_in(town.reporter.expect_text("/r/").body))
    assert "went without" not in page.text


@pytest.mark.slow
def test_an_amount_in_words_is_read_and_a_slip_of_the_finger_is_asked_again(town):
    caller = on_the_line(town).say("Diesel spilled at 12 Main St.").say("Um, about fifty.")
    caller.hears()
    assert "If it is your spill" in caller.press("5").hears()
    assert "Gallons: 50" in caller.press("1").say("No company.").hears()
    assert town.release()["facility"]["name"] is None
