"""Jobs that run once a day. Each is a timer on the town's record that sets itself again."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta

from service.core.installation import Transaction
from service.core.journal.records import town_record
from service.core.obligations.timers import Due, Handler, set_timer

#: Early enough that what a job sends is waiting when the offices open.
_BEFORE_OPENING = timedelta(minutes=30)

Job = Callable[[Transaction], None]


def start(tx: Transaction, kinds: Iterable[str]) -> None:
    record_id = town_record(tx).id
    for kind in kinds:
        set_timer(tx, record_id, kind, _next_morning(tx), keep=True)


def daily(job: Job) -> Handler:
    """After downtime a job runs once, so it must look for all that is due and not only today's."""

    def handle(tx: Transaction, due: Due) -> None:
        job(tx)
        set_timer(tx, due.record_id, due.kind, _next_morning(tx))

    return handle


def _next_morning(tx: Transaction) -> datetime:
    calendar = tx.town.calendar()
    mornings = (
        calendar.at(tx.today + timedelta(days=ahead), tx.town.office_opens) - _BEFORE_OPENING
        for ahead in range(3)
    )
    return next(morning for morning in mornings if morning > tx.now)
