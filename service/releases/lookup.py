"""Finding releases."""

import sqlalchemy as sa
from flask import abort

from service.journal.models import Record
from service.obligations.ledger import obligations_of
from service.obligations.models import Obligation
from service.releases.models import Release
from service.site import Transaction
from workflows.text import one_line


def release_or_404(tx: Transaction, reference: str) -> Release:
    query = sa.select(Release).join(Record).where(Record.reference == one_line(reference).upper())
    return tx.session.scalar(query) or abort(404, "No release has that reference.")


def live_obligation(tx: Transaction, release: Release, kind: str) -> Obligation | None:
    return live_among(obligations_of(tx, release.id), kind)


def live_among(obligations: list[Obligation], kind: str) -> Obligation | None:
    return next((row for row in obligations if row.kind == kind and not row.cancelled_at), None)


def releases_under(tx: Transaction, record_id: int) -> list[Release]:
    """The release that a record is, or those that it is a summary of."""
    its = sa.or_(Record.id == record_id, Record.bundled_in == record_id)
    return list(tx.session.scalars(sa.select(Release).join(Record).where(its).order_by(Release.id)))
