"""Importing contacts or facilities as the command does."""

from functools import partial

from service.desk.imports.importers import carry_out, read


def _import(kind, installation, content, actor, *, replace=False):
    return carry_out(installation, read(kind, content, replace=replace), actor)


import_contacts = partial(_import, "contacts")
import_facilities = partial(_import, "facilities")
