"""Searching the cases."""

import sqlalchemy as sa

from service.core.journal.models import Record
from service.enforcement.cases.models import CaseFile
from service.enforcement.parties.models import Party
from workflows.enforcement.rules import Chapter

_MOST_WORDS = 8
STATES: dict[str, sa.ColumnElement[bool]] = {
    "open": CaseFile.closed_on.is_(None),
    "needs_action": CaseFile.needs_action == sa.true(),
    "closed": CaseFile.closed_on.is_not(None),
}


def search(
    words: str = "",
    party_id: int | None = None,
    violation: str = "",
    state: str = "",
    chapter: Chapter | None = None,
) -> sa.Select[CaseFile]:
    """The newest first. Each word must be in its reference, place, description or parties."""
    query = sa.select(CaseFile).join(Record, Record.id == CaseFile.id).order_by(CaseFile.id.desc())
    for word in words.split()[:_MOST_WORDS]:
        own = (Record.reference, CaseFile.location, CaseFile.description)
        named = sa.select(Party.id).where(
            Party.name.icontains(word, autoescape=True)
            | Party.address.icontains(word, autoescape=True)
        )
        query = query.where(
            sa.or_(
                *(column.icontains(word, autoescape=True) for column in own),
                CaseFile.violator_id.in_(named),
                CaseFile.owner_id.in_(named),
            )
        )
    if party_id:
        query = query.where((CaseFile.violator_id == party_id) | (CaseFile.owner_id == party_id))
    if chapter:
        query = query.where(CaseFile.violation.in_(chapter.violations))
    if violation:
        query = query.where(CaseFile.violation == violation)
    return query.where(STATES[state]) if state else query
