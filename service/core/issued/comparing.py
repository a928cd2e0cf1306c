"""Comparing a record's papers with today's facts. Releases, cases and permits all come here."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.issued.models import IssuedPaper
from service.core.journal import entries
from service.core.languages import ENGLISH, speaking
from workflows.common.changed_facts import Difference, Facts, differences
from workflows.common.text import one_line


@dataclass(frozen=True, kw_only=True)
class Issued:
    """Something that was signed, served or sent, and that nothing has replaced."""

    #: Tells it from the record's others, for good: "event:12". Only a family's has a "/".
    key: str
    #: As a sentence begins: "The lien certificate of Mon Oct 18, 2027".
    title: str
    #: What it would rest on if it were drawn up again, for its own day, from today's file.
    facts: Facts
    #: The glossary's table that names each fact.
    labels: str
    #: A sentence that says what to issue again.
    remedy: str
    #: Who holds it.
    tell: Sequence[str] = ()
    #: What it rested on, for one that may have been issued before facts were recorded.
    facts_then: Callable[[], Facts] | None = None


@speaking(ENGLISH)
def compare(
    tx: Transaction, record_id: int, papers: Iterable[Issued], *, family: str = ""
) -> list[IssuedPaper]:
    """Records the facts of each new paper, and returns those that need action. Safe to repeat.

    Call it with all of a record's standing papers, in the transaction that issues one or changes
    a fact. A paper that is left out has been replaced, and its flag ends.

    Papers that only another feature knows are compared apart, as a `family`. Their keys begin
    with its name and a "/".
    """
    stored = papers_of(tx, record_id)
    rows = {row.key: row for row in stored if row.key.rpartition("/")[0] == family}
    standing = {paper.key: paper for paper in papers}
    for key, paper in standing.items():
        if key not in rows:
            then = paper.facts_then() if paper.facts_then else paper.facts
            rows[key] = IssuedPaper(record_id=record_id, key=key, rested_on=then)
            _start_afresh(rows[key], {}, "")
            tx.session.add(rows[key])
    for key, row in rows.items():
        _update(tx, row, standing.get(key))
    return [row for row in dict.fromkeys((*stored, *rows.values())) if row.needs_action]


def papers_of(tx: Transaction, record_id: int) -> Sequence[IssuedPaper]:
    query = sa.select(IssuedPaper).filter_by(record_id=record_id).order_by(IssuedPaper.id)
    return tx.session.scalars(query).all()


def outdated(tx: Transaction, record_id: int) -> list[IssuedPaper]:
    """Those that differ from the facts, dealt with or not."""
    return [row for row in papers_of(tx, record_id) if row.words]


def settle(tx: Transaction, row: IssuedPaper, seen: str, how: str, actor: str) -> None:
    """`seen` is what the person read, so that nobody settles a difference that came since."""
    if not row.needs_action or seen != one_line(row.words):
        raise Refusal("issued.changed_since")
    row.settled_at, row.settled_by, row.settled_how = tx.now, actor, how
    entries.append(tx, row.record_id, "paper_settled", actor, words=row.words, how=how)


def reopen(tx: Transaction, row: IssuedPaper, reason: str, actor: str) -> None:
    if not row.settled_at:
        raise Refusal("issued.changed_since")
    _start_afresh(row, row.changed, row.words)
    entries.append(tx, row.record_id, "paper_reopened", actor, words=row.words, reason=reason)


def _update(tx: Transaction, row: IssuedPaper, paper: Issued | None) -> None:
    found = differences(row.rested_on, paper.facts) if paper else []
    changed = {each.name: each.now for each in found}
    words = _worded(tx, paper, found) if paper and found else ""
    if changed.keys() == row.changed.keys() and not differences(row.changed, changed):
        row.words = words
        return
    _start_afresh(row, changed, words)
    if words:
        entries.append(tx, row.record_id, "paper_outdated", entries.SYSTEM, words=words)


def _start_afresh(row: IssuedPaper, changed: Facts, words: str) -> None:
    row.changed, row.words = changed, words
    row.settled_at, row.settled_by, row.settled_how = None, "", ""


def _worded(tx: Transaction, paper: Issued, found: list[Difference]) -> str:
    sentences = []
    for each in found:
        was, now = (each.removed, each.added) if each.is_of_sets else (each.was, each.now)
        sentences.append(
            tx.phrase(
                "issued",
                "set_differs" if each.is_of_sets else "fact_differs",
                label=tx.phrase(paper.labels, each.name),
                was=_shown(tx, was),
                now=_shown(tx, now),
            )
        )
    return tx.phrase("issued", "outdated", paper=paper, differences=sentences)


def _shown(tx: Transaction, fact: object) -> str:
    match fact:
        case None | "" | ():
            return ""
        case Decimal():
            kind = "money"
        case datetime():
            kind = "moment"
        case date():
            kind = "day"
        case (date(), *_):
            kind = "days"
        case tuple():
            kind = "names"
        case _:
            kind = "words"
    return tx.phrase("issued_values", kind, fact=fact)
