"""Who is reminded of each of a case's deadlines, and when."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Any

import msgspec

from service.core.installation import Transaction
from service.core.obligations.ledger import obligations_of
from service.core.obligations.models import Obligation
from service.enforcement.cases.bylaws import desk_for
from service.enforcement.cases.lookup import standing_of
from service.enforcement.cases.models import CaseFile
from service.enforcement.event_log import reminders
from service.enforcement.event_log.reminders import ONLY_WHEN_LAPSED, Chase, Schedule, routes_to
from service.enforcement.event_log.storage import entered_after
from workflows.common.calendar import TOWN
from workflows.common.event_log import Event, LoggedEvent
from workflows.enforcement import cost_recovery, events, orders, stormwater_permit, tickets
from workflows.enforcement.events import Whom
from workflows.enforcement.status import CaseStatus

_TIMER = "case_reminder"
_USUAL = Schedule(days_before=(7,))
_SCHEDULES = {
    stormwater_permit.OVERFLOW_ORAL_NOTICE: Schedule(urgent=True),
    stormwater_permit.OVERFLOW_WRITTEN_NOTICE: Schedule(),
    stormwater_permit.REMOVAL: Schedule(days_before=(30, 7)),
    # Each observation has one, so a long violation would otherwise fill the desk's mailbox.
    tickets.TICKET_DELIVERY: Schedule(days_before=(3,), last_days=False),
    tickets.TICKET_FILING: Schedule(),
}
#: Nobody is written to about an unsigned paper that was older than this when it was entered.
_LONG_PAST = timedelta(days=30)


def arrange(tx: Transaction, file: CaseFile, standing: CaseStatus, owed: list[Obligation]) -> None:
    reminders.arrange(tx, file.id, _TIMER, list(_chases(tx, file, standing, owed)))


def _chases_of(tx: Transaction, record_id: int) -> list[Chase]:
    file = tx.session.get_one(CaseFile, record_id)
    return list(_chases(tx, file, standing_of(tx, file), obligations_of(tx, record_id)))


def _chases(
    tx: Transaction, file: CaseFile, standing: CaseStatus, owed: list[Obligation]
) -> Iterator[Chase]:
    desk = desk_for(tx.town, file.violation)
    # A message sends its reader to the town's desk, which here is that of the case's bylaw.
    town = msgspec.structs.replace(tx.town, desk=desk)
    for row in (each for each in owed if each.is_unsettled):
        schedule = _SCHEDULES.get(row.kind, _USUAL)
        if row.owed_by == TOWN:
            yield Chase(row, desk, "case_for_desk", schedule, {"file": file})
            continue
        paper, reached, facts = _paper_behind(row, standing)
        context = {"town": town, "file": file, "paper": paper, "was_served": bool(reached), **facts}
        yield Chase(row, desk, "case_for_desk", ONLY_WHEN_LAPSED, context)
        if paper and reached and (paper.signer or entered_after(tx, file.id, paper) <= _LONG_PAST):
            sides = ((Whom.VIOLATOR, file.violator), (Whom.OWNER, file.owner))
            parties = [party for whom, party in sides if party and whom in reached]
            routes = partial(routes_to, parties=parties)
            yield Chase(row, routes, "case_deadline", schedule, context)


def _paper_behind(
    row: Obligation, standing: CaseStatus
) -> tuple[LoggedEvent[Event] | None, set[Whom], dict[str, Any]]:
    """What set the deadline, whom it is known to have reached, and what a reminder must say."""
    if row.kind == tickets.TICKET_RESPONSE:
        for ticket in standing.tickets:
            if str(ticket.entry.number) == row.occurrence:
                reached = {Whom.VIOLATOR} if ticket.log.first(events.TicketDelivered) else set()
                return ticket.entry, reached, {"amount": ticket.fine}
    elif row.kind == orders.ORDER_COMPLIANCE:
        for order in standing.orders:
            if str(order.entry.number) == row.occurrence:
                services = order.log.all(events.OrderServed)
                reached = {whom for each in services for whom in standing.case.reached_by(each)}
                return order.entry, reached, {}
    elif row.kind in (cost_recovery.PROTEST_OR_PAY, cost_recovery.PAYMENT):
        bill = standing.bills[int(row.occurrence or 1) - 1]
        if bill.number:
            receipts = bill.log.all(events.CostNoticeReceived)
            paper = bill.decision if row.kind == cost_recovery.PAYMENT else receipts[-1]
            reached = set(bill.told_on(events.CostNoticeReceived))
            return paper, reached, {"amount": standing.account.unpaid[bill.number]}
    return None, set(), {}


HANDLERS = reminders.handlers(_TIMER, _chases_of)
