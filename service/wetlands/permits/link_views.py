"""The buttons by which staff revoke a private link, or send a fresh one."""

from collections.abc import Callable

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal.private_links import handle_of
from service.toolkit.web import current_installation
from service.toolkit.web.access import COMMISSION, actor, allow
from service.wetlands.permits import private_links
from service.wetlands.permits.lookup import permit_or_404
from service.wetlands.permits.models import PermitFile

blueprint = Blueprint("links", __name__, url_prefix="/staff/permits/<reference>/links")


@blueprint.post("/revoke")
@allow(*COMMISSION)
def revoke(reference: str) -> ResponseReturnValue:
    return _act(reference, private_links.revoke, request.form.get("link", ""), "link_revoked")


@blueprint.post("/send")
@allow(*COMMISSION)
def send(reference: str) -> ResponseReturnValue:
    def send_once(tx: Transaction, file: PermitFile, address: str, actor: str) -> None:
        """A second post of the same form must not kill the link that the first one sent."""
        live = (each.link for each in private_links.holders_of(tx, file) if each.address == address)
        if not (link := next(live, None)) or handle_of(link) == request.form.get("link"):
            private_links.send_fresh(tx, file, address, actor)

    return _act(reference, send_once, request.form.get("address", ""), "link_sent")


def _act(
    reference: str,
    action: Callable[[Transaction, PermitFile, str, str], None],
    which: str,
    done: str,
) -> ResponseReturnValue:
    try:
        with current_installation().writing() as tx:
            action(tx, permit_or_404(tx, reference), which, actor())
        flash(current_installation().renderer.phrase("filing_gists", done))
    except Refusal as refusal:
        flash(str(refusal), "error")
    return redirect(url_for("permits.show", reference=reference), 303)
