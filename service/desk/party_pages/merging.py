"""Merging two parties, with what that does to their fines and deadlines."""

from dataclasses import dataclass
from decimal import Decimal

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.desk.party_pages.history import filings_of, only_owned
from service.enforcement.cases import deadlines as case_deadlines
from service.enforcement.cases.lookup import cases_against, on_one_ladder
from service.enforcement.cases.models import CaseFile
from service.enforcement.cases.roles import may_work
from service.enforcement.parties.changes import merge_parties
from service.enforcement.parties.models import Party
from service.wetlands.permits import deadlines as permit_deadlines
from workflows.enforcement.fines import DailyFine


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
    merge_parties(tx, duplicate, kept, actor)
    for each in changes:
        sums = {"was": str(each.was), "now": str(each.ticket.fine)}
        number = each.ticket.entry.number
        entries.append(tx, each.case.id, "fine_moved_by_merge", actor, number=number, **sums)
    case_deadlines.sync_all_deadlines(tx, cases_against(tx, kept.id))
    for case in only_owned(tx, kept):
        case_deadlines.sync_deadlines(tx, case)
    # A merge can show that the owner was the applicant all along, and is owed no notice.
    for filing in filings_of(tx, kept):
        permit_deadlines.sync_deadlines(tx, filing)
