"""For monitors: the health check, and Prometheus metrics."""

from collections.abc import Iterator

from flask import Blueprint, Response, jsonify
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from service.app.health import checklist_views, measurements
from service.app.health.alert_blockers import troubles
from service.core.installation import Transaction
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.errors import STORAGE_ERRORS


class Metrics(Collector):
    def __init__(self, tx: Transaction) -> None:
        self._tx = tx

    def collect(self) -> Iterator[Metric]:
        tx = self._tx
        beat_at = measurements.last_heartbeat_at(tx)
        yield GaugeMetricFamily("spillwire_healthy", "1 if alerts can go out.", not troubles(tx))
        yield GaugeMetricFamily(
            "spillwire_worker_heartbeat_age_seconds",
            "Time since any worker last showed life.",
            (tx.now - beat_at).total_seconds() if beat_at else float("inf"),
        )
        yield GaugeMetricFamily(
            "spillwire_oldest_unsent_alert_age_seconds",
            "How long the oldest urgent message has waited.",
            measurements.oldest_unsent_seconds(tx),
        )
        yield GaugeMetricFamily(
            "spillwire_escalating_pages",
            "Bodies that are being paged and have not acknowledged.",
            measurements.escalating_pages(tx),
        )
        unsent = GaugeMetricFamily(
            "spillwire_unsent_messages", "Messages in the outbox.", labels=["channel"]
        )
        for channel, count in measurements.unsent(tx).items():
            unsent.add_metric([channel.value], count)
        yield unsent
        failures = CounterMetricFamily(
            "spillwire_provider_failures",
            "Failed attempts, and receipts of failure.",
            labels=["channel", "kind"],
        )
        for (channel, kind), count in measurements.failures(tx).items():
            failures.add_metric([channel.value, kind], count)
        yield failures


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
    with current_installation().reading() as tx:
        return Response(generate_latest(Metrics(tx)), content_type=CONTENT_TYPE_LATEST)
