"""Looking facilities up."""

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Record
from service.core.journal.records import open_record
from service.town.facilities.models import Facility, FacilityPerson
from workflows.releases.facility_matching import name_key


def live_facilities() -> sa.Select[Facility]:
    """All but the merged, by name. A retired one is among them: it still keeps its records."""
    unmerged = sa.select(Facility).where(Facility.merged_into_id.is_(None))
    return unmerged.order_by(sa.func.lower(Facility.name), Facility.id)


def facility_record(tx: Transaction, facility: Facility) -> Record:
    """Holds its journal, messages and links. The first call needs a writing transaction."""
    if facility.record_id:
        return tx.session.get_one(Record, facility.record_id)
    record = open_record(tx, "facility", "F")
    facility.record_id = record.id
    return record


def surviving(tx: Transaction, facility: Facility) -> Facility:
    """Itself, or the one that it was merged into. A merge leaves no chain of pointers."""
    return tx.session.get_one(Facility, facility.merged_into_id or facility.id)


def merged_into(tx: Transaction, facility: Facility) -> list[Facility]:
    query = sa.select(Facility).filter_by(merged_into_id=facility.id).order_by(Facility.id)
    return list(tx.session.scalars(query))


def on_poster(tx: Transaction, code: str) -> Facility | None:
    """None for a code that is unknown, or whose facility has closed."""
    found = tx.session.scalar(sa.select(Facility).filter_by(poster_code=code))
    facility = surviving(tx, found) if found else None
    return facility if facility and not facility.retired_at else None


def registered_to(tx: Transaction, address: str) -> FacilityPerson | None:
    """None for the phone or e-mail of someone with several facilities: they are asked which."""
    has_it = sa.or_(FacilityPerson.phone == address, FacilityPerson.email == address)
    theirs = sa.select(FacilityPerson).where(has_it).join(Facility)
    people = tx.session.scalars(theirs.where(Facility.retired_at.is_(None))).all()
    return people[0] if len({person.facility_id for person in people}) == 1 else None


def is_registered(tx: Transaction, name: str) -> bool:
    named = sa.select(Facility.id).filter_by(name_key=name_key(name), retired_at=None)
    return bool(name_key(name) and tx.session.scalar(named.limit(1)))
