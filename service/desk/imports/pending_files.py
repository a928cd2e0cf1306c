"""Keeping a file while its preview is read."""

import secrets
from datetime import timedelta

import sqlalchemy as sa

from service import limits
from service.core.errors import Refusal
from service.core.installation import Installation, Transaction
from service.desk.imports.importers import Planner, carry_out
from service.desk.imports.models import Upload
from service.toolkit.spreadsheets.import_plans import Plan
from workflows.common.text import one_line

KEPT_FOR = timedelta(hours=limits.PREVIEW_HOURS)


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


def confirm(installation: Installation, upload: Upload, make_plan: Planner, seen: str) -> None:
    """`seen` is the fingerprint of the plan that was shown. A second press does nothing."""

    def approve(plan: Plan) -> None:
        if plan.fingerprint != seen:
            raise Refusal("imports.stale", kind=upload.kind)

    def claim(tx: Transaction, plan: Plan) -> bool:
        waiting = sa.update(Upload).filter_by(token=upload.token).where(Upload.outcome.is_(None))
        done = waiting.values(outcome=plan.counts, content=b"")
        return bool(tx.session.connection().execute(done).rowcount)

    carry_out(installation, make_plan, upload.actor, approve=approve, claim=claim)
