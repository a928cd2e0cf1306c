"""What the index holds about a release: its words, and a tag for each fact that is filtered by.

`service.core.migrations.search_triggers` must name every column that is read here.
"""

import hashlib
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Entry, Payload, Record
from service.releases.models import Addition, Correspondent, ImportedRow, Release
from service.town.facilities.models import Facility
from workflows.common.text import visible

# The index and every query cut text into words alike, so that both databases agree.
_LONGEST = 40
#: Chinese and Japanese put no space between words.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[0-9]+|[{_UNSPACED}]|[^\W0-9_{_UNSPACED}]+")
_PHONE = re.compile(
    r"(?<![0-9])(?:(?:\+?1[ .-]?)?\(?([0-9]{3})\)?[ ./-]{0,3})?"
    r"([0-9]{3})[ .-]{0,3}([0-9]{4})(?![0-9])"
)
_FOREIGN_PHONE = re.compile(r"\+[2-9][0-9 ().-]{6,20}[0-9]")


@dataclass(frozen=True)
class SearchTerm:
    word: str
    is_prefix: bool = False

    def is_among(self, words: Collection[str]) -> bool:
        if self.is_prefix:
            return any(word.startswith(self.word) for word in words)
        return self.word in words


def words_in(text: str) -> set[str]:
    """Every word by which the text should be found."""
    text = _fold(text)
    words = {*_WORD.findall(text), *_WORD.findall(text.replace("'", ""))}
    for area, exchange, line in _PHONE.findall(text):
        words |= {area + exchange + line, exchange + line, area, exchange, line}
    if _FOREIGN_PHONE.search(text):
        words.update(term.word for term in terms_of(text))
    return {word[:_LONGEST] for word in words if word}


def terms_of(query: str) -> list[SearchTerm]:
    """Letters and digits only, so that nothing typed can be an operator."""
    text = _FOREIGN_PHONE.sub(lambda phone: f" {re.sub('[^0-9]', '', phone[0])} ", _fold(query))
    text = _PHONE.sub(lambda phone: f" {''.join(phone.groups(''))} ", text)
    words = dict.fromkeys(word[:_LONGEST] for word in _WORD.findall(text.replace("'", "")))
    # "20 gal" must not find every reference of 2027, nor "2 Wharf" find 27 Wharf Road.
    return [SearchTerm(word, not re.fullmatch("[1-9][0-9]{0,2}", word)) for word in words]


def _fold(text: str) -> str:
    if text.isascii():
        return visible(text).lower()
    parts = unicodedata.normalize("NFKD", visible(text).casefold().replace("ø", "o"))
    return "".join(part for part in parts if unicodedata.category(part)[0] != "M").casefold()


#: The filters that the index can answer.
TAGGED = ("class", "via", "water", "amount", "state", "material", "facility")
_TEXTS = (
    *(Release.description, Release.location, Release.amount, Release.facility_name),
    *(Release.party_name, Release.party_address),
    *(Facility.name, ImportedRow.old_number, ImportedRow.material),
)
_REPORTER = (Release.reporter_name, Release.reporter_phone, Release.reporter_email)
_FACTS = (
    *(Release.hazard_class, Release.via, Release.materials, Release.gallons),
    *(Release.reached_water, Release.facility_id),
    *(Release.no_release_at, Release.closed_at, Release.disposed_at),
)


def tag(argument: str, value: str) -> str:
    """No typed word can hold the mark. A tag only narrows a query, so two may collide."""
    return "§" + hashlib.sha256(f"{argument}={value}".encode()).hexdigest()[:6]


def documents(
    tx: Transaction, ids: Sequence[int], nameless: Collection[int] = ()
) -> dict[int, set[str]]:
    """Those that are `nameless` lack who reported them."""
    later = _later_texts(tx, ids)
    query = (
        sa.select(Release.id, Record.reference, *_FACTS, *_REPORTER, *_TEXTS)
        .join(Record, Record.id == Release.id)
        .outerjoin(Facility, Facility.id == Release.facility_id)
        .outerjoin(ImportedRow, ImportedRow.id == Release.id)
        .where(Release.id.in_(ids))
    )
    found = {}
    for row in tx.session.execute(query):
        words = words_in(row.reference)
        if not row.disposed_at:
            count = len(_TEXTS) + (0 if row.id in nameless else len(_REPORTER))
            texts: tuple[Any, ...] = (*row[-count:], *row.materials, *later[row.id])
            words |= words_in("\n".join(filter(None, texts)))
            # A spreadsheet drops an old number's leading zeros, and people do too.
            words |= {each.lstrip("0") for each in words_in(row.old_number or "")} - {""}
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


def _later_texts(tx: Transaction, ids: Sequence[int]) -> dict[int, list[str]]:
    later = defaultdict(list)
    additions = sa.select(Addition.release_id, Addition.text).where(Addition.release_id.in_(ids))
    parties = sa.select(Correspondent.release_id, Correspondent.address).where(
        Correspondent.release_id.in_(ids), Correspondent.of_party, ~Correspondent.muted
    )
    for release_id, text in tx.session.execute(sa.union_all(additions, parties)):
        later[release_id].append(text)
    notes = (
        sa.select(Entry.record_id, Payload.content)
        .join(Payload)
        .where(Entry.record_id.in_(ids), Entry.kind == "note")
    )
    for release_id, content in tx.session.execute(notes):
        details = json.loads(content).get("details", {})
        later[release_id] += [text for text in details.values() if isinstance(text, str)]
    return later
