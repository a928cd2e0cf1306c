"""Papers that no longer match the facts: showing them, and recording that one is dealt with."""

from collections.abc import Iterator

import sqlalchemy as sa
from flask import Blueprint, abort, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.issued import comparing
from service.core.issued.models import FLAGGED, IssuedPaper
from service.core.journal.models import Record
from service.core.obligations.flags import PendingDecision
from service.desk.board import recounts
from service.desk.board.record_kinds import Kinds, is_among, record_kind
from service.toolkit.web import current_installation
from service.toolkit.web.access import Role, actor, allow
from service.toolkit.web.forms import Form, ParagraphsInput
from workflows.common.text import one_line

blueprint = Blueprint("outdated", __name__, url_prefix="/staff/outdated")


class _ReasonForm(Form):
    reason = ParagraphsInput(say("issued.ask_reason"))


def flags(tx: Transaction, kinds: Kinds) -> Iterator[PendingDecision]:
    query = (
        sa.select(Record.reference, IssuedPaper.words)
        .join_from(IssuedPaper, Record)
        .where(FLAGGED, is_among(IssuedPaper.record_id, kinds))
    )
    return (PendingDecision(*row) for row in tx.session.execute(query.order_by(IssuedPaper.id)))


@blueprint.app_template_global()
def outdated_papers(record: Record) -> tuple[list[IssuedPaper], bool]:
    """The papers, and whether it is this person's work to deal with them."""
    with current_installation().reading() as tx:
        rows = comparing.outdated(tx, record.id)
        tx.session.expunge_all()
    return rows, _is_own_work(record)


@blueprint.post("/<int:paper_id>/<any(settle, reopen):way>")
@allow(Role.ADMIN, Role.DPW, Role.CONSERVATION)
def decide(paper_id: int, way: str) -> ResponseReturnValue:
    form = _ReasonForm()
    with current_installation().reading() as tx:
        found = tx.find(IssuedPaper, paper_id) or abort(404)
        record = tx.session.get_one(Record, found.record_id)
        page = url_for("desk.go", reference=record.reference)
        if not _is_own_work(record):
            abort(403)

    def save(tx: Transaction) -> None:
        row, reason = tx.session.get_one(IssuedPaper, paper_id), form.reason.data or ""
        if way == "settle":
            comparing.settle(tx, row, one_line(request.form.get("seen", "")), reason, actor())
        else:
            comparing.reopen(tx, row, reason, actor())
        recounts.review(tx, tx.session.get_one(Record, row.record_id))

    if form.saves(save):
        flash(say(f"issued.{way}"))
    else:
        flash(form.first_problem, "error")
    return redirect(page, 303)


def _is_own_work(record: Record) -> bool:
    return g.role in (Role.ADMIN, *record_kind(record.kind).roles)
