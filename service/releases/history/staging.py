"""Writing an old log's spills out of sight, and then making them all releases at once.

Their records, journals and places go in short turns. Nothing shows a record that has no release,
so an import that dies on the way has only used up some references. The next clears its rows away.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import msgspec
import sqlalchemy as sa

from service import limits
from service.core.errors import Refusal
from service.core.installation import Installation, Transaction
from service.core.journal import entries
from service.core.journal.entries import SYSTEM, NewEntry
from service.core.journal.models import Record
from service.core.turns import in_the_background, paced
from service.materials.reading import read
from service.places.locating import look_up
from service.places.models import Place
from service.releases.facility_matching import MATCHED
from service.releases.facility_pages.suggestions import FacilityIndex
from service.releases.history.references import References
from service.releases.models import (
    IMPORTED,
    UNUSED,
    ImportedRow,
    LogImport,
    Release,
    StagedRelease,
)
from service.releases.search import index, jobs
from service.toolkit.spreadsheets.import_plans import journal_import, unchanged
from service.toolkit.spreadsheets.reading import Table
from service.toolkit.staging import batches
from service.town.facilities.models import Facility
from workflows.common.places import Doubt, Pin
from workflows.common.text import one_line
from workflows.releases.old_logs import dates
from workflows.releases.old_logs.spills import AMOUNTS, OldSpill, plain
from workflows.releases.old_logs.substances import substance_of
from workflows.town.profile import Town, Via

_NOBODY = {"reporter_phone": "", "reporter_email": ""}
_BATCH = 100
_BATCH_CHARACTERS = 500_000
_LIVE = sa.select(LogImport.id, LogImport.withdrawn_at).where(LogImport.imported_at.is_not(None))


def headings_of(table: Table) -> dict[str, str]:
    return {name: each.text or each.key for name, each in table.layout.match.taken.items()}


def is_elsewhere(spill: OldSpill, town: Town) -> bool:
    return bool(named := plain(spill.first("town"))) and plain(town.name) not in named


def location_of(spill: OldSpill, town: Town) -> str:
    other_town = spill.first("town") if is_elsewhere(spill, town) else ""
    return ", ".join(filter(None, (spill.first("location"), other_town)))


@dataclass(frozen=True)
class _Draft:
    """All that is worked out for one spill before the lock is taken."""

    spill: OldSpill
    release: dict[str, Any]
    rows: list[dict[str, Any]]
    place: dict[str, Any] | None
    #: For the journal, if it is clearly at a facility in the register.
    match: dict[str, Any] | None


class Staging:
    def __init__(
        self, tx: Transaction, table: Table, spills: list[OldSpill], filename: str
    ) -> None:
        self._table, self._filename = table, one_line(filename)[: limits.SHORT_TEXT_CHARACTERS]
        # References then run in the order of the spills.
        self._spills = sorted(
            spills, key=lambda each: dates.stored(each.day, each.at, tx.town.zone)
        )
        self._as_planned = unchanged(tx, _LIVE.order_by(LogImport.id))
        self._id = 0

    def still_holds(self, tx: Transaction) -> bool:
        """Of two imports at once, the later goes on."""
        if self._id and tx.session.scalar(sa.select(sa.func.max(LogImport.id))) != self._id:
            raise Refusal("history.overtaken")
        return self._as_planned(tx)

    def write(self, installation: Installation) -> None:
        if not self._spills:
            return
        with in_the_background():
            with installation.reading() as tx:
                drafts = list(_drafts(tx, self._table, self._spills))
            with installation.writing() as tx:
                if not self.still_holds(tx):
                    return
                log = LogImport(filename=self._filename, imported_by="", spills=len(drafts))
                tx.session.add(log)
                tx.session.flush()
                self._id, references = log.id, References(tx)
            _clear_away(installation, self._id)
            for batch in paced(_in_batches(drafts)):
                with installation.writing() as tx:
                    self.still_holds(tx)
                    self._write(tx, batch, references)

    def _write(self, tx: Transaction, drafts: list[_Draft], references: References) -> None:
        records = [
            Record(
                kind=UNUSED,
                reference=references.next_for(tx, each.spill.day),
                created_at=tx.now,
                calendar=tx.town.stored_calendar,
            )
            for each in drafts
        ]
        tx.session.add_all(records)
        tx.session.flush()
        staged, origins, places, events = [], [], [], []
        for record, draft in zip(records, drafts, strict=True):
            spill, keys = draft.spill, {"id": record.id, "import_id": self._id}
            staged.append(keys | draft.release)
            origins.append(
                keys
                | {"number_key": spill.number_key, "facts_key": spill.facts_key, "rows": draft.rows}
                | {"old_number": spill.number[: limits.SHORT_TEXT_CHARACTERS]}
                | {"material": "; ".join(spill.each("material"))}
            )
            places += [draft.place | {"record_id": record.id}] if draft.place else []
            # The journal vouches for the cells without holding them: a public copy prints it.
            digest = hashlib.sha256(json.dumps(draft.rows).encode()).hexdigest()
            said = {"log": self._id, "rows": [row.number for row in spill.rows], "sha256": digest}
            events.append(NewEntry(record.id, IMPORTED, SYSTEM, said))
            if draft.match:
                events.append(NewEntry(record.id, MATCHED, SYSTEM, draft.match))
        entries.append_all(tx, events)
        for model, rows in ((StagedRelease, staged), (ImportedRow, origins), (Place, places)):
            if rows:
                tx.session.connection().execute(model.__table__.insert(), rows)

    def go_live(self, tx: Transaction, actor: str) -> None:
        if not self._id:
            return
        log = tx.session.get_one(LogImport, self._id)
        log.imported_at, log.imported_by = tx.now, actor
        connection = tx.session.connection()
        connection.execute(_copying(tx, self._id))
        its = sa.select(StagedRelease.id).filter_by(import_id=self._id)
        connection.execute(sa.update(Record).where(Record.id.in_(its)).values(kind="release"))
        index.include(tx, its)
        jobs.catch_up_later(tx)
        journal_import(tx, "releases", actor, log=log.id, filename=log.filename, added=log.spills)

    def index(self, installation: Installation) -> None:
        if self._id:
            jobs.catch_up_now(installation)
            batches.delete(installation, StagedRelease.__table__, _staged_by(self._id))


def _staged_by(last_import: int) -> sa.ColumnElement[bool]:
    return StagedRelease.import_id <= last_import


def _drafts(tx: Transaction, table: Table, spills: list[OldSpill]) -> Iterator[_Draft]:
    register, lines = FacilityIndex(tx), {row.number: row for row in table.rows}
    registered = dict(tx.session.execute(sa.select(Facility.id, Facility.name)).all())
    headings, placed = headings_of(table), cache(partial(look_up, tx))
    reading_of = cache(partial(read, tx, is_report=True))
    has_amounts = bool(headings.keys() & AMOUNTS)
    for spill in spills:
        name, location = spill.first("facility"), location_of(spill, tx.town)
        at = dates.stored(spill.day, spill.at, tx.town.zone)
        place, match = _place(Place(doubt=Doubt.OUTSIDE_TOWN), None), None
        if not is_elsewhere(spill, tx.town):
            place = _place(placed(location), spill.pin)
            match = register.clear_match(Release(facility_name=name, location=location, **_NOBODY))
        substance = substance_of(
            spill,
            lambda words: reading_of(words[: limits.HISTORY_CHARACTERS_READ]),
            has_amounts=has_amounts,
        )
        release = vars(substance) | {
            "notified_at": at,
            # With no date to count from, the Town keeps it as if it were new.
            "last_written_at": at if spill.day else tx.now,
            "released_on": spill.released_on,
            "description": spill.description,
            "location": location,
            "amount": spill.amount.words,
            "reached_water": spill.reached_water,
            "facility_name": name,
            "facility_id": match and match.facility_id,
        }
        rows = [
            {
                "row": row.number,
                "read": {headings[field]: text for field, text in row.cells.items() if text},
                "unread": table.unread_cells(lines[row.number]),
            }
            for row in spill.rows
        ]
        how = (
            {"facility": registered[match.facility_id], "grounds": match.grounds} if match else None
        )
        yield _Draft(spill, release, rows, place, how)


def _place(found: Place | None, pin: Pin | None) -> dict[str, Any] | None:
    """The log's own coordinates stand where its words give no point."""
    if not (found or pin):
        return None
    place = {each.name: getattr(found, each.name, None) for each in Place.__table__.columns}
    place |= {name: place[name] or "" for name in ("address", "street")}
    if pin:
        place |= {"pin_latitude": pin.latitude, "pin_longitude": pin.longitude}
        if place["latitude"] is None and place["doubt"] is not Doubt.OUTSIDE_TOWN:
            place |= {"latitude": pin.latitude, "longitude": pin.longitude, "doubt": None}
    return place


def _in_batches(drafts: list[_Draft]) -> Iterator[list[_Draft]]:
    batch: list[_Draft] = []
    characters = 0
    for draft in drafts:
        batch.append(draft)
        characters += len(draft.release["description"])
        if len(batch) == _BATCH or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _copying(tx: Transaction, import_id: int) -> sa.Insert:
    """A column that neither the log nor this names takes its default, or is left empty."""
    releases, staged = Release.__table__, StagedRelease.__table__
    found, kept = Facility.__table__.alias(), Facility.__table__.alias()
    terms = msgspec.structs.replace(tx.town.terms, agencies={})
    same = {"via": Via.IMPORT, "closed_at": tx.now, "terms": msgspec.to_builtins(terms)}
    values: dict[str, Any] = {each.name: each for each in staged.c if each.name in releases.c}
    values |= {"received_at": staged.c.notified_at}
    # A facility may have been merged into another meanwhile.
    values |= {"facility_id": kept.c.id, "facility_type": kept.c.type}
    for column in releases.c:
        if column.name in same:
            values[column.name] = sa.literal(same[column.name], column.type)
        elif not (column.name in values or column.nullable or column.default):
            empty = [] if isinstance(column.type, sa.JSON) else column.type.python_type()
            values[column.name] = sa.literal(empty, column.type)
    rows = (
        sa.select(*(value.label(name) for name, value in values.items()))
        .select_from(staged)
        .outerjoin(found, found.c.id == staged.c.facility_id)
        .outerjoin(kept, kept.c.id == sa.func.coalesce(found.c.merged_into_id, found.c.id))
        .where(staged.c.import_id == import_id)
    )
    return releases.insert().from_select(list(values), rows)


def _clear_away(installation: Installation, before: int) -> None:
    """What earlier imports left when they were cut short. Only bare records stay."""
    dead = sa.select(LogImport.id).where(LogImport.id < before, LogImport.imported_at.is_(None))
    with installation.reading() as tx:
        ids = tx.session.scalars(sa.select(ImportedRow.id).where(ImportedRow.import_id.in_(dead)))
        left = ids.all()
    for start in paced(range(0, len(left), _BATCH)):
        with installation.writing() as tx:
            for key in (Place.record_id, ImportedRow.id):
                tx.session.execute(sa.delete(key.class_).where(key.in_(left[start:][:_BATCH])))
    batches.delete(installation, StagedRelease.__table__, _staged_by(before - 1))
