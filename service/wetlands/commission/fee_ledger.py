"""Reading the fees' account: the filings' own events, and the postings that belong to none."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import cast

import sqlalchemy as sa

from service.core.installation import Transaction
from service.enforcement.event_log.models import StoredEvent, Voiding
from service.toolkit.spreadsheets.writing import Listing, Value
from service.wetlands.commission.models import Posting, PostingKind, PostingVoiding
from service.wetlands.permits.models import PermitFile
from workflows.money import total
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
        rows.append(
            [
                *(line.on, phrase("fee_lines", line.kind), line.reference, line.details),
                *(line.receipt, line.posting.approved_on if line.posting else None),
                float(line.amount) if line.amount >= 0 else None,
                float(-line.amount) if line.amount < 0 else None,
                None if balance is None else float(balance),
            ]
        )
    return Listing(phrase("fee_ledger", "title"), phrase("fee_ledger", "headings").split("|"), rows)


def _fees(tx: Transaction) -> Iterator[LedgerLine]:
    query = (
        sa.select(StoredEvent, PermitFile)
        .select_from(StoredEvent)
        .join(PermitFile, PermitFile.id == StoredEvent.record_id)
        .outerjoin(
            Voiding,
            sa.and_(
                Voiding.record_id == StoredEvent.record_id, Voiding.number == StoredEvent.number
            ),
        )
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
