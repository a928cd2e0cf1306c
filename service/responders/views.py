"""The page behind the link in an alert. It needs no sign-in."""

from flask import Blueprint, abort, render_template
from flask.typing import ResponseReturnValue

from service.journal.attachments import attachments_of
from service.journal.links import find_link
from service.paging.alerts import LINK_PURPOSE
from service.releases.models import Release
from service.releases.standing import standings
from service.web import current_site
from service.web.access import Caller, allow
from service.web.files import attachment_response

blueprint = Blueprint("responders", __name__, url_prefix="/p/<token>")


@blueprint.get("")
@allow(Caller.LINK)
def page(token: str) -> ResponseReturnValue:
    with current_site().reading() as tx:
        link = find_link(tx, LINK_PURPOSE, token) or abort(404)
        release = tx.session.get_one(Release, link.record_id)
        return render_template(
            "pages/responder.html",
            token=token,
            release=release,
            standings=standings(tx, release),
            files=attachments_of(tx, release.id),
        )


@blueprint.get("/files/<int:file_id>")
@allow(Caller.LINK)
def file(token: str, file_id: int) -> ResponseReturnValue:
    with current_site().reading() as tx:
        link = find_link(tx, LINK_PURPOSE, token) or abort(404)
        return attachment_response(tx, link.record_id, file_id)
