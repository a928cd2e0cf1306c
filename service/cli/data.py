"""Commands that read or check data."""

import json
import sys

import click

from service.cli.importing import import_
from service.cli.opening import open_site
from service.errors import Refusal


@click.command()
def triage() -> None:
    """Class each line of {"text": ...} on standard input. Needs no database."""
    from workflows.triage import triage as read

    for number, line in enumerate(sys.stdin.buffer, 1):
        if not line.strip():
            continue
        try:
            text = json.loads(line)["text"]
        except (ValueError, LookupError, TypeError, RecursionError):
            text = None
        if not isinstance(text, str):
            raise Refusal(f'Line {number} is not UTF-8 JSON like {{"text": "oil in the drain"}}.')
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
    import sqlalchemy as sa

    from service.journal.attachments import first_altered
    from service.journal.entries import first_fault
    from service.journal.models import Record

    count = 0
    with open_site(migrating=False).reading() as tx:
        records = sa.select(Record).order_by(Record.id).execution_options(yield_per=500)
        for record in tx.session.scalars(records):
            if position := first_fault(tx, record):
                raise Refusal(f"Entry {position} of {record.reference} was altered or removed.")
            if filename := first_altered(tx, record.id):
                raise Refusal(f"The file {filename} of {record.reference} was altered or removed.")
            count += 1
    click.echo(f"The journals of {count} records are whole.")


@click.command()
def doctor() -> None:
    """Check the set-up, and say how to mend each fault."""
    from service.health.doctor import examine
    from service.settings import read_settings
    from service.site import Site

    site, faults = Site(read_settings()), 0
    for finding in examine(site):
        click.echo(f"{finding.level.upper():4} {finding.words(site)}")
        faults += finding.level == "fail"
    if faults:
        raise Refusal(f"{faults} of the checks failed. Mend the lines marked FAIL.")


COMMANDS = (triage, import_, verify, doctor)
