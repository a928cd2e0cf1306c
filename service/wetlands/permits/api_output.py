"""A filing in the terms of the API's schemas."""

from collections.abc import Iterable
from datetime import date

from service.core.installation import Transaction
from service.core.obligations.ledger import obligations_of
from service.core.obligations.models import Obligation
from service.enforcement.event_log.schemas import describe_history, describe_record
from service.enforcement.parties.models import Party
from service.enforcement.parties.schemas import describe_party
from service.toolkit.web.schemas import Json
from service.wetlands.permits.abutters.status import abutters_of, warnings_of
from service.wetlands.permits.lookup import standing_of
from service.wetlands.permits.models import PermitFile


def describe(tx: Transaction, file: PermitFile, obligations: Iterable[Obligation]) -> Json:
    return {
        **describe_record(tx, file, obligations),
        "kind": file.kind,
        "description": file.description,
        "parcels": file.parcels,
        "location": file.location or None,
        "applicant": _party(file.applicant, email=file.applicant_email, phone=file.applicant_phone),
        "owner": _party(file.owner, email=file.owner_email),
        "fee": _fee_key(tx, file),
        "concerns": file.concerns or None,
        "received_on": file.received_on,
        "stage": file.stage,
        "next_sitting_on": file.next_sitting_on,
    }


def describe_in_full(tx: Transaction, file: PermitFile, as_of: date | None = None) -> Json:
    """Events, obligations and abutters are as they are now. The rest is as it stands that day."""
    standing = standing_of(tx, file, as_of)
    permit, sitting = standing.permit, standing.hearing.next_sitting
    listed = abutters_of(tx, file)
    return {
        **describe(tx, file, obligations_of(tx, file.id)),
        **describe_history(tx, file, standing.flags),
        "as_of": standing.as_of,
        "stage": standing.stage,
        "next_sitting_on": sitting and sitting.event.date,
        "work_may_start": standing.work_may_start,
        "under_appeal": bool(standing.pending_appeals),
        "file_number": standing.file_number or None,
        "decided_on": standing.decision and standing.decision.on,
        "recorded_on": permit and permit.recorded_on,
        "renewed_on": permit and permit.renewed_on,
        "expires_on": permit and permit.expires_on,
        "certified_on": permit and permit.certified_on(),
        "filing_fee": {
            "name": file.fee_name or None,
            "amount": standing.fee,
            "paid": standing.fee_paid,
        },
        "conditions": standing.terms,
        "securities": standing.securities,
        "abutters": [
            {"loc_id": each.loc_id or None, "owner": each.owner, "address": each.address}
            for each in listed
        ],
        "abutter_warnings": warnings_of(tx, file, listed),
    }


def _party(party: Party | None, **with_the_filing: str) -> Json | None:
    described = describe_party(party)
    return described and described | {name: each for name, each in with_the_filing.items() if each}


def _fee_key(tx: Transaction, file: PermitFile) -> str | None:
    schedule = tx.town.wetlands.fees if tx.town.wetlands else {}
    its = (file.kind, file.fee_name)
    return next((key for key, line in schedule.items() if (line.kind, line.name) == its), None)
