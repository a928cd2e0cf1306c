"""The reminder engine. A feature lists a record's reminders, and this keeps a timer for each.

A reminder whose obligation is met, moved or voided is no longer listed, and its timer goes.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.obligations.models import Obligation, Timer
from service.core.obligations.timers import Due, Handler, set_timer
from workflows.common.obligations import State

SECOND = timedelta(seconds=1)


@dataclass(frozen=True)
class Reminder:
    #: The kind of its timer.
    timer: str
    #: When it is next due after an instant, if ever.
    next_after: Callable[[datetime], datetime | None]
    #: Tells people, in words that fit the moment. After downtime it is called only once.
    send: Callable[[], object]
    #: Names the deadline, where a record has several. A timer with no key moves with its deadline.
    key: str = ""
    #: False sets no timer, but lets one that is running fire.
    may_start: bool = True
    #: It is also sent as it starts.
    at_once: bool = False


def when_overdue(
    tx: Transaction, timer: str, owed: Obligation, send: Callable[[], None]
) -> Reminder:
    """Sent as the deadline passes, or at once if it has passed."""

    def send_if_overdue() -> None:
        if is_overdue(tx, owed):
            send()

    return Reminder(timer, lambda _: owed.due_at + SECOND, send_if_overdue)


def is_overdue(tx: Transaction, owed: Obligation) -> bool:
    return owed.state(tx.now) is State.OVERDUE


def lateness(tx: Transaction, owed: Obligation) -> dict[str, bool]:
    """What the template of every reminder is given."""
    return {"overdue": is_overdue(tx, owed), "due_today": owed.due_on == tx.today}


def arrange(
    tx: Transaction, record_id: int, kinds: Collection[str], reminders: Iterable[Reminder]
) -> None:
    """Call this after any change to a record, with all its reminders. It is safe to repeat."""
    wanted = {(each.timer, each.key): each for each in reminders}
    its = (Timer.record_id == record_id, Timer.kind.in_(kinds))
    rows = tx.session.execute(sa.select(Timer.kind, Timer.key, Timer.fire_at).where(*its))
    running = {(row.kind, row.key): row.fire_at for row in rows}
    for kind, key in running.keys() - wanted.keys():
        tx.session.execute(sa.delete(Timer).filter_by(record_id=record_id, kind=kind, key=key))
    for name, reminder in wanted.items():
        fire_at = running.get(name)
        if not reminder.may_start or (fire_at and reminder.key):
            continue
        if reminder.at_once:
            reminder.send()
        # Setting a timer again must not step over one that is due and has yet to fire.
        after = min(tx.now, fire_at - SECOND) if fire_at else tx.now
        if at := reminder.next_after(after):
            set_timer(tx, record_id, reminder.timer, at, reminder.key)


def handler(reminders_of: Callable[[Transaction, int], Iterable[Reminder]]) -> Handler:
    """The next timer is set first, so that `send` can end the reminders by clearing it."""

    def remind(tx: Transaction, due: Due) -> None:
        for reminder in reminders_of(tx, due.record_id):
            if (reminder.timer, reminder.key) == (due.kind, due.key):
                if (at := reminder.next_after(tx.now)) and at > tx.now:
                    set_timer(tx, due.record_id, due.kind, at, due.key)
                reminder.send()

    return remind
