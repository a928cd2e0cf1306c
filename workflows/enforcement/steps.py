"""What a case's page offers: the steps that naturally come next, and all the rest by subject."""

from collections.abc import Iterator

from workflows.common.event_log import Event, Step, first_of_each, grouped
from workflows.enforcement import events, stormwater_permit, tickets
from workflows.enforcement.checks import events_open_to
from workflows.enforcement.status import CaseStatus

_GROUPS: dict[str, tuple[type[Event], ...]] = {
    "findings": events.FINDINGS,
    "suspension": events.SUSPENSION,
    "orders": events.ORDERS,
    "fines": (*events.TICKETS, *events.FINES, events.CriminalReferral),
    "costs": events.COSTS,
    "payments": events.PAYMENTS,
    "overflows": events.OVERFLOWS,
}
_REPORTS = {
    stormwater_permit.OVERFLOW_ORAL_NOTICE: "orally",
    stormwater_permit.OVERFLOW_WRITTEN_NOTICE: "in_writing",
}


def grouped_steps(standing: CaseStatus) -> dict[str, list[type[Event]]]:
    pointless = events.CaseClosed if standing.closing else events.CaseReopened
    allowed = events_open_to(standing.case.violation, standing.case.rules).values()
    return grouped((each for each in allowed if each is not pointless), _GROUPS, "file")


def next_steps(standing: CaseStatus) -> list[Step]:
    """The most pressing first, and each type of event once."""
    allowed = events_open_to(standing.case.violation, standing.case.rules)
    if standing.struck_out:
        return []
    if standing.closing:
        reports = first_of_each(_reports(standing), allowed)
        return [*reports, *_money(standing), Step(events.CaseReopened)]
    sources = (_reports, _suspension, _costs, _orders, _tickets, _fines, _money, _findings)
    steps = (step for source in sources for step in source(standing))
    return first_of_each(steps, allowed) or [Step(events.CaseClosed)]


def _reports(standing: CaseStatus) -> Iterator[Step]:
    for duty in standing.duties:
        if duty.kind in _REPORTS and not (duty.met_at or duty.waived_at):
            given: dict[str, object] = {"overflow": duty.occurrence, "how": _REPORTS[duty.kind]}
            yield Step(events.OverflowReported, given)


def _suspension(standing: CaseStatus) -> Iterator[Step]:
    if standing.suspension:
        since = standing.log.since(standing.suspension.on)
        if not since.first(events.SuspensionViolated):
            yield Step(events.SuspensionViolated)
        elif not since.first(events.TownActed):
            yield Step(events.TownActed)
        yield Step(events.SuspensionLifted)


def _findings(standing: CaseStatus) -> Iterator[Step]:
    if standing.excuse or standing.ended_on:
        return
    if standing.found_on:
        yield Step(events.ViolationEnded)
    elif not (standing.orders or standing.bills or standing.charges):
        yield Step(events.ViolationObserved)
        yield Step(events.Inspected)


def _orders(standing: CaseStatus) -> Iterator[Step]:
    if standing.found_on and not (standing.orders or standing.ended_on or standing.excuse):
        notice = standing.log.first(events.ViolationNoticeIssued)
        if standing.case.violation.is_wetlands and not notice:
            yield Step(events.ViolationNoticeIssued)
        yield Step(events.OrderIssued)
    for order in (each for each in standing.orders if each.is_open):
        its: dict[str, object] = {"order": order.entry.number}
        if not order.served_on:
            yield Step(events.OrderServed, its)
        yield Step(events.OrderComplied, its)
        if order.deadline and order.deadline < standing.as_of:
            if order.entry.event.kind.is_abatement:
                yield Step(events.TownWorkCompleted)
            yield Step(events.OrderExtended, its)
            yield Step(events.Referred)
            if standing.case.rules.criminal.referred_to:
                yield Step(events.CriminalReferral)


def _tickets(standing: CaseStatus) -> Iterator[Step]:
    owed = [each for each in standing.duties if not (each.met_at or each.waived_at)]
    unfiled = {each.occurrence for each in owed if each.kind == tickets.TICKET_FILING}
    for ticket in (each for each in standing.tickets if not each.hearing):
        its: dict[str, object] = {"ticket": ticket.entry.number}
        if not ticket.log.first(events.TicketDelivered):
            yield Step(events.TicketDelivered, its)
        if str(ticket.entry.number) in unfiled:
            yield Step(events.TicketFiled, its)
        if ticket.log.first(events.HearingRequested):
            yield Step(events.HearingDecided, its)
        elif ticket.entry.number not in standing.account.paid_on:
            answer_by = ticket.answer_by(standing.calendar)
            if answer_by and standing.as_of <= answer_by:
                yield Step(events.HearingRequested, its)
    if standing.uncharged_days and not standing.excuse:
        declined = standing.log.last(events.TicketDeclined)
        if not declined or declined.on < max(standing.uncharged_days):
            yield Step(events.TicketIssued)
        running = {each.basis["from"] for each in owed if each.kind == tickets.TICKET_DELIVERY}
        if not running.isdisjoint(map(str, standing.uncharged_days)):
            yield Step(events.TicketDeclined)


def _fines(standing: CaseStatus) -> Iterator[Step]:
    for flag in standing.flags:
        if flag.code == "fine_not_served":
            yield Step(events.FineServed, {"fine": flag.number})
    # Nothing obliges a fine, so once the violation has ended the next step is to close the case.
    if standing.uncharged_days and not standing.ended_on:
        yield Step(events.FineImposed)


def _costs(standing: CaseStatus) -> Iterator[Step]:
    acted = standing.log.last(events.TownActed)
    if acted and not standing.log.since(acted.on).first(events.TownWorkCompleted):
        yield Step(events.TownWorkCompleted)
    if standing.uncertified:
        yield Step(events.LienCertified)
    for bill in (each for each in standing.bills if each.work and not standing.paid_on(each)):
        its: dict[str, object] = {"work": bill.number}
        if bill.untold:
            yield Step(events.CostNoticeSent, its | _addressed(bill.untold))
        unproven = [whom for whom in bill.unreceived_by if whom in bill.addressees]
        if bill.told and unproven:
            yield Step(events.CostNoticeReceived, its | _addressed(unproven))
        if bill.is_contested:
            in_court = bill.log.first(events.CourtAppealFiled)
            yield Step(events.CourtDecided if in_court else events.ProtestDecided, its)
        elif bill.protest_by and standing.as_of <= bill.protest_by and not bill.decision:
            yield Step(events.ProtestFiled, its)


def _addressed(whom: list[events.Whom]) -> dict[str, object]:
    return {"to": whom[0]} if len(whom) == 1 else {}


def _money(standing: CaseStatus) -> Iterator[Step]:
    balance = standing.account.balance
    owes_costs = balance.costs or balance.interest
    if any(flag.code == "lien_to_release" for flag in standing.flags):
        yield Step(events.LienReleased)
    if balance.owed:
        yield Step(events.PaymentReceived, {"toward": "costs" if owes_costs else "fines"})
    if balance.credit > 0:
        yield Step(events.RefundPaid, {"amount": balance.credit})
