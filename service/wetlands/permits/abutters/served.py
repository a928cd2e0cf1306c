"""Who was on the list when it was certified or served. The journal has every change since."""

import re
from collections.abc import Iterable

from service.core.installation import Transaction
from service.core.journal import entries
from service.wetlands.permits.abutters import drawing_up
from service.wetlands.permits.abutters.drawing_up import line_of, plain, rows_of
from service.wetlands.permits.models import PermitFile
from workflows.common.event_log import Event, LoggedEvent
from workflows.wetlands.events import AffidavitFiled

Affidavit = LoggedEvent[AffidavitFiled]

_PARCEL = re.compile(r" \([^()]*\)$")


def listed_now(tx: Transaction, file: PermitFile) -> list[str]:
    return [line_of(tx, row) for row in drawing_up.abutters_of(tx, file)]


def listed_at(tx: Transaction, file: PermitFile, proof: LoggedEvent[Event]) -> list[str]:
    """Proof is often entered days after its date, and knows nothing of a change in between."""
    kinds = ("event_entered", drawing_up.DRAWN, drawing_up.REDRAWN, *drawing_up.EDITS)
    lines = entries.read(tx, file.id, *kinds)
    entered = {e.details["number"]: e.position for e in lines if e.kind == "event_entered"}
    listed = listed_now(tx, file)
    for line in reversed(lines):
        day = line.at.astimezone(tx.town.zone).date()
        if line.position < entered[proof.number] and day <= proof.on:
            break
        if line.kind != drawing_up.DRAWN:
            came, went = _moves(line)
            listed = [each for each in listed if each not in came] + went
        # A list that came with its filing is no change, even if it was certified long ago.
        elif line.position > min(entered.values()):
            added = {line_of(tx, row) for row in rows_of(tx, file) if row.is_added}
            listed = [each for each in listed if each in added]
    return listed


def not_served(
    tx: Transaction, file: PermitFile, affidavits: Iterable[Affidavit]
) -> tuple[str, ...]:
    """One notice serves an owner for all of their parcels, but only at the address that it bore."""
    nameless = tx.phrase("abutter_list", "no_owner")

    def addressee(line: str) -> str:
        return line if line.startswith(nameless) else plain(_PARCEL.sub("", line))

    covered = (each.event.covers or listed_at(tx, file, each) for each in affidavits)
    served = {addressee(line) for lines in covered for line in lines}
    return tuple(line for line in listed_now(tx, file) if addressee(line) not in served)


def _moves(line: entries.JournalLine) -> tuple[list[str], list[str]]:
    """Who came onto the list by this change, and who went."""
    said = line.details
    match line.kind:
        case "abutter_added" | "abutter_restored":
            return [said["abutter"]], []
        case "abutter_struck":
            return [], [said["abutter"]]
        case "abutter_corrected":
            return [said["abutter"]], [said["was"]]
    return said.get("came", []), said.get("went", [])
