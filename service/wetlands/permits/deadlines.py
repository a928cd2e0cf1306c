"""Brings a filing's obligations, timers and flags into line with its events."""

from service.core.installation import Transaction
from service.core.issued.comparing import compare
from service.core.obligations import ledger
from service.core.obligations.timers import Due
from service.enforcement.event_log.record_kind import review_after
from service.wetlands.permits import reminders
from service.wetlands.permits.issued import papers_out
from service.wetlands.permits.lookup import requests_for_certificate, standing_of
from service.wetlands.permits.models import PermitFile

REVIEW = "review_permit"


def sync_deadlines(tx: Transaction, file: PermitFile) -> None:
    """Call this after any change to a filing. It is safe to repeat.

    A permit and the requests for its certificate each rest on the others.
    """
    permit = tx.session.get_one(PermitFile, file.concerns_id) if file.concerns_id else file
    for each in (permit, *requests_for_certificate(tx, permit)):
        _sync(tx, each)


def _sync(tx: Transaction, file: PermitFile) -> None:
    outdated = compare(tx, file.id, papers_out(tx, file)) if tx.town.wetlands else []
    standing = standing_of(tx, file)
    owed = ledger.reconcile(tx, file.id, standing.duties, voidable=True)
    sitting = standing.hearing.next_sitting
    file.stage, file.next_sitting_on = standing.stage, sitting.event.date if sitting else None
    file.needs_action = bool(outdated) or any(flag.needs_action for flag in standing.flags)
    days = [file.next_sitting_on, standing.permit.expires_on if standing.permit else None]
    review_after(tx, file.id, REVIEW, owed, *filter(None, days))
    reminders.arrange(tx, file, standing, owed)


def review(tx: Transaction, due: Due) -> None:
    sync_deadlines(tx, tx.session.get_one(PermitFile, due.record_id))
