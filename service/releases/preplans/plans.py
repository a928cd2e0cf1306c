"""Reading and changing a pre-plan.

Its words stay out of the journal, which evidence packs and public copies print.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.languages import ENGLISH, speaking
from service.town.facilities import changes
from service.town.facilities.models import Facility, PreplanEntry

#: In the order in which a responder needs them.
PARTS = ("phones", "shut_offs", "stored", "floor_drains", "spill_kit", "contractor")
_OPERATOR = "the operator"


@dataclass(frozen=True)
class Plan:
    #: Oldest first.
    entries: list[PreplanEntry]

    def standing(self, part: str) -> list[PreplanEntry]:
        """After a merge there is one from each facility, until somebody joins them."""
        ids = {each.id for each in self.entries}
        return [
            each for each in self.entries if each.part == part and each.replaced_by_id not in ids
        ]

    def earlier(self, part: str) -> list[PreplanEntry]:
        standing = self.standing(part)
        return [
            x for x in reversed(self.entries) if x.part == part and x.text and x not in standing
        ]

    @property
    def words(self) -> dict[str, str]:
        texts = {part: (each.text for each in self.standing(part)) for part in PARTS}
        return {part: "\n".join(dict.fromkeys(filter(None, texts[part]))) for part in PARTS}


def plan_of(tx: Transaction, facility: Facility) -> Plan:
    query = sa.select(PreplanEntry).filter_by(facility_id=facility.id).order_by(PreplanEntry.id)
    return Plan(list(tx.session.scalars(query)))


@speaking(ENGLISH)
def save(
    tx: Transaction,
    facility: Facility,
    words: Mapping[str, str],
    by: str,
    *,
    by_operator: bool = False,
) -> None:
    """A part that is left out, or is as it was, keeps its author and its date."""
    plan = plan_of(tx, facility)
    changed = [part for part, was in plan.words.items() if words.get(part, was) != was]
    for part in changed:
        entry = PreplanEntry(
            facility_id=facility.id,
            part=part,
            text=words[part],
            at=tx.now,
            written_by=by,
            by_operator=by_operator,
        )
        tx.session.add(entry)
        tx.session.flush()
        for each in plan.standing(part):
            each.replaced_by_id = entry.id
    if changed:
        changes.note(
            tx, facility, "preplan_changed", _OPERATOR if by_operator else by, parts=changed
        )
