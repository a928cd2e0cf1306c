"""A corrected fact reaches a case's papers and clocks. All names are invented."""

import re
from datetime import date

import pytest

from service.desk.statistics.cases import counted_cases
from service.enforcement.cases.deadlines import sync_deadlines
from service.enforcement.cases.lookup import case_or_404
from service.enforcement.parties.changes import correct_party
from service.enforcement.parties.matching import Named
from service.releases.deadlines import add_closure
from tests.service.enforcement.test_cases_api import Docket, clock
from tests.support.town import assert_says, on_both_databases

pytestmark = pytest.mark.slow

PAGE = "/staff/cases/C-2027-0001"
OWNER = {"name": "Cove Trust", "address": "2 Easel Row"}
ORDER = {"kind": "monitoring", "requirements": "Test the outfall"}


@pytest.fixture
def case(town):
    town.set_time("2027-10-18 10:00")
    return Docket(town, owner=OWNER)


@pytest.fixture
def ownerless(town):
    town.set_time("2027-10-18 10:00")
    return Docket(town)


def outdated(record):
    flags = record["flags"]
    return [f["message"] for f in flags if f["code"] == "paper_outdated" and f["needs_action"]]


def codes(record):
    return {each["code"] for each in record["flags"]}


def to_lien(case, *notice):
    case.enter("town_work_completed", "05-03", amount="9000")
    for step in notice or ("cost_notice_sent", "cost_notice_received"):
        case.enter(step, "06-04")
    return case.enter("lien_certified", "10-18")


def correct(town, **typed):
    return town.staff(f"{PAGE}/correct").submit("Save", **typed)


def move_the_violator(town):
    with town.installation.writing() as tx:
        party = case_or_404(tx, "C-2027-0001").violator
        correct_party(tx, party, Named(name=party.name, address="7 New Rd"), "a test")
    town.work()


@pytest.mark.parametrize(
    ("amount", "on", "notice"),
    [
        ("900", "05-03", ()),
        ("19,000", "05-03", ("cost_notice_received",)),
        ("900", "10-18", ()),
    ],
)
def test_changed_costs_flag_the_lien_and_the_notice_with_both_sums(town, case, amount, on, notice):
    assert not to_lien(case, *notice)["needs_action"]
    case.void(1)
    record = case.enter("town_work_completed", on, amount=amount.replace(",", ""))
    notice, lien = outdated(record)
    both = f"$9,000.00 then, ${amount}.00 now"
    assert_says(notice, "Notice of costs", both, "Tell Harbor Fuel and Cove Trust")
    assert_says(lien, "Certificate of lien", both, "Cove Trust and the Board of Assessors")
    assert record["needs_action"]
    desk = town.staff()
    assert both in desk.text
    assert "Premature" not in desk.open(PAGE).section("#papers"), "The lien is to be released."


def test_the_flags_end_once_the_papers_are_issued_again_or_the_fact_is_put_back(case):
    to_lien(case)
    case.void(1)
    assert outdated(case.enter("town_work_completed", "05-03", amount="9000")) == []
    case.void(5)
    case.enter("town_work_completed", "05-03", amount="900")
    case.void(3)
    assert "in its place" in outdated(case.void(2))[-1]
    case.enter("cost_notice_sent", "10-18")
    assert outdated(case.enter("lien_released", "10-18")) == []


def test_a_notice_that_names_its_work_follows_it_when_it_is_entered_again(case):
    case.enter("town_work_completed", "10-04", amount="9000")
    case.enter("cost_notice_sent", "10-05", work=1)
    assert codes(case.void(1)) == {"missing_step", "paper_outdated"}
    assert case.enter("town_work_completed", "10-04", amount="9000")["flags"] == []


def test_a_payment_flags_a_lien_only_if_it_came_before_it(case):
    to_lien(case)
    assert outdated(case.enter("payment_received", "10-18", amount="1000")) == []
    (lien,) = outdated(case.enter("payment_received", "07-01", amount="4500"))
    assert "$9,252.00 then, $4,626.00 now" in lien


def test_history_that_is_entered_backwards_flags_no_paper(case):
    case.enter("lien_certified", "10-18")
    case.enter("cost_notice_received", "06-04")
    case.enter("cost_notice_sent", "06-01")
    assert outdated(case.enter("town_work_completed", "05-03", amount="9000")) == []
    assert len(outdated(case.void(4))) == 2


def test_a_difference_from_before_facts_were_recorded_is_found(town, case, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("service.enforcement.cases.deadlines.compare_papers", lambda *_: [])
        to_lien(case)
        case.void(1)
        case.enter("town_work_completed", "05-03", amount="900")
        correct(town, location="9 Elm St")
        move_the_violator(town)
    with town.installation.writing() as tx:
        sync_deadlines(tx, case_or_404(tx, "C-2027-0001"))
    notice, lien = outdated(case.read())
    for words in (notice, lien):
        assert_says(words, "$9,000.00 then, $900.00 now", "“12 Main St” then, “9 Elm St” now")
        assert "“Harbor Fuel, 12 Main St” then, “Harbor Fuel, 7 New Rd” now" in words


def test_with_no_owner_named_the_notice_is_flagged_the_clocks_run_and_nothing_is_refused(
    town, ownerless
):
    record = to_lien(ownerless)
    assert codes(record) == {"no_owner_named"}
    assert clock(record, "protest_or_pay")[0] == "2027-07-06"
    page = town.staff(PAGE)
    assert "Both notified" not in page.text
    assert "No owner is named" in page.text
    assert "for the violator alone" in page.follow("The whole file").text
    assert not re.search(r"\d{4}-\d\d-\d\d", page.text)
    assert "owner's notice of costs is still owed" in page.open("/staff").text

    correct(town, owner_is_violator="y")
    assert codes(ownerless.read()) == {"paper_outdated"}, "The lien had named no owner."


@on_both_databases
def test_an_owner_who_is_named_late_is_owed_a_notice_and_so_is_the_next(town):
    town.set_time("2027-06-10 10:00")
    case = Docket(town)
    case.enter("town_work_completed", "05-20", amount="9000")
    case.enter("cost_notice_received", "06-04")
    page = correct(town, owner_name="Cove Trust")
    record = case.read()
    assert codes(record) == {"owner_not_notified"}
    assert clock(record, "cost_notice") == ("2027-06-19", "open")
    assert clock(record, "protest_or_pay") == ("2027-07-06", "open")
    assert "Both notified" not in page.text

    page.follow("Record sending the notice").submit("Read it before entering")
    assert "COPY FOR THE OWNER" in page.text and "COPY FOR THE VIOLATOR" not in page.text
    page.submit("Enter it").follow("Record receipt of the notice").submit("Enter it")
    assert "Both notified" in page.text
    assert clock(case.read(), "protest_or_pay")[0] == "2027-07-12"
    assert case.read()["flags"] == []

    correct(town, owner_known="", owner_name="Pier Holdings")
    assert "owner_not_notified" in codes(case.read())
    correct(town, owner_known="2")
    assert case.read()["flags"] == []


@pytest.mark.parametrize("is_paid_first", [True, False])
def test_a_payment_that_is_voided_on_a_closed_case_puts_its_balance_on_the_board(
    town, case, is_paid_first
):
    case.enter("violation_observed", "10-04")
    case.enter("ticket_issued", "10-05")
    if not is_paid_first:
        assert not case.enter("case_closed", "10-06", note="Done")["needs_action"]
    case.enter("payment_received", "10-07", amount="100")
    if is_paid_first:
        case.enter("case_closed", "10-08", note="Paid")
    assert case.void(3 if is_paid_first else 4, reason="It bounced")["needs_action"]
    assert "Balance owed: $0.00 then, $100.00 now" in town.staff().text
    assert "$60.00 now" in outdated(case.enter("payment_received", "10-07", amount="40"))[0]
    assert not case.enter("payment_received", "10-18", amount="60")["needs_action"]


def test_each_ticket_has_its_own_15_days(case):
    def deliveries(record):
        owed = (each for each in record["obligations"] if each["kind"] == "ticket_delivery")
        return [(each["due"], each["state"]) for each in owed]

    case.enter("violation_observed", "10-04", through="2027-10-07")
    case.enter("ticket_issued", "10-08", days=["2027-10-04", "2027-10-05"])
    both = [("2027-10-19", "met"), ("2027-10-21", "open")]
    assert deliveries(case.enter("ticket_delivered", "10-08")) == both
    assert deliveries(case.enter("ticket_issued", "10-12")) == both
    record = case.enter("ticket_delivered", "10-18")
    assert deliveries(record)[1] == ("2027-10-21", "met")
    assert outdated(record) == []


def test_the_clerks_copy_is_due_the_next_court_day_whenever_town_hall_is_shut(town, case):
    with town.installation.writing() as tx:
        add_closure(tx, date(2027, 10, 12), "Burst pipe", "a test")
    case.enter("violation_observed", "10-04")
    # A Friday, and the Monday is Columbus Day.
    assert clock(case.enter("ticket_issued", "10-08"), "ticket_filing") == ("2027-10-12", "overdue")
    town.staff(PAGE).follow("Record the clerk's copy").submit("Enter it", on="2027-10-12")
    assert clock(case.read(), "ticket_filing")[1] == "met"


def test_another_cases_ticket_and_a_closure_reach_a_ticket(town, case):
    case.enter("violation_observed", "10-04")
    case.enter("ticket_issued", "10-05")
    earlier = Docket(town)
    earlier.enter("violation_observed", "09-01")
    earlier.enter("ticket_issued", "09-02")
    assert_says(outdated(case.read())[0], "$100.00 then, $200.00 now", "clerk of the District")
    earlier.void(2)
    assert outdated(case.read()) == []
    with town.installation.writing() as tx:
        add_closure(tx, date(2027, 10, 26), "Storm", "a test")
    town.work()
    assert "Tue Oct 26, 2027 then, Wed Oct 27, 2027 now" in outdated(case.read())[0]


def test_a_new_address_flags_the_papers_of_an_open_case_and_not_of_a_closed_one(town, case):
    closed = Docket(town)
    for each in (case, closed):
        each.enter("violation_observed", "10-04")
        each.enter("order_issued", "10-06", **ORDER)
        assert outdated(each.enter("violation_observed", "10-05", through="2027-10-12")) == []
    closed.enter("case_closed", "10-18", note="Done")
    move_the_violator(town)
    assert "7 New Rd" in outdated(case.read())[0]
    assert outdated(closed.read()) == []


def test_a_voided_order_is_flagged_only_if_it_was_served_and_until_another_is_issued(case):
    case.enter("order_issued", "10-04", **ORDER)
    assert outdated(case.void(1)) == []
    case.enter("order_issued", "10-05", **ORDER)
    case.enter("order_served", "10-05", by="by_hand")
    assert_says(outdated(case.void(2))[0], "“void” now", "Tell Harbor Fuel and Cove Trust")
    assert outdated(case.enter("order_issued", "10-18", **ORDER)) == []


def test_a_stale_form_keeps_the_owner_whom_a_colleague_has_named(town, ownerless):
    stale = town.staff(f"{PAGE}/correct")
    correct(town, owner_name="Cove Trust")
    assert_says(stale.submit("Save", location="9 Elm St").text, "9 Elm St", "Cove Trust")
    assert "Nothing was changed" in correct(town).text


def print_draft(town, name):
    town.staff(f"{PAGE}/drafts/{name}.pdf")


def test_a_notice_of_costs_is_read_first_unless_it_was_printed_as_it_stands(town, case):
    case.enter("town_work_completed", "10-01", amount="9000")
    desk = town.staff(f"{PAGE}/enter/cost_notice_sent").submit("Enter it", 422)
    assert "$9,000.00" in desk.section("#preview")
    print_draft(town, "cost_notice")
    desk.open(PAGE).follow("Enter the notice of costs").submit("Enter it").post_again()
    assert "Entered as event 2" in desk.text and "not entered" not in desk.section("#papers")


@pytest.mark.parametrize("is_discarded", [False, True])
def test_a_fact_that_changes_between_printing_and_entering_is_flagged(town, case, is_discarded):
    case.enter("town_work_completed", "05-03", amount="9000")
    case.enter("cost_notice_received", "06-04")
    print_draft(town, "lien_certificate")
    case.enter("payment_received", "10-01", amount="1000")
    desk = town.staff(PAGE)
    if is_discarded:
        desk.submit("Discard the draft", why="Never signed")
    desk.open(f"{PAGE}/enter/lien_certified").submit("Enter it", 422).submit("Enter it")
    assert ("Certificate of lien" in "".join(outdated(case.enter("note", "10-18", note="x")))) != (
        is_discarded
    )


def test_a_draft_that_is_premature_or_only_older_flags_nothing(town, case):
    case.enter("town_work_completed", "05-03", amount="9000")
    print_draft(town, "lien_certificate")
    assert "not entered" not in town.staff(PAGE).section("#papers")
    case.enter("cost_notice_received", "06-04")
    print_draft(town, "lien_certificate")
    town.set_time("2027-10-21 10:00")
    assert outdated(case.enter("lien_certified", "10-21")) == []


def test_a_case_opened_in_error_is_struck_out_and_counts_in_no_figure(town, case):
    case.enter("violation_observed", "10-01")
    case.enter("order_issued", "10-02", **ORDER)
    desk = town.staff(PAGE).follow("Strike it out")
    assert "stands as event 2" in desk.submit("Enter it", 422, note="A duplicate").text
    case.void(2)
    assert "Opened in error" in desk.submit("Enter it").section("#state")
    assert "C-2027-0001" not in town.staff().text
    with town.installation.reading() as tx:
        assert counted_cases(tx) == []
    case.void(3)
    with town.installation.reading() as tx:
        assert len(counted_cases(tx)) == 1


def test_the_former_owner_is_to_be_told_of_a_lien_that_named_them(town, case):
    to_lien(case)
    move_the_violator(town)
    correct(town, owner_known="", owner_name="Gull LLC", owner_address="9 Far Rd")
    notice, lien = outdated(town.api("GET", "/cases/C-2027-0001"))
    assert notice.endswith("Tell Harbor Fuel and Cove Trust, 2 Easel Row.")
    assert "Tell Gull LLC, Cove Trust, 2 Easel Row and the Board" in lien


def test_a_protest_does_not_make_a_liens_flag_deny_the_work_or_the_notice(case):
    to_lien(case)
    [lien] = outdated(case.enter("protest_filed", "06-10"))
    assert "Last day to pay" in lien
    assert "Work completed" not in lien and "Notice received" not in lien


def test_two_unserved_orders_are_told_apart(case):
    case.enter("order_issued", "10-18", **ORDER)
    flags = case.enter("order_issued", "10-18", **ORDER)["flags"]
    assert len({each["message"] for each in flags if each["code"] == "order_not_served"}) == 2
