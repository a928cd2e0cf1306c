"""Cases, and what happened in them: events, orders and money."""

from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from decimal import Decimal

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from service.core.glossary import say
from service.core.installation import Transaction
from service.desk.exports.downloads import YES_OR_NO, in_batches
from service.desk.statistics.books import Books
from service.enforcement.cases.lookup import standings_of
from service.enforcement.cases.models import CaseFile
from service.toolkit.spreadsheets.writing import Listing, Value
from workflows.enforcement.events import SewerOverflow
from workflows.enforcement.status import CaseStatus
from workflows.money import NOTHING, total
from workflows.releases.statistics import Period

_Rows = Iterator[Sequence[Value]]

_CASE_HEADINGS = (
    *("reference", "opened_at", "violation", "citation", "origin", "opened_from", "location"),
    *("description", "violator", "violator_address", "owner", "owner_address", "found", "ended"),
    *("excused", "suspended", "orders", "orders_open", "tickets", "fines", "costs", "interest"),
    *("paid", "owed", "credit", "lien_certified", "needs_action", "closed"),
    *("bylaw", "counted", "why_not_counted"),
)
_ORDER_HEADINGS = ("number", "date", "kind", "deadline", "complied", "withdrawn", "town_did_work")
_MOVEMENTS = (
    *("fines_issued", "fines_reduced", "fines_collected"),
    *("costs_incurred", "costs_reduced", "costs_recovered"),
    *("interest_charged", "interest_collected", "lien_change"),
)


def cases(tx: Transaction) -> Listing:
    return _by_case(tx, "Cases", _CASE_HEADINGS, _case)


def events(tx: Transaction) -> Listing:
    return _by_case(tx, "Events", ("reference", "number", "date", "event", "gallons"), _events)


def orders(tx: Transaction) -> Listing:
    return _by_case(tx, "Orders", ("reference", *_ORDER_HEADINGS), _orders)


def accounts(tx: Transaction) -> Listing:
    return _by_case(tx, "Accounts", ("reference", "date", *_MOVEMENTS), _movements)


def _by_case(
    tx: Transaction,
    title: str,
    headings: Sequence[str],
    rows_of: Callable[[CaseFile, CaseStatus], _Rows],
) -> Listing:
    """The newest case first."""
    ids = tx.session.scalars(sa.select(CaseFile.id).order_by(CaseFile.id.desc())).all()
    query = sa.select(CaseFile).options(selectinload(CaseFile.source)).order_by(CaseFile.id.desc())

    def load(tx: Transaction, ids: Sequence[int]) -> _Rows:
        files = tx.session.scalars(query.where(CaseFile.id.in_(ids))).all()
        for file, standing in standings_of(tx, files):
            yield from rows_of(file, standing)

    return Listing(title, headings, in_batches(tx.installation, ids, load))


def _case(file: CaseFile, standing: CaseStatus) -> _Rows:
    lines, balance = standing.account.lines, standing.account.balance
    fines, costs, interest, payments, refunds = (
        total(line.amount for line in lines if line.kind == kind)
        for kind in ("fines", "costs", "interest", "payment", "refund")
    )
    parties = [(p.name, p.address) if p else ("", "") for p in (file.violator, file.owner)]
    sums = (fines, costs, interest, -payments - refunds, balance.owed, balance.credit)
    yield (
        *(file.reference, file.record.created_at, file.violation, file.citation, file.origin),
        file.source.reference if file.source else "",
        *(file.location, file.description, *parties[0], *parties[1]),
        *(standing.found_on, standing.ended_on),
        *(YES_OR_NO[bool(standing.excuse)], YES_OR_NO[bool(standing.suspension)]),
        *(len(standing.orders), sum(order.is_open for order in standing.orders)),
        len(standing.tickets),
        # A spreadsheet's numbers are floats, which write any sum of cents here exactly.
        *map(float, sums),
        standing.lien.on if standing.lien else None,
        YES_OR_NO[any(flag.needs_action for flag in standing.flags)],
        standing.closing.on if standing.closing else None,
        file.violation.chapter,
        YES_OR_NO[not standing.why_not_counted],
        standing.why_not_counted and say(f"why_not_counted.{standing.why_not_counted}"),
    )


def _events(file: CaseFile, standing: CaseStatus) -> _Rows:
    for entry in standing.log.entries:
        gallons = entry.event.gallons if isinstance(entry.event, SewerOverflow) else None
        yield file.reference, entry.number, entry.on, entry.event.name(), gallons


def _orders(file: CaseFile, standing: CaseStatus) -> _Rows:
    for order in standing.orders:
        entry, ends = order.entry, (order.complied_on, order.withdrawn_on, order.overtaken_on)
        yield file.reference, entry.number, entry.on, entry.event.kind, order.deadline, *ends


def _movements(file: CaseFile, standing: CaseStatus) -> _Rows:
    """A row for each day on which money moved. Interest is also posted at each month's end."""
    if not (standing.tickets or standing.bills):
        return
    days = {entry.on for entry in standing.log.entries} | {standing.as_of}
    months = Period(min(days), standing.as_of).months()
    before: dict[str, Decimal] = dict.fromkeys(_MOVEMENTS, NOTHING)
    for day in sorted(days | {month - timedelta(days=1) for month in months}):
        books = Books(standing, day)
        after = books.to_date() | {"lien_change": books.under_lien()}
        if after != before:
            yield file.reference, day, *(float(after[key] - before[key]) for key in _MOVEMENTS)
        before = after
