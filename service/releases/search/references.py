"""A reference typed into the search box leads straight to its record."""

import re

from flask import url_for

from service.core.installation import Transaction
from service.core.journal.records import find_record
from workflows.common.text import visible

_REFERENCE = re.compile(r"(?:([A-Z]{1,4})[ -]?)?(2[0-9]{3})[ -]([0-9]{1,8})")


def page_of(tx: Transaction, typed: str) -> str | None:
    """Without its letter, it is taken for a release's. Leading zeros may be left out."""
    if not (parts := _REFERENCE.fullmatch(visible(typed).upper().strip(" #.\"'"))):
        return None
    prefix, year, number = parts.groups("R")
    record = find_record(tx, f"{prefix}-{year}-{int(number):04d}")
    return url_for("desk.go", reference=record.reference) if record else None
