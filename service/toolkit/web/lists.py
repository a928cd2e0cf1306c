"""A staff page's long list: what was searched for, and one page of the rows."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import sqlalchemy as sa
from flask import request
from sqlalchemy.orm import InstrumentedAttribute

from service import limits
from service.core.db import LARGEST_ID
from service.core.installation import Transaction
from workflows.common.text import one_line

T = TypeVar("T")

PAGE_SIZE = 50
_LAST_PAGE = 100_000


@dataclass(frozen=True)
class ListPage(Generic[T]):
    number: int
    rows: list[T]
    has_more: bool


def page_of(tx: Transaction, query: sa.Select[T], size: int = 25) -> ListPage[T]:
    """The one that the query string's `page` names."""
    number = min(max(request.args.get("page", 1, type=int), 1), _LAST_PAGE)
    rows = list(tx.session.scalars(query.offset((number - 1) * size).limit(size + 1)))
    return ListPage(number, rows[:size], len(rows) > size)


def newest_first(
    tx: Transaction, query: sa.Select[T], key: InstrumentedAttribute[int]
) -> tuple[list[T], int | None]:
    """Those below the query string's `before`, and the `before` of the older ones, if any."""
    if before := id_in_query("before"):
        query = query.where(key < before)
    rows = list(tx.session.scalars(query.order_by(key.desc()).limit(PAGE_SIZE + 1)))
    return rows[:PAGE_SIZE], getattr(rows[PAGE_SIZE - 1], key.key) if rows[PAGE_SIZE:] else None


def id_in_query(name: str) -> int:
    return min(max(request.args.get(name, 0, type=int), 0), LARGEST_ID)


def asked(name: str) -> str:
    return one_line(request.args.get(name, "")[: limits.SHORT_TEXT_CHARACTERS])
