"""The tables that can be imported, by command and by upload."""

from dataclasses import replace

from service.core.installation import Installation, Transaction
from service.core.turns import in_the_background
from service.materials import file_reader
from service.materials.importing import plan_materials
from service.places.addresses import importing as addresses
from service.releases import deadlines
from service.releases.history import importing as history
from service.toolkit.spreadsheets.import_plans import Plan, Planner
from service.toolkit.spreadsheets.reading import Importer, Options, Table
from service.town.contacts import importing as contacts
from service.town.facilities import importing as facilities


def _plan_facilities(tx: Transaction, table: Table, options: Options) -> Plan:
    plan = facilities.plan_facilities(tx, table, options, retyped=deadlines.follow_types)
    return replace(plan, finish=deadlines.finish_following_types)


IMPORTERS: dict[str, Importer] = {
    "contacts": Importer(contacts.COLUMNS, contacts.plan_contacts),
    "facilities": Importer(facilities.COLUMNS, _plan_facilities),
    "addresses": Importer(addresses.COLUMNS, addresses.plan_addresses, settings=("crs",)),
    "materials": Importer(file_reader.COLUMNS, plan_materials),
    "releases": history.IMPORTER,
}


def planner(kind: str, table: Table, options: Options) -> Planner:
    """What it returns compares the file with the database, without the writer's lock."""

    def make_plan(installation: Installation) -> Plan:
        with in_the_background(), installation.reading() as tx:
            plan = IMPORTERS[kind].plan(tx, table, options)
        return replace(plan, warnings=table.warnings + plan.warnings)

    return make_plan
