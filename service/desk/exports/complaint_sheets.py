"""Complaints, and what came of each."""

from collections.abc import Iterator, Sequence

import sqlalchemy as sa
from flask import g

from service.core.installation import Transaction
from service.desk.exports.downloads import in_batches
from service.enforcement.complaints.models import Complaint
from service.toolkit.spreadsheets.writing import Listing, Value
from service.toolkit.web.access import DESK
from workflows.common.addresses import show_phone

_HEADINGS = (
    *("reference", "received_at", "via", "about", "description", "location", "timing"),
    *("seen_when", "suspect", "release", "case", "dismissed_at"),
    *("complainant_name", "complainant_phone", "complainant_email"),
)


def complaints(tx: Transaction) -> Listing:
    """The newest first. As on a complaint's page, only the desk is told who complained."""
    query = sa.select(Complaint).order_by(Complaint.id.desc())
    ids = tx.session.scalars(query.with_only_columns(Complaint.id)).all()
    # Asked now, since the rows are written after the request.
    may_know = g.role in DESK

    def load(tx: Transaction, ids: Sequence[int]) -> Iterator[Sequence[Value]]:
        for each in tx.session.scalars(query.where(Complaint.id.in_(ids))):
            yield (
                *(each.reference, each.received_at, each.via, each.about, each.description),
                *(each.location, each.timing, each.seen_when, each.suspect),
                *(record.reference if record else "" for record in (each.release, each.case)),
                each.dismissed_at,
                *((each.name, show_phone(each.phone), each.email) if may_know else ("", "", "")),
            )

    return Listing("Complaints", _HEADINGS, in_batches(tx.installation, ids, load))
