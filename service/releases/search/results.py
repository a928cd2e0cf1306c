"""Matching releases, newest first, read no further than a page needs."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from service import limits
from service.core.db import LARGEST_ID
from service.core.installation import Transaction
from service.releases.models import Release
from service.releases.search import index
from service.releases.search.filters import Filters, conditions, following_merges, within_dates
from service.releases.search.indexed_text import TAGGED, SearchTerm, tag, terms_of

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
    def __init__(self, tx: Transaction, filters: Filters) -> None:
        self._tx, filters = tx, following_merges(tx, filters)
        terms = terms_of(filters.q)
        wanted = list(conditions(tx, filters))
        if filters.q and not terms:
            wanted.append(sa.false())
        terms += [SearchTerm(tag(*each)) for each in filters.as_args().items() if each[0] in TAGGED]
        releases = sa.select(Release.id).where(*wanted)
        self._sources = [releases]
        self._above, self._below = 0, LARGEST_ID
        if terms and filters.has_dates:
            # The index knows no dates, and would otherwise be read through every year.
            ends = sa.select(sa.func.min(Release.id), sa.func.max(Release.id))
            first, last = tx.session.execute(ends.where(within_dates(tx, filters))).one()
            self._above, self._below = (first - 1, last + 1) if first else (0, 0)
        if terms:
            hits = index.hits(tx, terms)
            is_same = Release.id == hits.indexed.selected_columns[0]
            self._sources = [hits.indexed.join(Release, is_same).where(*wanted)]
            if hits.pending:
                self._sources.append(releases.where(Release.id.in_(index.listed(hits.pending))))

    def newest(self, most: int, *, before: int = LARGEST_ID) -> list[int]:
        return self._ids(most, self._above, min(before, self._below), downward=True)

    def page(self, *, before: int | None = None, after: int | None = None) -> ResultsPage:
        """A page is fixed by an id, so that a new report shifts nothing under the reader."""
        counted = self.newest(limits.RESULTS_COUNTED + 1)
        if after is not None:
            above = self._ids(PAGE_SIZE + 1, max(after, self._above), self._below, downward=False)
            before = above[-1] if len(above) > PAGE_SIZE else None
        ids = counted if before is None else self.newest(PAGE_SIZE + 1, before=before)
        shown = ids[:PAGE_SIZE]
        has_newer = before is not None and counted and counted[0] >= before
        return ResultsPage(
            self.load(shown),
            len(counted),
            newer=max(shown, default=0) if has_newer else None,
            older=shown[-1] if len(ids) > PAGE_SIZE else None,
        )

    def load(self, ids: Sequence[int]) -> Sequence[Release]:
        query = sa.select(Release).options(selectinload(Release.confirmations))
        query = query.where(Release.id.in_(ids)).order_by(Release.id.desc())
        return self._tx.session.scalars(query).all()

    def _ids(self, most: int, above: int, below: int, *, downward: bool) -> list[int]:
        found: list[int] = []
        for source in self._sources:
            key = source.selected_columns[0]
            query = source.where(key > above, key < below)
            query = query.order_by(key.desc() if downward else key).limit(most)
            found += self._tx.session.connection().scalars(query).all()
        return sorted(found, reverse=downward)[:most]
