"""A record's journal as staff read it, with each burst of messages told in one line."""

from itertools import groupby

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.entries import JournalLine

_ROUTINE = ("message_sent", "message_delivered")


def timeline_of(tx: Transaction, record_id: int) -> list[list[JournalLine]]:
    """Each item is one entry, or the like messages of one minute. A failure stands alone."""
    items: list[list[JournalLine]] = []
    minutes = groupby(
        entries.read(tx, record_id),
        lambda line: (line.kind in _ROUTINE, line.at.replace(second=0, microsecond=0)),
    )
    for (is_routine, _), lines in minutes:
        alike: dict[object, list[JournalLine]] = {}
        for line in lines:
            # An erased entry has no cause to group by.
            cause = line.details.get("cause") if is_routine else None
            key = (line.kind, cause) if cause else line.position
            alike.setdefault(key, []).append(line)
        items += alike.values()
    return items
