"""§ 336-4D: the fees' account. Reading it, opening it, withdrawing from it, and voiding."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import cast

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.attachments import file_scan
from service.core.journal.idempotency import Once
from service.core.journal.records import town_record
from service.enforcement.event_log.models import StoredEvent, Voiding
from service.enforcement.event_log.storage import check_day
from service.toolkit.spreadsheets.writing import Listing, Value
from service.wetlands.commission.models import Posting, PostingKind, PostingVoiding
from service.wetlands.permits.lookup import wetlands_rules
from service.wetlands.permits.models import PermitFile
from workflows.money import NOTHING, total
from workflows.wetlands.events import FeePaid, FeeRefunded
from workflows.wetlands.fee_account import FeeAccount, Movement


@dataclass(frozen=True, kw_only=True)
class LedgerLine(Movement):
    #: A key of the glossary's `fee_lines`.
    kind: str
    details: str
    reference: str = ""
    receipt: str = ""
    posting: Posting | None = None


@dataclass(frozen=True)
class FeeStatement:
    since: date | None
    brought_forward: Decimal
    #: Each with the balance after it, or None if it is older than the opening balance.
    rows: list[tuple[LedgerLine, Decimal | None]]
    carried_forward: Decimal

    def total_of(self, kind: str) -> Decimal:
        counted = (line for line, balance in self.rows if balance is not None)
        return abs(total(line.amount for line in counted if line.kind == kind))


def account_of(tx: Transaction) -> FeeAccount:
    return FeeAccount([*_fees(tx), *_postings(tx)])


def statement_of(account: FeeAccount, since: date | None, until: date | None) -> FeeStatement:
    first, last = since or date.min, until or date.max
    rows = zip(cast(list[LedgerLine], account.movements), account.balances, strict=True)
    return FeeStatement(
        since,
        account.balance_on(since - timedelta(days=1) if since else date.min),
        [(line, balance) for line, balance in rows if first <= line.on <= last],
        account.balance_on(last),
    )


def voided_postings(tx: Transaction) -> list[tuple[Posting, PostingVoiding]]:
    query = sa.select(Posting, PostingVoiding).join(PostingVoiding).order_by(Posting.id)
    return [(posting, voiding) for posting, voiding in tx.session.execute(query)]


def listing_of(tx: Transaction, statement: FeeStatement) -> Listing:
    phrase = tx.phrase
    rows: list[list[Value]] = []
    if statement.since:
        label, held = phrase("fee_ledger", "brought_forward"), float(statement.brought_forward)
        rows.append([statement.since, label, "", "", "", None, None, None, held])
    for line, balance in statement.rows:
        approved_on = line.posting.approved_on if line.posting else None
        said = [phrase("fee_lines", line.kind), line.reference, line.details, line.receipt]
        paid_in = float(line.amount) if line.amount >= 0 else None
        paid_out = float(-line.amount) if line.amount < 0 else None
        after = None if balance is None else float(balance)
        rows.append([line.on, *said, approved_on, paid_in, paid_out, after])
    return Listing(phrase("fee_ledger", "title"), phrase("fee_ledger", "headings").split("|"), rows)


def _fees(tx: Transaction) -> Iterator[LedgerLine]:
    query = (
        sa.select(StoredEvent, PermitFile)
        .select_from(sa.outerjoin(StoredEvent, Voiding))
        .join(PermitFile, PermitFile.id == StoredEvent.record_id)
        .where(StoredEvent.type.in_((FeePaid.name(), FeeRefunded.name())), Voiding.number.is_(None))
        .order_by(StoredEvent.entered_at, StoredEvent.record_id, StoredEvent.number)
    )
    for filed, file in tx.session.execute(query):
        amount = Decimal(filed.fields["amount"])
        yield LedgerLine(
            on=filed.happened_on,
            amount=amount if filed.type == FeePaid.name() else -amount,
            kind=filed.type,
            details=file.applicant.name,
            reference=file.reference,
            receipt=filed.fields["receipt"],
        )


def _postings(tx: Transaction) -> Iterator[LedgerLine]:
    live = sa.select(Posting).outerjoin(PostingVoiding).where(PostingVoiding.posting_id.is_(None))
    for posting in tx.session.scalars(live.order_by(Posting.id)):
        amount, is_opening = Decimal(posting.amount), posting.kind is PostingKind.OPENING
        yield LedgerLine(
            on=posting.posted_on,
            amount=amount if is_opening else -amount,
            is_opening=is_opening,
            kind=posting.kind,
            details=posting.purpose,
            posting=posting,
        )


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
