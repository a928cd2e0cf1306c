"""The kinds of record that name a party. Each has its part of the page, and follows a merge."""

from collections.abc import Callable
from dataclasses import dataclass

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import find_record
from service.desk.party_pages import case_history, permit_history
from service.enforcement.parties.changes import merge_parties
from service.enforcement.parties.models import Party


@dataclass(frozen=True)
class Involvement:
    #: It is given what `load` returns, as `history`.
    template: str
    load: Callable[[Transaction, Party], object]
    #: Called for the party that is kept, once every reference has moved to it.
    sync_deadlines: Callable[[Transaction, Party], None]


INVOLVEMENTS = (
    Involvement("pages/parties/cases.html", case_history.history_of, case_history.sync_deadlines),
    Involvement(
        "pages/parties/permits.html", permit_history.history_of, permit_history.sync_deadlines
    ),
)


def history_of(tx: Transaction, party: Party) -> dict[str, object]:
    """By template."""
    return {each.template: each.load(tx, party) for each in INVOLVEMENTS}


def in_brief(changes: list[case_history.FineChange]) -> str:
    """What a form carries from the preview, to show that it is the one that was agreed to."""
    return " ".join(
        f"{c.reference}/{c.ticket.entry.number}:{c.was}>{c.ticket.fine}" for c in changes
    )


def merge(tx: Transaction, duplicate: Party, kept: Party, previewed: str, actor: str) -> None:
    if duplicate.merged_into_id == kept.id:
        return
    changes = case_history.fines_changed_by_merging(tx, duplicate, kept)
    if in_brief(changes) != previewed:
        raise Refusal("The fines have changed since you looked. Check them, then merge.")
    merge_parties(tx, duplicate, kept, actor)
    for each in changes:
        if record := find_record(tx, each.reference):
            sums = {"was": str(each.was), "now": str(each.ticket.fine)}
            number = each.ticket.entry.number
            entries.append(tx, record.id, "fine_moved_by_merge", actor, number=number, **sums)
    for involvement in INVOLVEMENTS:
        involvement.sync_deadlines(tx, kept)
