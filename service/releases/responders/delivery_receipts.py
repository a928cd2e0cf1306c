"""The webhooks by which Twilio and SendGrid say what became of a message."""

import json
from dataclasses import replace
from datetime import timedelta

import sqlalchemy as sa
from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from service.core.installation import Transaction
from service.core.outbox.models import GONE_OUT, IS_RELAYED, Attempt, Message, Status
from service.core.outbox.receipts import Receipt, apply_receipt
from service.core.providers.sendgrid_events import SendGridEvent, read_event
from service.core.providers.sending import Channel, Fate, Fault
from service.core.providers.twilio_codes import news_of_call, news_of_text
from service.releases.responders.failed_messages import block_address
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.twilio import signed_form

blueprint = Blueprint("receipts", __name__, url_prefix="/webhooks")

#: A batch can hold thousands of events, and a report must not wait for all of them.
_EVENTS_PER_TRANSACTION = 25
#: Mail servers give up after about five days.
_BOUNCES_WITHIN = timedelta(days=7)
_CLOCKS_DIFFER_BY = timedelta(seconds=5)


@blueprint.post("/twilio/status/<int:message_id>")
@allow(Caller.PROVIDER)
def twilio(message_id: int) -> ResponseReturnValue:
    form = signed_form()
    digits = form.get("ErrorCode", "")[:9]
    code = int(digits) if digits.isdecimal() else None
    if "CallStatus" in form:
        sid, news = form.get("CallSid"), news_of_call(form["CallStatus"], code)
    else:
        sid, news = form.get("MessageSid"), news_of_text(form.get("MessageStatus", ""), code)
    with current_installation().writing() as tx:
        apply_receipt(tx, Receipt.of(message_id, news, sid, form.get("To", "")))
    return "", 204


@blueprint.post("/sendgrid/events")
@allow(Caller.PROVIDER)
def sendgrid() -> ResponseReturnValue:
    try:
        batch = json.loads(_signed_body())
    except ValueError:
        batch = None
    if not isinstance(batch, list):
        abort(400, "Expected a JSON array of events.")
    events = [event for said in batch if (event := read_event(said))]
    # If a later part fails SendGrid sends the whole batch again, and repeats change nothing.
    for start in range(0, len(events), _EVENTS_PER_TRANSACTION):
        with current_installation().writing() as tx:
            for event in events[start : start + _EVENTS_PER_TRANSACTION]:
                _take_event(tx, event)
    return "", 204


def _signed_body() -> str:
    from sendgrid.helpers.eventwebhook import EventWebhook

    body, key = request.get_data(), current_installation().settings.sendgrid_webhook_key
    try:
        is_signed = EventWebhook(key).verify_signature(
            body.decode(),
            request.headers["X-Twilio-Email-Event-Webhook-Signature"],
            request.headers["X-Twilio-Email-Event-Webhook-Timestamp"],
        )
    except (KeyError, ValueError, TypeError):
        is_signed = False
    if not is_signed:
        abort(403, "The SendGrid signature is missing or wrong.")
    return body.decode()


def _take_event(tx: Transaction, event: SendGridEvent) -> None:
    if event.message_id is None:
        receipt = _late_bounce(tx, event) if event.news.fate is Fate.FAILED else None
    else:
        receipt = Receipt.of(event.message_id, event.news, event.provider_id, event.address)
    message = apply_receipt(tx, receipt) if receipt else None
    if message and event.suppresses:
        block_address(tx, Channel.EMAIL, message.address, Fault.PERMANENT, event.news.detail)


def _late_bounce(tx: Transaction, event: SendGridEvent) -> Receipt | None:
    """A bounce that follows "delivered" may name only the address. None if it is for other mail."""
    bounced_at = min(event.at or tx.now, tx.now)
    emails = (
        Message.status.in_((*GONE_OUT, Status.FAILED)),
        Message.created_at > bounced_at - _BOUNCES_WITHIN,
        Message.channel == Channel.EMAIL,
        ~IS_RELAYED,
        sa.func.lower(Message.address) == event.address.lower(),
    )
    latest = sa.select(Message.id).where(*emails).order_by(Message.id.desc()).limit(1)
    news = event.news
    if event.provider_id:
        latest = latest.where(Message.provider_id == event.provider_id)
    else:
        # Each bounce undoes one e-mail, so a repeat has to be known by its id.
        news = replace(news, detail=f"{news.detail} (matched by address; event {event.id})")
        taken = sa.select(Attempt.id).join(Message).where(*emails, Attempt.detail == news.detail)
        if tx.session.scalar(taken.limit(1)):
            return None
        sent_by = bounced_at + _CLOCKS_DIFFER_BY
        latest = latest.where(Message.status.in_(GONE_OUT), Message.sent_at <= sent_by)
    message_id = tx.session.scalar(latest)
    return Receipt.of(message_id, news) if message_id else None
