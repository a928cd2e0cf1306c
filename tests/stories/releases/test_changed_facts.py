"""A corrected fact reaches the signed confirmation, the chasing letter and the people concerned."""

import io
import re

import pytest

from service.releases import issued_papers
from service.town.facilities.changes import add_facility
from tests.stories.releases.test_confirmation import PAGE, SCAN, SIGNED, words_in
from tests.support.town import DIESEL, MUD, assert_says, link_in, on_both_databases
from workflows.town.profile import FacilityType

pytestmark = pytest.mark.slow

BOX = "PO Box 7, Gloucester MA"


def correct(town, **typed):
    form = town.staff(f"{PAGE}/correct")
    return form.submit("Save the correction", reason="Mrs Quill told us", **typed)


def flags(town):
    return [words for (words,) in town.rows("SELECT words FROM issued_papers WHERE words <> ''")]


def confirm(town, reference="R-2027-0001", **said):
    town.api("POST", f"/releases/{reference}/confirmation", SIGNED | said)


def amend(town, **typed):
    link = link_in(town.reporter.text("STATUS"))
    town.browser().open(f"{link}/confirm").submit("Sign", **SIGNED | typed)


def paper(desk, status=200, scan=SCAN, **typed):
    typed = {"signed_by": "Pat Doe", "received_on": "2027-03-02"} | typed
    return desk.submit("Record it", status, scan=(io.BytesIO(scan), "scan.pdf"), **typed)


def letter(town, **typed):
    return words_in(town.staff(PAGE).submit("Print a chasing letter", **typed).response.data)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"amount": "200 gallons"}, "Amount: “20 gallons” then, “200 gallons” now"),
        ({"location": "9 Wharf Rd"}, "Place: “12 Main St” then, “9 Wharf Rd” now"),
        ({"materials": "gasoline"}, "Material: diesel then, gasoline now"),
        ({"notified_at": "2027-02-22T09:00"}, "Received: “on time” then, “late” now"),
    ],
)
def test_a_correction_flags_the_signed_confirmation_with_both_values(town, typed, said):
    town.report()
    confirm(town)
    desk = correct(town, **typed)
    assert_says(desk.section("#outdated"), said, "Tell Pat Doe, Select Board, DPW and Fire Chief")
    assert said in town.staff().text


@on_both_databases
def test_an_outdated_confirmation_says_so_wherever_it_is_read_until_it_is_amended(town):
    reporter = town.fill_in_form(MUD).follow("Confirm in writing").submit("Sign", **SIGNED)
    responder = link_in(town.chief.emails()[-1].text)
    desk = town.staff(PAGE).submit("Save the class", hazard_class="hazardous")
    assert "Class: “nonhazardous” then, “hazardous” now" in desk.section("#outdated")
    assert town.release()["flags"][0]["needs_action"]
    page = reporter.url
    for reader in (desk, reporter.open(page), town.browser().open(responder)):
        assert "No longer matches the record" in reader.text
        printed = words_in(reader.follow("confirmation.pdf").response.data)
        assert_says(printed, "NOT CURRENT", "the class", "Nonhazardous", "Pat Doe")
    original = desk.open(PAGE).follow("As it was sent").response
    assert "OUTDATED-" in original.headers["Content-Disposition"]

    reporter.open(page).follow("Amend it").submit("Sign", signed_by="Pat Doe")
    assert flags(town) == []
    assert "REPLACED" in words_in(desk.open(PAGE).follow("confirmation.pdf").response.data)


def test_the_ordinary_course_flags_nothing(town):
    town.report()
    confirm(town)
    amend(town, amount="40 gallons")
    correct(town, location="12 MAIN ST.", amount="40 gal", reporter_name="Pat")
    town.staff(PAGE).submit("Name them", name="Harbor Fuel")
    assert town.rows("SELECT * FROM journal_entries WHERE kind = 'paper_outdated'") == []


def test_a_confirmation_from_before_facts_were_recorded_is_compared_as_signed(town, monkeypatch):
    town.report()
    with monkeypatch.context() as earlier_version:
        earlier_version.setattr(issued_papers, "review", lambda tx, release: None)
        confirm(town)
        correct(town, amount="50 gallons")
    correct(town, amount="200 gallons")
    assert "“20 gallons” then, “200 gallons” now" in flags(town)[0]


def test_the_reporter_hears_of_a_correction_in_office_hours_and_not_its_reason(town):
    town.report(MUD)
    confirm(town)
    town.advance(to="2027-03-02 21:00")
    town.catch_up()
    correct(town, location="9 Wharf Rd", amount="30 gallons")
    town.reporter.expect_nothing()
    town.advance(to="2027-03-03 08:00")
    said = town.reporter.expect_text("the place and the amount", "30 gal", "no longer matches").body
    assert "Quill" not in said and "Wharf" not in said


def test_a_correction_that_calls_for_the_state_is_not_kept_for_the_morning(town):
    town.report("2 gal of diesel on the pavement")
    town.everyone_acknowledges()
    town.advance(to="2027-03-02 21:00")
    correct(town, amount="200 gallons")
    town.reporter.expect_text("200 gal", "MassDEP")


def test_a_correction_texts_nobody_without_consent_and_no_party_of_a_witnesss_words(town):
    town.fill_in_form(
        MUD, reporter_phone=town.reporter.phone, wants_texts="", reporter_responsible="no"
    )
    owner = town.stranger("0160")
    town.staff(PAGE).submit("Name them", name="Harbor Works", phone=owner.phone)
    owner.catch_up()
    correct(town, description=f"{MUD} by my porch")
    assert owner.texts() == town.reporter.texts() == []
    correct(town, location="7 Elm St")
    assert "Elm" not in owner.expect_text("the place").body


def test_correcting_the_time_of_a_logged_call_tells_the_person_chased_once(town):
    town.report(MUD, notified_at="2027-03-02T09:00")
    town.catch_up()
    desk = correct(town, notified_at="2027-03-01T09:00")
    town.reporter.expect_text("deadline", "has changed", "due by the end of Thu Mar 4")
    assert_says(desk.text, "is queued for 978-555-0150", "from Fri Mar 5, 2027 to Thu Mar 4, 2027")


def test_staff_are_told_when_nobody_can_be_told_of_a_new_deadline(town):
    town.report(MUD, notified_at="2027-03-02T09:00", reporter={})
    said = correct(town, notified_at="2027-03-01T09:00").section("[role=status], .alert")
    assert_says(said, "No message could tell", "Thu Mar 4")


def test_a_closure_that_moves_the_deadline_tells_the_person_chased(town):
    town.report(MUD)
    town.catch_up()
    calendar = town.staff("/staff/calendar")
    token = calendar.page.select_one("[name=csrf_token]")["value"]
    calendar.client.post(
        calendar.url, data={"day": "2027-03-04", "reason": "Snow", "csrf_token": token}
    )
    town.work()
    town.reporter.expect_text("has changed", "Mon Mar 8")


def test_a_change_of_who_is_chased_is_told_to_both(town):
    town.report(MUD)
    town.catch_up()
    owner = town.stranger("0160")
    town.staff(PAGE).submit("Name them", name="Harbor Works", phone=owner.phone)
    owner.expect_text("responsible", "Fri Mar 5")
    assert "Harbor" not in town.reporter.expect_text("no longer asked").body

    town.report(MUD, reporter={"phone": owner.phone, "responsible": False})
    owner.catch_up()
    form = town.staff("/staff/releases/R-2027-0002/correct")
    form.submit("Save the correction", reason="It is theirs", reporter_responsible="yes")
    owner.expect_text("now asks you", "R-2027-0002", "Fri Mar 5")


@pytest.mark.parametrize("way", ["api", "form"])
def test_a_call_logged_from_last_week_is_not_told_to_phone_dispatch(town, way):
    if way == "api":
        assert "Phone dispatch" not in town.report(notified_at="2027-02-23T10:00")["advice"]
    else:
        typed = {"description": DIESEL, "reporter_phone": town.reporter.phone, "via": "phone"}
        town.staff("/staff/log").submit("Log it", notified_at="2027-02-23T10:00", **typed)
    town.advance(hours=1)
    (receipt,) = (text.body for text in town.reporter.texts() if "your spill report" in text.body)
    assert "dispatch now" not in receipt + town.browser().open(link_in(receipt)).text
    town.report(notified_at="2027-03-02T10:50")
    town.reporter.expect_text("Phone dispatch now")


def test_a_letter_asks_for_a_mailing_address_and_never_goes_to_the_site(town):
    town.report(MUD, reporter={"name": "Pat Doe"})
    desk = town.staff(PAGE).submit("Save the note", note="Mrs Quill saw it")
    assert "No mailing address is known" in desk.submit("Print a chasing letter", 422).text
    assert town.rows("SELECT * FROM links WHERE holder = 'letter'") == []
    printed = letter(town, letter_address=BOX)
    assert f"Pat Doe {BOX} On Tue Mar 2" in printed and "Quill" not in printed
    assert link_in(letter(town)) == link_in(printed)
    letter(town, letter_address="4 High St")
    town.browser().open(link_in(printed), 404)
    assert flags(town) == []


def test_a_letter_does_not_name_a_reporter_who_may_be_a_witness(town):
    town.fill_in_form(MUD, reporter_name="Kit Quill", facility_name="Harbor Works")
    printed = letter(town, letter_address=BOX)
    assert f"Harbor Works {BOX}" in printed and "Quill" not in printed


def test_a_letter_is_flagged_when_its_deadline_or_address_changes_until_another_is_printed(town):
    town.report(MUD, notified_at="2027-03-02T09:00", reporter={})
    town.staff(PAGE).submit("Name them", name="Harbor Works", address=BOX)
    first = letter(town)
    correct(town, notified_at="2027-03-01T09:00")
    assert_says(flags(town)[0], "Due: Fri Mar 5, 2027 then, Thu Mar 4, 2027 now", "Harbor Works")
    town.staff(PAGE).submit("Name them", address="4 High St")
    assert "Mailing address" in flags(town)[0]
    town.browser().open(link_in(first), 404)
    assert_says(letter(town), "4 High St", "Thu Mar 4")
    assert flags(town) == []
    town.staff(PAGE).submit("Waive it", why="Seen to")
    assert "is not owed" in flags(town)[0]


def test_a_letter_needs_no_flag_when_its_holder_is_told_by_text_or_answers_it(town):
    town.report(MUD, notified_at="2027-03-02T09:00")
    letter(town, letter_address=BOX)
    correct(town, notified_at="2027-03-01T09:00")
    desk = town.staff(PAGE).submit("Waive it", why="Seen to")
    paper(desk.submit("Take back the waiver", reason="A slip"))
    assert town.rows("SELECT * FROM journal_entries WHERE kind = 'paper_outdated'") == []


def test_the_same_scan_with_other_details_is_refused_and_with_the_same_is_not_called_recorded(town):
    town.report(MUD)
    desk = paper(town.staff(PAGE))
    assert "recorded already, so nothing was changed" in paper(desk).text
    assert_says(paper(desk, 422, signed_by="Sam Roe").text, "on file already", "Pat Doe")
    assert town.rows("SELECT signed_by FROM confirmations") == [("Pat Doe",)]


def test_set_the_facility_keeps_the_chosen_type_whatever_becomes_of_the_match(town):
    with town.installation.writing() as tx:
        add_facility(tx, "a test", name="Harbor Fuel", type=FacilityType.MUNICIPAL, address="")
    assert town.report(MUD, facility={"name": "Harbor Fuel"})["facility_id"]
    desk = town.staff(PAGE)
    desk.submit("Save the facility", facility_name="Town Yard", facility_type="municipal")
    assert town.release()["facility"] == {"name": "Town Yard", "type": "municipal"}
    desk.submit("Save the facility", facility_name="")
    assert town.release()["facility"] == {"name": None, "type": "municipal"}
    assert "nothing was changed" in desk.post_again().text


def test_an_action_that_changes_nothing_says_so(town):
    town.report(reporter={"responsible": False})
    desk = town.staff(PAGE)
    assert "acknowledged already" in desk.submit("Reached Fire by radio").post_again().text
    assert "called off already" in desk.submit("Stand down").post_again().text
    assert "nothing was changed" in desk.submit("Name them", name="Tern").post_again().text
    desk.submit("Waive it", why="Gone")
    desk.follow("State and federal calls")
    for agency in [each["value"] for each in desk.page.select("#agency option")]:
        desk.submit("No call is needed", agency=agency)
    assert "closed already" in desk.submit("Close the release", close_reason="x").post_again().text
    assert "open already" in desk.submit("Reopen the release", reopen_reason="x").post_again().text
    town.report(MUD)
    second = town.staff("/staff/releases/R-2027-0002")
    assert "Nothing was queued" in second.submit("Send the notices now").post_again().text


@pytest.mark.parametrize("bounces", ["before", "after"])
def test_a_hand_over_never_texts_the_desk_after_the_release_is_closed(town, bounces):
    town.report(MUD)
    link = link_in(town.reporter.expect_text().body)
    town.staff(PAGE).submit("Send the notices now")
    town.advance(to="2027-03-02 19:00")
    town.catch_up()
    town.browser().client.post(f"{link}/not-me")
    town.work()
    email = town.dpw.expect_email("Please take over")
    if bounces == "before":
        town.email_events(email, "bounce")
    town.staff(PAGE).submit("Waive it", why="Gone").submit("Close the release", close_reason="Gone")
    if bounces == "after":
        town.email_events(email, "bounce")
    town.advance(days=3)
    assert [text.body for text in town.dpw.texts() if "take over" in text.body] == []


def test_a_hand_over_that_is_waiting_is_dropped_once_someone_can_be_chased(make_town):
    town = make_town(contacts={"dpw": ("dpw", "0104", "sms", 1)})
    town.report(MUD)
    town.advance(to="2027-03-02 19:00")
    town.browser().client.post(f"{link_in(town.reporter.expect_text().body)}/not-me")
    town.staff(PAGE).submit("Name them", name="Harbor Works", phone=town.stranger("0160").phone)
    town.advance(days=1)
    assert [text.body for text in town.dpw.texts() if "take over" in text.body] == []


def test_a_reprinted_confirmation_keeps_the_notice_and_deadline_that_were_signed_for(town):
    town.report()
    confirm(town)

    def printed():
        words = words_in(town.staff(PAGE).follow("confirmation.pdf").response.data)
        return words, re.findall(r"(?:Due|Notice given) .{20}", words)

    _, signed = printed()
    correct(town, notified_at="2027-02-16T09:00", location="9 Elm St")
    words, reprinted = printed()
    assert reprinted == signed and len(signed) == 2
    assert_says(words, "NOT CURRENT", "Printed again", "received on time")
