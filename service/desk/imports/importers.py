"""The imports that have a preview: reading a file, planning, and carrying the plan out."""

from collections.abc import Callable
from dataclasses import replace as changed
from functools import partial

from service.core.errors import Refusal
from service.core.installation import Installation, Transaction
from service.core.turns import in_the_background
from service.releases import deadlines
from service.toolkit.spreadsheets.import_plans import Plan
from service.toolkit.spreadsheets.reading import Choices, Importer, Options, Table, read_table
from service.town.contacts import importing as contacts
from service.town.facilities import importing as facilities

Planner = Callable[[Installation], Plan]

IMPORTERS: dict[str, Importer] = {
    "contacts": Importer(contacts.COLUMNS, contacts.plan_contacts),
    "facilities": Importer(
        facilities.COLUMNS, partial(facilities.plan_facilities, retyped=deadlines.follow_types)
    ),
}
_TRIES = 3


def read(
    kind: str, content: bytes, *, replace: bool = False, choices: Choices | None = None
) -> Planner:
    with in_the_background():
        table = read_table(content, IMPORTERS[kind].columns, choices)
    return planner(kind, table, Options(replace))


def planner(kind: str, table: Table, options: Options) -> Planner:
    """What it returns compares the file with the database, without the writer's lock."""

    def make_plan(installation: Installation) -> Plan:
        with in_the_background(), installation.reading() as tx:
            plan = IMPORTERS[kind].plan(tx, table, options)
        return changed(plan, warnings=table.warnings + plan.warnings)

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
        plan.finish(installation)
        deadlines.finish_following_types(installation)
        return plan
    raise Refusal("tables.at_the_same_time", things="entries")
