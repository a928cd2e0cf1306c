"""A worker's sign of life: a row for the health check, and a ping for an outside monitor."""

import logging
import secrets
import threading
from datetime import datetime, timedelta

import requests
import sqlalchemy as sa

from service.app.health.alert_blockers import troubles
from service.app.health.models import Heartbeat
from service.core.installation import Installation

log = logging.getLogger(__name__)

_PING_EVERY = timedelta(minutes=1)


class Pulse:
    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._worker = secrets.token_hex(8)
        self._pinged_at: datetime | None = None
        self._ping: threading.Thread | None = None

    def beat(self) -> None:
        with self._installation.writing() as tx:
            stale = Heartbeat.at < tx.now - timedelta(days=1)
            tx.session.execute(sa.delete(Heartbeat).where(stale))
            tx.session.merge(Heartbeat(worker=self._worker, at=tx.now))
        is_due = not self._pinged_at or abs(tx.now - self._pinged_at) >= _PING_EVERY
        if self._installation.settings.heartbeat_url and is_due:
            with self._installation.reading() as tx:
                # Silence is the alarm, so trouble of any kind keeps us silent.
                if troubles(tx):
                    return
            self._pinged_at = tx.now
            # On a thread of its own, so that a slow monitor cannot make the worker look dead.
            self._ping = threading.Thread(target=self._send_ping, name="ping")
            self._ping.start()

    def stop(self) -> None:
        if self._ping:
            self._ping.join()
        with self._installation.writing() as tx:
            tx.session.execute(sa.delete(Heartbeat).filter_by(worker=self._worker))

    def _send_ping(self) -> None:
        try:
            requests.get(self._installation.settings.heartbeat_url, timeout=10).raise_for_status()
        except requests.RequestException as error:
            # The exception's text holds the URL, which is a secret.
            log.warning("The heartbeat URL did not take the ping: %s", type(error).__name__)
