"""Dealing with a text that alerted nobody."""

from collections.abc import Callable

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service import limits
from service.core.db import LARGEST_ID
from service.core.installation import Transaction
from service.core.journal.idempotency import Once
from service.core.journal.models import Record
from service.core.obligations.ledger import obligations_of
from service.desk.board.overview import LISTS
from service.desk.board.views import page_of
from service.enforcement.complaints.intake import Grievance, take_complaint
from service.materials.reading import read
from service.releases.inbound_sms import location_cards
from service.releases.inbound_sms.models import InboundText
from service.releases.intake import Report, report_release
from service.releases.reporter_messages import send_receipts
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, actor, allow
from workflows.town.profile import Via

blueprint = Blueprint("other_business", __name__, url_prefix="/staff/texts")


@blueprint.post(f"/<int(max={LARGEST_ID}):text_id>")
@allow(*DESK)
def deal(text_id: int) -> ResponseReturnValue:
    way, back = request.form.get("way", ""), request.form.get("back", "")
    with current_installation().writing() as tx:
        text = tx.session.get(InboundText, text_id) or abort(404)
        if way == "relist":
            text.listed_at, text.dealt_with_by = text.at, None
        elif way == "done":
            text.listed_at, text.dealt_with_by = None, text.dealt_with_by or actor()
            flash("That text is off the board. It is kept under “Every text that came in”.")
        elif way in _OPENERS and (way == "release" or tx.town.enforcement):
            # A second press, or a colleague's, finds the record that the first one made.
            record = text.record or _OPENERS[way](tx, text, _place_in(tx, text))
            text.record, text.listed_at = record, None
            text.dealt_with_by = text.dealt_with_by or actor()
            flash(f"That text is now {record.reference}.")
            return redirect(page_of(record) or url_for("desk.board"), 303)
        else:
            abort(422, "Press one of the buttons beside the text.")
    if back in LISTS:
        return redirect(url_for("desk.whole_section", name=back), 303)
    return redirect(url_for("desk.board", _anchor="other-texts"), 303)


def _place_in(tx: Transaction, text: InboundText) -> str:
    return (read(tx, text.body).place or "")[: limits.SHORT_TEXT_CHARACTERS]


def _as_release(tx: Transaction, text: InboundText, place: str) -> Record:
    """The Town had its notice when the text came, so the clocks run from then."""
    report = Report(
        via=Via.TEXT,
        description=text.body,
        location=place,
        reporter_phone=text.sender,
        notified_at=text.at,
    )
    release = report_release(tx, report, actor())
    send_receipts(tx, release, obligations_of(tx, release.id), release.correspondents)
    location_cards.fetch_later(tx, release.id, text.cards or ())
    return release.record


def _as_complaint(tx: Transaction, text: InboundText, place: str) -> Record:
    said = Grievance(via=Via.TEXT, description=text.body, location=place, phone=text.sender)
    return take_complaint(tx, said, actor(), Once.of("text", text.sid)).record


_OPENERS: dict[str, Callable[[Transaction, InboundText, str], Record]] = {
    "release": _as_release,
    "complaint": _as_complaint,
}
