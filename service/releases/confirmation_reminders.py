"""Chasing the written confirmation: reminders, then word to the desk."""

from datetime import datetime, timedelta
from typing import Any

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.obligations import reminders, timers
from service.core.obligations.ledger import business_calendar
from service.core.obligations.models import Obligation
from service.core.obligations.reminders import Reminder
from service.core.outbox import queue
from service.core.outbox.models import Message, Rank
from service.core.outbox.office_hours import decent_hour
from service.core.providers.sending import Channel
from service.releases import reporter_messages
from service.releases.lookup import (
    first_due,
    live_obligation,
    outstanding_confirmation,
    sharing_with,
)
from service.releases.models import Correspondent, Release
from service.town.contacts import directory
from workflows.releases.duties import CONFIRMATION, RETENTION
from workflows.releases.reminders import next_reminder_at

#: Each is both a timer and the message that it sends.
REMINDER = "reminder"
OVERDUE = "overdue"
HANDED_OVER = "handed_over"
#: Messages that ask out of turn: of someone newly named, and when what is asked has changed.
PARTY_NAMED, CHANGED = "party_named", "chase_changed"
REQUESTS = (REMINDER, PARTY_NAMED, CHANGED)

_BY_STAFF = "reminded_by_staff"
#: A second press within this, by anyone, sends nothing.
_BETWEEN_PRESSES = timedelta(minutes=10)
_ON_TIME_FOR = timedelta(hours=1)


def arrange(tx: Transaction, release: Release) -> None:
    """Set the reminders' timers from the obligation, or call the reminders off."""
    for each in (release, *sharing_with(tx, release)):
        reminders.arrange(tx, each.id, HANDLERS, _reminders_of(tx, each.id))
        if not outstanding_confirmation(tx, each):
            queue.cancel(tx, each.id, Message.cause.in_((*REQUESTS, OVERDUE, HANDED_OVER)))
        elif chased_with(tx, each):
            queue.cancel(tx, each.id, Message.cause.in_((REMINDER, OVERDUE, HANDED_OVER)))


def chased_with(tx: Transaction, release: Release) -> Release | None:
    """Of reports that share a confirmation, only the one that is due first is chased."""

    def turn(each: Release) -> tuple[datetime, int] | None:
        owed = outstanding_confirmation(tx, each)
        return (owed.due_at, each.id) if owed else None

    turns = {at: each for each in sharing_with(tx, release) if chased(each) and (at := turn(each))}
    own = turn(release) if turns else None
    return turns[min(turns)] if own and min(turns) < own else None


def _reminders_of(tx: Transaction, release_id: int) -> list[Reminder]:
    release = tx.session.get_one(Release, release_id)
    if not (owed := outstanding_confirmation(tx, release)) or chased_with(tx, release):
        return []
    return [
        reminders.when_overdue(tx, OVERDUE, owed, lambda: _tell_desk(tx, release, OVERDUE, owed)),
        Reminder(
            REMINDER,
            lambda after: _next_reminder(tx, release, owed, after),
            lambda: _remind(tx, release, owed),
            may_start=bool(chased(release) or number_to_call(release)),
        ),
    ]


def _next_reminder(
    tx: Transaction, release: Release, owed: Obligation, after: datetime
) -> datetime:
    rule, calendar, due_on = release.terms.confirmation, business_calendar(tx), owed.due_on
    if rule.is_from_release and owed.due_at < release.received_at:
        # It was late before anyone could ask. The receipt asks first, and the daily week follows.
        due_on = calendar.local_date(release.received_at)
        after = max(after, calendar.end_of(due_on))
    return next_reminder_at(after, due_on, rule, calendar)


def chased(release: Release) -> list[Correspondent]:
    return [row for row in _owing(release) if row.address != release.call_only]


def number_to_call(release: Release) -> str:
    """Of someone who owes the confirmation, and has not agreed to texts."""
    is_theirs = release.someone_responsible and not release.party_name
    is_named = any(row.address == release.call_only for row in _owing(release))
    return release.call_only if is_theirs or is_named else ""


def _owing(release: Release) -> list[Correspondent]:
    """The party that staff named, or else the reporter. Never a bystander."""
    if not release.someone_responsible:
        return []
    is_named = bool(release.party_name)
    return [row for row in release.correspondents if row.of_party == is_named and not row.muted]


def remindable(tx: Transaction, release: Release) -> list[Correspondent]:
    reachable = (row for row in chased(release) if reporter_messages.is_open(tx, row))
    return [row for row in reachable if not row.unproven or row.reminders < limits.TYPED_REMINDERS]


def _remind(tx: Transaction, release: Release, owed: Obligation) -> None:
    # One that was missed in downtime gives way to the next, if both would be texted on one day.
    day_of, opens = business_calendar(tx).local_date, decent_hour(tx, Channel.SMS)
    was_missed = _next_reminder(tx, release, owed, tx.now - _ON_TIME_FOR) > tx.now
    if was_missed and day_of(_next_reminder(tx, release, owed, tx.now)) <= day_of(opens):
        return
    if not (to := remindable(tx, release)):
        timers.clear_timers(tx, release.id, REMINDER)
        hand_over(tx, release)
    elif not any(m.round == str(tx.today) for m in queue.messages_of(tx, release.id, REMINDER)):
        ask(tx, release, REMINDER, to, round=str(tx.today))


def remind_now(tx: Transaction, release: Release, actor: str) -> list[Correspondent]:
    """Returns those to whom it was queued: nobody, if staff have only just sent one."""
    if not outstanding_confirmation(tx, release):
        raise Refusal("release_refusals.nothing_to_chase")
    last = entries.read(tx, release.id, _BY_STAFF)[-1:]
    to = remindable(tx, release)
    if last and tx.now - last[0].at < _BETWEEN_PRESSES:
        had_it = set(last[0].details["addresses"])
        if had_it & {row.address for row in chased(release)}:
            return []
    if not (reached := ask(tx, release, REMINDER, to, f"staff/{release.record.journal_length}")):
        raise Refusal("release_refusals.nobody_to_remind")
    entries.append(tx, release.id, _BY_STAFF, actor, addresses=[row.address for row in reached])
    return reached


def ask(
    tx: Transaction, release: Release, name: str, to: list[Correspondent], round: str, **more: Any
) -> list[Correspondent]:
    """Worded by how things stand now, and in place of any earlier one that has not gone."""
    owed = live_obligation(tx, release, CONFIRMATION)
    assert owed
    owed = first_due(tx, release, owed)
    queue.cancel(tx, release.id, Message.cause.in_({REMINDER, name} - {PARTY_NAMED}))
    waits = name != PARTY_NAMED
    reached = reporter_messages.write(
        tx,
        release,
        name,
        to,
        round=round,
        rank=Rank.PAPERWORK if waits else Rank.NOTICE,
        expires_at=owed.due_at if waits and tx.now <= owed.due_at else None,
        confirmation=owed,
        **reminders.lateness(tx, owed),
        responsible=True if release.party_name else release.reporter_responsible,
        wants_prevention=not release.prevention and live_obligation(tx, release, RETENTION),
        **more,
    )
    for row in reached if name != CHANGED else ():
        row.reminders += 1
    return reached


def hand_over(tx: Transaction, release: Release) -> None:
    if (owed := outstanding_confirmation(tx, release)) and not chased_with(tx, release):
        _tell_desk(tx, release, HANDED_OVER, owed)


def _tell_desk(tx: Transaction, release: Release, name: str, owed: Obligation) -> None:
    context = {"release": release, "confirmation": owed, "reminding": bool(remindable(tx, release))}
    context["to_call"] = number_to_call(release)
    routes = directory.letter_routes(tx, [tx.town.desk])
    queue.send_letter(tx, release.id, name, routes, context, round=str(owed.due_on))


HANDLERS = dict.fromkeys((REMINDER, OVERDUE), reminders.handler(_reminders_of))
