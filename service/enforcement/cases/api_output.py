"""A case in the terms of the API's schemas."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import get_args

from service.core.installation import Transaction
from service.core.obligations.ledger import obligations_of
from service.core.obligations.models import Obligation
from service.enforcement.cases.lookup import standing_of
from service.enforcement.cases.models import CaseFile
from service.enforcement.event_log.schemas import describe_history, describe_record
from service.enforcement.parties.schemas import describe_party
from service.toolkit.web.schemas import Json
from workflows.enforcement.balance import CaseAccount, Part
from workflows.enforcement.costs import Bill
from workflows.enforcement.events import FineServed, TicketDelivered
from workflows.enforcement.fines import DailyFine
from workflows.enforcement.status import CaseStatus
from workflows.money import NOTHING, total


def describe(tx: Transaction, file: CaseFile, obligations: Iterable[Obligation]) -> Json:
    return {
        **describe_record(tx, file, obligations),
        "violation": file.violation,
        "bylaw": file.violation.chapter,
        "citation": file.citation,
        "location": file.location,
        "description": file.description or None,
        "party": describe_party(file.violator),
        "owner": describe_party(file.owner),
        "source": file.source.reference if file.source else None,
        "origin": file.origin,
        "closed_on": file.closed_on,
    }


def describe_in_full(tx: Transaction, file: CaseFile, as_of: date | None = None) -> Json:
    """The events and obligations are as they are now. The rest is as it stands on that day."""
    standing = standing_of(tx, file, as_of)
    account, balance = standing.account, standing.account.balance
    return {
        **describe(tx, file, obligations_of(tx, file.id)),
        **describe_history(tx, file, standing.flags),
        "as_of": standing.as_of,
        "balance": vars(balance) | {"total": balance.owed - balance.credit},
        "statement": list(_statement(account)),
        "tickets": [_charge(each, standing) for each in standing.tickets],
        "fines": [_charge(each, standing) for each in standing.charges if each.is_fine],
        "criminal_referrals": [
            _charge(each, standing) for each in standing.charges if each.is_referral
        ],
        "orders": standing.orders,
        "bills": [_bill(each, account) for each in standing.bills],
        "suspended_since": standing.suspension.on if standing.suspension else None,
        "lien_since": standing.lien.on if standing.lien else None,
    }


def _statement(account: CaseAccount) -> Iterator[Json]:
    so_far = NOTHING
    for line in account.lines:
        so_far += line.amount
        applied = None
        if line.kind == "payment":
            applied = {part: line.applied.get(part, NOTHING) for part in get_args(Part)}
            applied["credit"] = -line.amount - total(line.applied.values())
        yield vars(line) | {"total": so_far, "applied": applied}


def _charge(charge: DailyFine, standing: CaseStatus) -> Json:
    return {
        "event": charge.entry.number,
        "on": charge.entry.on,
        "days": charge.days,
        "offenses": [
            {name: value for name, value in vars(each).items() if value is not None}
            for each in charge.offenses
        ],
        "amount": charge.face,
        "fine": charge.fine,
        "dismissed": charge.is_dismissed,
        "answer_by": charge.answer_by(standing.calendar),
        "delivered_on": charge.log.first_on(TicketDelivered, FineServed),
        "paid_on": standing.account.paid_on.get(charge.entry.number),
    }


def _bill(bill: Bill, account: CaseAccount) -> Json:
    return {
        "events": [work.number for work in bill.works],
        "claimed": bill.claimed,
        "amount": bill.amount,
        "unpaid": account.unpaid[bill.number] if bill.number else NOTHING,
        "contested": bill.is_contested,
        "protest_by": bill.protest_by,
        "pay_by": bill.pay_by,
        "last_day_free_of_interest": bill.last_free_day,
    }
