"""The board, its lists in full, and logging a call."""

import math
import re
from collections.abc import Sequence
from typing import Any

from flask import Blueprint, abort, current_app, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.journal.models import Record
from service.core.journal.records import find_record, was_restored_since
from service.desk.board import held, record_kinds
from service.desk.board.open_deadlines import When, open_deadlines
from service.desk.board.overview import LISTS, RECENT, Loader, build_board
from service.places.drains.tracing import look_ahead
from service.releases.inbound_calls.models import InboundCall
from service.releases.inbound_sms.models import InboundText
from service.releases.intake import report_release
from service.releases.reporter_pages.report_form import once_for
from service.releases.staff_pages.forms import LogForm
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, RESPONDERS, STAFF, actor, allow, callers_of
from service.toolkit.web.forms import done, form_page, new_nonce
from service.toolkit.web.lists import PAGE_SIZE
from workflows.common.text import one_line
from workflows.town.profile import Via

blueprint = Blueprint("desk", __name__, url_prefix="/staff")


@blueprint.get("")
@allow(*STAFF)
def board() -> ResponseReturnValue:
    kind = _chosen("kind", record_kinds.choices())
    with current_installation().reading() as tx:
        found = build_board(tx, record_kinds.narrowed_to(kind))
        return render_template(
            "pages/board/board.html",
            board=found,
            now=tx.now,
            was_restored=was_restored_since(tx, tx.now - RECENT),
            kind=kind,
            kinds=record_kinds.choices(),
            gists=record_kinds.gists(tx, found.records),
        )


@blueprint.get("/deadlines")
@allow(*STAFF)
def deadlines() -> ResponseReturnValue:
    state = _chosen("state", list(When))
    whens = [When(state)] if state else []
    return _paged(
        "pages/board/deadlines.html",
        lambda tx, kinds, part: open_deadlines(tx, kinds, part, *whens),
        state=state,
    )


@blueprint.get("/board/<name>")
@allow(*STAFF)
def whole_section(name: str) -> ResponseReturnValue:
    return _paged("pages/board/board_section.html", LISTS.get(name) or abort(404), name=name)


@blueprint.post("/held/<reference>")
@allow(*DESK)
def decide_held(reference: str) -> ResponseReturnValue:
    if (way := request.form.get("way")) not in ("send", "discard"):
        abort(422, say("desk.ask_held_way"))
    with current_installation().writing() as tx:
        record = find_record(tx, one_line(reference)) or abort(404)
        count = held.decide(tx, record, request.form.getlist("held"), actor(), send=way == "send")
    return done(say(f"desk.held_{way}" if count else "desk.held_none", count=count), ".board")


@blueprint.get("/go/<reference>")
@allow(*STAFF)
def go(reference: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        record = find_record(tx, one_line(reference)) or abort(404)
        return redirect(page_of(record) or url_for(".deadlines"))


@blueprint.app_template_global()
def page_of(record: Record) -> str | None:
    """None if it has no page that this person may open."""
    endpoint = record_kinds.record_kind(record.kind).page or ""
    view = current_app.view_functions.get(endpoint)
    if view and g.role in callers_of(view):
        return url_for(endpoint, reference=record.reference)
    return None


def _chosen(name: str, choices: Sequence[str]) -> str | None:
    if (value := request.args.get(name)) and value not in choices:
        abort(422, say("desk.bad_choice", name=name, choices=choices))
    return value or None


def _paged(template: str, load: Loader, **chosen: Any) -> ResponseReturnValue:
    kind, typed = _chosen("kind", record_kinds.choices()), request.args.get("page", "1")
    if not re.fullmatch("[1-9][0-9]{0,5}", typed):
        abort(422, say("desk.bad_page"))
    page = int(typed)
    part = slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)

    def url_of(page: int) -> str:
        return url_for(str(request.endpoint), page=page, kind=kind, **chosen)

    with current_installation().reading() as tx:
        found = load(tx, record_kinds.narrowed_to(kind), part)
        if not found.rows and page > 1:
            # The list has shrunk since the link was made.
            return redirect(url_of(1))
        with_gist = (row for row in found.rows if not isinstance(row, InboundText | InboundCall))
        return render_template(
            template,
            found=found,
            gists=record_kinds.gists(tx, (row.record for row in with_gist)),
            kind=kind,
            kinds=record_kinds.choices(),
            page=page,
            pages=math.ceil(found.total / PAGE_SIZE),
            url_of=url_of,
            **chosen,
        )


@blueprint.route("/log", methods=["GET", "POST"])
@allow(*RESPONDERS)
def log_report() -> ResponseReturnValue:
    installation = current_installation()
    form = LogForm(
        via=Via.PHONE, notified_at=installation.clock.now().astimezone(installation.town.zone)
    )
    if form.is_submitted() and installation.read(form.is_fit_to_send):
        report = form.report(
            notified_at=form.notified_at.instant, already_told=tuple(form.already_told.data or ())
        )
        look_ahead(installation, report.location, report.description)
        with form.refusals():
            once = once_for(form, report)
            reference = installation.write(
                lambda tx: report_release(tx, report, actor(), once).reference
            )
            return done(say("desk.logged", record=reference), "release.show", reference=reference)
    form.nonce.data = form.nonce.data or new_nonce()
    return form_page("pages/staff/log.html", form)
