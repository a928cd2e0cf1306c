"""Twilio's side of a webhook: its signature, and the TwiML that answers it."""

import logging

from flask import Response, abort, request
from twilio.request_validator import RequestValidator
from twilio.twiml import TwiML

from service.core.glossary import say
from service.toolkit.web import current_installation
from workflows.common.text import clean

log = logging.getLogger(__name__)


def signed_form() -> dict[str, str]:
    """The request's fields, once its signature is good."""
    settings = current_installation().settings
    tokens = filter(None, (settings.twilio_auth_token, settings.twilio_old_auth_token))
    # Built from the public URL and the raw query: `request.url` is neither what Twilio called
    # behind a proxy, nor escaped as Twilio escaped it.
    query = request.query_string.decode("latin-1")
    url = settings.public_url + request.path + (f"?{query}" if query else "")
    signature = request.headers.get("X-Twilio-Signature", "")
    if not any(RequestValidator(each).validate(url, request.form, signature) for each in tokens):
        if signature:
            # To the sender of a text this is silence, so the cause must be on record.
            log.warning("A Twilio webhook to %s was refused. %s", request.url_rule, _likely_cause())
        abort(403, say("web.bad_signature"))
    return {name: clean(value) for name, value in request.form.items()}


def _likely_cause() -> str:
    if "X-Twilio-Webhooks-Signature-Settings" in request.headers:
        return "It is signed with a shared key. Have Twilio sign with the Auth Token."
    return "Check TWILIO_AUTH_TOKEN, and that SPILLWIRE_PUBLIC_URL is the address set in Twilio."


def twiml_response(twiml: TwiML) -> Response:
    return Response(str(twiml), mimetype="text/xml")
