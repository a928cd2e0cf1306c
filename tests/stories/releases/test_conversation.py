"""Conversations as people really hold them. All words, names and places are invented."""

import pytest

from tests.support.town import MUD, assert_says, link_in, on_both_databases
from workflows.common.text import TWO_SEGMENTS, septets

PAGE = "/staff/releases/R-2027-0001"
DIESEL = "20 gallons of diesel at 12 Main St"
CARD = (
    b"BEGIN:VCARD\r\nVERSION:3.0\r\nFN:Current Location\r\n"
    b"item1.URL;type=pref:http://maps.apple.com/?ll=42.6585\\,-70.\r\n 6188&q=here\r\nEND:VCARD\r\n"
)


def count(town):
    return len(town.api("GET", "/releases"))


def talk(town, *texts):
    """Returns the last reply. Everyone has read all that came before it."""
    for words in texts:
        town.advance(seconds=61)
        town.catch_up()
        reply = town.reporter.text(words)
    return reply


def paged(town, first=DIESEL):
    talk(town, first, "MINE")
    town.everyone_acknowledges()


def to_signing(town):
    paged(town)
    return talk(town, "CONFIRM", "Put down pads", "Replaced the hose")


def assert_nobody_is_texted(town):
    town.advance(minutes=2)
    assert [each.texts() for each in (town.fire, town.police, town.dpw)] == [[]] * 3


def card(town, content=CARD, **state):
    return town.twilio.mms(town.twilio.add_media(content, "text/x-vcard", **state))


# The first reply


@pytest.mark.parametrize("place", ["12 Main St", "behind the " + "very " * 60 + "old fish shack"])
def test_the_first_reply_reads_back_in_two_segments_and_the_question_is_last_and_alone(town, place):
    first, *rest, question = town.reporter.text_for_replies(f"20 gal of diesel spilled at {place}")
    assert first.startswith("Phone dispatch now") and septets(first) <= TWO_SEGMENTS
    assert_says(first, "R-2027-0001: diesel, 20 gal", "text the correction")
    assert_says(" ".join(rest), "MassDEP", "/r/")
    assert question.count("?") == 1 and "R-2027" not in question


def test_a_webhook_that_twilio_repeats_gets_the_same_messages(town):
    first, again = (town.reporter.text_for_replies(DIESEL, MessageSid="SM1") for _ in range(2))
    assert first == again and len(first) == 3 and count(town) == 1


# Signing


def test_nothing_but_sign_and_a_name_signs(town):
    assert_says(to_signing(town), "diesel, 20 gal, 12 Main St", '"Put down pads"', "the hose")
    for words in ("Put down pads", "Called Clean Harbors", "CONFIRM", "Robert I. Smith", "SIGN"):
        assert "Nothing is signed yet" in talk(town, words)
    assert town.release()["confirmation"] is None
    assert "signed by Robert I. Smith" in talk(town, "SIGN Robert I. Smith")
    assert town.release()["confirmation"]["signed_by"] == "Robert I. Smith"


def test_a_reporter_can_back_out_and_a_late_sign_then_signs_nothing(town):
    to_signing(town)
    assert_says(talk(town, "Nevermind"), "Nothing was signed", "Fri Mar 5")
    assert "what was done to contain it" in talk(town, "SIGN Pat Doe")
    assert "what was done to contain it" in talk(town, "SIGN Pat Doe")
    assert town.release()["confirmation"] is None


@on_both_databases
def test_an_answer_can_be_changed_before_signing_and_amended_after(town):
    to_signing(town)
    assert "contain it" in talk(town, "change 1")
    assert_says(talk(town, "Boomed the drain"), '"Boomed the drain"', '"Replaced the hose"')
    talk(town, "SIGN Pat Doe")
    assert_says(talk(town, "CONFIRM"), "amends it", '"Boomed the drain"')
    talk(town, "CHANGE 2", "Trained the drivers", "SIGN Pat Doe")
    assert town.chief.expect_email("Amended")
    signed = town.rows("SELECT actions_taken, prevention FROM confirmations ORDER BY id")
    assert signed == [
        ("Boomed the drain", how) for how in ("Replaced the hose", "Trained the drivers")
    ]


def test_facts_that_change_after_the_read_back_are_read_back_again_before_signing(town):
    to_signing(town)
    town.staff(f"{PAGE}/correct").submit("Save the correction", location="9 Elm St", reason="Map")
    assert_says(talk(town, "SIGN Pat Doe"), "9 Elm St", "Nothing is signed yet")
    assert "is received" in talk(town, "SIGN Pat Doe")


def test_a_confirmation_waits_overnight_but_a_fresh_spill_is_no_answer_to_it(town):
    paged(town)
    talk(town, "CONFIRM")
    town.advance(hours=20)
    assert "happen again" in talk(town, "Put down pads")
    town.advance(hours=20)
    assert "R-2027-0002" in talk(town, "diesel spill")


@pytest.mark.parametrize(
    "words", ["PREVENTION Replaced the hose", "Replaced the hose", "We installed a shutoff valve"]
)
def test_the_prevention_part_can_follow_a_signing_with_skip(town, words):
    paged(town)
    assert "text PREVENTION" in talk(town, "CONFIRM", "Put down pads", "SKIP", "SIGN Pat Doe")
    town.advance(days=3)
    assert "now the prevention part" in talk(town, words)
    assert town.rows("SELECT prevention FROM releases") == [(words.removeprefix("PREVENTION "),)]


# News, in every state


def test_worse_news_while_confirming_reaches_responders_and_the_confirmation_resumes(town):
    paged(town)
    reply = talk(
        town, "Confirm please", "still leaking, now 200 gallons and it reached the storm drain"
    )
    town.fire.expect_text("UPDATE", "200 gal", "in drain/water")
    assert reply.endswith("what was done to contain it and clean it up?")
    talk(town, "Put down pads", "SKIP", "SIGN Pat Doe")
    assert town.rows("SELECT actions_taken, amount FROM confirmations") == [
        ("Put down pads", "200 gallons")
    ]


def test_a_photo_while_confirming_joins_the_report_and_the_confirmation_goes_on(town):
    paged(town)
    talk(town, "CONFIRM")
    photo = town.twilio.mms(town.twilio.add_media(b"a photo"))
    assert town.reporter.text("", **photo).endswith("clean it up?")
    assert len(town.rows("SELECT id FROM photos")) == 1
    assert "happen again" in talk(town, "Put down pads")


def stand_down(town):
    town.fire.text("stand down")


def remind(town):
    town.advance(to="2027-03-04 09:05")
    assert "Reply CONFIRM" in town.reporter.texts()[-1].body


def sign(town):
    talk(town, "CONFIRM", "Put down pads", "Replaced the hose", "SIGN Pat Doe")


@pytest.mark.parametrize("event", [stand_down, remind, sign])
def test_an_all_clear_joins_the_report_and_pages_nobody(town, event):
    paged(town)
    event(town)
    assert "Added to R-2027-0001" in talk(town, "The diesel is all cleaned up now, thanks")
    assert_nobody_is_texted(town)
    assert count(town) == 1
    assert "all cleaned up" in town.fire.emails()[-1].text


@pytest.mark.parametrize(
    "words", ["now 200 gallons", "it has reached the brook", "there is diesel coming out again"]
)
def test_worse_news_after_a_stand_down_pages_again(town, words):
    paged(town)
    stand_down(town)
    assert talk(town, words).startswith("Phone dispatch now")
    for body in (town.fire, town.police, town.dpw):
        body.expect_text("HAZARDOUS spill R-2027-0001", words, "Reply ACK")
    assert count(town) == 1


def test_worse_news_of_last_weeks_spill_is_texted_and_not_only_mailed(town):
    paged(town)
    town.advance(days=5)
    talk(town, "it's still leaking")
    town.fire.expect_text("UPDATE R-2027-0001", "still leaking")


def test_a_trivial_aside_texts_nobody_and_holds_up_no_news(town):
    paged(town)
    talk(town, "I'll be here until six")
    assert town.fire.texts() == [] and town.release()["facility"]["name"] is None
    town.reporter.text("now 90 gallons")
    town.fire.expect_text("90 gal", "until six")


def test_spill_in_capitals_is_a_new_report_and_a_joined_text_says_how_to_make_one(town):
    paged(town)
    assert_says(talk(town, "diesel all over"), "Added to R-2027-0001", "text SPILL, then what")
    assert "R-2027-0002: diesel, 45 SOUTH ST" in talk(town, "SPILL DIESEL AT 45 SOUTH ST")


def test_among_two_reports_a_text_joins_the_one_that_it_names(town):
    talk(town, DIESEL, "paint spilled at 30 Broadway")
    assert "Added to R-2027-0001" in talk(town, "the diesel has reached the drain")
    assert town.release("R-2027-0002")["materials"] == ["paint"]


def test_a_question_is_kept_for_a_person_and_status_is_understood_politely(town):
    paged(town)
    assert "978-546-3525" in talk(town, "when are they coming?")
    assert_says(town.staff().section("#other-texts"), "R-2027-0001", "when are they coming?")
    assert_says(talk(town, "status please"), "Fire: acknowledged", "diesel, 20 gal")


# Places


def test_a_firm_given_as_the_place_is_kept_and_matched(town):
    town.staff("/staff/facilities/new").submit("Save", name="Cape Ann Fuel Co", type="industrial")
    talk(town, "oil spill", "Cape Ann Fuel Co")
    town.fire.expect_text("Where: Cape Ann Fuel Co")
    release = town.release()
    assert release["facility_id"] and release["materials"] == ["oil"]


@pytest.mark.parametrize(
    "words", ["42.6585, -70.6188", "https://maps.google.com/?q=42.6585,-70.6188", None]
)
@pytest.mark.parametrize("is_first", [False, True])
def test_a_shared_location_is_the_place_before_or_after_the_words(town, words, is_first):
    def share():
        return town.reporter.text(words or "", **({} if words else card(town)))

    if is_first:
        assert "Nobody was alerted" in share()
    reply = town.reporter.text("diesel spill")
    assert "Where is it?" not in (reply if is_first else share())
    release = town.release()
    assert (release["latitude"], release["longitude"]) == (42.6585, -70.6188)
    assert "42.65850,-70.61880" in town.fire.texts()[-1].body
    assert town.rows("SELECT id FROM photos") == [] and count(town) == 1
    assert "none is waiting" in town.staff().section("#other-texts")


def test_a_card_that_holds_no_place_is_said_so_and_the_question_comes_back(town):
    town.reporter.text("diesel spill")
    town.reporter.text("", **card(town, b"BEGIN:VCARD\r\nFN:Pat Doe\r\nEND:VCARD"))
    town.reporter.expect_text("could not read a place", "Where is it?")
    talk(town, "the old cannery")
    assert town.release()["location"] == "the old cannery"


# Whose spill


@pytest.mark.parametrize(
    "words",
    [
        "I saw it happen from my car",
        "It's the neighbor's",
        "We noticed our tank leaking",
        "yes",
        "no",
    ],
)
def test_only_a_keyword_settles_whose_spill_it_is(town, words):
    assert talk(town, DIESEL, words).endswith("Reply MINE or SAW.")
    assert town.release()["reporter"]["responsible"] is None and count(town) == 1


def test_we_noticed_is_not_taken_for_a_bystander(town):
    talk(town, "We noticed the fryer oil tank leaking, 5 gallons at 8 Dock Sq")
    assert town.release()["confirmation_due"] == "2027-03-05"


def test_it_wasnt_me_with_worse_news_is_an_update_and_cuts_nobody_off(town):
    town.fill_in_form(reporter_phone=town.reporter.phone)
    talk(town, "It wasn't me that spilled it, but it is getting bigger")
    town.fire.expect_text("UPDATE", "getting bigger")
    assert town.rows("SELECT unproven, disowned_at FROM correspondents") == [(True, None)]


# Strangers


@pytest.mark.parametrize("words", ["What is this?", "??", "What spill?"])
def test_a_strangers_puzzled_reply_proves_nothing_and_is_shown_the_way_out(town, words):
    town.fill_in_form(MUD, location="Visit evil.example", reporter_phone=town.reporter.phone)
    reply = talk(town, words)
    assert_says(reply, "Someone gave your number", "reply WRONG NUMBER")
    assert "evil" not in reply + talk(town, "STATUS") and count(town) == 1
    town.advance(days=30)
    assert len(town.reporter.texts()) == 3


@pytest.mark.parametrize("before", ["What is this?", "MINE", "CONFIRM"])
def test_the_way_out_works_whatever_was_said_before(town, before):
    town.fill_in_form(MUD, reporter_phone=town.reporter.phone)
    assert "will not text you" in talk(town, before, "wrong number")
    town.advance(days=30)
    town.reporter.expect_nothing()
    assert "no such report" in town.reporter.text("STATUS")


# Responders


@pytest.mark.parametrize("words", ["Diesel contained, clearing the scene", "Spill cleaned up"])
def test_a_responders_all_clear_hours_later_is_a_note(town, words):
    paged(town)
    town.advance(hours=5)
    assert "Noted on R-2027-0001" in town.fire.text(words)
    assert count(town) == 1 and words in town.staff(PAGE).text
    assert "R-2027-0002" in town.fire.text("diesel leaking from a truck")


def test_worse_facts_in_a_responders_note_reach_the_other_bodies(town):
    paged(town)
    assert "Noted" in town.police.text("more like 300 gallons, it's in the catch basin")
    town.fire.expect_text("UPDATE", "300 gal", "in drain/water")


def test_ack_takes_several_numbers_and_says_which_it_could_not(town):
    for words in ("diesel", "paint", "bleach"):
        town.report(words)
    reply = town.fire.text("ACK 1 2 9")
    assert_says(
        reply, "NOT acknowledged: 9", "R-2027-0001 acknowledged", "R-2027-0002 acknowledged"
    )
    stages = [town.stages(f"R-2027-000{n}")["fire"] for n in (1, 2, 3)]
    assert stages == ["acknowledged", "acknowledged", "sent"]


def test_staff_see_every_text_and_its_reply_but_not_the_private_link(town):
    link = link_in(talk(town, DIESEL))
    talk(town, "CONFIRM", "Put down pads", "LATER")
    page = town.staff(PAGE).follow("whole timeline").section("#texts")
    assert_says(page, DIESEL, "Put down pads", "LATER", "Nothing was signed")
    assert link not in page
