"""Where Twilio delivers texts."""

from flask import Blueprint, Response, abort
from twilio.twiml.messaging_response import MessagingResponse

from service import limits
from service.providers.twilio_limits import cut
from service.texts.receiving import Text, receive_text
from service.web import current_site
from service.web.access import Caller, allow
from service.web.errors import log_fault
from service.web.twilio import signed_form, twiml_response
from workflows.text import to_gsm

blueprint = Blueprint("texts", __name__)

_MOST_MEDIA = 10
_CARD_TYPES = ("text/vcard", "text/x-vcard", "text/x-vlocation", "text/directory")


@blueprint.post("/webhooks/twilio/sms")
@allow(Caller.PROVIDER)
def sms() -> Response:
    form, site = signed_form(), current_site()
    if not (form.get("MessageSid") and form.get("From")):
        abort(400, "MessageSid and From are required.")
    media = {
        url: form.get(f"MediaContentType{n}", "").lower().startswith(_CARD_TYPES)
        for n in range(_MOST_MEDIA)
        if (url := form.get(f"MediaUrl{n}"))
    }
    text = Text(
        form["MessageSid"],
        form["From"],
        form.get("Body", "")[: limits.LONG_TEXT_CHARACTERS],
        photos=tuple(url for url, is_card in media.items() if not is_card),
        cards=tuple(url for url, is_card in media.items() if is_card),
        keyword=form.get("OptOutType", ""),
    )
    try:
        with site.writing() as tx:
            replies = receive_text(tx, text)
    except Exception:
        # Twilio would not deliver it again after a 500, and the sender would hear nothing.
        log_fault()
        replies = [site.wording.render("messages/not_saved/sms.txt")]
    twiml = MessagingResponse()
    for reply in replies:
        twiml.message(cut(to_gsm(reply)))
    return twiml_response(twiml)
