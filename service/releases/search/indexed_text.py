"""What the index holds about a release: its words, and a tag for each fact that is filtered by.

`service.core.migrations.search_triggers` must name every column that is read here.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Entry, Payload, Record
from service.releases.models import Addition, Correspondent, Release
from service.releases.search.words import words_in
from service.town.facilities.models import Facility

#: The filters that the index can answer.
TAGGED = ("class", "via", "water", "amount", "state", "material", "facility")
_TEXTS = (
    *(Release.description, Release.location, Release.amount, Release.facility_name),
    *(Release.reporter_name, Release.reporter_phone, Release.reporter_email),
    *(Release.party_name, Release.party_address),
    Facility.name,
)
_FACTS = (
    *(Release.hazard_class, Release.via, Release.materials, Release.gallons),
    *(Release.reached_water, Release.facility_id),
    *(Release.no_release_at, Release.closed_at, Release.disposed_at),
)


def tag(argument: str, value: str) -> str:
    """No typed word can hold the mark. A tag only narrows a query, so two may collide."""
    return "§" + hashlib.sha256(f"{argument}={value}".encode()).hexdigest()[:6]


def documents(tx: Transaction, ids: Sequence[int]) -> dict[int, set[str]]:
    later = defaultdict(list)
    for release_id, text in _later_texts(tx, ids):
        later[release_id].append(text)
    query = (
        sa.select(Release.id, Record.reference, *_FACTS, *_TEXTS)
        .join(Record, Record.id == Release.id)
        .outerjoin(Facility, Facility.id == Release.facility_id)
        .where(Release.id.in_(ids))
    )
    found = {}
    for row in tx.session.execute(query):
        words = words_in(row.reference)
        if not row.disposed_at:
            texts: tuple[Any, ...] = (*row[-len(_TEXTS) :], *row.materials, *later[row.id])
            words |= words_in("\n".join(filter(None, texts)))
        found[row.id] = words | set(_tags(row))
    return found


def _tags(row: Any) -> Iterator[str]:
    yield tag("class", row.hazard_class.value)
    yield tag("via", row.via.value)
    yield tag("water", {True: "yes", False: "no", None: "unknown"}[row.reached_water])
    yield tag("amount", "unknown" if row.gallons is None else "known")
    state = "no_release" if row.no_release_at else "closed" if row.closed_at else "open"
    yield tag("state", "disposed" if row.disposed_at else state)
    yield from (tag("material", name) for name in row.materials)
    if row.facility_id:
        yield tag("facility", str(row.facility_id))


def _later_texts(tx: Transaction, ids: Sequence[int]) -> Iterator[tuple[int, str]]:
    additions = sa.select(Addition.release_id, Addition.text).where(Addition.release_id.in_(ids))
    parties = sa.select(Correspondent.release_id, Correspondent.address).where(
        Correspondent.release_id.in_(ids), Correspondent.of_party, ~Correspondent.muted
    )
    for release_id, text in tx.session.execute(sa.union_all(additions, parties)):
        yield release_id, text
    notes = (
        sa.select(Entry.record_id, Payload.content)
        .join(Payload)
        .where(Entry.record_id.in_(ids), Entry.kind == "note")
    )
    for release_id, content in tx.session.execute(notes):
        details = json.loads(content).get("details", {})
        yield from ((release_id, text) for text in details.values() if isinstance(text, str))
