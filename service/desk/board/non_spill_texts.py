"""What staff do with a text that alerted nobody: clear it, or make it a record."""

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service import limits
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.idempotency import Once
from service.core.journal.models import Record
from service.core.obligations.ledger import obligations_of
from service.desk.board.overview import LISTS
from service.desk.board.views import page_of
from service.enforcement.complaints.intake import ComplaintParticulars, take_complaint
from service.materials.reading import read
from service.releases.inbound_sms import location_cards
from service.releases.inbound_sms.models import InboundText
from service.releases.intake import Report, report_release
from service.releases.reporter_messages import send_receipts
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, actor, allow
from workflows.town.profile import Via

blueprint = Blueprint("other_business", __name__, url_prefix="/staff/texts")


@blueprint.post("/<int:text_id>")
@allow(*DESK)
def deal(text_id: int) -> ResponseReturnValue:
    way, back = request.form.get("way", ""), request.form.get("back", "")
    with current_installation().writing() as tx:
        text = tx.find(InboundText, text_id) or abort(404)
        if way == "relist":
            text.listed_at, text.dealt_with_by = text.at, None
        elif way == "done":
            text.listed_at, text.dealt_with_by = None, text.dealt_with_by or actor()
            flash(say("desk.text_dealt_with"))
        elif way == "release" or (way == "complaint" and tx.town.enforcement):
            place = (read(tx, text.body).place or "")[: limits.SHORT_TEXT_CHARACTERS]
            make = _as_release if way == "release" else _as_complaint
            # A second press, or a colleague's, finds the record that the first one made.
            record = text.record or make(tx, text, place)
            text.record, text.listed_at = record, None
            text.dealt_with_by = text.dealt_with_by or actor()
            flash(say("desk.text_became", record=record))
            return redirect(page_of(record) or url_for("desk.board"), 303)
        else:
            abort(422, say("desk.ask_way"))
    if back in LISTS:
        return redirect(url_for("desk.whole_section", name=back), 303)
    return redirect(url_for("desk.board", _anchor="other-texts"), 303)


def _as_release(tx: Transaction, text: InboundText, place: str) -> Record:
    """The Town had its notice when the text came, so the clocks run from then."""
    report = Report(
        via=Via.EMAIL if text.mail else Via.TEXT,
        description=text.body,
        location=place,
        reporter_phone="" if text.mail else text.sender,
        reporter_email=text.sender if text.mail else "",
        is_unanswerable=text.is_doubted,
        notified_at=text.at,
    )
    release = report_release(tx, report, actor())
    send_receipts(tx, release, obligations_of(tx, release.id), release.correspondents)
    location_cards.fetch_later(tx, release.id, text.cards or ())
    return release.record


def _as_complaint(tx: Transaction, text: InboundText, place: str) -> Record:
    said = ComplaintParticulars(
        via=Via.EMAIL if text.mail else Via.TEXT,
        description=text.body,
        location=place,
        phone="" if text.mail else text.sender,
        email=text.sender if text.mail and not text.is_doubted else "",
    )
    return take_complaint(tx, said, actor(), Once.of("text", text.sid)).record
