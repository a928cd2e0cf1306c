"""What an import would do, which a preview shows, and all that is wrong with its file."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, TypeVar

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Installation, Transaction
from service.core.journal import entries
from service.core.journal.records import town_record
from service.core.turns import in_the_background

K = TypeVar("K")
T = TypeVar("T")

ROWS_SHOWN = 20
_TRIES = 3


class RowOutcome(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    RETIRED = "retired"


@dataclass(frozen=True)
class Difference:
    field: str
    old: str
    new: str


@dataclass(frozen=True)
class Change:
    outcome: RowOutcome
    name: str
    #: What tells it from a namesake: a body, or an address.
    within: str
    differences: tuple[Difference, ...] = ()


@dataclass(frozen=True)
class Plan:
    changes: list[Change]
    warnings: list[str]
    #: Whether all that it was worked out from is as it was. See `unchanged`.
    still_holds: Callable[[Transaction], bool]
    #: Takes the actor. Call it at most once, in a writing transaction in which it still holds.
    carry_out: Callable[[Transaction, str], None]
    #: Call it before that transaction. It changes nothing that can be seen.
    prepare: Callable[[Installation], None] = lambda _: None
    #: Call it after that transaction, for what can be done bit by bit.
    finish: Callable[[Installation], None] = lambda _: None
    #: For the importer's own part of the preview.
    details: Any = None
    #: What becomes of those that the file lacks, as the counts name it.
    leaving: str = "retired"

    @property
    def counts(self) -> dict[str, int]:
        names = {each: each.value for each in RowOutcome} | {RowOutcome.RETIRED: self.leaving}
        return {name: len(self.those(outcome)) for outcome, name in names.items()}

    @property
    def changes_anything(self) -> bool:
        return any(change.outcome is not RowOutcome.UNCHANGED for change in self.changes)

    @property
    def fingerprint(self) -> str:
        """Differs if the same file would by now do something else."""
        return hashlib.sha256(repr((self.changes, self.warnings)).encode()).hexdigest()

    def those(self, outcome: str) -> list[Change]:
        return [change for change in self.changes if change.outcome == outcome]


Planner = Callable[[Installation], Plan]


def carry_out(
    installation: Installation,
    make_plan: Planner,
    actor: str,
    *,
    approve: Callable[[Plan], object] = lambda _: None,
    claim: Callable[[Transaction, Plan], bool] = lambda *_: True,
) -> Plan:
    """In one transaction. If someone has changed the list meanwhile, it is planned afresh.

    `approve` may refuse a plan. `claim` is called in that transaction, and False calls it off.
    """
    for _ in range(_TRIES):
        approve(plan := make_plan(installation))
        plan.prepare(installation)
        with in_the_background(), installation.writing() as tx:
            if not plan.still_holds(tx):
                continue
            if claim(tx, plan):
                plan.carry_out(tx, actor)
        plan.finish(installation)
        return plan
    raise Refusal("tables.at_the_same_time", things="entries")


def unchanged(tx: Transaction, *queries: sa.Executable) -> Callable[[Transaction], bool]:
    """Call it before reading them. It tells a later transaction whether their rows are the same."""

    def rows(tx: Transaction) -> list[object]:
        return [tx.session.connection().execute(query).all() for query in queries]

    seen = rows(tx)
    return lambda later: rows(later) == seen


def differences(old: dict[str, str], new: dict[str, str]) -> tuple[Difference, ...]:
    both = (Difference(name, old.get(name, ""), new.get(name, "")) for name in old | new)
    return tuple(each for each in both if each.old != each.new)


@dataclass(frozen=True)
class Imported:
    """What an import that has no preview did."""

    added: int
    updated: int
    unchanged: int
    removed: int

    @property
    def counts(self) -> dict[str, int]:
        return {each.name: getattr(self, each.name) for each in fields(Imported)}


def tally(
    before: Mapping[Any, object], wanted: Mapping[Any, object], *, replace: bool
) -> dict[str, int]:
    """The counts for `Imported`. With `replace`, all that is not wanted goes."""
    kept = before.keys() & wanted.keys()
    same = sum(before[key] == wanted[key] for key in kept)
    return {
        "added": len(wanted) - len(kept),
        "updated": len(kept) - same,
        "unchanged": same,
        "removed": len(before) - len(kept) if replace else 0,
    }


def compared(
    before: Mapping[K, T],
    wanted: Mapping[K, T],
    shown: Callable[[T], tuple[str, dict[str, str]]],
    *,
    replace: bool,
) -> list[Change]:
    """`shown` gives an entry's name and its fields. With `replace`, all that is not wanted goes."""
    changes = []
    for key, entry in wanted.items():
        name, new = shown(entry)
        if before.get(key) == entry:
            changes.append(Change(RowOutcome.UNCHANGED, name, ""))
        elif key in before:
            found = differences(shown(before[key])[1], new)
            changes.append(Change(RowOutcome.UPDATED, name, "", found))
        else:
            changes.append(Change(RowOutcome.ADDED, name, "", differences({}, new)))
    gone = (entry for key, entry in before.items() if replace and key not in wanted)
    return changes + [Change(RowOutcome.RETIRED, shown(entry)[0], "") for entry in gone]


def journal_import(tx: Transaction, things: str, actor: str, /, **details: Any) -> None:
    entries.append(tx, town_record(tx).id, f"{things}_imported", actor, **details)


class Problems:
    def __init__(self) -> None:
        self._causes: dict[int, str] = {}

    def add(self, row: int, cause: str) -> None:
        self._causes.setdefault(row, cause)

    @contextmanager
    def in_row(self, row: int) -> Iterator[None]:
        """Note a refusal against this row, and go on to the next."""
        try:
            yield
        except Refusal as refusal:
            self.add(row, str(refusal))

    def refuse_if_any(self) -> None:
        if not self._causes:
            return
        rows = sorted(self._causes)
        lines = [say("tables.row", row=row, cause=self._causes[row]) for row in rows[:ROWS_SHOWN]]
        if more := rows[ROWS_SHOWN:]:
            lines.append(say("tables.more_rows", rows=more))
        raise Refusal.worded("\n".join([say("tables.nothing_imported"), *lines]))


def quoted(value: str) -> str:
    """A cell, short enough for a message."""
    return f'"{value}"' if len(value) <= 60 else f'"{value[:57]}..."'
