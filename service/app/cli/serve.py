"""Commands that run the service."""

import gc
import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from service.app.cli.installation import open_as_it_is, open_installation
from service.core.errors import Refusal

if TYPE_CHECKING:
    from flask import Flask

    from service.core.installation import Installation
    from service.core.worker import Worker

log = logging.getLogger(__name__)

_host = click.option("--host", default="127.0.0.1", show_default=True)
_port = click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))


@click.command()
@_host
@_port
def serve(host: str, port: int) -> None:
    """Migrate, then run web and worker in one process."""
    from service.app.flask_app import create_app
    from service.app.wiring import create_worker
    from service.releases.retention.compacting import compact_after_disposals

    installation = open_installation(port=port)
    compact_after_disposals(installation)
    _listen(create_app(installation), host, port, create_worker(installation))


@click.command()
@_host
@_port
def web(host: str, port: int) -> None:
    """Serve pages, webhooks and the API. Nothing is sent unless a worker runs too."""
    from service.app.flask_app import create_app

    installation = open_installation(migrating=False, port=port)
    _listen(create_app(installation), host, port)


@click.command()
def worker() -> None:
    """Fire timers and send messages."""
    from service.app.wiring import create_worker

    installation = open_installation(migrating=False)
    _warn(installation)
    with _running(installation, create_worker(installation)):
        log.info("The worker is running.")
        threading.Event().wait()


@click.command()
@click.option("--restored", is_flag=True, help="It was restored with its disk, as from a snapshot.")
@click.option("--replaced", metavar="URL", help="The PostgreSQL database that this one replaces.")
def migrate(restored: bool, replaced: str | None) -> None:
    """Bring the database up to date, and make a restored one safe to run."""
    from service.app.backups import identity
    from service.core import migrations
    from service.core.installation import Installation
    from service.releases.retention.compacting import compact_after_disposals

    installation, old = open_as_it_is(), None
    if replaced:
        old = Installation(replace(installation.settings, database_url=replaced))
        if replaced == installation.settings.database_url or not migrations.is_current(
            old.database
        ):
            raise Refusal("commands.cannot_compare")
    if restored or old:
        with installation.writing() as tx:
            identity.disown(tx)
    if identity.needs_recovery(installation):
        from service.app.backups.recovery import recover

        click.echo(f"{recover(installation, old)}\n")
    compact_after_disposals(installation)
    click.echo("The database is up to date.")


@click.command()
def tick() -> None:
    """Do all that is due now, send it, and exit."""
    from service.app.wiring import create_worker

    installation = open_installation()
    worker = create_worker(installation)
    # What waits goes first; what the follow-ups find may then call for more.
    tried = worker.tick()
    if worker.follow_up():
        tried += worker.tick()
    _warn(installation)
    click.echo(f"Messages tried: {tried}")


@click.command()
@_port
@click.option(
    "--year", is_flag=True, help="Start with a year of invented records. Slower to start."
)
def demo(port: int, year: bool) -> None:
    """Try it out, with sample contacts and a sandbox. Nobody real is told."""
    from service.app.demo.running import open_demo

    if year:
        click.echo("Playing a year of invented records. This can take half a minute.")
    with open_demo(port, year=year) as sandbox:
        _listen(sandbox.app, "127.0.0.1", port, sandbox.worker, is_demo=True)


def _warn(installation: "Installation") -> None:
    from service.app.health.alert_blockers import setup_troubles
    from service.town.accounts.actions import has_administrator

    with installation.reading() as tx:
        for trouble in setup_troubles(tx):
            log.warning("%s", trouble)
        if not has_administrator(tx):
            log.warning("%s", tx.render("messages/doctor.txt", kind="no_administrator"))


def _listen(
    app: "Flask", host: str, port: int, worker: "Worker | None" = None, *, is_demo: bool = False
) -> None:
    from service.places.addresses.gazetteer import current_gazetteer
    from service.toolkit.web.server import create_server
    from workflows.triage import triage

    # The vocabulary and its index of typos take half a second to load. No report should wait.
    triage("deisle")
    # Nor for the index of addresses.
    with app.extensions["spillwire"].reading() as tx:
        current_gazetteer(tx)
    try:
        server = create_server(app, host, port)
    except (OSError, ValueError) as error:
        raise Refusal("commands.cannot_listen", host=host, port=port, error=error) from error
    # Once the port is ours, so that a failure to start is the only thing said.
    if not is_demo:
        _warn(app.extensions["spillwire"])
    # What is loaded by now stays, and the collector need not walk it while an alert waits.
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)
    with _running(app.extensions["spillwire"], worker):
        print(f"Spillwire is at http://{host}:{port}/{'demo' if is_demo else 'report'}", flush=True)
        server.run()


@contextmanager
def _running(installation: "Installation", worker: "Worker | None") -> Iterator[None]:
    """Until Ctrl-C or SIGTERM, after which the worker finishes what it has in hand."""
    from service.places.drains.current import watching

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    if worker:
        worker.start()
    try:
        with suppress(KeyboardInterrupt), watching(installation):
            yield
    finally:
        if worker:
            worker.stop()


COMMANDS = (serve, web, worker, migrate, tick, demo)
