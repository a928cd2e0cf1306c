"""What staff have corrected in a report, as the journal has it."""

from typing import Any

from service.journal import entries
from service.journal.entries import Line
from service.releases.models import Release
from service.site import Transaction

CORRECTED = "report_corrected"


def corrections_of(tx: Transaction, release: Release) -> list[Line]:
    """Each has a `reason`, and `changes`: for each fact, what it `was` and what it is `now`."""
    return [line for line in entries.read(tx, release.id, CORRECTED) if line.details]


def former(corrections: list[Line], *facts: str) -> list[Any]:
    """The values that were replaced, oldest first."""
    changes = (line.details["changes"] for line in corrections)
    return [each[fact]["was"] for each in changes for fact in facts if fact in each]
