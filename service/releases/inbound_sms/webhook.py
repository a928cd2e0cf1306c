"""Where Twilio delivers texts."""

from flask import Blueprint, Response, abort
from twilio.twiml.messaging_response import MessagingResponse

from service import limits
from service.core.providers.twilio_limits import cut
from service.releases.inbound_sms.receiving import receive_text
from service.releases.inbound_sms.replies import IncomingText
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.errors import log_fault
from service.toolkit.web.twilio import signed_form, twiml_response
from workflows.common.text import to_gsm

blueprint = Blueprint("texts", __name__)

_CARD_TYPES = ("text/vcard", "text/x-vcard", "text/x-vlocation", "text/directory")


@blueprint.post("/webhooks/twilio/sms")
@allow(Caller.PROVIDER)
def sms() -> Response:
    form, installation = signed_form(), current_installation()
    if not (form.get("MessageSid") and form.get("From")):
        abort(400, "MessageSid and From are required.")
    media = {
        url: form.get(f"MediaContentType{n}", "").lower().startswith(_CARD_TYPES)
        for n in range(limits.MEDIA_PER_TEXT)
        if (url := form.get(f"MediaUrl{n}"))
    }
    text = IncomingText(
        form["MessageSid"],
        form["From"],
        form.get("Body", "")[: limits.LONG_TEXT_CHARACTERS],
        photos=tuple(url for url, is_card in media.items() if not is_card),
        cards=tuple(url for url, is_card in media.items() if is_card),
        keyword=form.get("OptOutType", ""),
    )
    try:
        with installation.writing() as tx:
            replies = receive_text(tx, text)
    except Exception:
        # Twilio would not deliver it again after a 500, and the sender would hear nothing.
        log_fault()
        replies = [installation.renderer.render("messages/not_saved/sms.txt")]
    twiml = MessagingResponse()
    for reply in replies:
        twiml.message(cut(to_gsm(reply)))
    return twiml_response(twiml)
