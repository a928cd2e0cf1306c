"""The imports that have a preview: reading a file, planning, and carrying the plan out."""

from collections.abc import Callable
from dataclasses import replace as changed
from functools import partial
from typing import Any

from service.core.errors import Refusal
from service.core.installation import Installation, Transaction
from service.core.turns import in_the_background
from service.releases import deadlines
from service.toolkit.spreadsheets.import_plans import Plan
from service.toolkit.spreadsheets.reading import unread
from service.town.contacts.importing import plan_contacts, read_contacts
from service.town.facilities.importing import plan_facilities, read_facilities

Planner = Callable[[Installation], Plan]

IMPORTERS: dict[str, tuple[Callable[[bytes], Any], Callable[..., Plan]]] = {
    "contacts": (read_contacts, plan_contacts),
    "facilities": (read_facilities, partial(plan_facilities, retyped=deadlines.follow_types)),
}
_TRIES = 3


def read(kind: str, content: bytes, *, replace: bool) -> Planner:
    """What it returns compares the file with the database. Neither takes the writer's lock."""
    parse, compare = IMPORTERS[kind]
    with in_the_background():
        parsed = parse(content)

    def make_plan(installation: Installation) -> Plan:
        with in_the_background(), installation.reading() as tx:
            plan = compare(tx, parsed, replace=replace)
        return changed(plan, warnings=unread(parsed.ignored) + plan.warnings)

    return make_plan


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
        deadlines.finish_following_types(installation)
        return plan
    raise Refusal("tables.at_the_same_time", things="entries")
