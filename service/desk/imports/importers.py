"""The tables that can be imported, by command and by upload."""

from dataclasses import replace

from service import limits
from service.core.installation import Installation, Transaction
from service.core.turns import in_the_background
from service.materials import file_reader
from service.materials.importing import plan_materials
from service.places.address_maps import sheets_of_map
from service.places.addresses import importing as addresses
from service.places.addresses.points import checked_system
from service.releases import deadlines
from service.releases.history import importing as history
from service.toolkit.spreadsheets.import_plans import Plan, Planner
from service.toolkit.spreadsheets.layouts import Choices, Layout, lay_out
from service.toolkit.spreadsheets.reading import Importer, Options, Table
from service.town.contacts import importing as contacts
from service.town.facilities import importing as facilities
from workflows.town.profile import Town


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


def layout_of(kind: str, town: Town, content: bytes, choices: Choices, crs: str = "") -> Layout:
    """Addresses may come as a map, whose own coordinate system `crs` overrules."""
    may_be_map = kind == "addresses" and len(content) <= limits.IMPORT_BYTES
    layers = sheets_of_map(town, content, crs and checked_system(crs)) if may_be_map else []
    return lay_out(content, IMPORTERS[kind].columns, choices, layers)


def planner(kind: str, table: Table, options: Options) -> Planner:
    """What it returns compares the file with the database, without the writer's lock."""

    def make_plan(installation: Installation) -> Plan:
        with in_the_background(), installation.reading() as tx:
            plan = IMPORTERS[kind].plan(tx, table, options)
        return replace(plan, warnings=table.warnings + plan.warnings)

    return make_plan
