"""The text index: FTS5 on SQLite and a GIN index on PostgreSQL, both over `search_texts`.

A report writes nothing here. Releases newer than the last row, and those whose row a trigger has
marked stale, are *pending*: every query reads them afresh, until `catch_up` indexes them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import TSQUERY
from sqlalchemy.orm import Session

from service.core.installation import Transaction
from service.releases.complainants import FROM_COMPLAINTS, may_know_complainants
from service.releases.models import Release
from service.releases.search.indexed_text import SearchTerm, documents

#: Few enough that a report waits only milliseconds for the writer's lock.
BATCH = 100
_BATCH_CHARACTERS = 100_000
_MUST_MERGE = "search_must_merge"

_TEXTS = sa.table(
    "search_texts",
    sa.column("release_id", sa.Integer),
    sa.column("words", sa.Text),
    sa.column("stale", sa.Boolean),
    sa.column("vector"),
)
_FTS = sa.table("search_index", sa.column("rowid", sa.Integer), sa.column("search_index"))
_STALE = sa.select(_TEXTS.c.release_id).where(sa.text("stale"))
_LAST = sa.select(sa.func.coalesce(sa.func.max(_TEXTS.c.release_id), 0))


@dataclass(frozen=True)
class Hits:
    """The releases that have every term, in two parts that do not overlap."""

    #: One column of ids, which the index can give in order without reading them all.
    indexed: sa.Select[int]
    pending: list[int]
    #: Those for which the index was not believed, whether they have the terms or not.
    unread: list[int]

    def includes_release(self) -> sa.ColumnElement[bool]:
        pending = sa.select(Release.id).where(Release.id.in_(listed(self.pending))).correlate(None)
        return Release.id.in_(sa.union_all(self.indexed, pending))


def hits(tx: Transaction, terms: Sequence[SearchTerm]) -> Hits:
    key, indexed = in_index(tx, terms)
    unread, nameless = pending(tx), set[int]()
    if not may_know_complainants():
        # The index has their names, so whatever it finds of theirs is read again without.
        theirs = tx.session.scalars(indexed.where(key.in_(FROM_COMPLAINTS)))
        unread = list(dict.fromkeys((*unread, *theirs)))
        nameless = set(tx.session.scalars(FROM_COMPLAINTS))
    fresh = [
        release_id
        for start in range(0, len(unread), BATCH)
        for release_id, words in documents(tx, unread[start : start + BATCH], nameless).items()
        if all(term.is_among(words) for term in terms)
    ]
    return Hits(indexed.where(key.not_in(listed(unread))) if unread else indexed, fresh, unread)


def in_index(
    tx: Transaction, terms: Sequence[SearchTerm]
) -> tuple[sa.ColumnElement[int], sa.Select[int]]:
    if tx.installation.database.is_sqlite:
        key = _FTS.c.rowid
        query = " ".join(f'"{term.word}"' + "*" * term.is_prefix for term in terms)
        has_all = _FTS.c.search_index.match(query)
    else:
        key = _TEXTS.c.release_id
        query = " & ".join(f"'{term.word}'" + ":*" * term.is_prefix for term in terms)
        has_all = _TEXTS.c.vector.bool_op("@@")(sa.cast(query, TSQUERY))
    return key, sa.select(key).where(has_all)


def listed(ids: Sequence[int]) -> sa.BindParameter[int]:
    """Written into the statement, since a backlog may outnumber the parameters allowed."""
    return sa.bindparam(None, ids, sa.Integer, expanding=True, literal_execute=True)


def pending(tx: Transaction, most: int | None = None) -> list[int]:
    stale = tx.session.scalars(_STALE.limit(most)).all()
    newer = sa.select(Release.id).where(Release.id > tx.session.scalar(_LAST))
    return [*stale, *tx.session.scalars(newer.order_by(Release.id).limit(most))][:most]


def catch_up(tx: Transaction, most: int = BATCH) -> bool:
    """Index some of what is pending, oldest first. Returns whether more may be left."""
    if not (waiting := pending(tx, most)):
        return False
    ids = _few_enough_words(tx, waiting, _BATCH_CHARACTERS * most // BATCH)
    rows = [
        {"release_id": release_id, "words": " ".join(sorted(words)), "stale": False}
        for release_id, words in sorted(documents(tx, ids).items())
    ]
    connection = tx.session.connection()
    connection.execute(sa.delete(_TEXTS).where(_TEXTS.c.release_id.in_(ids)))
    connection.execute(sa.insert(_TEXTS), rows)
    return len(waiting) == most or ids != waiting


def _few_enough_words(tx: Transaction, ids: list[int], characters: int) -> list[int]:
    """The first of them, and at least one."""
    query = sa.select(Release.id, sa.func.length(Release.description)).where(Release.id.in_(ids))
    lengths = dict(tx.session.execute(query).all())
    before = accumulate((lengths[each] for each in ids), initial=0)
    return [each for each, total in zip(ids, before, strict=False) if total < characters]


def include(tx: Transaction, ids: sa.Select[int]) -> None:
    """Make pending those new releases whose ids were given out before the last row's."""
    key = ids.selected_columns[0]
    passed = ids.where(key < tx.session.scalar(_LAST)).add_columns(sa.literal(""), sa.true())
    tx.session.execute(sa.insert(_TEXTS).from_select(["release_id", "words", "stale"], passed))


def remove(tx: Transaction, ids: Sequence[int]) -> None:
    tx.session.execute(sa.delete(_TEXTS).where(_TEXTS.c.release_id.in_(ids)))


def forget(tx: Transaction, release_id: int) -> None:
    """Erase all that the index holds or once held of a release that is being disposed of."""
    connection, is_sqlite = tx.session.connection(), tx.installation.database.is_sqlite
    if is_sqlite:
        connection.exec_driver_sql("PRAGMA secure_delete=ON")
    its = sa.update(_TEXTS).where(_TEXTS.c.release_id == release_id)
    if connection.execute(its.values(words="", stale=True)).rowcount and is_sqlite:
        tx.session.info[_MUST_MERGE] = True
        sa.event.listen(tx.session, "before_commit", _merge)


def _merge(session: Session) -> None:
    """FTS5 deletes a word by writing it down again, and only a full merge drops both copies.

    That rewrites the whole index, so it is done once, however many releases were forgotten.
    """
    if session.info.pop(_MUST_MERGE, False):
        session.execute(sa.text("INSERT INTO search_index (search_index) VALUES ('optimize')"))
