"""Brings a case's obligations, timers and flags into line with its events."""

from collections.abc import Sequence

from service.core.installation import Transaction
from service.core.obligations import ledger
from service.core.obligations.timers import Due
from service.enforcement.cases import reminders
from service.enforcement.cases.lookup import on_one_ladder, with_siblings
from service.enforcement.cases.models import CaseFile
from service.enforcement.cases.outdated import compare_papers
from service.enforcement.event_log.record_kind import review_after

REVIEW = "review_case"


def sync_deadlines(tx: Transaction, file: CaseFile) -> None:
    """Call this after any change to a case. It is safe to repeat."""
    sync_all_deadlines(tx, with_siblings(tx, file))


def sync_all_deadlines(tx: Transaction, files: Sequence[CaseFile]) -> None:
    """One violator's cases, together: a fine in one moves the ladder in the rest."""
    for file, standing in on_one_ladder(tx, files):
        owed = ledger.reconcile(tx, file.id, standing.duties, voidable=True)
        file.closed_on = standing.closing.on if standing.closing else None
        outdated = compare_papers(tx, file, standing)
        file.needs_action = bool(outdated) or any(flag.needs_action for flag in standing.flags)
        review_after(tx, file.id, REVIEW, owed, *filter(None, (b.pay_by for b in standing.bills)))
        reminders.arrange(tx, file, standing, owed)


def review(tx: Transaction, due: Due) -> None:
    sync_deadlines(tx, tx.session.get_one(CaseFile, due.record_id))
