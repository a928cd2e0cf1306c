"""Importing contacts or facilities as the command does, in the caller's transaction."""

from functools import partial

from service.desk.imports.pending_files import read


def _import(kind, tx, content, actor, *, replace=False):
    plan = read(kind, content, replace=replace)(tx)
    plan.carry_out(actor)
    return plan


import_contacts = partial(_import, "contacts")
import_facilities = partial(_import, "facilities")
