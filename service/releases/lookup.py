"""Finding releases, and what staff have corrected in one."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any, Protocol

import sqlalchemy as sa
from flask import abort, request
from sqlalchemy.orm import SessionTransactionOrigin

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.entries import JournalLine
from service.core.journal.models import Record
from service.core.journal.records import find_by_reference
from service.core.obligations.ledger import obligations_of
from service.core.obligations.models import Obligation
from service.releases.models import Release
from workflows.releases.duties import CONFIRMATION
from workflows.releases.old_logs.dates import as_given
from workflows.releases.retention import retain_until
from workflows.town.profile import FacilityType, Town

#: The blueprints and views that are given an imported row: those that only show or keep its record.
_FOR_IMPORTED = {
    *("history", "matches", "linking", "disposal", "releases.get_release"),
    *("release.show", "release.staff_page", "release.responders_page", "release.desk_page"),
    *("release.file", "release.set_facility"),
    *("upkeep.add_note", "upkeep.add_photos", "upkeep.take_back", "upkeep.take_back_finding"),
}


def release_or_404(tx: Transaction, reference: str) -> Release:
    """No writer is given the stub of a disposed release, and few views an imported one."""
    if not (release := find_by_reference(tx, Release, reference)):
        abort(404, say("release_refusals.not_found"))
    if release.disposed_at and _is_writing(tx):
        raise Refusal("release_refusals.disposed_of", reference=release.reference)
    if release.is_imported and not _FOR_IMPORTED & {request.blueprint, request.endpoint}:
        raise Refusal("history.not_for_imported", reference=release.reference)
    return release


def _is_writing(tx: Transaction) -> bool:
    """Only a writer's transaction is begun explicitly."""
    begun = tx.session.get_transaction()
    return begun is not None and begun.origin is SessionTransactionOrigin.BEGIN


def live_obligation(tx: Transaction, release: Release, kind: str) -> Obligation | None:
    return live_among(obligations_of(tx, release.id), kind)


class _Dated(Protocol):
    @property
    def notified_at(self) -> datetime: ...
    @property
    def facility_type(self) -> FacilityType | None: ...
    @property
    def disposed_at(self) -> datetime | None: ...


def kept_on_site_until(town: Town, imported: _Dated) -> date | None:
    """An imported row has no obligation for this, or its facility would be audited and reminded."""
    if imported.disposed_at or not as_given(imported.notified_at, town.zone):
        return None
    day = imported.notified_at.astimezone(town.zone).date()
    return retain_until(imported.facility_type, day, town.terms.retention)


def outstanding_confirmation(tx: Transaction, release: Release) -> Obligation | None:
    owed = live_obligation(tx, release, CONFIRMATION)
    return owed if owed and owed.is_unsettled else None


def live_among(obligations: list[Obligation], kind: str) -> Obligation | None:
    return next((row for row in obligations if row.kind == kind and not row.cancelled_at), None)


def releases_under(tx: Transaction, record_id: int) -> list[Release]:
    """The release that a record is, or those that it is a summary of."""
    its = sa.or_(Record.id == record_id, Record.bundled_in == record_id)
    return list(tx.session.scalars(sa.select(Release).join(Record).where(its).order_by(Release.id)))


#: By name, since linking reports is built on this module.
_GROUPS = sa.table("release_groups", sa.column("release_id"), sa.column("earliest_id"))


def sharing_with(tx: Transaction, release: Release) -> list[Release]:
    """The other reports for which staff take the same written confirmation."""
    if not release.joint_id:
        return []
    its = sa.select(_GROUPS.c.earliest_id).where(_GROUPS.c.release_id == release.id)
    linked = sa.select(_GROUPS.c.release_id).where(_GROUPS.c.earliest_id.in_(its))
    query = sa.select(Release).where(Release.id.in_(linked), Release.id != release.id)
    return list(tx.session.scalars(query.filter_by(joint_id=release.joint_id).order_by(Release.id)))


def first_due(tx: Transaction, release: Release, owed: Obligation) -> Obligation:
    """The deadline to give whoever owes this confirmation: to meet it is late for no report.

    One that the Town only requests never speaks for one that the bylaw requires.
    """
    others = sharing_with(tx, release) if owed.is_unsettled else ()
    theirs = filter(None, (outstanding_confirmation(tx, each) for each in others))
    binding = (each for each in theirs if each.required or not owed.required)
    return min((owed, *binding), key=lambda each: each.due_at)


def notified_within(spans: Sequence[tuple[datetime, datetime]]) -> sa.ColumnElement[bool]:
    """Both ends count.

    An index on `notified_at` would slow every report. Most were notified as they were received,
    which is indexed, and the few that staff logged later have a partial index.
    """
    row = Release.__table__.alias().c
    is_logged_later = row.notified_at != row.received_at
    ways = [
        sa.select(row.id).where(*way)
        for span in spans
        for way in (
            (row.received_at.between(*span), row.notified_at == row.received_at),
            (row.notified_at.between(*span), is_logged_later),
        )
    ]
    return Release.id.in_(sa.union_all(*ways))


CORRECTED = "report_corrected"


def corrections_of(tx: Transaction, release: Release) -> list[JournalLine]:
    """Each has a `reason`, and `changes`: for each fact, what it `was` and what it is `now`."""
    return [line for line in entries.read(tx, release.id, CORRECTED) if line.details]


def former(corrections: list[JournalLine], *facts: str) -> list[Any]:
    """The values that were replaced, oldest first."""
    changes = (line.details["changes"] for line in corrections)
    return [each[fact]["was"] for each in changes for fact in facts if fact in each]
