"""Texts that could be taken for the wrong thing."""

import pytest

from tests.support.town import CONTACTS, MUD, assert_says

pytestmark = pytest.mark.slow

DIESEL_AT_12 = "diesel spill at 12 Main St"


def count(town):
    return len(town.api("GET", "/releases"))


def test_the_list_of_open_pages_takes_an_unknown_material_and_tells_a_drill_apart(town):
    town.report("something is leaking from a truck")
    town.staff("/staff/drills").submit("Send a drill")
    assert "Reply ACK D1" in town.fire.texts()[-1].body
    assert_says(town.fire.text("ACK"), "ACK 1 for R-2027-0001 (unknown", "ACK D1 for D-2027-0001")
    assert "D-2027-0001 acknowledged" in town.fire.text("ack d1")
    assert "R-2027-0001 acknowledged" in town.police.text("ack 1")


def test_a_bare_call_off_or_a_count_of_engines_never_picks_among_several_spills(town):
    town.report()
    town.fire.text("stand down")
    town.report("500 gal of gasoline")
    assert "Nothing was changed" in town.fire.text("NO RELEASE")
    town.report("paint")
    assert "Nothing was acknowledged" in town.police.text("ACK 2 engines responding")


@pytest.mark.parametrize("answers", [[], ["Swept it up"], ["Swept it up", "A silt fence"]])
def test_a_hazard_named_while_confirming_alerts_and_signs_nothing(town, answers):
    for words in ("we spilled mud at 12 Main St", "CONFIRM", *answers):
        town.reporter.text(words)
    assert "Phone dispatch now" in town.reporter.text("wait, diesel is leaking from the digger")
    town.police.expect_text("diesel")
    town.reporter.text("what do you mean?")
    assert town.obligation("confirmation")["state"] == "open"


def test_a_confirmation_that_names_a_hazard_is_flagged_for_staff(town):
    town.report(MUD)
    signed = {"signed_by": "Pat Doe", "actions_taken": "Put pads on the diesel"}
    town.api("POST", "/releases/R-2027-0001/confirmation", signed)
    assert "Check the class" in town.staff().section("#new")


@pytest.mark.parametrize("words", ["Also Diesel Fuel", "Hydraulic Oil Too", "Diesel Fuel"])
def test_a_hazard_is_not_taken_for_the_companys_name(town, words):
    town.reporter.text("we spilled 3 gallons of milk at 4 Main St")
    assert "Which company" in town.reporter.text("MINE")
    town.reporter.text(words)
    town.police.expect_text("HAZARDOUS")


def test_a_new_spill_from_someone_whose_page_is_open_alerts(town):
    town.report()
    assert "R-2027-0002" in town.select_board.text("heating oil pouring out at 40 Granite St")


def test_a_responders_news_from_the_scene_pages_nobody_again(paged):
    paged.report()
    paged.fire.text("ACK")
    assert "Noted" in paged.fire.text("On scene, diesel is contained")
    assert "reply only STAND DOWN 1" in paged.fire.text("Stand down, no diesel found")
    paged.police_backup.text("ACK R-2027-0001 on the way to the diesel")
    assert count(paged) == 1
    assert "R-2027-0002" in paged.fire.text("diesel at 90 Thatcher Rd")


def test_a_responder_who_reports_has_their_answers_taken(town):
    town.report()
    town.dpw.text("SPILL hydraulic oil from the loader")
    town.dpw.text("40 Granite St")
    assert town.release("R-2027-0002")["location"] == "40 Granite St"


def test_a_reporters_late_words_about_their_own_spill_page_nobody_again(town):
    town.reporter.text(DIESEL_AT_12)
    town.fire.text("stand down")
    town.reporter.text("about 2 gallons of diesel")
    town.advance(days=2)
    town.reporter.text("R-2027-0001 we cleaned up the diesel on Tuesday")
    assert count(town) == 1 and town.release()["gallons"] == 2


def test_another_number_in_the_same_street_hours_later_is_another_spill(town):
    town.reporter.text(DIESEL_AT_12)
    town.advance(hours=5)
    assert "R-2027-0002" in town.reporter.text("diesel tank burst at 210 Main St")


def test_a_real_address_replaces_a_guessed_place(town):
    for words in ("oil spill", "let me look", "40 Granite St"):
        town.reporter.text(words)
    assert town.release()["location"] == "40 Granite St"


def test_a_slip_about_whose_spill_it_is_can_be_put_right_for_an_hour(town):
    for person, minutes in ((town.reporter, 5), (town.stranger("0160"), 61)):
        person.text("we spilled mud at 4 Main St")
        person.text("MINE")
        town.advance(minutes=minutes)
        assert ("only DPW can change" in person.text("SAW")) == (minutes > 60)
    assert town.release()["confirmation_due"] is None
    assert town.release("R-2027-0002")["confirmation_due"] == "2027-03-05"


def test_a_typed_number_that_replies_wrong_number_is_left_alone(town):
    town.fill_in_form(MUD, reporter_phone=town.reporter.phone)
    town.reporter.catch_up()
    assert "sorry" in town.reporter.text("wrong number, I didn't report anything")
    town.advance(days=25)
    town.reporter.expect_nothing()


def test_a_bundled_report_gets_its_place_and_its_hazard_to_a_phone(town):
    for n in range(10):
        town.stranger(f"02{n:02}").text("oil slick in the harbor")
    town.reporter.text("something is leaking from a truck")
    town.advance(minutes=1)
    town.catch_up()
    town.reporter.text("40 Granite St")
    town.select_board.expect_text("40 Granite St")
    town.advance(seconds=5)
    town.reporter.text("it is gasoline, going in the drain")
    town.select_board.expect_text("HAZARDOUS spill R-2027-0011", "gasoline")


@pytest.mark.parametrize("hours", [1, 480])
def test_changing_one_contact_revives_no_other_bodys_old_alert(make_town, hours):
    town = make_town(contacts={key: row for key, row in CONTACTS.items() if key != "police"})
    town.report("diesel on the asphalt", reporter={"responsible": False})
    town.fire.text("ACK")
    town.advance(hours=hours)
    town.catch_up()
    town.add_contact("health", "health", "0107", "sms", 1)
    town.work()
    town.advance(hours=1)
    town.expect_silence()


def test_a_driver_with_something_to_report_is_no_away_message(town):
    assert "R-2027-0001" in town.reporter.text("I'm driving and the truck ahead is losing its load")


def test_a_different_hazard_from_someone_whose_page_is_open_alerts(town):
    town.report()
    assert "Noted" in town.police.text("some antifreeze in it too")
    assert "R-2027-0002" in town.select_board.text("sewage coming out of the manhole")


@pytest.mark.parametrize("call_off", ["stand down", "no release"])
def test_worse_news_after_a_call_off_pages_again(town, call_off):
    reporter = town.fill_in_form()
    town.fire.text(call_off)
    town.advance(minutes=5)
    town.catch_up()
    reporter.follow("Add or correct").submit("Save", text="500 gallons of gasoline pouring out")
    town.police.expect_text("HAZARDOUS", "500 gal", "Reply ACK")
    assert "Phone dispatch now" in reporter.text


def test_a_client_with_no_nonce_can_report_the_same_words_again_later(town):
    for hours in (0, 0, 1):
        town.advance(hours=hours)
        town.client.post("/report", data={"description": "oil sheen in the harbor"})
    assert count(town) == 2


def test_fire_can_stand_down_a_spill_that_it_already_knew_of(paged):
    paged.report(already_told=["fire"])
    assert "has not been paged" in paged.police_backup.text("ACK 1")
    assert "is stood down" in paged.fire.text("STAND DOWN")


def test_a_summary_is_acknowledged_by_the_number_of_a_report_in_it(town):
    for n in range(4):
        town.fill_in_form(f"oil {n}")
    town.advance(minutes=1)
    assert "S-2027-0001 acknowledged" in town.fire.text("ACK 4")
