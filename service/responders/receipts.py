"""The webhooks by which Twilio and SendGrid say what became of a message."""

import json
from typing import Any

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from service.outbox.models import Status
from service.outbox.receipts import Receipt, apply_receipt
from service.providers.sending import Fault
from service.web import current_site
from service.web.access import Caller, allow
from service.web.twilio import signed_form

blueprint = Blueprint("receipts", __name__, url_prefix="/webhooks")

# A call that has ended without a key has reached nobody that we know of.
_CALL_ENDINGS = {
    "completed": (
        Fault.TEMPORARY,
        "the call ended and nobody pressed 1; it may have been voicemail",
    ),
    "busy": (Fault.TEMPORARY, "the line was busy"),
    "no-answer": (Fault.TEMPORARY, "nobody answered"),
    "canceled": (Fault.TEMPORARY, "the call was cancelled"),
    "failed": (Fault.PERMANENT, "the call could not be connected"),
}
_MAIL_FAILURES = {
    "bounce": "the address bounced",
    "dropped": "SendGrid dropped it, after an earlier bounce or complaint",
}


@blueprint.post("/twilio/status/<int:message_id>")
@allow(Caller.PROVIDER)
def twilio(message_id: int) -> ResponseReturnValue:
    receipt = _twilio_receipt(message_id, signed_form())
    with current_site().writing() as tx:
        apply_receipt(tx, receipt)
    return "", 204


def _twilio_receipt(message_id: int, form: dict[str, str]) -> Receipt:
    from service.providers.twilio import explain

    sid = form.get("MessageSid") or form.get("CallSid")
    said = form.get("MessageStatus") or form.get("CallStatus", "")
    if "CallStatus" in form and said in _CALL_ENDINGS:
        fault, detail = _CALL_ENDINGS[said]
        return Receipt(message_id, Status.FAILED, detail, fault, sid)
    if said in ("undelivered", "failed", "canceled"):
        code = form.get("ErrorCode", "")
        fault, detail = explain(int(code)) if code.isdecimal() else (Fault.TEMPORARY, said)
        return Receipt(message_id, Status.FAILED, detail, fault, sid)
    status = Status.DELIVERED if said in ("delivered", "read") else Status.SENT
    return Receipt(message_id, status, said, provider_id=sid)


@blueprint.post("/sendgrid/events")
@allow(Caller.PROVIDER)
def sendgrid() -> ResponseReturnValue:
    try:
        events = json.loads(_signed_body())
    except ValueError:
        events = None
    if not isinstance(events, list):
        abort(400, "Expected a JSON array of events.")
    if receipts := [receipt for event in events if (receipt := _sendgrid_receipt(event))]:
        with current_site().writing() as tx:
            for receipt in receipts:
                apply_receipt(tx, receipt)
    return "", 204


def _signed_body() -> str:
    from sendgrid.helpers.eventwebhook import EventWebhook

    body = request.get_data()
    try:
        is_signed = EventWebhook(current_site().settings.sendgrid_webhook_key).verify_signature(
            body.decode(),
            request.headers["X-Twilio-Email-Event-Webhook-Signature"],
            request.headers["X-Twilio-Email-Event-Webhook-Timestamp"],
        )
    except (KeyError, ValueError, TypeError):
        is_signed = False
    if not is_signed:
        abort(403, "The SendGrid signature is missing or wrong.")
    return body.decode()


def _sendgrid_receipt(event: Any) -> Receipt | None:
    """None for the account's other mail, and for opens and clicks, which scanners fake."""
    if not isinstance(event, dict) or not str(event.get("outbox_id")).isdecimal():
        return None
    message_id, said = int(str(event["outbox_id"])[:12]), str(event.get("event"))
    if said in _MAIL_FAILURES:
        return Receipt(message_id, Status.FAILED, _MAIL_FAILURES[said], Fault.PERMANENT)
    status = {"processed": Status.SENT, "deferred": Status.SENT, "delivered": Status.DELIVERED}
    return Receipt(message_id, status[said], said) if said in status else None
