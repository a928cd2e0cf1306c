"""Where SendGrid's Inbound Parse delivers e-mail. It tries again after any 5xx."""

import hmac

from flask import Blueprint, Response, abort, request

from service import limits
from service.core.glossary import say
from service.releases.inbound_mail.posts import delivery_in
from service.releases.inbound_mail.receiving import receive_mail
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.files import takes_uploads

PATH, USER = "/webhooks/sendgrid/inbound", "spillwire"

blueprint = Blueprint("inbound_mail", __name__)


@blueprint.post(PATH)
@allow(Caller.PROVIDER)
@takes_uploads
def inbound() -> Response:
    installation = current_installation()
    secret, given = installation.settings.sendgrid_inbound_secret, request.authorization
    presented = f"{given.username}:{given.password}" if given and given.type == "basic" else ""
    if not (secret and hmac.compare_digest(presented.encode(), f"{USER}:{secret}".encode())):
        abort(403, say("mail.wrong_secret"))
    if (request.content_length or 0) > limits.MAIL_BYTES:
        abort(Response(say("mail.too_large"), 413, mimetype="text/plain"))
    boundary = request.mimetype_params.get("boundary", "")
    if not (delivery := delivery_in(request.stream, boundary)):
        abort(400, say("mail.no_message"))
    receive_mail(installation, delivery)
    return Response(status=200)
