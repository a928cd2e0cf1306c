"""The written confirmation, its chase, and the record kept on site."""

import io
from importlib.resources import files

import pytest
from pypdf import PdfReader

from tests.support.town import DIESEL, MUD, assert_says, link_in, on_both_databases

PAGE = "/staff/releases/R-2027-0001"
SIGNED = {"signed_by": "Pat Doe", "actions_taken": "Laid absorbent pads"}
SCAN = b"%PDF-1.4 a scanned letter"


def words_in(pdf):
    return " ".join(
        " ".join(page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages).split()
    )


def reminder_days(town, person, days):
    """Let the days pass, and list those on which a text came by 09:00."""
    person.catch_up()
    found = []
    for _ in range(days):
        town.advance(days=1)
        today = town.clock.instant.astimezone(town.installation.town.zone)
        found += [f"{today:%m-%d}" for _ in person.texts()]
    return found


@on_both_databases
@pytest.mark.slow
def test_a_confirmation_is_reminded_goes_overdue_arrives_late_and_the_chase_ends(town):
    town.report(MUD, facility={"name": "Harbor Works", "type": "commercial"})
    link = link_in(town.reporter.expect_text("Fri Mar 5").body)
    town.advance(to="2027-03-04 08:59")
    town.catch_up()
    town.advance(minutes=1)
    town.reporter.expect_text("R-2027-0001", "due by the end of Fri Mar 5", "prevent", link)
    town.advance(days=1)
    town.reporter.expect_text("due today")
    assert "R-2027-0001" in town.staff().section("#due-today")

    town.advance(to="2027-03-06 00:00")
    town.dpw.expect_email("Overdue", "R-2027-0001")
    assert town.obligation("confirmation")["state"] == "overdue"
    assert "R-2027-0001" in town.staff().section("#overdue")
    town.advance(to="2027-03-08 09:00")
    town.reporter.expect_text("overdue")

    form = town.browser().open(link).follow("Confirm in writing")
    assert MUD in form.text
    form.submit("Sign and send", signed_by="王芳 Nguyễn", actions_taken="Swept it up")
    for office in (town.select_board, town.dpw, town.chief):
        ((name, kind, pdf),) = office.expect_email("R-2027-0001", "after its deadline").attachments
        assert (name, kind) == ("R-2027-0001-confirmation.pdf", "application/pdf")
        assert_says(words_in(pdf), MUD, "Swept it up", "王芳", "Nguyễn", "received late")
    assert town.obligation("confirmation")["state"] == "met_late"
    assert "has been sent to Select Board, DPW and Fire Chief" in form.open(link).text
    town.advance(days=60)
    town.expect_silence()


def test_an_overdue_confirmation_is_chased_daily_for_a_week_and_then_weekly(town):
    town.report(MUD)
    assert reminder_days(town, town.reporter, 32) == [
        *("03-04", "03-05"),
        *("03-08", "03-09", "03-10", "03-11", "03-12"),
        *("03-19", "03-26", "04-02"),
    ]


def test_a_report_late_in_the_evening_counts_from_the_local_day(town):
    town.set_time("2027-03-02 22:30")
    assert town.report(MUD)["confirmation_due"] == "2027-03-05"
    town.set_time("2027-03-05 23:59:59.900")
    town.api("POST", "/releases/R-2027-0001/confirmation", SIGNED)
    assert town.obligation("confirmation")["state"] == "met"


@on_both_databases
def test_five_days_of_downtime_lose_nothing_and_flood_nobody(town):
    town.worker_is_up = False
    town.report(MUD)
    town.report(DIESEL, reporter={"email": town.reporter.email})
    town.advance(to="2027-03-07 12:00")
    town.expect_silence()

    town.worker_is_up = True
    town.work()
    assert town.reporter.texts() == []  # It is Sunday.
    town.reporter.expect_email("Your spill report")
    town.police.expect_text("diesel")
    town.police.expect_email("diesel")
    assert sorted(email.subject.split()[0] for email in town.dpw.emails()) == [
        *("LATE,", "Nonhazardous", "Overdue:", "Overdue:")
    ]
    town.advance(to="2027-03-08 12:00")
    assert ["overdue" in text.body for text in town.reporter.texts()] == [False, True]
    town.reporter.expect_email("overdue")


def test_a_worker_that_was_down_at_nine_sends_that_days_reminder_once(town):
    town.report(MUD)
    town.advance(to="2027-03-04 08:00")
    town.reporter.catch_up()
    town.set_time("2027-03-04 11:00")
    town.work()
    town.advance(hours=8)
    town.reporter.expect_text("due by the end of")


def test_a_missed_reminder_gives_way_to_the_one_still_to_come_that_day(town):
    town.report(MUD)
    town.advance(to="2027-03-04 08:00")
    town.reporter.catch_up()
    town.set_time("2027-03-05 03:00")
    town.work()
    town.reporter.expect_nothing()
    town.advance(to="2027-03-05 09:00")
    town.reporter.expect_text("due today")


def test_a_bystander_is_never_chased_but_the_party_whom_staff_name_is(town):
    release = town.report(MUD, reporter={"phone": town.reporter.phone, "responsible": False})
    assert release["confirmation_due"] is None
    assert "onfirm" not in town.reporter.expect_text("R-2027-0001").body
    owner = town.stranger("0160")
    town.staff(PAGE).submit("Name them", name="Harbor Works", phone=owner.phone)
    page = town.browser().open(link_in(owner.expect_text("responsible", "Fri Mar 5").body))
    assert "Confirm in writing" in page.text and "555-0150" not in page.text
    assert reminder_days(town, owner, 3) == ["03-04", "03-05"]
    town.reporter.expect_nothing()


def test_naming_another_party_withdraws_the_first_ones_link(town):
    town.report(MUD)
    first, second = town.stranger("0160"), town.stranger("0161")
    staff = town.staff(PAGE).submit("Name them", name="First", phone=first.phone)
    link = link_in(first.expect_text().body)
    staff.submit("Name them", name="Second", phone=second.phone).post_again()
    assert town.rows("SELECT count(*) FROM journal_entries WHERE kind = 'party_named'") == [(2,)]
    town.browser().open(link, 404)
    assert reminder_days(town, first, 3) == []


def test_a_named_partys_confirmation_does_not_copy_who_reported_them(town):
    saw = {"name": "Kit Quill", "phone": town.reporter.phone, "responsible": False}
    town.report(f"{MUD}. Call Kit Quill on 978-555-0150", reporter=saw)
    town.staff(PAGE).submit("Name them", name="Harbor Works")
    statement = {"signed_by": "Olu", "actions_taken": "Swept", "prevention": "A silt fence"}
    town.api("POST", "/releases/R-2027-0001/confirmation", statement)
    assert town.rows("SELECT description FROM confirmations") == [("",)]


def test_a_texter_who_only_saw_it_can_say_so(town):
    town.browser().open(link_in(town.reporter.text(MUD))).submit("I only saw it")
    assert reminder_days(town, town.reporter, 7) == []
    assert town.release()["confirmation_due"] is None


def test_a_waiver_needs_a_reason_and_ends_the_chase(town):
    town.report(MUD)
    staff = town.staff(PAGE).submit("Waive it", 422)
    staff.submit("Waive it", why="A duplicate")
    assert town.obligation("confirmation")["state"] == "waived"
    assert reminder_days(town, town.reporter, 10) == []


def test_a_paper_confirmation_counts_from_the_day_that_it_came_in(town):
    town.report(MUD)
    town.advance(to="2027-03-09 10:00")
    town.catch_up()
    staff = town.staff(PAGE)
    paper = {"signed_by": "Pat Doe", "received_on": "2027-03-05"}
    staff.submit("Record it", 422, scan=(io.BytesIO(b"<html>"), "scan.pdf"), **paper)
    assert "PDF, JPEG, PNG or TIFF" in staff.text
    staff.submit("Record it", 422, scan=(io.BytesIO(SCAN), "a.pdf"), received_on="2027-03-01")
    assert "before the release was reported" in staff.text
    staff.submit("Record it", scan=(io.BytesIO(SCAN), "scan.pdf"), **paper)
    assert town.obligation("confirmation")["state"] == "met"
    assert town.chief.expect_email("Pat Doe").attachments[1][2] == SCAN
    assert staff.follow("R-2027-0001-scan.pdf").response.data == SCAN


def test_the_chasing_letter_prints_a_link_that_works(town):
    town.report(MUD, reporter={"name": "Pat Doe"}, notified_at="2027-02-22T10:00")
    staff = town.staff(PAGE).submit("Print a chasing letter", letter_address="PO Box 7")
    letter = words_in(staff.response.data)
    assert_says(letter, "overdue", "Pat Doe", "requires", "Thu Feb 25, 2027")
    assert "Confirm in writing" in town.browser().open(link_in(letter)).text


def test_signing_twice_sends_one_confirmation_and_an_amendment_another(town):
    reporter = town.fill_in_form(MUD).follow("Confirm in writing").submit("Sign", **SIGNED)
    reporter.post_again()
    town.chief.expect_email("Written confirmation")
    town.advance(days=10)
    town.catch_up()
    reporter.follow("Amend it").submit("Sign", signed_by="Pat Doe", amount="Two yards")
    told = {email.subject.partition(" ")[0]: email.text for email in town.chief.emails()}
    assert told.keys() == {"Amended", "Update:"} and "Two yards" in told["Update:"]
    assert town.obligation("confirmation")["state"] == "met"


def test_reminders_stop_asking_for_prevention_once_it_is_recorded(town):
    town.report(MUD)
    reporter = town.browser().open(link_in(town.reporter.expect_text().body))
    reporter.follow("prevention part").submit("Save", prevention="Put up a silt fence")
    town.advance(to="2027-03-04 09:00")
    assert "prevent" not in town.reporter.expect_text("due").body
    record = words_in(reporter.follow("Print the record").response.data)
    assert_says(record, MUD, "Put up a silt fence", "until at least Sat Mar 2, 2030")


def test_retention_runs_from_the_last_amendment_and_only_for_a_business(town):
    assert town.report(MUD)["retain_until"] == "2030-03-02"
    assert town.report(MUD, facility={"type": "residential"})["retain_until"] is None
    town.set_time("2028-02-29 12:00")
    confirmed = town.api("POST", "/releases/R-2027-0001/confirmation", SIGNED)
    assert confirmed["retain_until"] == "2031-03-01"
    assert town.obligation("retention")["state"] == "open"
    town.staff(PAGE).submit("Save the facility", facility_type="municipal")
    assert town.release()["retain_until"] is None


def test_a_changed_profile_moves_no_deadline_already_given(make_town, tmp_path):
    make_town().report(MUD)

    rockport = (files("workflows") / "towns" / "rockport.toml").read_text()
    (tmp_path / "town.toml").write_text(rockport.replace("business_days = 3", "business_days = 9"))
    town = make_town(SPILLWIRE_TOWN=str(tmp_path / "town.toml"), contacts={})
    town.staff(PAGE).submit("Name them", name="Harbor Works")
    assert town.release()["confirmation_due"] == "2027-03-05"
    assert town.report(MUD)["confirmation_due"] == "2027-03-15"
