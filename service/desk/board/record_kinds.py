"""The kinds of record, as the board, the digest and the calendar feed know them.

A new kind is one line in `RECORD_KINDS`. One that has no line still shows, by its reference.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Record
from service.core.obligations.flags import PendingDecision
from service.enforcement.cases import board_rows as cases
from service.enforcement.cases.bylaws import CASE, WETLANDS_CASE
from service.enforcement.complaints import board_rows as complaints
from service.enforcement.complaints.lookup import COMPLAINT
from service.enforcement.exemptions import board_rows as exemptions
from service.enforcement.exemptions.lookup import EXEMPTION
from service.releases import board_rows
from service.releases.alert_bundling import SUMMARY
from service.releases.responders.drills import DRILL
from service.releases.retention import board_rows as audits
from service.releases.retention.audits import AUDIT
from service.toolkit.web.access import Role
from service.wetlands.commission import meetings
from service.wetlands.permits import board_rows as permits
from service.wetlands.permits.lookup import PERMIT
from workflows.releases.duties import IMMEDIATE_NOTICE, ROUTINE_NOTICE
from workflows.wetlands.appeals import APPEAL, STATE_APPEAL

#: Kinds of record, or None for all of them.
Kinds = Collection[str] | None


@dataclass(frozen=True)
class RecordKind:
    #: The endpoint of a record's page, which takes its `reference`.
    page: str | None = None
    #: Whose work it is, beside the administrators'.
    roles: tuple[Role, ...] = ()
    #: One line about each record, by id.
    describe: Callable[[Transaction, Collection[int]], Mapping[int, str]] = lambda tx, ids: {}
    flags: Callable[[Transaction], Iterable[PendingDecision]] = lambda tx: ()
    #: Kinds of obligation that Spillwire meets by itself, and that need nobody until they are late.
    automatic: tuple[str, ...] = ()
    #: The kind with which it is listed, if the board's filter does not offer it.
    listed_with: str | None = None


RECORD_KINDS = {
    "release": RecordKind(
        "release.show",
        (Role.DPW,),
        board_rows.describe,
        board_rows.flags,
        automatic=(IMMEDIATE_NOTICE, ROUTINE_NOTICE),
    ),
    AUDIT: RecordKind(
        "retention.show_audit", (Role.DPW,), audits.describe, partial(audits.flags, most=1000)
    ),
    CASE: RecordKind("cases.show", (Role.DPW,), cases.describe, cases.flags),
    WETLANDS_CASE: RecordKind(
        "cases.show", (Role.CONSERVATION,), cases.describe, cases.wetlands_flags
    ),
    COMPLAINT: RecordKind(
        "complaints.show", (Role.DPW,), complaints.describe, complaints.flags, listed_with=CASE
    ),
    EXEMPTION: RecordKind(
        "exemptions.show", (Role.DPW,), exemptions.describe, exemptions.flags, listed_with=CASE
    ),
    PERMIT: RecordKind(
        "permits.show",
        (Role.CONSERVATION,),
        permits.describe,
        lambda tx: [*permits.flags(tx), *meetings.flags(tx)],
        automatic=(APPEAL, STATE_APPEAL),
    ),
    "facility": RecordKind("register.by_reference", (Role.DPW,), listed_with=AUDIT),
    SUMMARY: RecordKind("alerts.show", (Role.DPW,), listed_with="release"),
    DRILL: RecordKind("alerts.show", (Role.DPW,), listed_with="release"),
}


def record_kind(kind: str) -> RecordKind:
    return RECORD_KINDS.get(kind) or RecordKind()


def choices() -> list[str]:
    return [kind for kind, each in RECORD_KINDS.items() if not each.listed_with]


def narrowed_to(chosen: str | None) -> Kinds:
    if not chosen:
        return None
    return {kind for kind, each in RECORD_KINDS.items() if chosen in (kind, each.listed_with)}


def work_of(role: Role) -> Kinds:
    if role is Role.ADMIN:
        return None
    return frozenset(kind for kind, each in RECORD_KINDS.items() if role in each.roles)


def is_among(record_id: sa.SQLColumnExpression[Any], kinds: Kinds) -> sa.ColumnElement[bool]:
    """A look-up for each row, since a join would let the planner start from every record."""
    if kinds is None:
        return sa.true()
    kind = sa.select(Record.kind).where(Record.id == record_id).correlate_except(Record)
    return kind.scalar_subquery().in_(sorted(kinds))


def gists(tx: Transaction, records: Iterable[Record]) -> dict[int, str]:
    ids = defaultdict(set)
    for record in records:
        ids[record.kind].add(record.id)
    return {
        record_id: gist
        for kind, of_kind in ids.items()
        for record_id, gist in record_kind(kind).describe(tx, of_kind).items()
    }


def link_to(tx: Transaction, record: Record) -> str:
    """For e-mails and calendars, which are written outside any request, and long kept."""
    return tx.url(f"/staff/go/{record.reference}")
