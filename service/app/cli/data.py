"""Commands that read, check or back up data."""

import json
import signal
import sys
from datetime import UTC
from pathlib import Path

import click

from service import limits
from service.app.cli.imports import file_argument, import_
from service.app.cli.installation import open_installation
from service.core.clock import Clock
from service.core.errors import Refusal


@click.command()
def triage() -> None:
    """Class each line of {"text": ...} on standard input. Needs no database."""
    from workflows.triage import triage as read

    lines = iter(lambda: sys.stdin.buffer.readline(limits.BODY_BYTES + 1), b"")
    for number, line in enumerate(lines, 1):
        if len(line) > limits.BODY_BYTES:
            raise Refusal("commands.long_line", number=number)
        if not line.strip():
            continue
        try:
            text = json.loads(line)["text"]
        except (ValueError, LookupError, TypeError, RecursionError):
            text = None
        if not isinstance(text, str):
            raise Refusal("commands.bad_line", number=number)
        reading = read(text)
        answer = {
            "class": reading.hazard_class,
            "materials": reading.materials,
            "gallons": reading.gallons,
            "reached_water": reading.reached_water,
        }
        print(json.dumps(answer), flush=True)


@click.command()
def verify() -> None:
    """Check every record's journal, and name the first entry that was altered."""
    from service.app.backups.verify import verify_records

    with open_installation(migrating=False).reading() as tx:
        count = verify_records(tx)
    click.echo(f"The journals of {count} records are whole.")


@click.command()
@file_argument
def backup(file: Path) -> None:
    """Write the whole installation to one file. The service may keep running."""
    from service.app.backups.backup import take_backup
    from service.core.settings import read_settings

    # Stopped by a scheduler, it still removes its working copy.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    taken = take_backup(read_settings(), file, Clock().now())
    if taken.fault:
        raise Refusal("commands.faulty_backup", fault=taken.fault, file=file)
    click.echo(f"Backed up {taken.manifest.records} records to {file}.")
    click.echo("It holds personal details and keys. Keep it safe, and note the digest elsewhere.")
    click.echo(f"Digest of the journals' heads: {taken.manifest.heads_digest}")


@click.command()
@file_argument
@click.option("--overwrite", is_flag=True, help="Replace existing data, which is kept aside.")
def restore(file: Path, overwrite: bool) -> None:
    """Check a backup, and make it this installation's data. Stop the service first."""
    from service.app.backups.restore import restore_backup
    from service.core.settings import read_settings

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    done = restore_backup(read_settings(), file, Clock().now(), overwrite=overwrite)
    manifest = done.manifest
    taken_at = manifest.taken_at.astimezone(UTC)
    click.echo(f"Restored {manifest.records} records, as of {taken_at:%Y-%m-%d %H:%M} UTC.")
    if done.schema != manifest.schema:
        click.echo(f"The schema was migrated from {manifest.schema} to {done.schema}.")
    if done.aside:
        click.echo(f"The old database is kept in {done.aside}.")
    click.echo(
        f"Messages queued in the backup: {done.unsent_messages}. When the service starts it sends "
        "them, and every reminder and escalation due since, even if they have gone out before."
    )
    click.echo(
        "Reports made after the backup are not in it, and their references will be given out "
        "again. See docs/reference/backups.md."
    )
    click.echo(f"Digest of the journals' heads: {manifest.heads_digest}")


@click.command()
def doctor() -> None:
    """Check the set-up, and say how to mend each fault."""
    from service.app.health.doctor import examine
    from service.core.installation import Installation
    from service.core.settings import read_settings

    installation, faults = Installation(read_settings()), 0
    for finding in examine(installation):
        click.echo(f"{finding.level.upper():4} {finding.words(installation)}")
        faults += finding.level == "fail"
    if faults:
        raise Refusal("commands.checks_failed", faults=faults)


COMMANDS = (triage, import_, verify, backup, restore, doctor)
