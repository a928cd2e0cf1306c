"""Which of a case's events were entered before today's owner was named."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from service.core.installation import Transaction
from service.core.journal.models import Entry, Payload
from service.enforcement.cases.models import CaseFile
from service.enforcement.parties.matching import as_one_line

_earlier = aliased(Entry)
_ENTERED_BEFORE = sa.select(sa.func.count()).where(
    _earlier.record_id == Entry.record_id,
    _earlier.position < Entry.position,
    _earlier.kind == "event_entered",
)
_CORRECTIONS = (
    sa.select(Entry.record_id, _ENTERED_BEFORE.scalar_subquery(), Payload.content)
    .join_from(Entry, Payload)
    .where(Entry.record_id.in_(sa.bindparam("ids", expanding=True)), Entry.kind == "case_corrected")
    .order_by(Entry.position)
)


@dataclass
class EarlierEvents:
    """By their numbers."""

    before_any_owner: set[int] = field(default_factory=set)
    under_former_owner: set[int] = field(default_factory=set)


def earlier_events(tx: Transaction, files: Sequence[CaseFile]) -> dict[int, EarlierEvents]:
    """An owner who was taken off by mistake and named again has had all that went to them."""
    found = {file.id: EarlierEvents() for file in files}
    changes = _changes_of_owner(tx, list(found))
    for file in (each for each in files if changes[each.id]):
        # A party's spelling can be corrected, so the last to be named is known by both.
        todays, first = {as_one_line(file.owner), changes[file.id][-1][2]}, 1
        for entered, was, _ in changes[file.id]:
            numbers, first = range(first, entered + 1), entered + 1
            if not was:
                found[file.id].before_any_owner.update(numbers)
            elif was not in todays:
                found[file.id].under_former_owner.update(numbers)
    return found


def _changes_of_owner(tx: Transaction, ids: list[int]) -> dict[int, list[tuple[int, str, str]]]:
    """For each: how many events had been entered, who was named until then, and who since."""
    found = defaultdict(list)
    for record_id, count, content in tx.session.execute(_CORRECTIONS, {"ids": ids}):
        if change := json.loads(content)["details"]["changes"].get("owner"):
            found[record_id].append((count, *change))
    return found
