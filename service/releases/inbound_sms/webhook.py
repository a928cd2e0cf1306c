"""Where Twilio delivers texts."""

from flask import Blueprint, Response, abort
from twilio.twiml.messaging_response import MessagingResponse

from service import limits
from service.core.languages import as_text_message, speaking
from service.core.providers.twilio_limits import cut
from service.places.drains.tracing import look_ahead
from service.releases.inbound_sms.languages import by_words_alone
from service.releases.inbound_sms.receiving import receive_text
from service.releases.inbound_sms.replies import IncomingText, sort_media
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.errors import log_fault
from service.toolkit.web.twilio import signed_form, twiml_response
from workflows.common.text import to_gsm

blueprint = Blueprint("texts", __name__)


@blueprint.post("/webhooks/twilio/sms")
@allow(Caller.PROVIDER)
def sms() -> Response:
    form, installation = signed_form(), current_installation()
    if not (form.get("MessageSid") and form.get("From")):
        abort(400, "MessageSid and From are required.")
    media = {
        url: form.get(f"MediaContentType{n}", "")
        for n in range(limits.MEDIA_PER_TEXT)
        if (url := form.get(f"MediaUrl{n}"))
    }
    text = IncomingText(
        form["MessageSid"],
        form["From"],
        form.get("Body", ""),
        *sort_media(media),
        keyword=form.get("OptOutType", ""),
    )
    look_ahead(installation, text.body)
    try:
        replies = installation.write(lambda tx: receive_text(tx, text))
    except Exception:
        # After a 500 the sender would hear nothing. The worker finds the text in Twilio's list.
        log_fault()
        with speaking(by_words_alone(text.body)):
            replies = [as_text_message(installation.renderer.render("messages/not_saved/yet.txt"))]
    twiml = MessagingResponse()
    for reply in replies:
        twiml.message(cut(to_gsm(reply)))
    return twiml_response(twiml)
