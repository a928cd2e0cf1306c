"""What staff have corrected in a report, as the journal has it."""

from typing import Any

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.entries import JournalLine
from service.releases.models import Release

CORRECTED = "report_corrected"


def corrections_of(tx: Transaction, release: Release) -> list[JournalLine]:
    """Each has a `reason`, and `changes`: for each fact, what it `was` and what it is `now`."""
    return [line for line in entries.read(tx, release.id, CORRECTED) if line.details]


def former(corrections: list[JournalLine], *facts: str) -> list[Any]:
    """The values that were replaced, oldest first."""
    changes = (line.details["changes"] for line in corrections)
    return [each[fact]["was"] for each in changes for fact in facts if fact in each]
