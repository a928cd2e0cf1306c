"""What only a record's own kind knows.

To add a kind, put a function in `_KINDS` and a template of its name in templates/documents/facts.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.models import Record
from service.enforcement.cases.bylaws import CASE, WETLANDS_CASE
from service.enforcement.cases.lookup import standing_of
from service.enforcement.cases.models import CaseFile
from service.enforcement.complaints.lookup import COMPLAINT
from service.enforcement.complaints.models import Complaint
from service.enforcement.event_log.storage import items_of
from service.places.models import Place, PlaceBasis
from service.releases import signed_files
from service.releases.complainants import complained_of
from service.releases.duplicate_reports.groups import group_of
from service.releases.lookup import releases_under
from service.releases.models import Release
from service.toolkit.redaction import Personal
from service.town.facilities.models import Facility
from service.wetlands.permits import lookup as permits
from service.wetlands.permits.models import PermitFile

_NAMES_A_PERSON = re.compile(
    r"^name$|caller|reporter|(reported|called in).by|complainant|contact|witness|resident|owner",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ExportFacts:
    #: Empty for a kind that has nothing to add to its journal.
    template: str = ""
    #: Loaded in full, since it is printed after the transaction.
    context: dict[str, Any] = field(default_factory=dict)
    personal: Personal = field(default_factory=Personal)
    #: Its report is a complainant's words.
    is_complaint: bool = False


def facts_of(tx: Transaction, record: Record) -> ExportFacts:
    if gather := _KINDS.get(record.kind):
        return gather(tx, record)
    return ExportFacts(personal=_reporters(tx, releases_under(tx, record.id)))


def _release(tx: Transaction, record: Record) -> ExportFacts:
    release = tx.session.get_one(Release, record.id)
    group = group_of(tx, release)
    context = {
        "release": release,
        "origin": release.origin if release.is_imported else None,
        "additions": list(release.additions),
        "confirmations": list(release.every_confirmation),
        "standing": list(release.confirmations),
        "voidings": {each.id: each for each in release.voidings},
        "caveats": {each.id: each.caveat for each in signed_files.files_of(tx, release)},
        "place": tx.session.get(Place, release.id),
        "facility": release.facility_id and tx.session.get(Facility, release.facility_id),
        "linked": [each.reference for each in group if each is not release],
    }
    # A note may name whoever else reported the spill, or was paged in the same summary.
    personal = _reporters(tx, group + releases_under(tx, release.alert_id))
    return ExportFacts("release", context, personal, bool(complained_of(tx, [release.id])))


def _facility(tx: Transaction, record: Record) -> ExportFacts:
    facility = tx.session.scalar(sa.select(Facility).filter_by(record_id=record.id))
    if not facility:
        return ExportFacts()
    personal = Personal()
    for person in facility.people:
        personal.add(person.name, person.phone, person.email)
    for line in entries.read(tx, record.id):
        if line.kind.startswith("facility_person_"):
            personal.learn_from(line.details, is_personal=True)
    return ExportFacts("facility", {"facility": facility}, personal)


def _case(tx: Transaction, record: Record) -> ExportFacts:
    file = tx.session.get_one(CaseFile, record.id)
    # Staff may have copied in the words of whoever complained, or reported the release.
    personal = facts_of(tx, file.source).personal if file.source else Personal()
    # One that has since been taken out of the case may be named in it all the same.
    ever = [line.details["complaint"] for line in entries.read(tx, file.id, "complaint_attached")]
    its = sa.select(Complaint).join(Complaint.record).where(Record.reference.in_(ever))
    for complaint in tx.session.scalars(its):
        personal.add(complaint.name, complaint.phone, complaint.email)
        personal.homes |= _under_pin(tx, complaint.id)
    for party in filter(None, (file.violator, file.owner)):
        personal.add(party.phone, party.email)
    context = {"file": file, "standing": standing_of(tx, file), "events": items_of(tx, file)}
    return ExportFacts("case", context, personal)


def _permit(tx: Transaction, record: Record) -> ExportFacts:
    file, personal = tx.session.get_one(PermitFile, record.id), Personal()
    personal.add(file.applicant_email, file.applicant_phone, file.owner_email)
    for party in filter(None, (file.applicant, file.owner)):
        personal.add(party.phone, party.email)
    standing = permits.standing_of(tx, file)
    context = {"file": file, "standing": standing, "events": items_of(tx, file)}
    return ExportFacts("permit", context, personal)


def _complaint(tx: Transaction, record: Record) -> ExportFacts:
    complaint = tx.session.get_one(Complaint, record.id)
    personal = Personal(homes=_under_pin(tx, record.id))
    personal.add(complaint.name, complaint.phone, complaint.email)
    return ExportFacts(personal=personal)


def _reporters(tx: Transaction, releases: list[Release]) -> Personal:
    personal = Personal()
    for release in dict.fromkeys(releases):
        personal.add(release.reporter_name, release.reporter_phone, release.reporter_email)
        personal.add(release.sender, *(each.address for each in release.correspondents))
        personal.homes |= _under_pin(tx, release.id)
        personal.add(*_people_in_log(release))
        # The person responsible is named in public. Any other signer may be the reporter.
        personal.add(
            *({each.signed_by for each in release.every_confirmation} - {release.party_name})
        )
        for line in entries.read(tx, release.id):
            personal.learn_from(line.details)
    return personal


def _people_in_log(release: Release) -> list[str]:
    """A public copy prints no unread column, but a description may name the same caller."""
    rows = release.origin.rows if release.is_imported and release.origin else []
    cells = (cell for row in rows for cell in row["unread"].items())
    return [text for heading, text in cells if _NAMES_A_PERSON.search(heading) and len(text) < 60]


def _under_pin(tx: Transaction, record_id: int) -> set[str]:
    """An address that only the pin gave is where the phone was, and people report from home."""
    place = tx.session.get(Place, record_id)
    return {place.address} if place and place.basis is PlaceBasis.NEAREST else set()


_KINDS: dict[str, Callable[[Transaction, Record], ExportFacts]] = {
    "release": _release,
    "facility": _facility,
    CASE: _case,
    WETLANDS_CASE: _case,
    COMPLAINT: _complaint,
    permits.PERMIT: _permit,
}
