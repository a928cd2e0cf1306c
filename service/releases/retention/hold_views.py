"""The staff's pages for legal holds."""

import sqlalchemy as sa
from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.records import find_record
from service.releases.retention import holds, lookup
from service.releases.retention.forms import HoldForm
from service.releases.retention.models import Hold
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, STAFF, actor, allow
from service.toolkit.web.forms import Form, ReasonForm, done
from workflows.common.text import visible

blueprint = Blueprint("holds", __name__, url_prefix="/staff")

_RECENT = 50


@blueprint.get("/holds")
@allow(*STAFF)
def list_holds(posted: Form | None = None) -> ResponseReturnValue:
    lifted = sa.select(Hold).where(Hold.lifted_at.is_not(None)).order_by(Hold.lifted_at.desc())
    with current_installation().reading() as tx:
        standing = holds.standing_holds(tx)
        blank = [
            HoldForm(None, reference=request.args.get("reference", "")),
            *(ReasonForm(None, prefix=f"hold{hold.id}-") for hold in standing),
        ]
        return render_template(
            "pages/retention/holds.html",
            standing=standing,
            lifted=tx.session.scalars(lifted.limit(_RECENT)).all(),
            facility=lookup.named_facility(tx),
            forms={form._prefix: form for form in (*blank, posted) if form},
            posted=posted,
        ), 422 if posted else 200


@blueprint.post("/holds")
@allow(*DESK)
def place_hold() -> ResponseReturnValue:
    def place(tx: Transaction) -> None:
        reference = visible(form.reference.data or "").upper()
        if not (on := lookup.named_facility(tx) or find_record(tx, reference)):
            raise Refusal("hold_pages.no_such_record", field="reference")
        holds.place_hold(tx, on, form.data["reason"], actor())

    if (form := HoldForm()).saves(place):
        return done(say("hold_pages.placed"), ".list_holds")
    return list_holds(form)


@blueprint.post("/holds/<int:hold_id>/lift")
@allow(*DESK)
def lift_hold(hold_id: int) -> ResponseReturnValue:
    def lift(tx: Transaction) -> None:
        holds.lift_hold(tx, lookup.row_or_404(tx, Hold, hold_id), form.data["reason"], actor())

    if (form := ReasonForm(prefix=f"hold{hold_id}-")).saves(lift):
        return done(say("hold_pages.lifted"), ".list_holds")
    return list_holds(form)
