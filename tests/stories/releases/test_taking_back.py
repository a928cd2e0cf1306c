"""Every entry on a release can be taken back with a reason, and what rested on it follows."""

import pytest
import sqlalchemy as sa

from service.toolkit.web.access import Role
from tests.stories.releases.test_changed_facts import BOX, amend, confirm, flags, letter, paper
from tests.stories.releases.test_confirmation import PAGE, reminder_days, words_in
from tests.support.town import LADDER, MUD, assert_says, link_in, on_both_databases

WHY = {"reason": "Mrs Quill says otherwise"}


@on_both_databases
def test_a_paper_confirmation_is_voided_by_a_new_row_and_everything_follows(town):
    town.report(MUD)
    link = link_in(town.reporter.expect_text().body)
    town.advance(to="2027-03-03 10:00")
    desk = paper(town.staff(PAGE), prevention="A silt fence")
    desk.submit("Close the release", close_reason="Swept")
    assert town.release()["retain_until"] == "2030-03-03"
    town.catch_up()

    desk.submit("Take back the confirmation", 422).submit("Take back the confirmation", **WHY)
    assert_says(desk.text, "The confirmation is void", "Reopened")
    assert "Void Signed by Pat Doe" in town.staff(f"{PAGE}/confirmation").text
    assert "taken back or changed already" in desk.post_again(422).text
    for office in (town.select_board, town.dpw, town.chief):
        assert "Quill" not in office.expect_email("Taken back", "owed again").text
    town.reporter.expect_text("taken back", "due by the end of Fri Mar 5")
    release = town.release()
    assert (release["confirmation"], release["retain_until"]) == (None, "2030-03-02")
    assert town.obligation("confirmation")["state"] == "open"
    record = words_in(desk.open(f"{PAGE}/record.pdf").response.data)
    assert "Not yet received" in record and "silt fence" not in record
    assert "VOID" in words_in(desk.open(PAGE).follow("confirmation.pdf").response.data)
    assert "VOID-" in desk.open(PAGE).follow("scan.pdf").response.headers["Content-Disposition"]
    assert "Confirm in writing" in town.browser().open(link).text
    assert reminder_days(town, town.reporter, 2) == ["03-04", "03-05"]
    for change in (
        "UPDATE confirmation_voidings SET reason = ''",
        "DELETE FROM confirmation_voidings",
    ):
        with pytest.raises(sa.exc.IntegrityError), town.installation.writing() as tx:
            tx.session.execute(sa.text(change))

    town.catch_up()
    paper(desk.open(PAGE), signed_by="Sam Roe")
    assert town.chief.expect_email("Sam Roe").subject.startswith("Written confirmation")
    assert "Signed by Sam Roe" in town.browser().open(link).text


def test_a_confirmation_taken_back_before_it_has_gone_reaches_nobody(town):
    town.report(MUD, reporter={"responsible": False})
    town.worker_is_up = False
    paper(town.staff(PAGE)).submit("Take back the confirmation", **WHY)
    town.worker_is_up = True
    town.work()
    town.expect_silence()
    assert town.obligation("confirmation")["state"] == "cancelled"


@pytest.mark.slow
def test_taking_back_an_amendment_leaves_the_first_standing_and_compared(town):
    town.report()
    confirm(town)
    amend(town, amount="200 gallons", signed_by="Sam Roe")
    town.catch_up()
    town.staff(PAGE).submit("Take back the confirmation (2)", **WHY)
    town.chief.expect_email("Sam Roe", "signed by Pat Doe", "stands")
    assert town.obligation("confirmation")["state"] == "met"
    assert "“20 gallons” then, “200 gallons” now" in flags(town)[0]


@pytest.mark.slow
def test_a_party_taken_back_is_told_loses_every_link_and_the_reporter_is_asked_again(town):
    town.report(MUD)
    owner = town.stranger("0160")
    desk = town.staff(PAGE).submit("Name them", name="Harbor Works", phone=owner.phone, address=BOX)
    links = link_in(owner.expect_text().body), link_in(letter(town))
    town.catch_up()
    desk.submit("Take back the naming of Harbor Works", **WHY)
    said = owner.expect_text("no longer recorded as responsible").body
    assert "http" not in said and "Quill" not in said
    for link in links:
        town.browser().open(link, 404)
    town.reporter.expect_text("now asks you", "Fri Mar 5")
    assert flags(town) == []
    assert reminder_days(town, owner, 3) == []

    desk.submit("Name them", name="Harbor Works", phone=owner.phone)
    town.browser().open(link_in(owner.expect_text("responsible").body))


@pytest.mark.slow
def test_a_party_who_never_heard_hears_nothing_and_a_stale_page_takes_back_no_other(town):
    town.report(MUD, reporter={"responsible": False})
    town.worker_is_up = False
    first = town.stranger("0160")
    stale = town.staff(PAGE).submit("Name them", name="First", phone=first.phone)
    stale.follow("Name the responsible party")
    town.staff(PAGE).submit("Name them", name="Second", phone="")
    stale.submit("Take back the naming of First", 422, **WHY)
    town.worker_is_up = True
    town.work()
    first.expect_nothing()
    town.staff(PAGE).submit("Take back the naming of Second", **WHY)
    assert town.release()["confirmation_due"] is None


@pytest.mark.slow
def test_a_withdrawn_partys_confirmation_is_flagged_and_kept_from_the_next_party(town):
    town.report(MUD, reporter={"responsible": False})
    first, second = town.stranger("0160"), town.stranger("0161")
    desk = town.staff(PAGE).submit("Name them", name="First", phone=first.phone)
    form = town.browser().open(link_in(first.expect_text().body) + "/confirm")
    form.submit("Sign", signed_by="Olu Ade", description="Our hose", actions_taken="Swept")
    desk.open(PAGE).submit("Take back the naming", **WHY)
    assert "Responsible party: “First” then, none now" in flags(town)[0]
    desk.submit("Name them", name="Second", phone=second.phone)
    page = town.browser().open(link_in(second.text("STATUS")))
    assert "Olu" not in page.text and "Our hose" not in page.text


@pytest.mark.slow
def test_a_waiver_is_told_and_so_is_its_taking_back(town):
    town.report(MUD)
    town.catch_up()
    desk = town.staff(PAGE).submit("Waive it", why="Mrs Quill did it")
    assert "Quill" not in town.reporter.expect_text("no longer asked").body
    desk.submit("Take back the waiver", **WHY)
    town.reporter.expect_text("due by the end of Fri Mar 5")
    assert reminder_days(town, town.reporter, 3) == ["03-04", "03-05"]


def test_a_call_that_was_entered_twice_is_taken_back_at_once_and_owed_again(town):
    town.report()
    desk = town.staff(PAGE, Role.RESPONDER).submit("The call was made", agency="massdep")
    assert town.obligation("agency_call", "massdep")["state"] == "met"
    desk.post_again().submit("Take back the call to MassDEP", **WHY)
    assert town.obligation("agency_call", "massdep")["state"] == "open"
    desk.submit("No call is needed", agency="massdep").submit("Take back “no call", **WHY)
    assert town.obligation("agency_call", "massdep")["state"] == "open"


@pytest.mark.slow
def test_an_acknowledgement_by_radio_is_taken_back_and_the_paging_goes_on(make_town):
    town = make_town(contacts=LADDER)
    town.report()
    town.police.text("ACK 1")
    desk = town.staff(PAGE).submit("Reached Fire by radio")
    town.advance(minutes=7)
    town.fire_backup.expect_nothing()
    assert "that Police was reached" not in desk.text
    assert "paging goes on" in desk.submit("Take back that Fire was reached", **WHY).text
    town.fire_backup.expect_text("NO ANSWER YET")
    assert town.stages()["fire"] != "acknowledged"


def test_a_stand_down_is_taken_back_and_everyone_is_paged_again(town):
    town.report()
    desk = town.staff(PAGE).submit("Stand down")
    town.advance(minutes=1)
    town.catch_up()
    desk.submit("Take back the stand-down", **WHY)
    town.fire.expect_text("HAZARDOUS", "R-2027-0001")


def test_a_note_taken_back_leaves_both_pages_and_stays_in_the_timeline(town):
    town.report()
    page = link_in(town.fire.texts()[0].body)
    desk = (
        town.staff(PAGE)
        .submit("Save the note", note="Wrong spill")
        .submit("Save the note", note="Boom out")
    )
    desk.submit("Take back note 1", **WHY)
    for notes in (desk.follow("Add a note").section("#notes"), town.browser().open(page).text):
        assert "Boom out" in notes and "Wrong spill" not in notes
    assert_says(desk.open(PAGE).section(".timeline"), "Wrong spill", "was taken back: “Mrs Quill")


def test_a_responder_cannot_take_back_what_only_the_desk_enters(town):
    town.report(MUD)
    town.staff(PAGE).submit("Waive it", why="Gone")
    responder = town.staff(PAGE, Role.RESPONDER)
    assert "Take back the waiver" not in responder.text
    form = WHY | {"csrf_token": responder.page.select_one("[name=csrf_token]")["value"]}
    assert responder.client.post(f"{PAGE}/take-back/waiver", data=form).status_code == 403
