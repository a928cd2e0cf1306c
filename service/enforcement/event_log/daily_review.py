"""The passing of a day can itself change how a record stands: a lien arises, a permit expires."""

from collections.abc import Iterable
from datetime import date, timedelta

from service.core.installation import Transaction
from service.core.obligations import timers
from service.core.obligations.ledger import business_calendar
from service.core.obligations.models import Obligation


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
