"""For monitors: the health check, and Prometheus metrics."""

from collections.abc import Iterator

from flask import Blueprint, Response, jsonify
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from service.app.health import checklist_views, measurements
from service.app.health.alert_blockers import troubles
from service.app.health.backups import backup_state
from service.core.installation import Transaction
from service.core.outbox import refused_channels
from service.core.providers.sending import Channel
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.errors import STORAGE_ERRORS


class Metrics(Collector):
    def __init__(self, tx: Transaction, *, can_write: bool) -> None:
        self._tx, self._can_write = tx, can_write

    def collect(self) -> Iterator[Metric]:
        tx = self._tx
        beat_at = measurements.last_heartbeat_at(tx)
        is_healthy = self._can_write and not troubles(tx)
        yield GaugeMetricFamily("spillwire_healthy", "1 if alerts can go out.", is_healthy)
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
        refused = GaugeMetricFamily(
            "spillwire_channel_refused", "1 while its provider refuses it.", labels=["channel"]
        )
        for channel in Channel:
            refused.add_metric([channel.value], channel in refused_channels.standing(tx))
        yield refused
        backup = backup_state(tx)
        yield GaugeMetricFamily(
            "spillwire_backup_healthy", "0 if a backup failed or is overdue.", not backup.trouble
        )
        yield GaugeMetricFamily(
            "spillwire_backup_age_seconds",
            "Time since the last good backup.",
            (tx.now - backup.taken_at).total_seconds() if backup.taken_at else float("inf"),
        )


blueprint = Blueprint("health", __name__)
blueprint.register_blueprint(checklist_views.blueprint)


@blueprint.app_template_global("troubles")
def present_troubles() -> list[str]:
    try:
        with current_installation().reading() as tx:
            return troubles(tx)
    except STORAGE_ERRORS:
        return [current_installation().renderer.render("messages/troubles.txt", kind="database")]


@blueprint.app_template_global()
def backup_trouble() -> str:
    with current_installation().reading() as tx:
        if not (state := backup_state(tx)).trouble:
            return ""
        return tx.render("messages/troubles.txt", kind=state.trouble, **vars(state))


@blueprint.get("/healthz")
@allow(Caller.PUBLIC)
def healthz() -> ResponseReturnValue:
    installation = current_installation()
    if installation.database.can_write():
        reasons = present_troubles()
    else:  # Reading might only wait again.
        reasons = [installation.renderer.render("messages/troubles.txt", kind="cannot_write")]
    return jsonify(ok=not reasons, reasons=reasons), 503 if reasons else 200


@blueprint.get("/metrics")
@allow(Caller.PUBLIC)
def metrics() -> ResponseReturnValue:
    can_write = current_installation().database.can_write()
    with current_installation().reading() as tx:
        found = generate_latest(Metrics(tx, can_write=can_write))
    return Response(found, content_type=CONTENT_TYPE_LATEST)
