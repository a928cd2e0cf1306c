"""The administrator's pages for disposal."""

import sqlalchemy as sa
from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service import limits
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.records import TOWN_REFERENCE, find_record
from service.releases.lookup import release_or_404
from service.releases.models import UNUSED, Release
from service.releases.retention import disposal, eligibility, erasure, leftovers
from service.releases.retention.forms import CONFIRMING_WORD, DisposalForm
from service.releases.retention.models import Disposal
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, Role, actor, allow
from service.toolkit.web.files import attachment_response, takes_uploads, uploaded_scan
from service.toolkit.web.forms import done, form_page
from service.toolkit.web.lists import id_in_query

blueprint = Blueprint("disposal", __name__, url_prefix="/staff")

_RECENT = 50


@blueprint.get("/disposal")
@allow(Role.ADMIN)
def list_eligible() -> ResponseReturnValue:
    most = limits.DISPOSALS_AT_ONCE
    recent = sa.select(Disposal).where(~Disposal.record.has(kind=UNUSED))
    recent = recent.order_by(Disposal.disposed_at.desc()).limit(_RECENT)
    with current_installation().reading() as tx:
        found = eligibility.old_enough(tx, id_in_query("after"), most + 1)
        return render_template(
            "pages/retention/eligible.html",
            statuses=[eligibility.standing_of(tx, release) for release in found[:most]],
            later=found[most - 1].id if found[most:] else None,
            disposals=tx.session.scalars(recent).all(),
            copies=leftovers.copies_of_database(tx.installation.settings.data_dir),
        )


@blueprint.route("/disposal/confirm", methods=["GET", "POST"])
@allow(Role.ADMIN)
@takes_uploads
def dispose() -> ResponseReturnValue:
    installation, form = current_installation(), DisposalForm()
    if not 0 < len(request.values.getlist("release")) <= limits.DISPOSALS_AT_ONCE:
        flash(say("disposal_pages.tick_some"), "error")
        return redirect(url_for(".list_eligible"), 303)
    if request.method == "POST" and form.validate():
        scan = uploaded_scan()
        approval = disposal.Approval(form.data["approval"], form.data["approved_on"], scan)
        with form.refusals():
            with installation.writing() as tx:
                staying = _staying(tx)
                count = disposal.dispose(tx, _chosen(tx), approval, actor())
            in_log = not erasure.empty_log(installation)
            said = say(
                "disposal_pages.disposed",
                count=count,
                staying=staying,
                in_log=in_log,
                needs_restart=installation.database.is_sqlite,
            )
            return done(said, ".list_eligible")
    with installation.reading() as tx:
        statuses = [eligibility.standing_of(tx, release) for release in _chosen(tx)]
        return form_page(
            "pages/retention/dispose.html",
            form,
            statuses=statuses,
            word=CONFIRMING_WORD,
            staying=_staying(tx),
            copies=leftovers.copies_of_database(installation.settings.data_dir),
        )


@blueprint.get("/disposal/approvals/<int:file_id>")
@allow(*STAFF)
def approval_scan(file_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        record = find_record(tx, TOWN_REFERENCE) or abort(404)
        return attachment_response(tx, record.id, file_id, disposal.SCAN)


def _staying(tx: Transaction) -> list[str]:
    return [each for release in _chosen(tx) for each in leftovers.records_that_stay(tx, release)]


def _chosen(tx: Transaction) -> list[Release]:
    return [release_or_404(tx, each) for each in dict.fromkeys(request.values.getlist("release"))]
