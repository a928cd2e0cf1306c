from datetime import UTC, datetime

import pytest

from tests.workflows.enforcement.stories import (
    CALENDAR,
    case_of,
    day,
    decided,
    event,
    owed,
    paid,
    received,
    seen,
    standing,
    ticket,
    work,
)
from workflows.common.event_log import Impossible, LoggedEvent
from workflows.common.obligations import State
from workflows.enforcement.checks import check_entry
from workflows.enforcement.rules import Violation

BILL = [work("05-03", 10000), received("06-04")]
PROTEST = [*BILL, event("protest_filed", "06-20")]
APPEAL = [*PROTEST, decided("07-20", 8000), event("court_appeal_filed", "08-01")]
APART = [work("05-03", 10000), received("06-04", to="violator"), received("06-30", to="owner")]
TWO_BILLS = [*BILL, work("08-02", 500), received("08-10")]
FOUR_DAYS = [seen("05-03", "05-06"), ticket("05-10")]
LIEN = [*BILL, event("lien_certified", "07-07")]
ORDER = event(
    "order_issued", "05-03", kind="elimination", requirements="Cap it", deadline="2027-05-20"
)


def table(names, rows):
    return pytest.mark.parametrize(names, rows.values(), ids=rows)


def hearing(on, outcome="responsible", **fields):
    return event("hearing_decided", on, outcome=outcome, **fields)


def refund(on, amount):
    return event("refund_paid", on, amount=str(amount))


@table(
    ("events", "as_of", "balance"),
    {
        "before everything": (BILL + FOUR_DAYS, "0001-01-01", "0 0 0 0"),
        "on the last day there is": (BILL, "9999-12-31", "0 10000 11168778.08 0"),
        "last free day": (BILL, "08-06", "0 10000 0 0"),
        "first day of interest": (BILL, "08-07", "0 10000 3.84 0"),
        "never received": (BILL[:1], "12-31", "0 10000 0 0"),
        "interest is paid first": ([*BILL, paid("10-18", 5280)], "12-30", "0 5000 140 0"),
        "interest bears none": ([*BILL, paid("10-18", 80)], "12-30", "0 10000 480 0"),
        "protest pending": (PROTEST, "12-31", "0 10000 0 0"),
        "late protest": ([*BILL, event("protest_filed", "07-07")], "10-18", "0 10000 280 0"),
        "reduced": ([*PROTEST, decided("07-20", 5000)], "12-01", "0 5000 140 0"),
        "not reduced yet": ([*PROTEST, decided("07-20", 5000)], "07-19", "0 10000 0 0"),
        "reduced below what was paid": (
            [*PROTEST, paid("06-21", 10000), decided("07-20", 6000)],
            "12-31",
            "0 0 0 4000",
        ),
        "and refunded": (
            [*PROTEST, paid("06-21", 10000), decided("07-20", 6000), refund("08-01", 4000)],
            "12-31",
            "0 0 0 0",
        ),
        "refunded too much": ([paid("06-21", 10), refund("08-01", 15)], "12-31", "0 0 0 -5"),
        "in court": (APPEAL, "12-31", "0 8000 0 0"),
        "court affirms": ([*APPEAL, decided("12-01", by="court")], "12-31", "0 8000 0 0"),
        "court restores": ([*APPEAL, decided("12-01", 9000, "court")], "12-31", "0 9000 0 0"),
        "never raised": ([*PROTEST, decided("07-20", 20000)], "07-20", "0 10000 0 0"),
        "two decisions in a day": (
            [*PROTEST, decided("07-20", 1), decided("07-20", 2)],
            "07-20",
            "0 1 0 0",
        ),
        "staff set the day": (
            [*BILL, event("due_date_set", "06-05", first_due="2027-06-04", note="Counsel")],
            "09-16",
            "0 10000 280 0",
        ),
        "no interest before the work": (
            [received("01-04"), work("06-01", 100)],
            "07-02",
            "0 100 0 0",
        ),
        "each bill has its own interest": (TWO_BILLS, "10-18", "0 10500 281.53 0"),
        "paid between two works": (
            [*FOUR_DAYS, work("05-11", 100), paid("05-12", 100), work("05-13", 50)],
            "05-13",
            "900 50 0 0",
        ),
        "costs before fines": ([*FOUR_DAYS, *BILL, paid("06-05", 900)], "06-05", "900 9100 0 0"),
        "marked for fines": (
            [*FOUR_DAYS, *BILL, paid("06-05", 950, toward="fines")],
            "06-05",
            "0 9950 0 0",
        ),
        "paid ahead": ([paid("05-01", 1000), *FOUR_DAYS], "05-10", "0 0 0 100"),
        "fine lowered": ([*FOUR_DAYS, hearing("06-01", amount="250")], "06-01", "250 0 0 0"),
        "dismissed once paid": (
            [*FOUR_DAYS, paid("05-11", 900), hearing("06-01", "not_responsible")],
            "06-01",
            "0 0 0 900",
        ),
        "dismissed is no rung": (
            [*FOUR_DAYS, hearing("06-01", "not_responsible"), seen("06-02"), ticket("06-03")],
            "06-03",
            "100 0 0 0",
        ),
        "a second ticket climbs": (
            [seen("05-03"), ticket("05-04"), seen("05-03", "05-05"), ticket("05-06")],
            "05-06",
            "600 0 0 0",
        ),
        "ticketed and referred at once": (
            [seen("05-03"), event("criminal_referral", "05-04"), ticket("05-04")],
            "05-10",
            "100 0 0 0",
        ),
        "referred days are not ticketed": (
            [seen("05-03", "05-06"), event("criminal_referral", "05-04"), ticket("05-10")],
            "05-10",
            "300 0 0 0",
        ),
    },
)
def test_the_balance_follows_from_the_events(events, as_of, balance):
    assert owed(standing(events, as_of)) == balance


@table(
    ("events", "bills"),
    {
        "the later receipt counts": (APART, [(10000, "07-30")]),
        "a quick decision leaves the owner time": (
            [*APART, event("protest_filed", "06-05"), decided("06-10")],
            [(10000, "07-30")],
        ),
        "the owner protests after it": (
            [
                *APART,
                event("protest_filed", "06-05"),
                decided("06-10"),
                event("protest_filed", "07-15"),
            ],
            [(10000, None)],
        ),
        "a late protest is heard": (
            [*BILL, event("protest_filed", "07-07"), decided("07-20")],
            [(10000, "08-19")],
        ),
        "the court decides": ([*APPEAL, decided("11-01", by="court")], [(8000, "12-01")]),
        "and is appealed from": (
            [*APPEAL, decided("11-01", by="court"), event("court_appeal_filed", "11-05")],
            [(8000, None)],
        ),
        "one notice covers all work so far": ([work("05-01", 5), *BILL], [(10005, "07-06")]),
        "a day's work is one bill": (
            [BILL[1], work("06-05", 5), work("06-05", 6)],
            [(11, "07-06")],
        ),
        "later work needs its own": (TWO_BILLS, [(10000, "07-06"), (500, "09-09")]),
        "a decision finds its protest": (
            [*PROTEST, work("07-01", 500), decided("07-20", 7000)],
            [(7000, "08-19"), (500, None)],
        ),
        "a receipt finds its notice": (
            [BILL[0], event("cost_notice_sent", "06-01"), work("06-02", 500), BILL[1]],
            [(10000, "07-06"), (500, None)],
        ),
        "a step can name its work": (
            [*TWO_BILLS, decided("08-20", 1, work=1)],
            [(1, "09-20"), (500, "09-09")],
        ),
    },
)
def test_each_bill_has_its_own_amount_and_last_day(events, bills):
    found = standing(events, has_other_owner=True).bills
    assert [(each.amount, each.pay_by) for each in found] == [(a, d and day(d)) for a, d in bills]


def test_the_ladder_runs_across_cases_and_a_day_is_charged_once_for_each_kind():
    first = case_of([seen("05-03"), ticket("05-04")], "C-0")
    later = [seen("05-03", "05-04"), ticket("05-05")]
    assert owed(standing(later, others=[first])) == "200 0 0 0"
    assert owed(standing(later, others=[first], violation=Violation.OBSTRUCTION)) == "500 0 0 0"


@table(
    ("events", "states"),
    {
        "written is not delivered": (FOUR_DAYS, "overdue overdue overdue"),
        "delivered and paid": (
            [*FOUR_DAYS, event("ticket_delivered", "05-18"), paid("06-01", 900)],
            "met met waived",
        ),
        "both late": (
            [*FOUR_DAYS, event("ticket_delivered", "05-19"), event("hearing_requested", "06-02")],
            "met_late met_late overdue",
        ),
        "declined": ([seen("05-03"), event("ticket_declined", "05-04", note="Warned")], "waived"),
        "part paid": ([*BILL, paid("06-05", 9999)], "met_late overdue"),
        "late protest": ([*BILL, event("protest_filed", "07-07")], "met_late overdue"),
        "reduced to nothing": ([*PROTEST, decided("07-20", 0)], "met_late met met"),
        "appealed": (APPEAL, "met_late met waived"),
        "extended and complied with": (
            [
                ORDER,
                event("order_extended", "05-19", deadline="2027-05-30"),
                event("order_complied", "05-30"),
            ],
            "met",
        ),
        "the Town did the work": ([ORDER, work("05-21", 5)], "waived overdue"),
        "closed": (
            [*FOUR_DAYS, event("case_closed", "05-11", note="Moved away")],
            "waived waived waived",
        ),
        "the rest of the days declined": (
            [
                seen("05-03", "05-06"),
                ticket("05-10", "05-03"),
                event("ticket_filed", "05-11"),
                event("ticket_declined", "05-12", note="One is enough"),
            ],
            "overdue waived overdue met",
        ),
    },
)
def test_a_clock_is_met_only_by_what_has_happened(events, states):
    def state(duty):
        if duty.met_at:
            return State.MET if duty.met_at <= duty.due_at else State.MET_LATE
        assert duty.due_at < datetime(2028, 1, 1, tzinfo=UTC)
        return State.WAIVED if duty.waived_at else State.OVERDUE

    assert [state(duty) for duty in standing(events).duties] == states.split()


@table(
    ("events", "codes"),
    {
        "no work": (BILL[1:], "missing_step"),
        "no protest": ([*BILL, decided("12-20")], "missing_step"),
        "nothing went to the owner": (APART[:2], "owner_not_notified lien_to_certify"),
        "owner has not received it": (
            [*APART[:2], event("cost_notice_sent", "06-01")],
            "no_proof_of_receipt lien_to_certify",
        ),
        "late protest": ([*BILL, event("protest_filed", "07-07")], "late_protest lien_to_certify"),
        "lien stands": (LIEN, ""),
        "a second bill needs its own lien": ([*LIEN, *TWO_BILLS[2:]], "lien_to_certify"),
        "the lien's own bill is paid": (
            [*LIEN, paid("07-08", 10000), work("12-01", 5)],
            "lien_to_release",
        ),
        "a protest turns up": ([*LIEN, PROTEST[-1]], "lien_before_costs_due"),
        "seen after closing": (
            [event("case_closed", "05-01", note="Done"), seen("05-03")],
            "dated_after_closing",
        ),
        "nothing to ticket": ([ticket("05-10")], "entered_as_history no_days_charged"),
        "16 days old": ([seen("05-03"), ticket("05-19")], "entered_as_history days_too_old"),
        "15 days old": ([seen("05-03"), ticket("05-18")], "entered_as_history"),
    },
)
def test_what_does_not_fit_is_flagged(events, codes):
    assert [flag.code for flag in standing(events, has_other_owner=True).flags] == codes.split()


def check(events, new, signer=""):
    check_entry(case_of(events), [], LoggedEvent(99, new, signer), CALENDAR)


@table(
    ("events", "new", "cause"),
    {
        "lien too soon": (
            BILL,
            event("lien_certified", "07-06"),
            "only if unpaid after Tue Jul 6, 2027",
        ),
        "lien when paid": (
            [*BILL, paid("07-01", 10000)],
            event("lien_certified", "08-01"),
            "No costs",
        ),
        "lien in a protest": (
            PROTEST,
            event("lien_certified", "08-01"),
            "contested since Sun Jun 20, 2027",
        ),
        "lien twice": (LIEN, event("lien_certified", "08-01"), "has stood since"),
        "closing over a lien": (LIEN, event("case_closed", "08-01", note="Done"), "Release it"),
        "receipt before work": (BILL[:1], received("05-02"), "cannot come before"),
        "costs raised": (PROTEST, decided("07-20", "10000.01"), "not raise"),
        "fine raised": (FOUR_DAYS, hearing("06-01", amount="901"), "not raise"),
        "day fined twice": (FOUR_DAYS, ticket("05-11", "05-06"), "No day is fined twice"),
        "no such ticket": (
            FOUR_DAYS,
            event("ticket_delivered", "05-11", ticket=1),
            "No ticket has",
        ),
        "shortened": ([ORDER], event("order_extended", "05-04", deadline="2027-05-20"), "go past"),
    },
)
def test_what_cannot_be_true_is_refused_with_its_cause(events, new, cause):
    with pytest.raises(Impossible, match=cause):
        check(events, new)


@table(
    ("events", "new"),
    {
        "lien with nothing on file": ([], event("lien_certified", "08-01")),
        "lien with no receipt": (BILL[:1], event("lien_certified", "08-01")),
        "acting before any order": ([ORDER], event("town_acted", "05-01", steps="Plugged it")),
        "a ticket for days not entered": ([], ticket("05-10", "05-03")),
    },
)
def test_history_with_a_step_missing_is_taken_and_flagged(events, new):
    check(events, new)
    assert {"missing_step", "days_not_observed"} & {f.code for f in standing([*events, new]).flags}


def test_a_ticket_is_signed_only_for_days_on_file_that_are_not_yet_charged():
    for events, new in ([], ticket("05-10", "05-03")), (FOUR_DAYS, ticket("05-11")):
        with pytest.raises(Impossible) as refusal:
            check(events, new, signer="A Commissioner")
        assert refusal.value.field == "days"
