"""Many changes to the register, gathered beforehand and written in a few statements.

Each is journalled as `changes` journals it.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from service.core.installation import Installation, Transaction
from service.core.journal import entries
from service.core.journal.models import Link, Record
from service.core.turns import paced
from service.toolkit.staging.batches import Row, insert_at_once
from service.town.facilities import changes
from service.town.facilities.lookup import facility_record
from service.town.facilities.models import Facility, FacilityPerson, new_poster_code
from workflows.releases.facility_matching import address_key, name_key
from workflows.town.profile import FacilityType

#: Told the ids of the facilities whose type changed. Releases are known only above this package.
Retyped = Callable[[Transaction, Collection[int], str], None]

_JOURNALS_AT_ONCE = 15


@dataclass
class BulkChanges:
    #: Each with its people.
    _new: list[tuple[Row, list[Row]]] = field(default_factory=list)
    _new_people: list[Row] = field(default_factory=list)
    _changed_people: list[Row] = field(default_factory=list)
    _gone_people: list[int] = field(default_factory=list)
    _types: dict[int, FacilityType] = field(default_factory=dict)
    _addresses: list[Row] = field(default_factory=list)
    _is_retired: dict[int, bool] = field(default_factory=dict)
    _lost_emails: set[tuple[int, str]] = field(default_factory=set)
    _notes: list[tuple[int, str, dict[str, Any]]] = field(default_factory=list)

    def add(self, name: str, type: FacilityType | None, address: str, people: list[Row]) -> None:
        """Its journal is opened on first need."""
        keys = {"name_key": name_key(name), "address_key": address_key(address)}
        row = {"name": name, "type": type, "address": address, "poster_code": new_poster_code()}
        self._new.append((row | keys, people))

    def retire(self, facility: Facility) -> None:
        self._is_retired[facility.id] = True
        self._notes.append((facility.id, "facility_retired", {}))

    def reinstate(self, facility: Facility) -> None:
        self._is_retired[facility.id] = False
        self._notes.append((facility.id, "facility_reinstated", {}))

    def retype(self, facility: Facility, type: FacilityType) -> None:
        self._types[facility.id] = type
        changed = {"type": [facility.type, type]}
        self._notes.append((facility.id, "facility_changed", {"changes": changed}))

    def give_address(self, facility: Facility, address: str) -> None:
        row = {"id": facility.id, "address": address, "address_key": address_key(address)}
        self._addresses.append(row)
        changed = {"address": [facility.address, address]}
        self._notes.append((facility.id, "facility_changed", {"changes": changed}))

    def set_people(
        self, facility: Facility, people: Iterable[tuple[FacilityPerson | None, Row]]
    ) -> None:
        """Each as they are, if they are known, and as they will be: empty if they have left."""
        before = {each.id: each.email for each in facility.people}
        kept, given = dict(before), set()
        for stored, person in people:
            if stored and not person:
                del kept[stored.id]
                self._gone_people.append(stored.id)
                named = {"name": stored.name or stored.email or stored.phone}
                self._notes.append((facility.id, "facility_person_removed", named))
                continue
            given.add(person["email"])
            if not stored:
                self._new_people.append(person | {"facility_id": facility.id})
                self._notes.append((facility.id, "facility_person_added", person))
                continue
            del kept[stored.id]
            self._changed_people.append(person | {"id": stored.id})
            changed = {k: [was, v] for k, v in person.items() if (was := getattr(stored, k)) != v}
            details = {"name": person["name"], "changes": changed}
            self._notes.append((facility.id, "facility_person_changed", details))
        lost = set(before.values()) - set(kept.values()) - given
        self._lost_emails |= {(facility.id, email) for email in lost}

    def open_journals(self, installation: Installation) -> None:
        """Call this first. An empty journal changes nothing, so it need not be taken back."""
        with installation.reading() as tx:
            lacking = sa.select(Facility.id).where(self._is_noted(), Facility.record_id.is_(None))
            ids = tx.session.scalars(lacking.order_by(Facility.id)).all()
        for start in paced(range(0, len(ids), _JOURNALS_AT_ONCE)):
            with installation.writing() as tx:
                for each in ids[start : start + _JOURNALS_AT_ONCE]:
                    facility_record(tx, tx.session.get_one(Facility, each))

    def write(self, tx: Transaction, actor: str, retyped: Retyped) -> None:
        insert_at_once(tx, FacilityPerson.__table__, [*self._add_new(tx), *self._new_people])
        tx.session.execute(
            sa.delete(FacilityPerson).where(FacilityPerson.id.in_(self._gone_people))
        )
        retirements = {id: tx.now if is_so else None for id, is_so in self._is_retired.items()}
        for model, rows in (
            (FacilityPerson, self._changed_people),
            (Facility, self._addresses),
            (Facility, [{"id": id, "retired_at": at} for id, at in retirements.items()]),
            (Facility, [{"id": id, "type": type} for id, type in self._types.items()]),
        ):
            if rows:
                tx.session.execute(sa.update(model), rows)
        journals = sa.select(Facility.id, Record).join(Record, Record.id == Facility.record_id)
        records = dict(tx.session.execute(journals.where(self._is_noted())).all())
        notes = [entries.NewEntry(records[id].id, k, actor, said) for id, k, said in self._notes]
        entries.append_all(tx, notes)
        self._end_links(tx)
        if self._types:
            retyped(tx, self._types, actor)

    def _is_noted(self) -> sa.ColumnElement[bool]:
        return Facility.id.in_({id for id, _, _ in self._notes})

    def _add_new(self, tx: Transaction) -> list[Row]:
        """Returns their people."""
        last = tx.session.scalar(sa.select(sa.func.max(Facility.id))) or 0
        insert_at_once(tx, Facility.__table__, [row for row, _ in self._new])
        added = sa.select(Facility.poster_code, Facility.id).where(Facility.id > last)
        ids = dict(tx.session.connection().execute(added).all())
        return [
            person | {"facility_id": ids[row["poster_code"]]}
            for row, people in self._new
            for person in people
        ]

    def _end_links(self, tx: Transaction) -> None:
        held = sa.select(Facility.id, Link.holder).join(Link, Link.record_id == Facility.record_id)
        held = held.where(self._is_noted(), Link.revoked_at.is_(None))
        for id, email in self._lost_emails & {(a, b) for a, b in tx.session.execute(held)}:
            changes.end_link(tx, tx.session.get_one(Facility, id), email)
