"""Voice: the key pressed during our call, and a call to the town's number."""

from flask import Blueprint, Response, request
from twilio.twiml.voice_response import VoiceResponse

from service import limits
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
from service.town.contacts import directory
from workflows.common.addresses import AddressError, parse_phone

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


@blueprint.post("/voice")
@allow(Caller.PROVIDER)
def voice() -> Response:
    caller, installation, twiml = signed_form().get("From"), current_installation(), VoiceResponse()
    # Never to the caller, nor back to ourselves.
    barred = (caller, installation.settings.twilio_from_number)
    if numbers := [number for number in _dispatch(installation) if number not in barred]:
        twiml.say(_say(installation, "connecting"))
        dial = twiml.dial(timeout=30)
        for number in numbers[: limits.PHONES_RUNG_AT_ONCE]:
            dial.number(number)
    twiml.say(_say(installation, "not_connected"), loop=2)
    return twiml_response(twiml)


def _dispatch(installation: Installation) -> list[str]:
    try:
        return [parse_phone(installation.town.dispatch_phone)]
    except AddressError:
        pass  # It is 911, to which Twilio cannot forward a call.
    rule = installation.town.escalation
    try:
        with installation.reading() as tx:
            for body in (rule.lead, *rule.dispatchers):
                people = directory.first_step(tx, body)
                routes = (route for each in people for route in each.routes + each.spare)
                if found := {route.address for route in routes if route.channel is Channel.VOICE}:
                    return sorted(found)
    except STORAGE_ERRORS:
        log_fault()
    return []


def _say(installation: Installation, kind: str) -> str:
    return installation.renderer.render("messages/calls.txt", kind=kind)
