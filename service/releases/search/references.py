"""A reference typed into the search box leads straight to its record."""

import re

import sqlalchemy as sa
from flask import url_for

from service.core.installation import Transaction
from service.core.journal.records import find_record
from service.releases.models import UNUSED, ImportedRow
from workflows.common.text import visible

_REFERENCE = re.compile(r"(?:([A-Z]{1,4})[ -]?)?(2[0-9]{3}|19[0-9]{2}|0000)[ -]([0-9]{1,8})")


def page_of(tx: Transaction, typed: str) -> str | None:
    """Without its letter, it is taken for a release's. Leading zeros may be left out."""
    if not (parts := _REFERENCE.fullmatch(visible(typed).upper().strip(" #.\"'"))):
        return None
    # An old log's number can look like a reference of ours, and is then searched for.
    if tx.session.scalar(sa.select(sa.exists().where(ImportedRow.old_number == typed))):
        return None
    prefix, year, number = parts.groups("R")
    record = find_record(tx, f"{prefix}-{year}-{int(number):04d}")
    if not record or record.kind == UNUSED:
        return None
    return url_for("desk.go", reference=record.reference)
