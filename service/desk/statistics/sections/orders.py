"""Orders by kind and outcome, suspensions of drain access, and the other steps that were taken."""

from collections import defaultdict

from service.core.installation import Transaction
from service.desk.statistics.cases import CountedCase, counted_cases, is_within
from service.desk.statistics.figures import TOTAL, Counted, Figure, ReportSection, count, table
from workflows.enforcement import events
from workflows.enforcement.orders import Order
from workflows.enforcement.rules import Chapter
from workflows.enforcement.status import CaseStatus
from workflows.releases.statistics import Period

_OUTCOMES = (
    *("order_met", "order_met_late", "order_overtaken", "order_withdrawn"),
    *("order_overdue", "order_running", "order_case_closed", TOTAL),
)
_KINDS = [each for each in events.OrderKind if each is not events.OrderKind.RESTORATION]
_STEPS = (
    *(events.Inspected, events.ViolationNoticeIssued, events.TicketIssued),
    *(events.Referred, events.CriminalReferral),
)


def build(tx: Transaction, period: Period) -> ReportSection:
    orders, suspensions = _orders(tx, period), _suspensions(tx, period)
    steps = {
        f"step_{step.name()}": {
            "times": count(
                case.line(entry.on)
                for case in _stormwater(tx)
                for entry in case.standing.log.all(step)
                if is_within(entry.on, period)
            )
        }
        for step in _STEPS
    }
    taken = (line for cells in steps.values() for line in cells["times"].records)
    steps[TOTAL] = {"times": count(taken)}
    tables = [
        table(tx, "orders", orders),
        table(tx, "suspensions", {"all": suspensions}),
        table(tx, "steps", steps),
    ]
    issued = {outcome: cells["all_orders"] for outcome, cells in orders.items()}
    return ReportSection({}, tables, {"orders": issued, "suspensions": suspensions})


def _stormwater(tx: Transaction) -> list[CountedCase]:
    return [each for each in counted_cases(tx) if each.file.violation.chapter is Chapter.STORMWATER]


def _orders(tx: Transaction, period: Period) -> dict[str, dict[str, Figure]]:
    found: dict[tuple[str, str], list[Counted]] = defaultdict(list)
    for case in _stormwater(tx):
        for order in (each for each in case.standing.orders if is_within(each.entry.on, period)):
            line = case.line(order.entry.on)
            for outcome in (_outcome(order, case.standing), TOTAL):
                found[outcome, order.entry.event.kind].append(line)
                found[outcome, "all_orders"].append(line)
    kinds = (*(str(each) for each in _KINDS), "all_orders")
    return {outcome: {kind: count(found[outcome, kind]) for kind in kinds} for outcome in _OUTCOMES}


def _outcome(order: Order, standing: CaseStatus) -> str:
    if order.complied_on:
        is_late = order.deadline and order.complied_on > order.deadline
        return "order_met_late" if is_late else "order_met"
    if order.withdrawn_on:
        return "order_withdrawn"
    if order.overtaken_on:
        return "order_overtaken"
    if standing.closing:
        return "order_case_closed"
    is_overdue = order.deadline and order.deadline < standing.as_of
    return "order_overdue" if is_overdue else "order_running"


def _suspensions(tx: Transaction, period: Period) -> dict[str, Figure]:
    found: dict[str, list[Counted]] = defaultdict(list)
    for case in _stormwater(tx):
        log = case.standing.log
        for entry in (e for e in log.all(events.AccessSuspended) if is_within(e.on, period)):
            line = case.line(entry.on)
            later = [type(each.event) for each in log.entries[log.entries.index(entry) :]]
            is_lifted = events.SuspensionLifted in later
            during = later[: later.index(events.SuspensionLifted)] if is_lifted else later
            found["suspended"].append(line)
            found["lifted" if is_lifted else "still_suspended"].append(line)
            if events.SuspensionViolated in during:
                found["not_obeyed"].append(line)
    columns = ("suspended", "not_obeyed", "lifted", "still_suspended")
    return {column: count(found[column]) for column in columns}
