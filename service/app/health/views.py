"""For monitors."""

from flask import Blueprint, Response, jsonify
from flask.typing import ResponseReturnValue

from service.app.health import checklist_views
from service.app.health.alert_blockers import troubles
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.errors import STORAGE_ERRORS

blueprint = Blueprint("health", __name__)
blueprint.register_blueprint(checklist_views.blueprint)


@blueprint.app_template_global("troubles")
def present_troubles() -> list[str]:
    try:
        with current_installation().reading() as tx:
            return troubles(tx)
    except STORAGE_ERRORS:
        return [current_installation().renderer.render("messages/troubles.txt", kind="database")]


@blueprint.get("/healthz")
@allow(Caller.PUBLIC)
def healthz() -> ResponseReturnValue:
    reasons = present_troubles()
    return jsonify(ok=not reasons, reasons=reasons), 503 if reasons else 200


@blueprint.get("/metrics")
@allow(Caller.PUBLIC)
def metrics() -> ResponseReturnValue:
    from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

    from service.app.health.metrics import Metrics

    with current_installation().reading() as tx:
        return Response(generate_latest(Metrics(tx)), content_type=CONTENT_TYPE_LATEST)
