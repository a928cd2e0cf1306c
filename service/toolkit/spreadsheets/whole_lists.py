"""The plan of an import that writes its whole list anew, as an edition."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import sqlalchemy as sa

from service.core.installation import Installation, Transaction
from service.toolkit.spreadsheets.import_plans import Change, Plan, journal_import
from service.toolkit.staging import batches, editions


def edition_plan(
    name: str,
    seen: int,
    tables: Mapping[sa.Table, Iterable[batches.Row]],
    changes: list[Change],
    *,
    warnings: Iterable[str] = (),
    details: Any = None,
    as_it_goes_live: Callable[[Transaction], None] = lambda _: None,
) -> Plan:
    """`seen` is the edition that the changes and the rows were worked out from."""
    number = 0

    def prepare(installation: Installation) -> None:
        nonlocal number
        if plan.changes_anything:
            number = editions.stage(installation, name, tables, seen=seen)

    def carry_out(tx: Transaction, actor: str) -> None:
        if plan.changes_anything:
            editions.go_live(tx, name, number)
            as_it_goes_live(tx)
            journal_import(tx, name, actor, **plan.counts)

    plan = Plan(
        changes,
        list(warnings),
        lambda tx: editions.live_number(tx, name) == seen,
        carry_out,
        prepare,
        lambda installation: editions.sweep(installation, name, *tables),
        details,
        leaving="removed",
    )
    return plan
