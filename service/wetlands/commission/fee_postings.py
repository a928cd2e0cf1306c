"""§ 336-4D: opening the fees' account, withdrawing from it, and voiding either."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.idempotency import Once
from service.core.journal.records import town_record
from service.core.journal.scans import file_scan
from service.enforcement.event_log.storage import check_day
from service.wetlands.commission.fee_ledger import account_of
from service.wetlands.commission.models import Posting, PostingKind, PostingVoiding
from service.wetlands.permits.lookup import wetlands_rules
from workflows.money import NOTHING

#: The kind of the attachment.
APPROVAL = "fee_approval"
_JOURNALLED = ("amount", "purpose", "approved_by", "approved_on")


@dataclass(frozen=True, kw_only=True)
class Withdrawal:
    on: date
    amount: Decimal
    purpose: str
    is_for_wetlands: bool
    approved_on: date


def open_account(
    tx: Transaction, on: date, amount: Decimal, source: str, actor: str, once: Once
) -> None:
    if once.earlier_record_id(tx):
        return
    check_day(tx, on, "on")
    if opened_on := account_of(tx).opened_on:
        raise Refusal("fees.already_open", opened_on=opened_on)
    posting = Posting(kind=PostingKind.OPENING, posted_on=on, amount=str(amount), purpose=source)
    posting.approved_by = ""
    _post(tx, posting, "fee_account_opened", actor, once)


def withdraw(tx: Transaction, asked: Withdrawal, actor: str, once: Once, scan: bytes = b"") -> None:
    if once.earlier_record_id(tx):
        return
    approver = tx.town.body_name(wetlands_rules(tx).withdrawals_approved_by)
    _check(tx, asked, approver)
    posting = Posting(
        kind=PostingKind.WITHDRAWAL,
        posted_on=asked.on,
        amount=str(asked.amount),
        purpose=asked.purpose,
        approved_by=approver,
        approved_on=asked.approved_on,
    )
    if scan:
        name = f"approval-{asked.approved_on}"
        posting.scan_id = file_scan(tx, town_record(tx).id, APPROVAL, name, scan, actor).id
    _post(tx, posting, "fee_account_withdrawal", actor, once)


def void_posting(tx: Transaction, posting_id: int, reason: str, actor: str) -> None:
    if not (posting := tx.find(Posting, posting_id)):
        raise Refusal("fees.no_such_entry", field="posting")
    if not tx.session.get(PostingVoiding, posting_id):
        tx.session.add(PostingVoiding(posting_id=posting_id, at=tx.now, by=actor, reason=reason))
        _journal(tx, posting, "fee_account_voided", actor, reason=reason)


def _check(tx: Transaction, asked: Withdrawal, approver: str) -> None:
    check_day(tx, asked.on, "on")
    check_day(tx, asked.approved_on, "approved_on")
    if not asked.amount:
        raise Refusal("fees.no_amount", field="amount")
    if not asked.is_for_wetlands:
        citation = wetlands_rules(tx).fee_citation
        raise Refusal("fees.other_use", citation=citation, field="is_for_wetlands")
    if asked.approved_on > asked.on:
        raise Refusal("fees.approved_late", approver=approver, field="approved_on")
    account = account_of(tx)
    if account.opened_on and asked.on < account.opened_on:
        raise Refusal("fees.before_opening", day=account.opened_on, field="on")
    held, day = account.lowest_from(asked.on)
    if asked.amount > held:
        sums = {"held": held, "most": max(held, NOTHING)}
        raise Refusal("fees.too_much", day=day, on=asked.on, **sums, field="amount")


def _post(tx: Transaction, posting: Posting, entry: str, actor: str, once: Once) -> None:
    posting.entered_at, posting.entered_by = tx.now, actor
    tx.session.add(posting)
    tx.session.flush()
    _journal(tx, posting, entry, actor)
    once.remember(tx, town_record(tx).id)


def _journal(tx: Transaction, posting: Posting, entry: str, actor: str, **more: str) -> None:
    details = {name: getattr(posting, name) for name in _JOURNALLED} | more
    town_id = town_record(tx).id
    entries.append(tx, town_id, entry, actor, posting=posting.id, on=posting.posted_on, **details)
