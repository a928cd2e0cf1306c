"""Taking a filing, correcting it, and entering and voiding its events."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import msgspec

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.idempotency import Once
from service.core.journal.records import open_record
from service.enforcement.event_log import storage
from service.enforcement.event_log.record_kind import EventLogKind
from service.enforcement.event_log.storage import Paper
from service.enforcement.parties.matching import Named, party_for, party_from_public
from service.enforcement.parties.models import Party
from service.toolkit.web.access import COMMISSION
from service.wetlands.permits import notifications
from service.wetlands.permits.abutters import drawing_up
from service.wetlands.permits.deadlines import sync_deadlines
from service.wetlands.permits.lookup import (
    PERMIT,
    as_journalled,
    checked_against_file,
    find_permit,
    permit_or_404,
    wetlands_rules,
)
from service.wetlands.permits.models import PermitFile
from service.wetlands.permits.parcel_lookup import parcels_named_in
from workflows.common.event_log import LoggedEvent
from workflows.wetlands.events import DocumentsReceived
from workflows.wetlands.rules import FilingKind


@dataclass(frozen=True, kw_only=True)
class FilingParticulars:
    description: str
    applicant: Named
    #: None where the applicant owns the land.
    owner: Named | None = None
    location: str = ""
    parcels: tuple[str, ...] = ()
    #: The key of a line of the profile's schedule.
    fee: str = ""
    #: For a certificate, the permit's number.
    concerns: str = ""
    #: None for today.
    received_on: date | None = None
    #: Anyone could have typed the names, so they must lead to nothing that is on file.
    is_from_public: bool = False
    #: None where no box was offered.
    wants_texts: bool | None = None


def file_application(
    tx: Transaction,
    kind: FilingKind,
    particulars: FilingParticulars,
    actor: str,
    *,
    papers: Sequence[Paper] = (),
    once: Once | None = None,
) -> PermitFile:
    if once and (earlier := once.earlier_record_id(tx)):
        return tx.session.get_one(PermitFile, earlier)
    stored_rules = msgspec.to_builtins(wetlands_rules(tx).procedure)
    record = open_record(tx, PERMIT, "W")
    file = PermitFile(id=record.id, record=record, kind=kind, stored_rules=stored_rules)
    _set_fee(tx, file, particulars.fee)
    file.wants_texts = particulars.wants_texts
    said = _fill_in(tx, file, particulars) | {"wants_texts": file.wants_texts}
    entries.append(tx, file.id, "application_filed", actor, kind=kind, **said)
    if file.concerns_id:
        entries.append(tx, file.concerns_id, "certificate_requested", actor, filing=file.reference)
    drawing_up.draw_up(tx, file, actor)
    if papers:
        description = tx.phrase("parts", "first_papers")
        plans = DocumentsReceived(on=file.received_on, description=description)
        storage.store_entry(tx, file.id, LoggedEvent(1, plans), actor, papers)
    sync_deadlines(tx, file)
    notifications.on_filed(tx, file)
    if once:
        once.remember(tx, file.id)
    return file


def correct_application(
    tx: Transaction, file: PermitFile, particulars: FilingParticulars, actor: str
) -> bool:
    """False if nothing differed."""
    was, concerned_id = as_journalled(file), file.concerns_id
    if particulars.fee:
        _set_fee(tx, file, particulars.fee)
    received_on = particulars.received_on or file.received_on
    now = _fill_in(tx, file, replace(particulars, received_on=received_on))
    if changes := {key: [was[key], now[key]] for key in now if now[key] != was[key]}:
        entries.append(tx, file.id, "application_corrected", actor, changes=changes)
    if "parcels" in changes:
        drawing_up.draw_up(tx, file, actor)
    if concerned_id and concerned_id != file.concerns_id:
        sync_deadlines(tx, tx.session.get_one(PermitFile, concerned_id))
    sync_deadlines(tx, file)
    return bool(changes)


def _set_fee(tx: Transaction, file: PermitFile, key: str) -> None:
    """Where the schedule has several lines for the kind, and none is chosen, staff set the fee."""
    lines = {name: fee for name, fee in wetlands_rules(tx).fees.items() if fee.kind is file.kind}
    if key and key not in lines:
        raise Refusal("filing_refusals.no_such_fee", key=key, kind=file.kind, field="fee")
    fee = lines[key] if key else next(iter(lines.values())) if len(lines) == 1 else None
    file.fee_name, file.fee = (fee.name, str(fee.amount)) if fee else ("", None)


def _fill_in(tx: Transaction, file: PermitFile, particulars: FilingParticulars) -> dict[str, str]:
    received_on = particulars.received_on or tx.today
    storage.check_day(tx, received_on, "received_on")
    if particulars.concerns and file.kind is not FilingKind.CERTIFICATE:
        raise Refusal("filing_refusals.not_a_certificate", field="concerns")
    concerned = find_permit(tx, particulars.concerns) if particulars.concerns else None
    if concerned and concerned.kind is not FilingKind.PERMIT:
        raise Refusal("filing_refusals.not_a_permit", file=concerned, field="concerns")
    applicant, owner = particulars.applicant, particulars.owner
    party = _party(tx, file, particulars, applicant, "applicant")
    other = _party(tx, file, particulars, owner, "owner") if owner else None
    file.applicant, file.owner = party, other
    file.applicant_email, file.applicant_phone = applicant.email, applicant.phone
    file.owner_email = owner.email if owner else ""
    file.description, file.location = particulars.description, particulars.location
    parcels = particulars.parcels or parcels_named_in(tx, particulars.location)
    file.parcels, file.received_on = list(dict.fromkeys(parcels)), received_on
    file.concerns, file.concerns_id = particulars.concerns, concerned.id if concerned else None
    tx.session.add(file)
    tx.session.flush()
    return as_journalled(file)


def _party(
    tx: Transaction, file: PermitFile, particulars: FilingParticulars, named: Named, field: str
) -> Party:
    if particulars.is_from_public:
        return party_from_public(tx, named)
    # To leave a name as it stands, while correcting something else, is not to choose it.
    if named.id and named.id in (file.applicant_id, file.owner_id):
        return tx.session.get_one(Party, named.id)
    return party_for(tx, replace(named, phone="", email=""), field)


FILINGS = EventLogKind(
    workers=COMMISSION,
    find=permit_or_404,
    find_to_change=permit_or_404,
    checked=checked_against_file,
    sync_deadlines=sync_deadlines,
    on_entered=notifications.on_entered,
    on_voided=notifications.correct,
)
enter_event, void_event = FILINGS.enter_event, FILINGS.void_event
