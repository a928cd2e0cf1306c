"""Commands that read, check or back up data."""

import json
import signal
from contextlib import suppress
from datetime import UTC
from pathlib import Path
from typing import Any

import click

from service.app.cli.imports import import_
from service.app.cli.installation import ACTOR, open_as_it_is, open_installation
from service.app.cli.json_lines import read_lines
from service.app.cli.table_options import file_argument
from service.core.clock import Clock
from service.core.errors import Refusal
from service.core.glossary import say


@click.command()
def triage() -> None:
    """Class each line of {"text": ...} on standard input. Needs no database."""
    from workflows.triage import triage as read

    for text in read_lines(_text_in, "commands.bad_line"):
        reading = read(text)
        answer = {
            "class": reading.hazard_class,
            "materials": reading.materials,
            "gallons": reading.gallons,
            "reached_water": reading.reached_water,
        }
        print(json.dumps(answer), flush=True)


def _text_in(given: Any) -> str | None:
    return given["text"] if isinstance(given["text"], str) else None


@click.command()
def verify() -> None:
    """Check every record's journal, and name the first entry that was altered."""
    from service.app.backups.verify import verify_records

    with open_as_it_is(migrating=False).reading() as tx:
        count = verify_records(tx)
    click.echo(f"The journals of {count} records are whole.")


@click.command()
@click.argument("file", type=click.Path(path_type=Path), required=False)
@click.option("--elsewhere", metavar="NOTE", help="Only record that this took one, e.g. pg_dump.")
@click.option(
    "--good-for", metavar="DAYS", type=click.IntRange(1, 92), help="When to ask for the next one."
)
def backup(file: Path | None, elsewhere: str | None, good_for: int | None) -> None:
    """Write the whole installation to one file. The service may keep running."""
    from service.app.health.backups import TAKEN
    from service.core.journal import entries
    from service.core.journal.records import town_record

    if file and not (elsewhere or good_for):
        _back_up(file)
    elif elsewhere and not file:
        days = {"good_for_days": good_for} if good_for else {}
        with open_installation(migrating=False).writing() as tx:
            entries.append(tx, town_record(tx).id, TAKEN, ACTOR, elsewhere=elsewhere, **days)
        click.echo("The backup is recorded. Spillwire has not checked it.")
    else:
        raise Refusal("commands.file_or_elsewhere")


def _back_up(file: Path) -> None:
    from service.app.backups.backup import take_backup
    from service.app.backups.outcomes import record_outcome
    from service.app.health.backups import FAILED, TAKEN
    from service.core.settings import read_settings

    # Stopped by a scheduler, it still removes its working copy.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    settings = read_settings()
    try:
        taken = take_backup(settings, file, Clock().now())
        if taken.fault:
            raise Refusal("commands.faulty_backup", fault=taken.fault, file=file)
    except (Exception, KeyboardInterrupt) as error:
        unforeseen = say("commands.backup_stopped", cause=type(error).__name__)
        detail = str(error) if isinstance(error, Refusal) else unforeseen
        # If this fails too, the backup is soon overdue. The first fault is the one to tell.
        with suppress(Exception):
            record_outcome(settings, FAILED, ACTOR, detail=detail)
        raise
    click.echo(f"Backed up {taken.manifest.records} records to {file}.")
    try:
        record_outcome(
            settings, TAKEN, ACTOR, file=str(file.resolve()), digest=taken.manifest.heads_digest
        )
    except Exception as error:
        click.echo(f"It is whole, but is not in the journal: {type(error).__name__}.", err=True)
    if settings.backup_recipients:
        click.echo("It is encrypted. Note the digest elsewhere.")
    else:
        click.echo(
            "It holds personal details, unencrypted. Guard it, and note the digest elsewhere."
        )
    click.echo(f"Digest of the journals' heads: {taken.manifest.heads_digest}")


@click.command()
@file_argument
def backup_key(file: Path) -> None:
    """Make a key for encrypted backups. Keep FILE off the server."""
    from service.app.backups.encryption import new_key

    text, public_key = new_key()
    file.touch(mode=0o600, exist_ok=False)
    file.write_text(text)
    click.echo(f"The secret key is in {file}. Without it no encrypted backup can be restored.")
    click.echo("Keep two copies, and none on the server. Give the server this setting:")
    click.echo(f"SPILLWIRE_BACKUP_RECIPIENTS={public_key}")


@click.command()
@file_argument
@click.option("--overwrite", is_flag=True, help="Replace existing data, which is kept aside.")
@click.option(
    "--key", type=click.Path(path_type=Path), help="The secret key's file, if it is encrypted."
)
def restore(file: Path, overwrite: bool, key: Path | None) -> None:
    """Check a backup, and make it this installation's data. Stop the service first."""
    from service.app.backups.restore import restore_backup
    from service.core.settings import read_settings

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    done = restore_backup(read_settings(), file, Clock().now(), overwrite=overwrite, key_file=key)
    manifest = done.manifest
    taken_at = manifest.taken_at.astimezone(UTC)
    click.echo(f"Restored {manifest.records} records, as of {taken_at:%Y-%m-%d %H:%M} UTC.")
    if done.schema != manifest.schema:
        click.echo(f"The schema was migrated from {manifest.schema} to {done.schema}.")
    if done.aside:
        click.echo(f"The old database is kept in {done.aside}.")
    click.echo(f"\n{done.report}\n")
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


COMMANDS = (triage, import_, verify, backup, backup_key, restore, doctor)
