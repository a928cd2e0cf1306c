"""What the board and the digest say of cases."""

from collections.abc import Collection, Iterator

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.obligations.flags import PendingDecision
from service.enforcement.cases.lookup import standings_of
from service.enforcement.cases.models import CaseFile
from service.enforcement.event_log.fields import for_the_board
from workflows.enforcement.rules import Chapter


def describe(tx: Transaction, ids: Collection[int]) -> dict[int, str]:
    files = tx.session.scalars(sa.select(CaseFile).where(CaseFile.id.in_(list(ids))))
    return {file.id: tx.phrase("case_gists", "gist", file=file) for file in files}


def wetlands_flags(tx: Transaction) -> Iterator[PendingDecision]:
    return flags(tx, Chapter.WETLANDS)


def flags(tx: Transaction, chapter: Chapter = Chapter.STORMWATER) -> Iterator[PendingDecision]:
    """Only the cases that need action are worked out, with those that share their ladders."""
    query = sa.select(CaseFile).order_by(CaseFile.id)
    its = query.filter_by(needs_action=True).where(CaseFile.violation.in_(chapter.violations))
    for file, standing in standings_of(tx, tx.session.scalars(its).all()):
        yield from for_the_board(tx, file.reference, standing.flags)
