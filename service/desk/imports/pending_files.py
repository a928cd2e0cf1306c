"""The imports that can be uploaded, and keeping a file while its preview is read."""

import secrets
from collections.abc import Callable
from dataclasses import replace as changed
from datetime import timedelta
from functools import partial
from typing import Any

import sqlalchemy as sa

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.desk.imports.models import Upload
from service.releases.facility_pages.actions import pass_type_on
from service.toolkit.spreadsheets.import_plans import Plan
from service.toolkit.spreadsheets.reading import unread
from service.town.contacts.importing import plan_contacts, read_contacts
from service.town.facilities.importing import plan_facilities, read_facilities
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


def confirm(tx: Transaction, upload: Upload, plan: Plan, seen: str) -> None:
    """`seen` is the fingerprint of the plan that was shown."""
    if plan.fingerprint != seen:
        raise Refusal.worded(tx.phrase("imports", "stale", kind=upload.kind))
    plan.carry_out(upload.actor)
    upload.outcome, upload.content = plan.counts, b""


IMPORTERS: dict[str, tuple[Callable[[bytes], Any], Callable[..., Plan]]] = {
    "contacts": (read_contacts, plan_contacts),
    "facilities": (read_facilities, partial(plan_facilities, retyped=pass_type_on)),
}


def read(kind: str, content: bytes, *, replace: bool) -> Callable[[Transaction], Plan]:
    """The slow part needs no transaction. What it returns compares the file with the database."""
    parse, compare = IMPORTERS[kind]
    parsed = parse(content)

    def make_plan(tx: Transaction) -> Plan:
        plan = compare(tx, parsed, replace=replace)
        return changed(plan, warnings=unread(parsed.ignored) + plan.warnings)

    return make_plan
