from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.workflows.enforcement.stories import CALENDAR, case_of, standing
from workflows.common.event_log import LoggedEvent
from workflows.enforcement import events as e
from workflows.enforcement.fines import charges_against, observed_days
from workflows.enforcement.provisions import Provision
from workflows.enforcement.rules import Violation
from workflows.enforcement.status import CaseStatus

START = date(2027, 5, 3)
quick = settings(max_examples=60)


def after(days):
    return START + timedelta(days=days)


#: Few, so that events often share one.
days = st.sampled_from([after(each) for each in (0, 1, 2, 9, 32, 48, 64, 78, 130, 200)])
amounts = st.integers(1, 500_000).map(lambda cents: Decimal(cents).scaleb(-2))
to = st.sampled_from(e.Whom)
observations = st.builds(
    lambda on, more: e.ViolationObserved(on=on, through=on + timedelta(days=more)),
    days,
    st.integers(0, 3),
)
named_days = st.none() | st.lists(days, min_size=1, max_size=3, unique=True).map(tuple)
tickets = st.builds(e.TicketIssued, on=days, days=named_days)
works = st.builds(e.TownWorkCompleted, on=days, amount=amounts)
receipts = st.builds(e.CostNoticeReceived, on=days, to=to)
payments = st.builds(
    e.PaymentReceived, on=days, amount=amounts, toward=st.sampled_from(["costs", "fines"])
)
anything = st.one_of(
    *(observations, tickets, works, receipts, payments),
    st.builds(e.CriminalReferral, on=days),
    st.builds(e.HearingDecided, on=days, outcome=st.just("not_responsible")),
    st.builds(e.HearingDecided, on=days, outcome=st.just("responsible"), amount=amounts),
    st.builds(e.CostNoticeSent, on=days, to=to),
    st.builds(e.ProtestFiled, on=days),
    st.builds(e.ProtestDecided, on=days, amount=st.none() | amounts),
    st.builds(e.CourtAppealFiled, on=days),
    st.builds(e.CourtDecided, on=days, amount=st.none() | amounts),
    st.builds(e.DueDateSet, on=days, first_due=days, note=st.just("Counsel")),
    st.builds(e.RefundPaid, on=days, amount=amounts),
)
histories = st.builds(
    lambda usual, more: [*usual, *more],
    st.tuples(observations, tickets, works, receipts, payments),
    st.lists(anything, max_size=12),
)
provisions = st.lists(
    st.builds(
        Provision,
        of=st.sampled_from(["bylaw", "permit"]),
        cited=st.sampled_from(["§ 336-9A", "336-9(a)", "4"]),
    ),
    min_size=1,
    max_size=3,
    unique_by=lambda each: each.key,
).map(tuple)
fines = st.builds(
    e.FineImposed,
    on=days,
    days=named_days.filter(bool),
    provisions=provisions,
    amount=st.sampled_from([Decimal("0.01"), Decimal(50), Decimal(300)]),
)
under_wetlands = st.one_of(
    *(observations, fines, payments),
    st.builds(e.CriminalReferral, on=days, days=named_days, provisions=st.just(()) | provisions),
    st.builds(e.FineDecided, on=days, outcome=st.sampled_from(["upheld", "set_aside"])),
    st.builds(e.FineDecided, on=days, outcome=st.just("reduced"), amount=amounts),
    st.builds(e.RefundPaid, on=days, amount=amounts),
)
wetlands_histories = st.builds(
    lambda usual, more: [*usual, *more],
    st.tuples(fines, fines),
    st.lists(under_wetlands, max_size=8),
)
as_ofs = st.sampled_from(["07-20", "12-31", "2030-01-01"])


@quick
@given(histories, as_ofs)
def test_the_statement_adds_up_to_the_balance_and_nothing_is_negative(events, as_of):
    found = standing(events, as_of, has_other_owner=True)
    lines, balance = found.account.lines, found.account.balance

    def sum_of(kind):
        return sum(line.amount for line in lines if line.kind == kind)

    assert sum(line.amount for line in lines) == balance.owed - balance.credit
    assert min(balance.fines, balance.costs, balance.interest) >= 0
    assert balance.credit >= -sum_of("refund")
    assert not (balance.credit > 0 and balance.owed)
    assert sum_of("costs") == sum(bill.amount for bill in found.bills)
    assert sum(found.account.unpaid.values()) == balance.costs + balance.interest
    assert [line.on for line in lines] == sorted(line.on for line in lines)
    for line in lines:
        assert line.amount == round(line.amount, 2)
        if line.kind == "payment":
            assert all(part > 0 for part in line.applied.values())
            assert sum(line.applied.values()) <= -line.amount


@quick
@given(amounts, st.dictionaries(st.integers(0, 400), amounts, max_size=5))
def test_interest_and_each_payments_parts_agree_with_a_count_day_by_day(cost, payments):
    events = [e.TownWorkCompleted(on=START, amount=cost), e.CostNoticeReceived(on=after(32))]
    events += [e.PaymentReceived(on=after(n), amount=amount) for n, amount in payments.items()]
    costs, interest, running, credit, parts = cost * 100, 0, Fraction(), 0, []
    for n in range(402):
        if after(n) > date(2027, 8, 6):
            running += Fraction(costs) * 14 / 36500
        if n in payments or n == 401:
            interest, running = interest + int(running + Fraction(1, 2)), Fraction()
        if money := payments.get(n, 0) * 100:
            to_interest = min(money, interest)
            to_costs = min(money - to_interest, costs)
            interest, costs = interest - to_interest, costs - to_costs
            credit += money - to_interest - to_costs
            parts.append([to_interest, to_costs])

    account = standing(events, str(after(401))).account
    assert [100 * each for each in vars(account.balance).values()] == [0, costs, interest, credit]
    assert parts == [
        [100 * line.applied.get(part, 0) for part in ("interest", "costs")]
        for line in account.lines
        if line.kind == "payment"
    ]


@quick
@given(histories.flatmap(lambda each: st.tuples(st.just(each), st.permutations(each))), as_ofs)
def test_the_order_of_entry_does_not_change_a_balance(orders, as_of):
    one, other = (standing(each, as_of, has_other_owner=True).account for each in orders)
    assert one.balance == other.balance


@quick
@given(st.lists(st.lists(observations | tickets, max_size=6), min_size=1, max_size=3))
def test_no_day_is_fined_twice_and_the_ladder_skips_no_rung(logs):
    cases = [case_of([*log, e.TicketIssued(on=after(300))], f"C-{n}") for n, log in enumerate(logs)]
    offenses = [offense for charge in charges_against(cases) for offense in charge.offenses]
    fined = Counter(offense.day for offense in offenses)
    assert set(fined.values()) <= {1}
    assert set(fined) >= {day for case in cases for day in observed_days(case.log)}
    ladder = [100, 200, *[300] * len(fined)][: len(fined)]
    assert sorted(offense.amount for offense in offenses) == ladder


@quick
@given(histories, st.integers(0, 16))
def test_the_gap_that_a_voided_event_leaves_changes_nothing(events, voided):
    kept = [LoggedEvent(n, each) for n, each in enumerate(events, 1) if n != voided]
    with_gap, never = (
        CaseStatus(case_of(each), [], CALENDAR, after(400))
        for each in (kept, [entry.event for entry in kept])
    )
    assert with_gap.account.balance == never.account.balance
    assert [flag.code for flag in with_gap.flags] == [flag.code for flag in never.flags]
    assert [(d.kind, d.due_on, d.met_at) for d in with_gap.duties] == [
        (d.kind, d.due_on, d.met_at) for d in never.duties
    ]


@quick
@given(wetlands_histories.flatmap(lambda each: st.tuples(st.just(each), st.permutations(each))))
def test_fines_by_provision_add_up_whatever_the_order_of_entry(orders):
    one, other = (standing(each, violation=Violation.WETLAND_ALTERED) for each in orders)
    lines, balance = one.account.lines, one.account.balance
    assert balance == other.account.balance
    assert sum(line.amount for line in lines) == balance.owed - balance.credit
    assert (balance.costs, balance.interest) == (0, 0)
    assert 0 <= balance.fines <= sum(each.face for each in one.charges if each.is_fine)


@quick
@given(st.lists(st.lists(fines, max_size=4), min_size=1, max_size=3), st.lists(tickets, max_size=3))
def test_a_provision_is_fined_once_a_day_and_never_moves_the_ladder(logs, ticketed):
    cases = [case_of(log, f"C-{n}", Violation.PERMIT_VIOLATED) for n, log in enumerate(logs)]
    drains = case_of(ticketed, "C-9")
    charges = charges_against([*cases, drains])
    fined = [(o.day, o.provision.key) for each in charges if each.is_fine for o in each.offenses]
    named = {(d, p.key) for log in logs for f in log for d in f.days for p in f.provisions}
    assert sorted(fined) == sorted(named)
    assert [each.offenses for each in charges if each.is_ticket] == [
        each.offenses for each in charges_against([drains])
    ]
