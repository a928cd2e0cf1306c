"""Tying a report to its facility. The caller runs `sync_deadlines` afterwards.

Anyone can claim to be at a facility, so a match copies nothing to the report but a type.
"""

import logging
from contextlib import nullcontext

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.migrations import triggers
from service.releases.models import Release
from service.town.facilities.models import Facility, FacilityPerson, NoFacility
from workflows.releases.facility_matching import (
    Candidate,
    Clues,
    FacilityMatch,
    address_key,
    clear_match,
    name_key,
)
from workflows.town.profile import FacilityType

log = logging.getLogger(__name__)

MATCHED, UNMATCHED = "facility_matched", "facility_unmatched"
#: Staff gave the facility's name and type.
FACILITY_SET = "facility_set"
_FACILITY_IS_HELD = sa.text(
    f"SELECT 1 FROM holds WHERE holds.facility_id IS NOT NULL AND {triggers.holds_over(':id')}"
)


def match_new(tx: Transaction, release: Release, poster: str) -> None:
    if match := _find_match(tx, release, poster):
        _take(tx, release, match)


def match_again(tx: Transaction, release: Release) -> bool:
    """After its name or place has changed. True if its facility did. Staff's word stands."""
    last = last_match(tx, release)
    if release.facility_id and not (last and last.actor == entries.SYSTEM):
        return False
    if tx.session.get(NoFacility, release.id):
        return False
    match = _find_match(tx, release)
    if (match and match.facility_id) == release.facility_id:
        return False
    # Or an operator could take a record out of a legal hold by renaming the facility in it.
    if release.facility_id and tx.session.scalar(_FACILITY_IS_HELD, {"id": release.id}):
        return False
    untie(tx, release, entries.SYSTEM)
    if match:
        _take(tx, release, match)
    return True


def _find_match(tx: Transaction, release: Release, poster: str = "") -> FacilityMatch | None:
    """One indexed query at most. If it fails, the report goes on unmatched."""
    try:
        return _look_up(tx, release, poster)
    except Exception:
        log.exception("Matching %s to a facility failed. Staff can match it.", release.reference)
        return None


def _look_up(tx: Transaction, release: Release, poster: str) -> FacilityMatch | None:
    clues = {
        "name": name_key(release.facility_name),
        "address": address_key(release.location),
        "poster": poster,
        "phone": release.reporter_phone,
        "email": release.reporter_email,
    }
    if release.reporter_responsible is False:
        clues |= {"phone": "", "email": ""}
    if not any(clues.values()):
        return None
    connection = tx.session.connection()
    # On PostgreSQL a failed statement would take the whole transaction with it.
    with nullcontext() if tx.installation.database.is_sqlite else connection.begin_nested():
        rows = connection.execute(_CANDIDATES, {k: v or None for k, v in clues.items()}).all()
    candidates = [
        Candidate(
            facility_id=row.id,
            name_key=name_key(row.name),
            address_key=address_key(row.address),
            type=row.type,
            by_poster=row.poster_code == poster,
            by_person=bool(row.by_person),
        )
        for row in rows
    ]
    return clear_match(clues_of(release), candidates) if candidates else None


def clues_of(release: Release) -> Clues:
    return Clues(
        name=release.facility_name,
        location=release.location,
        type=release.facility_type,
        responsible=release.reporter_responsible,
    )


def tie(tx: Transaction, release: Release, facility: Facility, actor: str, *grounds: str) -> None:
    """With no grounds it is staff's choice, and the register's type overrules the reporter's."""
    stated = release.facility_type
    release.facility_id = facility.id
    release.facility_type = (stated or facility.type) if grounds else (facility.type or stated)
    entries.append(
        tx, release.id, MATCHED, actor, facility=facility.name, grounds=grounds, stated_type=stated
    )


def untie(tx: Transaction, release: Release, actor: str) -> None:
    """A type that came with the match goes with it."""
    if not release.facility_id:
        return
    facility = tx.session.get_one(Facility, release.facility_id)
    given = entries.read(tx, release.id, MATCHED, FACILITY_SET)
    if given and release.facility_type == facility.type:
        stated = given[-1].details.get("stated_type")
        release.facility_type = FacilityType(stated) if stated else None
    release.facility_id = None
    entries.append(tx, release.id, UNMATCHED, actor, facility=facility.name)


def last_match(tx: Transaction, release: Release) -> entries.JournalLine | None:
    lines = entries.read(tx, release.id, MATCHED) if release.facility_id else []
    return lines[-1] if lines else None


def _take(tx: Transaction, release: Release, match: FacilityMatch) -> None:
    with tx.session.no_autoflush:
        facility = tx.session.get_one(Facility, match.facility_id)
    tie(tx, release, facility, entries.SYSTEM, *match.grounds)


def _candidates() -> sa.Executable:
    facilities, people = Facility.__table__, FacilityPerson.__table__
    found, kept = facilities.alias("found"), facilities.alias("kept")
    theirs = [
        sa.select(people.c.facility_id).where(people.c[clue] == sa.bindparam(clue))
        for clue in ("phone", "email")
    ]
    others = [
        sa.select(facilities.c.id).where(condition)
        for condition in (
            facilities.c.name_key == sa.bindparam("name"),
            facilities.c.address_key == sa.bindparam("address"),
            facilities.c.poster_code == sa.bindparam("poster"),
            facilities.c.name_key.is_(None),
        )
    ]
    by_person = found.c.id.in_(sa.union_all(*theirs)).label("by_person")
    return (
        sa.select(kept.c.id, kept.c.type, *found.c["name", "address", "poster_code"], by_person)
        .join_from(found, kept, kept.c.id == sa.func.coalesce(found.c.merged_into_id, found.c.id))
        .where(found.c.id.in_(sa.union_all(*theirs, *others)), kept.c.retired_at.is_(None))
    )


_CANDIDATES = _candidates()
