"""Setting the demo up, and clearing it away."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa
from flask import Flask

from service.app.demo import history, on_call, views
from service.app.demo.visitor_moves import VisitorMoves
from service.app.demo.worker import DemoClock, DemoWorker
from service.app.flask_app import create_app
from service.core import migrations
from service.core.clock import Clock
from service.core.installation import Installation
from service.core.providers.sending import Channel
from service.core.settings import Settings


@dataclass(frozen=True)
class Demo:
    app: Flask
    worker: DemoWorker


@contextmanager
def open_demo(port: int, real_clock: Clock | None = None, *, year: bool = False) -> Iterator[Demo]:
    """The environment is never read, so no real database or provider can be reached."""
    real_clock = real_clock or Clock()
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(prefix="spillwire-demo-"))
        settings = Settings(
            data_dir=Path(folder),
            public_url=f"http://127.0.0.1:{port}",
            # Invented, for the form and the posters to show. The sandbox takes the texts.
            twilio_from_number="+19785550100",
            sendgrid_inbound_email="spills@town.example.org",
            sendgrid_inbound_secret=secrets.token_hex(16),
        )
        present = real_clock.now()
        clock = DemoClock(real_clock, behind=history.lead_time(year))
        installation = Installation(settings, clock, channels=Channel)
        stack.callback(installation.database.engine.dispose)
        sa.event.listen(installation.database.engine, "connect", _skip_syncing)
        migrations.migrate(installation.database, installation.town)
        worker = DemoWorker(installation, clock)
        stack.callback(worker.stop)

        app = create_app(installation, views.blueprint)
        # Cookies ignore the port, so the usual name would sign someone out of a real service.
        app.config.update(DEMO=True, SESSION_COOKIE_NAME="spillwire-demo")
        history.found_town(installation)
        story = history.live_until(worker, present, year)
        with installation.writing() as tx:
            on_call.set_up(tx)
        app.extensions[views.STAGE] = VisitorMoves(worker, story, has_year=year)
        yield Demo(app, worker)


def _skip_syncing(connection: sqlite3.Connection, _record: object) -> None:
    """The database is thrown away at the end, so no commit need wait for the disk."""
    connection.execute("PRAGMA synchronous=OFF")
