"""Importing a table as the command does."""

from functools import partial

from service.desk.imports.importers import IMPORTERS, planner
from service.materials.file_reader import COLUMNS, read_materials
from service.materials.importing import plan_listing
from service.toolkit.spreadsheets.import_plans import carry_out
from service.toolkit.spreadsheets.reading import Choices, Options, read_table


def read(kind, content, *, replace=False, settings=None, **choices):
    table = read_table(content, IMPORTERS[kind].columns, Choices(**choices))
    return planner(kind, table, Options(replace, f"{kind}.csv", "a test", settings or {}))


def import_table(kind, installation, content, actor, **options):
    return carry_out(installation, read(kind, content, **options), actor)


def read_listing(content):
    return read_materials(read_table(content, COLUMNS))


def import_materials(installation, listing, actor, *, replace=False):
    def make_plan(installation):
        with installation.reading() as tx:
            return plan_listing(tx, listing, replace=replace)

    return carry_out(installation, make_plan, actor)


import_contacts = partial(import_table, "contacts")
import_facilities = partial(import_table, "facilities")
