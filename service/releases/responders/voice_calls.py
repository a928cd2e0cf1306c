"""The key that is pressed during a call of ours."""

from flask import Blueprint, Response, request
from twilio.twiml.voice_response import VoiceResponse

from service.core.installation import Installation, Transaction
from service.core.outbox.models import Message, Status
from service.core.outbox.receipts import Receipt, apply_receipt
from service.core.providers.sending import Channel
from service.core.providers.twilio_limits import with_retries
from service.releases.alerts.sending import ALERT
from service.releases.responders import actions
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.errors import STORAGE_ERRORS, log_fault
from service.toolkit.web.twilio import signed_form, twiml_response

blueprint = Blueprint("calls", __name__, url_prefix="/webhooks/twilio")


def press_key(tx: Transaction, message_id: int, digits: str, to: str = "") -> str:
    """Returns what is spoken back. Only 1 acknowledges: voicemail answers, but presses nothing."""
    if digits != "1":
        return _say(tx.installation, "wrong_key")
    message = tx.find(Message, message_id)
    # The call may be one that a restore has lost.
    if not message or message.channel is not Channel.VOICE or to not in ("", message.address):
        return _say(tx.installation, "unknown_call")
    apply_receipt(tx, Receipt(message.id, Status.DELIVERED, "pressed 1"))
    paged = message.cause == ALERT and actions.paged_in(tx, message.record_id, message.address)
    return actions.acknowledge(tx, paged, "call") if paged else _say(tx.installation, "thanks")


@blueprint.post("/key/<int:message_id>")
@allow(Caller.PROVIDER)
def key(message_id: int) -> Response:
    form = signed_form()
    digits = form.get("Digits", "")
    installation, twiml = current_installation(), VoiceResponse()
    try:
        with installation.writing() as tx:
            said = press_key(tx, message_id, digits, form.get("To", ""))
    except STORAGE_ERRORS:
        log_fault()
        digits, said = "", _say(installation, "not_saved")
    if digits == "1":
        twiml.say(said)
    else:
        action = with_retries(installation.url(request.path))
        twiml.gather(num_digits=1, timeout=10, action=action).say(said)
    return twiml_response(twiml)


def _say(installation: Installation, kind: str) -> str:
    return installation.renderer.render("messages/calls.txt", kind=kind)
