"""An audit's deadline, and who is reminded of it, on the same days as for a confirmation."""

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries, private_links
from service.core.obligations import ledger, reminders, timers
from service.core.obligations.models import Obligation
from service.core.obligations.reminders import Reminder
from service.core.obligations.timers import Due
from service.core.outbox import queue
from service.core.outbox.models import Message
from service.core.outbox.queue import send_letter
from service.releases.models import Release
from service.releases.retention.models import STANDS, Audit, AuditItem, Finding
from service.releases.retention.record_keepers import keepers_of, still_kept
from service.town.contacts import directory
from workflows.releases.reminders import next_reminder_at
from workflows.releases.retention import attestation

LINK_PURPOSE = "attestation"
REQUEST = "audit_request"
#: Each is both a timer and the cause of a message.
REMINDER, OVERDUE = "audit_reminder", "audit_overdue"
UNREACHABLE, NOT_ON_SITE = "audit_unreachable", "audit_not_on_site"


def owed_of(tx: Transaction, audit: Audit) -> Obligation | None:
    return next(iter(ledger.obligations_of(tx, audit.id)), None)


def is_outstanding(tx: Transaction, audit: Audit) -> bool:
    owed = owed_of(tx, audit)
    return bool(owed and owed.is_unsettled)


def live_items(tx: Transaction, audit: Audit) -> list[AuditItem]:
    """Less any whose time has since run out, or that proved to be another facility's."""
    kept = still_kept(tx).where(Release.id.in_([item.release_id for item in audit.items]))
    if facility := audit.facility:
        kept = kept.where(Release.facility_id == (facility.merged_into_id or facility.id))
    ids = set(tx.session.scalars(kept.with_only_columns(Release.id)))
    return [item for item in audit.items if item.release_id in ids]


def awaited(tx: Transaction, audit: Audit) -> list[AuditItem]:
    """Nobody is asked for their word on what an inspector has been to see."""
    found = sa.select(Finding.release_id).filter_by(audit_id=audit.id).where(STANDS)
    inspected = set(tx.session.scalars(found))
    unanswered = (item for item in live_items(tx, audit) if item.on_site is None)
    return [item for item in unanswered if item.release_id not in inspected]


def sync_deadlines(tx: Transaction, audit: Audit) -> Obligation | None:
    """Call this after any change to an audit. Returns the obligation while it is outstanding."""
    if not audit.requested_at:
        return None
    waiting = awaited(tx, audit)
    if not (waiting or audit.attested_at):
        answers = [item.attested_at for item in audit.items if item.attested_at]
        audit.attested_at = max(answers, default=None)
    duty = attestation(
        audit.requested_at,
        audit.business_days,
        audit.citation,
        ledger.calendar_of(tx, audit.record),
        attested_at=audit.attested_at,
        waived_at=audit.waived_at,
    )
    stands = waiting or audit.attested_at or audit.waived_at
    (owed,) = ledger.reconcile(tx, audit.id, [duty] if stands else [])
    reminders.arrange(tx, audit.id, HANDLERS, _reminders(tx, audit, owed))
    if owed.is_unsettled:
        return owed
    audit.unreachable = False
    _take_back(tx, audit, REQUEST, REMINDER, OVERDUE, UNREACHABLE)
    return None


def reopen(tx: Transaction, audit: Audit) -> None:
    """After an answer, a finding or a waiver is taken back. The deadline is the one first given."""
    if awaited(tx, audit):
        audit.attested_at = None
    sync_deadlines(tx, audit)


def _reminders(tx: Transaction, audit: Audit, owed: Obligation | None) -> list[Reminder]:
    if not (owed and owed.is_unsettled):
        return []
    rule, calendar = tx.town.confirmation, ledger.business_calendar(tx)
    return [
        reminders.when_overdue(tx, OVERDUE, owed, lambda: _announce_overdue(tx, audit, owed)),
        Reminder(
            REMINDER,
            lambda after: next_reminder_at(after, owed.due_on, rule, calendar),
            lambda: ask(tx, audit, owed, REMINDER),
        ),
    ]


def _reminders_of(tx: Transaction, audit_id: int) -> list[Reminder]:
    """Its records may have run out their time since anything was last done to it."""
    audit = tx.session.get_one(Audit, audit_id)
    return _reminders(tx, audit, sync_deadlines(tx, audit))


def ask(tx: Transaction, audit: Audit, owed: Obligation, cause: str) -> int:
    """Once a day at most to each address. Returns how many addresses there are."""
    round = f"{audit.reference} {tx.today}"
    _take_back(tx, audit, REQUEST, REMINDER, but_round=round)
    asked_today = {
        message.address
        for message in messages_of(tx, audit)
        if message.round == round and message.cause in (REQUEST, REMINDER)
    }
    releases = [item.release for item in awaited(tx, audit)]
    keepers = keepers_of(tx, releases)
    addresses = [each.address for each in keepers]
    tokens = private_links.tokens_for(tx, audit.id, LINK_PURPOSE, addresses)
    for keeper in keepers:
        if keeper.address in asked_today:
            continue
        context = {
            "reference": audit.reference,
            "references": [release.reference for release in keeper.releases],
            "link": tx.url(f"/audit/r/{tokens[keeper.address]}"),
            "language": keeper.language(tx),
            "owed": owed,
            "again": cause == REMINDER,
            **reminders.lateness(tx, owed),
        }
        # An address that came from a report is filed with it, and so is erased with it.
        filed_with = audit.id if keeper.registered else keeper.releases[-1].id
        send_letter(tx, filed_with, REQUEST, [keeper.route], context, round=round, cause=cause)
    reached = {release.id for keeper in keepers for release in keeper.releases}
    unreached = [release.reference for release in releases if release.id not in reached]
    if unreached and not audit.unreachable:
        entries.append(tx, audit.id, UNREACHABLE, entries.SYSTEM, releases=unreached)
        tell_desk(tx, audit, UNREACHABLE, unreached, round=str(tx.today))
    audit.unreachable = bool(unreached)
    return len(keepers)


def _announce_overdue(tx: Transaction, audit: Audit, owed: Obligation) -> None:
    timers.clear_timers(tx, audit.id, OVERDUE)  # `_reminders_of` has just set it again.
    references = [item.release.reference for item in awaited(tx, audit)]
    tell_desk(tx, audit, OVERDUE, references, round=str(owed.due_on))


def recount(tx: Transaction, due: Due) -> None:
    sync_deadlines(tx, tx.session.get_one(Audit, due.record_id))


def tell_desk(tx: Transaction, audit: Audit, cause: str, references: list[str], round: str) -> None:
    context = {"audit": audit, "cause": cause, "references": references, "owed": owed_of(tx, audit)}
    routes, round = directory.letter_routes(tx, [tx.town.desk]), f"{audit.reference} {round}"
    send_letter(tx, audit.id, "audit_for_desk", routes, context, round=round, cause=cause)


def messages_of(tx: Transaction, audit: Audit) -> list[Message]:
    query = sa.select(Message).where(
        Message.record_id.in_([audit.id, *(item.release_id for item in audit.items)]),
        Message.round.startswith(f"{audit.reference} "),
    )
    fresh = query.order_by(Message.id).execution_options(populate_existing=True)
    return list(tx.session.scalars(fresh))


def _take_back(tx: Transaction, audit: Audit, *causes: str, but_round: str = "") -> None:
    for message in messages_of(tx, audit):
        if message.due_at and message.cause in causes and message.round != but_round:
            queue.cancel(tx, message.record_id, Message.id == message.id)


HANDLERS = dict.fromkeys((REMINDER, OVERDUE), reminders.handler(_reminders_of))
