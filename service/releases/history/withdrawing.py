"""Taking back a wrong import.

Each row goes by a recorded disposal, which the database refuses under a legal hold. Its release is
then deleted, so no list or figure has to leave it out. Its reference and journal stay.
"""

from datetime import timedelta
from enum import StrEnum, auto
from itertools import count

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Installation, Transaction
from service.core.journal import entries
from service.core.journal.models import Entry, Record
from service.core.journal.records import town_record
from service.core.migrations import triggers
from service.core.obligations.timers import Due, Handler, set_timer
from service.core.turns import paced
from service.releases.duplicate_reports import groups
from service.releases.duplicate_reports.models import GroupMember
from service.releases.models import UNUSED, ImportedRow, LogImport, Release
from service.releases.retention import erasure
from service.releases.retention.eligibility import CASES, HAPPENED
from service.releases.retention.models import Disposal
from service.releases.search import index

_GO_ON = "withdraw_import"
_BATCH = 100
#: The worker takes over from a command or a request that has died.
_TAKEN_OVER_AFTER = timedelta(minutes=1)


class Stays(StrEnum):
    """Why a withdrawal leaves a row."""

    DISPOSED = auto()
    HELD = auto()
    IN_A_CASE = auto()
    WORKED_ON = auto()


_WHY = sa.case(
    (Release.disposed_at.is_not(None), Stays.DISPOSED.value),
    (
        sa.text(f"EXISTS (SELECT 1 FROM holds WHERE {triggers.holds_over('imported_rows.id')})"),
        Stays.HELD.value,
    ),
    (ImportedRow.id.in_(sa.select(CASES.c.source_id)), Stays.IN_A_CASE.value),
    (sa.exists().where(Entry.record_id == ImportedRow.id, HAPPENED), Stays.WORKED_ON.value),
    else_="",
)
_ROWS = sa.select(ImportedRow.id, _WHY).join(Release, Release.id == ImportedRow.id)


def references_by_reason(tx: Transaction, log: LogImport) -> dict[str, list[str]]:
    """The rows that are left, by why each would stay. Those that can go are under ""."""
    query = _ROWS.add_columns(Record.reference).join(Record, Record.id == Release.id)
    found: dict[str, list[str]] = {}
    its = query.where(ImportedRow.import_id == log.id).order_by(ImportedRow.id)
    for _, why, reference in tx.session.execute(its):
        found.setdefault(why, []).append(reference)
    return found


def withdraw(
    installation: Installation, import_id: int, reason: str, actor: str, *, worked_on_too: bool
) -> str:
    """Says what went and what stayed. It can be repeated, as after a hold is lifted."""
    with installation.reading() as tx:
        before = references_by_reason(tx, import_or_refuse(tx, import_id))
    if before.get("") or (worked_on_too and before.get(Stays.WORKED_ON)):
        with installation.writing() as tx:
            log = import_or_refuse(tx, import_id)
            log.withdrawn_at, log.withdrawn_by, log.withdrawn_because = tx.now, actor, reason
            log.withdraws_all, log.withdrawn_through = worked_on_too, 0
            said = {"log": log.id, "filename": log.filename, "reason": reason}
            entries.append(tx, town_record(tx).id, "import_withdrawn", actor, **said)
            _see_through(tx, log, _TAKEN_OVER_AFTER)
    for _ in paced(count()):
        with installation.writing() as tx:
            if not _withdraw_some(tx, tx.session.get_one(LogImport, import_id)):
                break
    with installation.reading() as tx:
        left = references_by_reason(tx, import_or_refuse(tx, import_id))
        gone = sum(map(len, before.values())) - sum(map(len, left.values()))
        return tx.phrase("history", "withdrawn", gone=gone, left=left)


def import_or_refuse(tx: Transaction, import_id: int) -> LogImport:
    if not ((log := tx.find(LogImport, import_id)) and log.imported_at):
        raise Refusal("history.no_such_import", number=import_id)
    return log


def _see_through(tx: Transaction, log: LogImport, after: timedelta) -> None:
    set_timer(tx, town_record(tx).id, _GO_ON, tx.now + after, str(log.id))


def _go_on(tx: Transaction, due: Due) -> None:
    if _withdraw_some(tx, log := tx.session.get_one(LogImport, int(due.key))):
        _see_through(tx, log, timedelta())


def _withdraw_some(tx: Transaction, log: LogImport) -> bool:
    """Returns whether more may be left."""
    if log.withdrawn_through is None:
        return False
    its = sa.select(ImportedRow.id).filter_by(import_id=log.id).order_by(ImportedRow.id)
    batch = tx.session.scalars(
        its.where(ImportedRow.id > log.withdrawn_through).limit(_BATCH)
    ).all()
    log.withdrawn_through = max(batch, default=None)
    goes = ("", Stays.WORKED_ON) if log.withdraws_all else ("",)
    reasons = tx.session.execute(_ROWS.where(ImportedRow.id.in_(batch)))
    if ids := [row_id for row_id, why in reasons if why in goes]:
        _erase(tx, log, ids)
    return bool(batch)


def _erase(tx: Transaction, log: LogImport, ids: list[int]) -> None:
    linked = sa.select(GroupMember.release_id).where(GroupMember.release_id.in_(ids))
    for release in tx.session.scalars(sa.select(Release).where(Release.id.in_(linked))).all():
        groups.leave(tx, release)
    actor = log.withdrawn_by
    facts = {
        "approver": actor,
        "approval": tx.phrase("history", "approval", log=log),
        "approved_on": tx.today,
    }
    records = tx.session.scalars(sa.select(Record).where(Record.id.in_(ids))).all()
    disposals = [
        facts
        | {"record_id": each.id, "erased_through": each.journal_length}
        | {"disposed_at": tx.now, "disposed_by": actor}
        for each in records
    ]
    connection = tx.session.connection()
    connection.execute(sa.insert(Disposal), disposals)
    erasure.erase_rows(tx, *ids)
    index.remove(tx, ids)
    for model in (Release, ImportedRow):
        connection.execute(sa.delete(model).where(model.__table__.c.id.in_(ids)))
    for record in records:
        record.kind = UNUSED
    entries.append_all(tx, [entries.NewEntry(each, entries.DISPOSED, actor, facts) for each in ids])


HANDLERS: dict[str, Handler] = {_GO_ON: _go_on}
