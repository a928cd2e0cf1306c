"""MGL c. 40, § 21D: a ticket is delivered, copied to the court's clerk, and answered."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from workflows.common.calendar import TOWN, BusinessCalendar, dated_duty, earliest, period_ends
from workflows.common.obligations import Duty
from workflows.enforcement import events
from workflows.enforcement.case import VIOLATOR, Case
from workflows.enforcement.fines import DailyFine, observed_days

TICKET_DELIVERY = "ticket_delivery"
TICKET_FILING = "ticket_filing"
TICKET_RESPONSE = "ticket_response"


def delivery_duties(
    case: Case, charges: Sequence[DailyFine], excused_on: date | None, calendar: BusinessCalendar
) -> Iterator[Duty]:
    """Writing a ticket does not meet it; delivering it does."""
    if not (rule := case.rules.tickets):
        return
    for occurrence, first_day, charge, declined_on in _clocks(case, charges):
        referred_on = charge.entry.on if charge and not charge.is_ticket else None
        yield dated_duty(
            TICKET_DELIVERY,
            TOWN,
            period_ends(first_day, rule.deliver_within_days, TOWN, calendar),
            rule.citation,
            calendar,
            basis={"from": first_day, "days": rule.deliver_within_days},
            occurrence=occurrence,
            met_on=charge.log.first_on(events.TicketDelivered) if charge else None,
            waived_on=earliest(declined_on, referred_on, excused_on),
        )


def _clocks(
    case: Case, charges: Sequence[DailyFine]
) -> Iterator[tuple[str, date, DailyFine | None, date | None]]:
    """An observation has one for each charge that takes some of its days, and one for the rest.

    Each is named by its first day, so the clock of days not yet charged passes to their ticket.
    """
    alike = [each for each in charges if each.case.violation == case.violation]
    charge_of = {day: each for each in alike for day in each.days}
    for seen in case.log.all(events.ViolationObserved):
        declined_on, started = case.log.since(seen.on).first_on(events.TicketDeclined), set()
        for day in seen.event.days:
            if id(charge := charge_of.get(day)) not in started:
                started.add(id(charge))
                name = str(seen.number) if day == seen.on else f"{seen.number}.{day:%Y%m%d}"
                yield name, day, charge, None if charge and charge.is_ticket else declined_on
    observed = set(observed_days(case.log))
    for each in (each for each in alike if each.case is case and each.is_ticket):
        if each.days and each.days[0] not in observed:
            yield str(each.entry.number), each.days[0], each, None


def filing_duty(ticket: DailyFine, paid_on: date | None, calendar: BusinessCalendar) -> Duty:
    """By the next court day. The court does not close because the Town's offices do."""
    rule, on = ticket.case.rules.tickets, ticket.entry.on
    assert rule
    return dated_duty(
        TICKET_FILING,
        TOWN,
        replace(calendar, closures=frozenset()).add(on, 1),
        rule.citation,
        calendar,
        basis={"from": on},
        occurrence=ticket.entry.number,
        met_on=ticket.log.first_on(events.TicketFiled),
        waived_on=earliest(paid_on, ticket.log.first_on(events.HearingDecided)),
    )


def response_duty(ticket: DailyFine, paid_on: date | None, calendar: BusinessCalendar) -> Duty:
    rule, due_on = ticket.case.rules.tickets, ticket.answer_by(calendar)
    assert rule and due_on
    return dated_duty(
        TICKET_RESPONSE,
        VIOLATOR,
        due_on,
        rule.citation,
        calendar,
        basis={"from": ticket.entry.on, "days": rule.answer_within_days},
        occurrence=ticket.entry.number,
        met_on=earliest(paid_on, ticket.log.first_on(events.HearingRequested)),
        waived_on=ticket.log.first_on(events.HearingDecided),
    )
