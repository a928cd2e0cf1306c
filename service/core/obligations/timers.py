"""Timers: setting them, and firing those that are due.

A *handler* runs inside the transaction that removes its timer, so it takes effect exactly once.
A background job is for slow work, such as a PDF or a download. It runs outside any transaction and
returns the step that stores its result.

A change that reaches many records sets a *recount* timer on each. A recount waits for every other
timer except those of its own record, which would act on what is out of date.
"""

import logging
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from service.core.installation import Installation, Transaction
from service.core.journal.models import Record
from service.core.journal.records import town_record
from service.core.obligations.models import Timer
from service.core.turns import give_way, paced

log = logging.getLogger(__name__)

JOB_LEASE = timedelta(seconds=60)
_LONGEST_WAIT_SECONDS = 300
_AT_ONCE = 100
_RECOUNT = "recount_"
#: The most that stand in front of a timer that has just come due.
_RECOUNTS_AT_ONCE = 20
_RECOUNTS_A_TURN = 5
#: Someone waits for a page meanwhile, and a proxy gives up after a minute.
RECOUNT_SECONDS = 40


@dataclass(frozen=True)
class Due:
    record_id: int
    kind: str
    key: str
    fire_at: datetime
    failures: int


Handler = Callable[[Transaction, Due], None]
BackgroundJob = Callable[[Installation, Due], Callable[[Transaction], None]]


class NotYet(Exception):
    """A background job's source is not ready. It is tried again, and this is no fault of ours."""


def set_timer(
    tx: Transaction, record_id: int, kind: str, at: datetime, key: str = "", *, keep: bool = False
) -> None:
    """Set or move a timer. With `keep`, one that is already set stays as it is."""
    name = {"record_id": record_id, "kind": kind, "key": key}
    setting = {"fire_at": at, "failures": 0}
    connection = tx.session.connection()
    insert = tx.installation.database.insert_new(Timer).execution_options(preserve_rowcount=True)
    is_new = connection.execute(insert, name | setting).rowcount == 1
    if not (is_new or keep):
        connection.execute(sa.update(Timer.__table__).filter_by(**name).values(setting))
    if at <= tx.now:
        tx.wakes |= {tx.installation.timers_waiting, tx.installation.jobs_waiting}


def recount_timer(subject: str) -> str:
    return _RECOUNT + subject


def set_recounts(
    tx: Transaction, subject: str | sa.ColumnElement[str], ids: sa.Select[int], key: str = ""
) -> None:
    """On each of those records, in one statement. The subject may be a column of `Record`."""
    values = {
        "record_id": Record.id,
        "kind": sa.literal(_RECOUNT) + subject,
        "key": sa.literal(key),
        "fire_at": sa.literal(tx.now, Timer.fire_at.type),
        "failures": sa.literal(0),
    }
    rows = sa.select(*values.values()).where(Record.id.in_(ids))
    tx.session.execute(tx.installation.database.insert_new(Timer).from_select(list(values), rows))
    tx.wakes.add(tx.installation.timers_waiting)


def clear_timers(tx: Transaction, record_id: int, *kinds: str) -> None:
    query = sa.delete(Timer.__table__).where(Timer.record_id == record_id, Timer.kind.in_(kinds))
    tx.session.connection().execute(query)


def timer_at(tx: Transaction, record_id: int, kind: str) -> datetime | None:
    query = sa.select(sa.func.min(Timer.fire_at)).filter_by(record_id=record_id, kind=kind)
    return tx.session.scalar(query)


def fire_timers(installation: Installation, handlers: Mapping[str, Handler]) -> int:
    recounts = {kind for kind in handlers if kind.startswith(_RECOUNT)}
    with installation.reading() as tx:
        if not _due(tx, handlers, most=1):
            return 0
        waiting = _due(tx, handlers.keys() - recounts)
        if later := _due(tx, recounts, most=_RECOUNTS_AT_ONCE):
            own = _due(tx, recounts, Timer.record_id.in_([due.record_id for due in waiting]))
            waiting = [
                each
                for due in waiting
                for each in (*(one for one in own if one.record_id == due.record_id), due)
            ]
    for turn in paced([*([due] for due in waiting), *_in_turns(later)]):
        _fire(installation, handlers, turn)
    # The next call is then not far behind.
    if _is_any_due(installation, {due.kind for due in (*waiting, *later)}):
        give_way()
    return len(waiting) + len(later)


def _is_any_due(installation: Installation, kinds: Collection[str]) -> bool:
    if not kinds:
        return False
    with installation.reading() as tx:
        return bool(_due(tx, kinds, most=1))


def recount_now(installation: Installation, handlers: Mapping[str, Handler]) -> bool:
    """Do these recounts without waiting for the worker. False if some are left to it."""
    give_up_at = time.monotonic() + RECOUNT_SECONDS
    with installation.reading() as tx:
        waiting = _due(tx, handlers, most=None)
    # From the other end, since the worker is at them too.
    for turn in paced(_in_turns(waiting[::-1])):
        if time.monotonic() > give_up_at:
            break
        _fire(installation, handlers, turn)
    with installation.reading() as tx:
        return not tx.session.scalar(sa.select(sa.exists().where(Timer.kind.in_(handlers))))


def _in_turns(recounts: list[Due]) -> list[list[Due]]:
    starts = range(0, len(recounts), _RECOUNTS_A_TURN)
    return [recounts[start : start + _RECOUNTS_A_TURN] for start in starts]


def _fire(installation: Installation, handlers: Mapping[str, Handler], turn: list[Due]) -> None:
    """In one transaction. If that fails, each has its own, so that none holds up another."""
    first, *others = turn
    try:
        with installation.writing(f"the timer {first.kind}") as tx:
            for due in turn:
                if _remove(tx, due, due.fire_at):
                    handlers[due.kind](tx, due)
    except Exception:
        if others:
            for due in turn:
                _fire(installation, handlers, [due])
            return
        log.exception("The timer %s failed and will be tried again.", _name(installation, first))
        _postpone(installation, first, first.fire_at)


def run_jobs(installation: Installation, jobs: Mapping[str, BackgroundJob]) -> int:
    with installation.reading() as tx:
        waiting = _due(tx, jobs)
    for due in waiting:
        with installation.writing() as tx:
            leased_until = tx.now + JOB_LEASE
            if not _update(tx, due, due.fire_at, fire_at=leased_until):
                continue
        try:
            finish = jobs[due.kind](installation, due)
            with installation.writing(f"the job {due.kind}") as tx:
                if _remove(tx, due, leased_until):
                    finish(tx)
        except Exception as error:
            name = _name(installation, due)
            if isinstance(error, NotYet):
                log.warning("The background job %s will be tried again: %s", name, error)
            else:
                log.exception("The background job %s failed and will be tried again.", name)
            _postpone(installation, due, leased_until)
    return len(waiting)


def _name(installation: Installation, due: Due) -> str:
    """For the log. Its key may be an address, and the database may be what failed."""
    with suppress(sa.exc.SQLAlchemyError), installation.reading() as tx:
        return f"{due.kind} of {tx.session.get_one(Record, due.record_id).reference}"
    return f"{due.kind} of record {due.record_id}"


def _due(
    tx: Transaction,
    kinds: Collection[str],
    *conditions: sa.ColumnElement[bool],
    most: int | None = _AT_ONCE,
) -> list[Due]:
    query = sa.select(Timer.record_id, Timer.kind, Timer.key, Timer.fire_at, Timer.failures)
    query = query.where(Timer.fire_at <= tx.now, Timer.kind.in_(list(kinds)), *conditions)
    return [Due(*row) for row in tx.session.execute(query.order_by(Timer.fire_at).limit(most))]


def _same(due: Due, set_for: datetime) -> dict[str, object]:
    """Matches no row if another worker has taken the timer, or an action has moved it."""
    return {"record_id": due.record_id, "kind": due.kind, "key": due.key, "fire_at": set_for}


def _update(tx: Transaction, due: Due, set_for: datetime, **values: object) -> bool:
    query = sa.update(Timer.__table__).filter_by(**_same(due, set_for)).values(values)
    return tx.session.connection().execute(query).rowcount == 1


def _remove(tx: Transaction, due: Due, set_for: datetime) -> bool:
    query = sa.delete(Timer.__table__).filter_by(**_same(due, set_for))
    return tx.session.connection().execute(query).rowcount == 1


def _postpone(installation: Installation, due: Due, set_for: datetime) -> None:
    wait = timedelta(seconds=min(5 * 2 ** min(due.failures, 10), _LONGEST_WAIT_SECONDS))
    with installation.writing() as tx:
        _update(tx, due, set_for, fire_at=tx.now + wait, failures=due.failures + 1)


# Jobs that run once a day. Each is a timer on the town's record that sets itself again.


#: Early enough that what a job sends is waiting when the offices open.
_BEFORE_OPENING = timedelta(minutes=30)

Job = Callable[[Transaction], None]


def start(tx: Transaction, kinds: Iterable[str]) -> None:
    record_id = town_record(tx).id
    for kind in kinds:
        set_timer(tx, record_id, kind, _next_morning(tx), keep=True)


def daily(job: Job) -> Handler:
    """After downtime a job runs once, so it must look for all that is due and not only today's."""

    def handle(tx: Transaction, due: Due) -> None:
        job(tx)
        set_timer(tx, due.record_id, due.kind, _next_morning(tx))

    return handle


def _next_morning(tx: Transaction) -> datetime:
    calendar = tx.town.calendar()
    mornings = (
        calendar.at(tx.today + timedelta(days=ahead), tx.town.office_opens) - _BEFORE_OPENING
        for ahead in range(3)
    )
    return next(morning for morning in mornings if morning > tx.now)
