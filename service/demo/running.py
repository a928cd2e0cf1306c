"""Setting the demo up, and clearing it away."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Flask

from service import migrations
from service.app import create_app
from service.clock import Clock
from service.demo import history, views
from service.demo.clock import DemoClock
from service.demo.stage import Stage
from service.demo.worker import DemoWorker
from service.providers.sending import Channel
from service.settings import Settings
from service.site import Site


@dataclass(frozen=True)
class Demo:
    app: Flask
    worker: DemoWorker


@contextmanager
def open_demo(port: int, real_clock: Clock | None = None) -> Iterator[Demo]:
    """The environment is never read, so no real database or provider can be reached."""
    real_clock = real_clock or Clock()
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(prefix="spillwire-demo-"))
        settings = Settings(data_dir=Path(folder), public_url=f"http://127.0.0.1:{port}")
        clock = DemoClock(real_clock, behind=history.LEAD_TIME)
        site = Site(settings, clock, channels=Channel)
        stack.callback(site.database.engine.dispose)
        migrations.migrate(site.database)
        worker = DemoWorker(site, clock)
        stack.callback(worker.stop)

        app = create_app(site, views.blueprint)
        # Cookies ignore the port, so the usual name would sign someone out of a real service.
        app.config.update(DEMO=True, SESSION_COOKIE_NAME="spillwire-demo")
        app.extensions[views.STAGE] = Stage(worker, history.populate(worker, real_clock.now()))
        yield Demo(app, worker)
