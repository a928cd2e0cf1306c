"""The administrator's checklist, and watching for the webhooks that tick it."""

import threading
from contextlib import suppress

from flask import (
    Blueprint,
    Response,
    current_app,
    flash,
    redirect,
    render_template,
    request,
    url_for,
)
from flask.typing import ResponseReturnValue

from service.app.health import provider_checks
from service.app.health.doctor import checklist, unfinished
from service.app.health.findings import LATER_STEPS, SetupStep
from service.app.health.webhooks import WEBHOOKS
from service.toolkit.web import current_installation
from service.toolkit.web.access import Role, actor, allow
from service.toolkit.web.errors import STORAGE_ERRORS
from service.toolkit.web.forms import new_nonce

blueprint = Blueprint("checklist", __name__, url_prefix="/staff/checklist")

_BY_PATH = {webhook.path: webhook for webhook in WEBHOOKS}
#: While a provider hangs, an impatient finger must not take up every thread that serves reports.
_probing = threading.Lock()


@blueprint.get("")
@allow(Role.ADMIN)
def show() -> ResponseReturnValue:
    installation = current_installation()
    with installation.reading() as tx:
        left = unfinished(steps := checklist(tx, whole=True))
        is_ready = all(step in LATER_STEPS for step in left)
        if "unless_done" in request.args and is_ready:
            return redirect(url_for("desk.board"), 303)
        return render_template(
            "pages/checklist.html",
            steps=steps,
            left=left,
            is_ready=is_ready,
            later=LATER_STEPS,
            words=lambda finding: finding.words(installation),
            nonce=new_nonce(),
        )


@blueprint.post("")
@allow(Role.ADMIN)
def check() -> ResponseReturnValue:
    installation = current_installation()
    if not _probing.acquire(blocking=False):
        flash(installation.renderer.phrase("checklist", "busy"), "error")
        return redirect(url_for(".show"), 303)
    try:
        found = provider_checks.probe(installation)
        with installation.writing() as tx:
            provider_checks.remember(tx, found, actor())
    finally:
        _probing.release()
    return redirect(url_for(".show", _anchor=SetupStep.PROVIDERS), 303)


@blueprint.app_template_global()
def steps_left() -> list[SetupStep]:
    with current_installation().reading() as tx:
        return unfinished(checklist(tx))


@blueprint.after_app_request
def _watch_webhooks(response: Response) -> Response:
    """Each answers an unsigned request with 403, so any success was signed."""
    webhook = _BY_PATH.get(request.path)
    if not (webhook and request.method == "POST" and response.status_code < 300):
        return response
    installation = current_installation()
    noted = current_app.extensions.setdefault("webhooks_noted", set())

    def note() -> None:
        # Left for the next request if it fails.
        with suppress(*STORAGE_ERRORS):
            webhook.note_signed_request(installation)
            noted.add(webhook)

    if webhook not in noted:
        # Once the answer has gone, so that no report waits for the checklist.
        response.call_on_close(note)
    return response
