"""Keeping a file while its preview is read."""

import secrets
import threading
from datetime import timedelta

import sqlalchemy as sa

from service import limits
from service.core.errors import Refusal
from service.core.installation import Installation, Transaction
from service.desk.imports.models import Upload
from service.toolkit.spreadsheets.import_plans import Plan, Planner, carry_out
from workflows.common.text import one_line

KEPT_FOR = timedelta(hours=limits.PREVIEW_HOURS)
#: The files that this process is importing, each with what tells that it has ended.
_UNDER_WAY: dict[str, threading.Event] = {}
_SECOND_PRESS_WAITS_SECONDS = 10


def hold(
    tx: Transaction, kind: str, filename: str, content: bytes, actor: str, *, replace: bool
) -> Upload:
    tx.session.execute(sa.delete(Upload).where(Upload.uploaded_at <= tx.now - KEPT_FOR))
    theirs = sa.select(Upload.token).filter_by(actor=actor).order_by(Upload.uploaded_at.desc())
    tx.session.execute(
        sa.delete(Upload).where(Upload.token.in_(theirs.offset(limits.PREVIEWS_PER_PERSON - 1)))
    )
    upload = Upload(
        token=secrets.token_hex(10),
        kind=kind,
        filename=one_line(filename)[: limits.SHORT_TEXT_CHARACTERS],
        replace=replace,
        actor=actor,
        uploaded_at=tx.now,
        content=content,
    )
    tx.session.add(upload)
    return upload


def held(tx: Transaction, token: str, actor: str) -> Upload | None:
    upload = tx.session.get(Upload, token) if token.isalnum() else None
    is_theirs = upload and upload.actor == actor and tx.now - upload.uploaded_at < KEPT_FOR
    return upload if is_theirs else None


def claim(tx: Transaction, upload: Upload, counts: dict[str, int]) -> bool:
    """Call it in the transaction that imports the file. False if another press already has."""
    waiting = sa.update(Upload).filter_by(token=upload.token).where(Upload.outcome.is_(None))
    return bool(
        tx.session.connection().execute(waiting.values(outcome=counts, content=b"")).rowcount
    )


def is_under_way(upload: Upload) -> bool:
    return upload.token in _UNDER_WAY


def confirm(installation: Installation, upload: Upload, make_plan: Planner, seen: str) -> None:
    """`seen` is the fingerprint of the plan that was shown. A second press waits for the first."""

    def approve(plan: Plan) -> None:
        if plan.fingerprint != seen:
            raise Refusal("imports.stale", kind=upload.kind)

    mine = threading.Event()
    if (first := _UNDER_WAY.setdefault(upload.token, mine)) is not mine:
        first.wait(_SECOND_PRESS_WAITS_SECONDS)
        return
    try:
        carry_out(
            installation,
            make_plan,
            upload.actor,
            approve=approve,
            claim=lambda tx, plan: claim(tx, upload, plan.counts),
        )
    finally:
        del _UNDER_WAY[upload.token]
        mine.set()
