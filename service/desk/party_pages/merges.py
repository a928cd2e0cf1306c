"""Merging two parties that are one, and undoing that."""

from dataclasses import dataclass
from decimal import Decimal

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import TOWN_REFERENCE, find_record, town_record
from service.desk.party_pages.history import filings_of, only_owned
from service.enforcement.cases import deadlines as case_deadlines
from service.enforcement.cases.bylaws import may_work
from service.enforcement.cases.lookup import cases_against, on_one_ladder
from service.enforcement.cases.models import CaseFile
from service.enforcement.parties.changes import merge_parties
from service.enforcement.parties.matching import as_one_line, spellings_of
from service.enforcement.parties.models import Party
from service.toolkit import merging
from service.wetlands.permits import deadlines as permit_deadlines
from workflows.enforcement.fines import DailyFine

_NOTED, _UNMERGED = "party_merge_noted", "parties_unmerged"
#: What a merge may fill in on the party that is kept. Each group goes back together.
_LENT = (("phone", "call_only"), ("email",), ("address", "address_key"), ("is_from_public",))


@dataclass(frozen=True)
class FineChange:
    case: CaseFile
    #: The ticket as it would be.
    ticket: DailyFine
    was: Decimal


def fines_changed_by_merging(tx: Transaction, one: Party, other: Party) -> list[FineChange]:
    ours, theirs = cases_against(tx, one.id), cases_against(tx, other.id)
    apart = {
        (file.id, ticket.entry.number): ticket.fine
        for files in (ours, theirs)
        for file, standing in on_one_ladder(tx, files)
        for ticket in standing.penalties
    }
    return [
        FineChange(file, ticket, was)
        for file, standing in on_one_ladder(tx, sorted(ours + theirs, key=lambda file: file.id))
        for ticket in standing.penalties
        if (was := apart[file.id, ticket.entry.number]) != ticket.fine
    ]


def in_brief(changes: list[FineChange]) -> str:
    """What a form carries from the preview, to show that it is the one that was agreed to."""
    return " ".join(
        f"{c.case.reference}/{c.ticket.entry.number}:{c.was}>{c.ticket.fine}" for c in changes
    )


def obstacle_to(tx: Transaction, changes: list[FineChange]) -> str:
    """Why Conservation may not make a merge, if it would change a fine of the DPW's."""
    cases = [each.case for each in changes]
    others = {c.reference for c in cases if not (c.violation.is_wetlands or may_work(c.violation))}
    return tx.phrase("party_saved", "not_yours", cases=sorted(others)) if others else ""


def merge(tx: Transaction, duplicate: Party, kept: Party, previewed: str, actor: str) -> None:
    if duplicate.merged_into_id == kept.id:
        return
    changes = fines_changed_by_merging(tx, duplicate, kept)
    if obstacle := obstacle_to(tx, changes):
        raise Refusal.worded(obstacle)
    if in_brief(changes) != previewed:
        raise Refusal("parties.fines_changed")
    rows = merging.pointers_to(tx, merging.columns_pointing_at(Party), duplicate.id)
    before = _particulars(kept), duplicate.is_from_public
    merge_parties(tx, duplicate, kept, actor)
    undo = {"duplicate": duplicate.id, "kept": kept.id, "rows": rows, "was_public": before[1]}
    sides = {"before": before[0], "after": _particulars(kept)}
    entries.append(tx, town_record(tx).id, _NOTED, actor, **undo, **sides)
    for each in changes:
        sums = {"was": str(each.was), "now": str(each.ticket.fine)}
        number = each.ticket.entry.number
        entries.append(tx, each.case.id, "fine_moved_by_merge", actor, number=number, **sums)
    recount(tx, kept)


def merges_into(tx: Transaction, kept: Party) -> dict[Party, entries.JournalLine]:
    """Those that can be undone. A later merge of the one that took it must be undone first."""
    town = find_record(tx, TOWN_REFERENCE)
    lines = entries.read(tx, town.id, _NOTED) if town else []
    latest = {line.details.get("duplicate"): line for line in lines}
    return {
        each: latest[each.id]
        for each in spellings_of(tx, kept)
        if each.id in latest and latest[each.id].details["kept"] == kept.id
    }


def unmerge(tx: Transaction, duplicate: Party, reason: str, actor: str) -> None:
    """What was entered since the merge stays with the party that was kept."""
    kept = tx.find(Party, duplicate.merged_into_id)
    if not (kept and (line := merges_into(tx, kept).get(duplicate))):
        raise Refusal("party_merges.stands")
    undo, touched = line.details, _records_of(tx, kept)
    duplicate.merged_into_id, duplicate.is_from_public = None, undo["was_public"]
    for names in _LENT:
        if all(getattr(kept, name) == undo["after"][name] for name in names):
            for name in names:
                setattr(kept, name, undo["before"][name])
    merging.point(tx, merging.columns_pointing_at(Party), undo["rows"], kept.id, duplicate.id)
    if obstacle := obstacle_to(tx, fines_changed_by_merging(tx, duplicate, kept)):
        raise Refusal.worded(obstacle)
    said = {"duplicate": as_one_line(duplicate), "kept": as_one_line(kept), "reason": reason}
    for record_id in (town_record(tx).id, *touched):
        entries.append(tx, record_id, _UNMERGED, actor, party=kept.id, **said)
    for party in (kept, duplicate):
        recount(tx, party)


def undone(tx: Transaction, party: Party) -> list[entries.JournalLine]:
    town = find_record(tx, TOWN_REFERENCE)
    lines = entries.read(tx, town.id, _UNMERGED) if town else []
    return [line for line in lines if line.details.get("party") == party.id]


def _particulars(party: Party) -> dict[str, object]:
    return {name: getattr(party, name) for names in _LENT for name in names}


def _records_of(tx: Transaction, party: Party) -> list[int]:
    files = (*cases_against(tx, party.id), *only_owned(tx, party), *filings_of(tx, party))
    return [each.id for each in files]


def recount(tx: Transaction, party: Party) -> None:
    case_deadlines.sync_all_deadlines(tx, cases_against(tx, party.id))
    for case in only_owned(tx, party):
        case_deadlines.sync_deadlines(tx, case)
    # A merge can show that the owner was the applicant all along, and is owed no notice.
    for filing in filings_of(tx, party):
        permit_deadlines.sync_deadlines(tx, filing)
