"""The buttons by which staff revoke a private link, or send a fresh one."""

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.enforcement.event_log.taking_back import take_back
from service.toolkit.web import current_installation
from service.toolkit.web.access import COMMISSION, actor, allow
from service.wetlands.permits import private_links
from service.wetlands.permits.lookup import permit_or_404

blueprint = Blueprint("links", __name__, url_prefix="/staff/permits/<reference>/links")


@blueprint.post("/revoke")
@allow(*COMMISSION)
def revoke(reference: str) -> ResponseReturnValue:
    def act(tx: Transaction, reason: str) -> None:
        file, handle = permit_or_404(tx, reference), request.form.get("link", "")
        private_links.revoke(tx, file, handle, reason, actor())

    take_back(act, say("filing_gists.link_revoked"))
    return redirect(url_for("permits.show", reference=reference), 303)


@blueprint.post("/send")
@allow(*COMMISSION)
def send(reference: str) -> ResponseReturnValue:
    """A second post of the same form must not kill the link that the first one sent."""
    address = request.form.get("address", "")
    try:
        with current_installation().writing() as tx:
            file = permit_or_404(tx, reference)
            live = {each.address: each.handle for each in private_links.holders_of(tx, file)}
            if is_new := live.get(address, "") in ("", request.form.get("link")):
                private_links.send_fresh(tx, file, address, actor())
        flash(say("filing_gists.link_sent" if is_new else "filing_gists.link_sent_already"))
    except Refusal as refusal:
        flash(str(refusal), "error")
    return redirect(url_for("permits.show", reference=reference), 303)
