"""Keeping the index caught up: each morning, and sooner when much is pending."""

import logging
from datetime import timedelta
from itertools import count

import sqlalchemy as sa

from service.core.installation import Installation, Transaction
from service.core.journal.records import town_record
from service.core.obligations.timers import Due, Handler, Job, set_timer
from service.core.turns import paced
from service.releases.search import index

log = logging.getLogger(__name__)

_CATCH_UP = "search_catch_up"
#: Reading this many afresh costs a search a few milliseconds.
_TOLERATED = 25


def catch_up(tx: Transaction, _due: Due | None = None) -> None:
    """One batch to a transaction, so that reports and alerts get their turns between."""
    if index.catch_up(tx):
        set_timer(tx, town_record(tx).id, _CATCH_UP, tx.now)


def catch_up_later(tx: Transaction) -> None:
    """In case `catch_up_now` is cut short."""
    set_timer(tx, town_record(tx).id, _CATCH_UP, tx.now + timedelta(minutes=1), keep=True)


def catch_up_now(installation: Installation) -> None:
    for _ in paced(count()):
        with installation.writing() as tx:
            if not index.catch_up(tx):
                return


def hasten(installation: Installation) -> None:
    """Ask the worker not to wait for the morning, if searches have begun to feel the backlog."""
    with installation.reading() as tx:
        if len(index.pending(tx, _TOLERATED + 1)) <= _TOLERATED:
            return
    try:
        with installation.writing() as tx:
            set_timer(tx, town_record(tx).id, _CATCH_UP, tx.now, keep=True)
    except (sa.exc.TimeoutError, sa.exc.OperationalError):
        log.warning("The search index cannot catch up now. Searches are right, but slower.")


HANDLERS: dict[str, Handler] = {_CATCH_UP: catch_up}
MORNING_JOBS: dict[str, Job] = {"search_morning": catch_up}
