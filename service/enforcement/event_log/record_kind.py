"""Entering and voiding an event, which go the same way in a case and in a filing."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Generic

from service.core.installation import Transaction
from service.core.journal.idempotency import Once
from service.core.obligations import timers
from service.core.obligations.ledger import business_calendar
from service.core.obligations.models import Obligation
from service.enforcement.event_log import storage
from service.enforcement.event_log.models import File
from service.toolkit.web.access import Role
from workflows.common.event_log import Event, LoggedEvent


@dataclass(frozen=True, kw_only=True)
class EventLogKind(Generic[File]):
    """What differs between the two. `CASES` and `FILINGS` are each in their `actions.py`."""

    #: The roles that can change some record of this kind.
    workers: tuple[Role, ...]
    #: By its reference, or else it answers 404.
    find: Callable[[Transaction, str], File]
    #: It also answers 403 if the record is another office's work.
    find_to_change: Callable[[Transaction, str], File]
    #: Refuses a new entry, or returns it as it is to be stored.
    checked: Callable[[Transaction, File, LoggedEvent[Event]], LoggedEvent[Event]]
    sync_deadlines: Callable[[Transaction, File], None]
    on_entered: Callable[[Transaction, File, LoggedEvent[Event]], None]
    on_voided: Callable[[Transaction, File, int], None]

    def as_entered(
        self, tx: Transaction, file: File, event: Event, signer: str
    ) -> LoggedEvent[Event]:
        """As it would be stored, unless it would be refused. Nothing is written."""
        storage.check_dates(tx, event)
        return self.checked(tx, file, LoggedEvent(storage.next_number(tx, file.id), event, signer))

    def enter_event(
        self,
        tx: Transaction,
        file: File,
        event: Event,
        actor: str,
        *,
        signer: str = "",
        papers: Sequence[storage.Paper] = (),
        once: Once | None = None,
    ) -> None:
        """The caller has established the `signer`'s authority. Without one, a paper is history."""
        if once and once.earlier_record_id(tx):
            return
        entry = self.as_entered(tx, file, event, signer)
        storage.store_entry(tx, file.id, entry, actor, papers)
        self.sync_deadlines(tx, file)
        self.on_entered(tx, file, entry)
        if once:
            once.remember(tx, file.id)

    def void_event(
        self,
        tx: Transaction,
        file: File,
        number: int,
        reason: str,
        actor: str,
        *,
        once: Once | None = None,
    ) -> None:
        """The kept copy of its paper stays, since it may have been served."""
        if once and once.earlier_record_id(tx):
            return
        if storage.void_entry(tx, file.id, number, reason, actor):
            self.sync_deadlines(tx, file)
            self.on_voided(tx, file, number)
        if once:
            once.remember(tx, file.id)


def review_after(
    tx: Transaction, record_id: int, timer: str, owed: Iterable[Obligation], *days: date
) -> None:
    """Set the timer for just after the next open deadline, or the end of the next of `days`."""
    ends = [row.due_at for row in owed if row.is_unsettled]
    ends += map(business_calendar(tx).end_of, days)
    if ahead := [after for end in ends if (after := end + timedelta(seconds=1)) > tx.now]:
        timers.set_timer(tx, record_id, timer, min(ahead))
    else:
        timers.clear_timers(tx, record_id, timer)
