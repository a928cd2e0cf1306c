"""What became of releases: pages, calls to agencies, and inspections of records on site."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Record
from service.desk.exports.downloads import YES_OR_NO, in_batches
from service.desk.statistics.sections.acknowledgements import PAGES
from service.releases.alerts.models import Page
from service.releases.models import STANDING_CALL, AgencyCall, Release
from service.releases.retention.models import STANDS, Finding
from service.toolkit.spreadsheets.writing import Listing, Value


def pages(tx: Transaction) -> Listing:
    def cells(row: sa.Row[*tuple[Any, ...]]) -> Sequence[Value]:
        is_paging = bool(row.escalate_at and not row.acknowledged_at)
        return row.body, row.opened_at, row.acknowledged_at, row.ended_at, YES_OR_NO[is_paging]

    headings = ("body", "paged_at", "acknowledged_at", "called_off_at", "still_paging")
    return _by_release(tx, "Pages", headings, PAGES.order_by(Record.id.desc(), Page.body), cells)


def calls(tx: Transaction) -> Listing:
    query = (
        sa.select(Record.reference, AgencyCall.agency, AgencyCall.was_made, AgencyCall.at)
        .join(AgencyCall, AgencyCall.release_id == Record.id)
        .where(STANDING_CALL)
        .order_by(Record.id.desc(), AgencyCall.id)
    )

    def cells(row: sa.Row[*tuple[Any, ...]]) -> Sequence[Value]:
        return row.agency, "made" if row.was_made else "not_needed", row.at

    return _by_release(tx, "Calls", ("agency", "outcome", "at"), query, cells)


def inspections(tx: Transaction) -> Listing:
    query = (
        sa.select(Record.reference, Finding.inspected_on, Finding.seen, Finding.resolved_at)
        .join(Finding, Finding.release_id == Record.id)
        .where(STANDS)
        .order_by(Record.id.desc(), Finding.inspected_on, Finding.id)
    )

    def cells(row: sa.Row[*tuple[Any, ...]]) -> Sequence[Value]:
        return row.inspected_on, YES_OR_NO[row.seen], row.resolved_at

    return _by_release(tx, "Inspections", ("inspected_on", "seen", "resolved_at"), query, cells)


def _by_release(
    tx: Transaction,
    title: str,
    headings: Sequence[str],
    query: sa.Select[*tuple[Any, ...]],
    cells: Callable[[sa.Row[*tuple[Any, ...]]], Sequence[Value]],
) -> Listing:
    """The newest release first."""
    ids = tx.session.scalars(sa.select(Release.id).order_by(Release.id.desc())).all()

    def load(tx: Transaction, ids: Sequence[int]) -> Iterator[Sequence[Value]]:
        for row in tx.session.execute(query.where(Record.id.in_(ids))):
            yield row.reference, *cells(row)

    return Listing(title, ("reference", *headings), in_batches(tx.installation, ids, load))
