"""A town with years of invented releases, made in minutes.

A few dozen go through the real actions, from report to closing. Their rows are then copied back
through time at a steady rate, so that a larger town has a longer history and the same present. A
copy keeps its original's hashes, so its journal does not verify.
"""

import itertools
from collections import Counter
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from service.core.db import Instant, Model
from service.core.journal.models import Counter as ReferenceCounter
from service.core.obligations.models import Timer
from service.core.outbox.models import Message
from service.releases import closing, notes
from service.releases.lookup import release_or_404
from service.releases.models import Release
from service.releases.search import index
from service.town.facilities.models import Facility

ORIGINALS, OPEN = 40, 20
RARE_WORD = "cormorant"
#: Each copy of the originals lies this far before the next: about 4,900 releases a year.
_PERIOD_DAYS = 3
_SPILLS = (
    "About 8 gal of diesel ran into the catch basin",
    "Mud washed off our site into the street",
    "Heating oil leaking from a tank behind the house, maybe 5 gallons",
    "A diesel can tipped over on the pier, contained with pads",
    "Someone poured paint down the storm drain",
    "Hydraulic line burst on the excavator, 3 gal on the pavement",
    "Something odd leaked from a truck",
    "Soapy water from washing boats",
)
_STREETS = ("Main St", "Granite St", "Broadway", "Mt Pleasant St", "Railroad Ave", "South St", "")
#: table: the column that names the record
_COPIED = {
    "records": "id",
    "releases": "id",
    "alerts": "id",
    "pages": "alert_id",
    "places": "record_id",
    "correspondents": "release_id",
    "confirmations": "release_id",
    "obligations": "record_id",
    "journal_entries": "record_id",
    "journal_payloads": "record_id",
    "messages": "record_id",
    "message_attempts": "message_id",
}
_COPIES = sa.Table(
    "copies",
    sa.MetaData(),
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    *(sa.Column(name, sa.Integer) for name in ("original", "turn", "days")),
    sa.Column("reference", sa.Text),
    prefixes=["TEMPORARY"],
)


def seed(town, size):
    """Returns the reference of an open release."""
    now = datetime.now(UTC)
    town.clock.instant = now - timedelta(days=30)
    with town.installation.writing() as tx:
        # The morning's jobs were set by the tests' calendar. The server sets them by the real one.
        tx.session.execute(sa.delete(Timer))
        tx.session.add_all(
            Facility(name=f"Sample Works {n}", type=None, address=f"{n} Sample Way")
            for n in range(1, ORIGINALS + 1)
        )
    originals = _report(town, ORIGINALS, hours_apart=1.75)
    _settle(town, originals)
    with town.installation.writing() as tx:
        _multiply(tx, size - ORIGINALS - OPEN)
        for reference in originals[:3]:
            notes.add_note(tx, release_or_404(tx, reference), f"An oiled {RARE_WORD}", "the bench")
    with town.installation.writing() as tx:
        while index.catch_up(tx, 5000):
            pass
    town.advance(days=(now - town.clock.instant).days - 8)
    still_open = _report(town, OPEN, hours_apart=9)
    town.advance(seconds=(now - town.clock.instant).total_seconds())
    if not town.installation.database.is_sqlite:
        with town.installation.database.engine.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            connection.exec_driver_sql("VACUUM ANALYZE")
    return still_open[-4]


def _report(town, count, hours_apart):
    references = []
    for n in range(count):
        reference = town.report(
            _SPILLS[n % len(_SPILLS)],
            location=f"{n + 1} {_STREETS[n % len(_STREETS)] or 'T Wharf'}",
            facility={"name": f"Sample Works {n + 1}", "type": "commercial"},
            reporter={"name": f"Sample Reporter {n}", "phone": f"978-555-01{n + 20}"},
            via="api" if n % 3 else "phone",
        )["reference"]
        with town.installation.writing() as tx:
            release_or_404(tx, reference).facility_id = n + 1
        town.everyone_acknowledges()
        town.advance(hours=hours_apart)
        references.append(reference)
    return references


def _settle(town, references):
    """One in five is confirmed late."""
    for late in (False, True):
        for n, reference in enumerate(references):
            if (n % 5 == 0) == late:
                town.api("POST", f"/releases/{reference}/confirmation", {"signed_by": "Sample"})
        town.advance(days=7)
    town.everyone_acknowledges()
    with town.installation.writing() as tx:
        for release in (release_or_404(tx, reference) for reference in references):
            if not closing.steps_left(tx, release):
                closing.close(tx, release, "Swept up", "the bench")


def _multiply(tx, count):
    connection = tx.session.connection()
    originals = connection.execute(sa.select(Release.id, Release.received_at).order_by("id")).all()
    last_id = connection.exec_driver_sql("SELECT max(id) FROM records").scalar()
    counters = tx.session.scalars(sa.select(ReferenceCounter).filter_by(prefix="R")).all()
    numbers = Counter({counter.year: counter.last for counter in counters})
    turns = -(-count // len(originals))
    plan = itertools.product(range(turns, 0, -1), originals)
    rows = []
    for new_id, (turn, (original, at)) in enumerate(itertools.islice(plan, count), last_id + 1):
        year = (at - timedelta(days=turn * _PERIOD_DAYS)).year
        numbers[year] += 1
        row = (new_id, original, turns - turn + 1, turn * _PERIOD_DAYS)
        reference = f"R-{year}-{numbers[year]:04d}"
        rows.append(dict(zip(_COPIES.c.keys(), (*row, reference), strict=True)))
    for year, last in numbers.items():
        tx.session.merge(ReferenceCounter(prefix="R", year=year, last=last))
    _COPIES.create(connection)
    connection.execute(_COPIES.insert(), rows)
    if tx.installation.database.is_sqlite:
        connection.exec_driver_sql("PRAGMA cache_size=-500000")
    strides = {}
    for name, owner in _COPIED.items():
        _copy(connection, Model.metadata.tables[name], owner, strides)


def _copy(connection, table, owner, strides):
    source, copy = table.alias(), _COPIES.c
    values = {column.name: _moved_back(connection, column) for column in source.c}
    is_numbered = "id" in table.c and owner != "id"
    if is_numbered:
        strides[table.name] = connection.scalar(sa.select(sa.func.max(table.c.id))) or 0
        values["id"] = source.c.id + copy.turn * strides[table.name]
    if owner == "message_id":
        values[owner] = source.c[owner] + copy.turn * strides["messages"]
        its = (Message.id == source.c[owner]) & (Message.record_id == copy.original)
    else:
        values[owner] = copy.id
        its = source.c[owner] == copy.original
    if table.name == "records":
        values["reference"] = copy.reference
    if table.name == "messages":
        # Whole, their words would be gigabytes that no measured page reads.
        values["text"] = sa.func.substr(source.c.text, 1, 80)
    rows = sa.select(*values.values()).where(its).order_by(copy.id)
    connection.execute(table.insert().from_select(list(values), rows, include_defaults=False))
    if connection.dialect.name == "postgresql" and (is_numbered or table.name == "records"):
        sequence = sa.func.pg_get_serial_sequence(table.name, "id")
        connection.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.id))))


def _moved_back(connection, column):
    if not isinstance(column.type, Instant | sa.Date):
        return column
    if connection.dialect.name == "postgresql":
        return column.op("-")(sa.func.make_interval(0, 0, 0, _COPIES.c.days))
    day = sa.func.date(sa.func.julianday(sa.func.substr(column, 1, 10)) - _COPIES.c.days)
    return day.op("||")(sa.func.substr(column, 11))
