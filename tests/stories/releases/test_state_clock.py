"""The call to MassDEP by text, and the written form that follows it."""

import pytest

from tests.support.town import assert_says, link_in, on_both_databases

PAGE = "/staff/releases/R-2027-0001"
SPILL = "20 gal of diesel in the catch basin at 12 Main St"
CALLED = "Called DEP, RTN 3-0012345"


def state(town, kind="agency_form", reference="R-2027-0001"):
    owed = town.release(reference)["obligations"]
    return next((each["state"] for each in owed if each["kind"] == kind), None)


def reminders(person):
    return [each.body for each in person.texts() if "written form" in each.body]


@pytest.fixture
def called(town):
    town.report()
    town.everyone_acknowledges()
    town.staff(f"{PAGE}/waiver").submit("Waive it", why="Not needed")
    town.reporter.text(CALLED)
    town.catch_up()
    return town


def test_the_call_is_read_back_corrected_and_taken_back(town):
    town.reporter.text(SPILL)
    town.advance(minutes=30)
    assert_says(town.reporter.text("just called DEP"), "10:30 AM", "reply RTN", "MassDEP WRONG")
    town.advance(hours=3)
    for _ in range(2):
        assert_says(town.reporter.text("RTN 3-0012345"), "10:30 AM", "3-0012345", "May 1, 2027")
    assert (state(town, "agency_call"), state(town)) == ("met", "open")
    assert_says(town.reporter.text("MassDEP called at 10:10"), "10:10 AM", "3-0012345")
    assert "10:30 AM" in town.reporter.text("DEP wrong")
    town.reporter.text("DEP wrong")
    assert "No call to MassDEP" in town.reporter.text("DEP wrong")
    assert (state(town, "agency_call"), state(town)) == ("overdue", "cancelled")
    assert len(town.api("GET", "/releases")) == 1


@pytest.mark.parametrize(
    "words", ["should I call DEP?", "haven't called DEP yet", "called DEP on Monday"]
)
def test_a_guess_records_nothing_and_keeps_the_words(town, words):
    town.reporter.text(SPILL)
    assert "MassDEP CALLED" in town.reporter.text(words)
    assert (state(town, "agency_call"), state(town)) == ("open", None)
    assert words in str(town.rows("SELECT content FROM journal_payloads")).replace("\\'", "'")


@pytest.mark.parametrize(
    ("report", "words", "answer", "undo"),
    [
        (
            "Se derramaron 20 galones de diesel en la calle",
            "ya llamé al DEP",
            "Anotado",
            "MassDEP ERROR",
        ),
        (
            "Vazou 20 galões de diesel na rua, caiu no bueiro",
            "já liguei pro DEP",
            "Registrado",
            "MassDEP ERRO",
        ),
    ],
)
def test_it_is_understood_and_answered_in_their_language(town, report, words, answer, undo):
    town.reporter.text(report)
    assert_says(town.reporter.text(f"{words}, RTN 3-0012345"), answer, "3-0012345", undo)
    assert "MassDEP AVISADO" in town.reporter.text(undo)
    assert answer in town.reporter.text("MassDEP AVISADO")
    assert answer in town.reporter.text("MassDEP FORMULARIO ENVIADO")
    assert state(town) == "met"


def test_news_in_the_same_text_is_taken_in_too(town):
    assert_says(town.reporter.text(f"{SPILL}. Already called DEP"), "R-2027-0001", "Recorded")
    town.catch_up()
    assert_says(town.reporter.text("RTN 3-0012345. It's 80 gallons now"), "80 gal", "3-0012345")
    town.fire.expect_text("80 gallons")
    town.reporter.text(
        "Called DEP. Also paint is leaking from a truck at 40 Granite St, another spill"
    )
    assert len(town.api("GET", "/releases")) == 2


def test_days_later_it_opens_no_new_report(town):
    town.reporter.text(SPILL)
    town.everyone_acknowledges()
    town.set_time("2027-03-25T10:00")
    assert "R-2027-0001: Recorded" in town.reporter.text("I called DEP about the diesel spill")
    assert len(town.api("GET", "/releases")) == 1


def test_the_open_question_is_kept_or_answered(town):
    town.reporter.text("20 gal of diesel spilled")
    assert_says(town.reporter.text(CALLED), "Recorded", "Where")
    for words in ("called DEP, they said to wait", "my boss will call DEP too"):
        town.reporter.text(words)
        assert not town.release()["location"]
    town.reporter.text("called DEP. 12 Main St")
    assert town.release()["location"] == "12 Main St"


def test_a_bystanders_call_meets_nobodys_duty(town):
    town.report(reporter={"phone": town.reporter.phone, "responsible": False})
    assert "Recorded:" not in town.reporter.text(CALLED)
    assert state(town, "agency_call") == "open"


def test_a_responder_records_it_and_is_asked_which_of_two(town):
    town.report()
    assert_says(town.fire.text(f"ACK. {CALLED}"), "cknowledged", "Recorded")
    assert "not yours" in town.reporter.text("DEP WRONG")
    town.report("30 gal of heating oil spilled", location="3 Pier Ave")
    town.report("40 gal of gasoline spilled", location="9 Elm St")
    assert_says(town.dpw.text("called DEP"), "Nothing is recorded", "R-2027-0002", "R-2027-0003")
    assert "R-2027-0002: Recorded" in town.dpw.text(
        "R-2027-0002 called DEP, they will send someone"
    )
    assert [state(town, reference=f"R-2027-000{n}") for n in (1, 2, 3)] == ["open", "open", None]
    assert "they will send someone" in town.staff("/staff/releases/R-2027-0002").text


def test_a_call_that_was_not_advised_is_shown_too(town):
    town.report("1 gal of diesel on the floor, none reached the drain")
    assert "Recorded" in town.reporter.text(CALLED)
    assert state(town) == "open"


@on_both_databases
def test_the_form_reminds_twice_and_is_never_a_breach(called):
    owed = called.obligation("agency_form", "massdep")
    assert (owed["due"], owed["required"]) == ("2027-05-01", False)
    called.staff(f"{PAGE}/close").submit("Close the release", close_reason="Done")
    called.advance(to="2027-04-16T09:01")
    (first,) = reminders(called.reporter)
    assert_says(first, "May 1, 2027", "MassDEP FORM FILED")
    called.advance(to="2027-05-20T09:00")
    assert len(reminders(called.reporter)) == 1
    assert state(called) == "overdue" and called.release()["closed_at"]
    assert "Written form to MassDEP (advisory)" in called.staff().section("#overdue")
    assert "was filed on Thu May 20" in called.reporter.text("sent the form to DEP")
    assert state(called) == "met_late"


@pytest.mark.slow
def test_the_form_is_marked_by_link_and_taken_back(called):
    page = called.browser().open(link_in(called.reporter.text("STATUS")))
    page.submit("The form was filed", 422, filed_on="2027-02-01")
    assert "from that of the call" in page.section(".written-form")
    page.submit("The form was filed", filed_on="").post_again()
    assert state(called) == "met"
    page.submit("Take that entry back")
    assert state(called) == "open"
    page.posted[1]["step"] = "not_needed"
    assert "Only the Town" in page.post_again(422).text
    called.staff(f"{PAGE}/call").submit("No form is needed", form_note="Closed out by their LSP")
    assert_says(page.open(link_in(called.reporter.text("STATUS"))).text, "No form needed")
    assert "LSP" not in page.text and "Take that entry" not in page.text
    called.advance(to="2027-04-20T09:00")
    assert (state(called), reminders(called.reporter)) == ("waived", [])
    called.staff(f"{PAGE}/call").submit("Take that entry back")
    called.advance(to="2027-04-29T09:00")
    assert (state(called), len(reminders(called.reporter))) == ("open", 1)


@pytest.mark.slow
def test_the_form_follows_a_corrected_call_and_a_finding_of_no_release(called):
    called.staff(PAGE).submit("The call was made", at="2027-03-01T16:00")
    assert called.obligation("agency_form", "massdep")["due"] == "2027-04-30"
    called.fire.text("NO RELEASE")
    called.advance(to="2027-05-02T09:00")
    assert (state(called), reminders(called.reporter)) == ("cancelled", [])


def test_a_call_that_is_logged_after_the_forms_day_opens_no_duty(town):
    town.report(notified_at="2026-10-01T10:00:00-04:00")
    town.staff(PAGE).submit("The call was made", at="2026-10-01T11:00")
    assert state(town) is None


def test_one_text_can_tell_of_both_the_call_and_the_form(town):
    town.report()
    assert "was filed" in town.reporter.text("called DEP, sent the form too")
    assert (state(town, "agency_call"), state(town)) == ("met", "met")


def test_an_overdue_form_changes_no_figure_of_the_yearly_report(called):
    called.set_time("2027-06-01T10:00")
    staff = called.staff(f"{PAGE}/call")
    overdue = called.staff().follow("Reports").text
    assert state(called) == "overdue"
    staff.submit("The form was filed", filed_on="2027-04-01")
    assert state(called) == "met"
    assert called.staff().follow("Reports").text == overdue
