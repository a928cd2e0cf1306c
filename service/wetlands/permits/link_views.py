"""The buttons by which staff revoke a private link, or send a fresh one."""

from collections.abc import Callable

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.toolkit.web import current_installation
from service.toolkit.web.access import COMMISSION, actor, allow
from service.wetlands.permits import private_links
from service.wetlands.permits.lookup import permit_or_404
from service.wetlands.permits.models import PermitFile

blueprint = Blueprint("links", __name__, url_prefix="/staff/permits/<reference>/links")


@blueprint.post("/revoke")
@allow(*COMMISSION)
def revoke(reference: str) -> ResponseReturnValue:
    return _act(reference, private_links.revoke, "link", say("filing_gists.link_revoked"))


@blueprint.post("/send")
@allow(*COMMISSION)
def send(reference: str) -> ResponseReturnValue:
    def send_once(tx: Transaction, file: PermitFile, address: str, actor: str) -> None:
        """A second post of the same form must not kill the link that the first one sent."""
        live = {each.address: each.handle for each in private_links.holders_of(tx, file)}
        if live.get(address, "") in ("", request.form.get("link")):
            private_links.send_fresh(tx, file, address, actor)

    return _act(reference, send_once, "address", say("filing_gists.link_sent"))


def _act(
    reference: str, action: Callable[[Transaction, PermitFile, str, str], None], key: str, said: str
) -> ResponseReturnValue:
    try:
        with current_installation().writing() as tx:
            action(tx, permit_or_404(tx, reference), request.form.get(key, ""), actor())
        flash(said)
    except Refusal as refusal:
        flash(str(refusal), "error")
    return redirect(url_for("permits.show", reference=reference), 303)
