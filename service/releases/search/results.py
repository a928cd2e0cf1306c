"""Matching releases, newest first, read no further than a page needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import merge
from itertools import islice
from operator import gt, itemgetter, lt
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from service import limits
from service.core.db import LARGEST_ID
from service.core.installation import Transaction
from service.releases.models import IS_IMPORTED, Release
from service.releases.search import index
from service.releases.search.filters import Filters, conditions, following_merges, within_dates
from service.releases.search.indexed_text import TAGGED, SearchTerm, tag, terms_of
from workflows.town.profile import Via

PAGE_SIZE = 50


@dataclass(frozen=True)
class ResultsPage:
    releases: Sequence[Release]
    #: Of all pages together. It stops at one past `limits.RESULTS_COUNTED`.
    count: int
    #: The `after` and `before` that lead to the pages on either side, where there are any.
    newer: int | None
    older: int | None


class Results:
    """Reports are in the order of their ids, in which the index gives them without a sort.

    Imported rows have later ids than their dates warrant, so they are sorted apart and merged in.
    """

    def __init__(self, tx: Transaction, filters: Filters) -> None:
        self._tx, filters = tx, following_merges(tx, filters)
        terms = terms_of(filters.q)
        wanted = list(conditions(tx, filters))
        if filters.q and not terms:
            wanted.append(sa.false())
        terms += [SearchTerm(tag(*each)) for each in filters.as_args().items() if each[0] in TAGGED]
        releases = sa.select(Release.id).where(*wanted)
        self._reports, self._imported = [releases], [releases]
        self._above, self._below = 0, LARGEST_ID
        if terms and filters.has_dates:
            # The index knows no dates, and would otherwise be read through every year.
            ends = sa.select(sa.func.min(Release.id), sa.func.max(Release.id))
            first, last = tx.session.execute(ends.where(within_dates(tx, filters))).one()
            self._above, self._below = (first - 1, last + 1) if first else (0, 0)
        if terms:
            hits = index.hits(tx, terms)
            is_pending = Release.id.in_(index.listed(hits.pending))
            pending = [releases.where(is_pending)] if hits.pending else []
            self._reports = [_among(hits.indexed).where(*wanted), *pending]
            _, tagged = index.in_index(tx, [*terms, SearchTerm(tag("via", Via.IMPORT))])
            fresh = tagged.selected_columns[0].not_in(index.listed(hits.unread))
            self._imported = [_among(tagged).where(fresh, *wanted), *pending]
        if not tx.session.scalar(sa.select(Release.id).where(IS_IMPORTED).limit(1)):
            self._imported = []

    def newest(self, most: int) -> list[int]:
        return self._ids(most, None, downward=True)

    def page(self, *, before: int | None = None, after: int | None = None) -> ResultsPage:
        """A page is fixed by an id, so that a new report shifts nothing under the reader."""
        counted = self.newest(limits.RESULTS_COUNTED + 1)
        if after is not None:
            above = self._ids(PAGE_SIZE + 1, after, downward=False)
            before = above[-1] if len(above) > PAGE_SIZE else None
        ids = counted if before is None else self._ids(PAGE_SIZE + 1, before, downward=True)
        shown = ids[:PAGE_SIZE]
        has_newer = counted[:1] != shown[:1]
        return ResultsPage(
            self.load(shown),
            len(counted),
            newer=next(iter(shown), 0) if has_newer else None,
            older=shown[-1] if len(ids) > PAGE_SIZE else None,
        )

    def load(self, ids: Sequence[int]) -> Sequence[Release]:
        eager = selectinload(Release.confirmations), selectinload(Release.origin)
        query = sa.select(Release).options(*eager).where(Release.id.in_(ids))
        found = {each.id: each for each in self._tx.session.scalars(query)}
        return [found[each] for each in ids]

    def _ids(self, most: int, past: int | None, *, downward: bool) -> list[int]:
        """The first that lie beyond the release `past`."""
        connection, beyond = self._tx.session.connection(), lt if downward else gt
        order = sa.desc if downward else sa.asc
        edge = self._tx.find(Release, past)
        by_date = []
        if edge:
            its = sa.literal(edge.received_at, Release.received_at.type), sa.literal(edge.id)
            by_date = [beyond(sa.tuple_(Release.received_at, Release.id), sa.tuple_(*its))]
        reports: list[sa.Row[Any]] = []
        imported: list[sa.Row[Any]] = []
        for source in self._reports:
            key = source.selected_columns[0]
            query = source.where(key > self._above, key < self._below, Release.via != Via.IMPORT)
            if edge and edge.is_imported:
                query = query.where(*by_date)
            elif past is not None:
                query = query.where(beyond(key, past))
            query = query.add_columns(Release.received_at).order_by(order(key))
            reports += connection.execute(query.limit(most)).all()
        for source in self._imported:
            query = source.add_columns(Release.received_at).where(IS_IMPORTED, *by_date)
            query = query.order_by(order(Release.received_at), order(Release.id))
            imported += connection.execute(query.limit(most)).all()
        when = itemgetter(1, 0)
        lists = sorted(reports, reverse=downward), sorted(imported, key=when, reverse=downward)
        return [row[0] for row in islice(merge(*lists, key=when, reverse=downward), most)]


def _among(indexed: sa.Select[int]) -> sa.Select[int]:
    return indexed.join(Release, Release.id == indexed.selected_columns[0])
