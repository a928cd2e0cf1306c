"""The permits API."""

from collections.abc import Iterable
from datetime import date

import sqlalchemy as sa
from flask import url_for

from service.core.installation import Transaction
from service.core.obligations.ledger import obligations_of
from service.core.obligations.models import Obligation
from service.enforcement.event_log.api import (
    AsOfSchema,
    Listing,
    add_event_routes,
    describe_history,
    describe_record,
    page_of,
)
from service.enforcement.event_log.event_schemas import EventSchema
from service.enforcement.parties.forms import describe_party
from service.enforcement.parties.models import Party
from service.places.shapes.measuring import get_ready, lots
from service.toolkit.web import current_installation
from service.toolkit.web.access import COMMISSION, STAFF, actor, allow
from service.toolkit.web.schemas import (
    API_PREFIX,
    LOCATION,
    NEXT_PAGE,
    ApiBlueprint,
    IdempotencySchema,
    Json,
    once_for,
)
from service.wetlands.permits.abutters.drawing_up import abutters_of, warnings_of
from service.wetlands.permits.actions import FILINGS, FilingParticulars, file_application
from service.wetlands.permits.lookup import PERMIT, naming, on_parcel, permit_or_404, standing_of
from service.wetlands.permits.models import PermitFile
from service.wetlands.permits.parcel_lookup import loc_id_of
from service.wetlands.permits.schemas import (
    NewPermitSchema,
    PermitInFullSchema,
    PermitListingSchema,
    PermitSchema,
)
from workflows.wetlands.events import EVENTS

blueprint = ApiBlueprint(
    "permits_api",
    __name__,
    url_prefix=f"{API_PREFIX}/permits",
    description="Wetlands permits, determinations and certificates of compliance",
)


@blueprint.post("")
@allow(*COMMISSION)
@blueprint.arguments(NewPermitSchema)
@blueprint.arguments(IdempotencySchema, location="headers")
@blueprint.response(201, PermitInFullSchema, headers=LOCATION)
def create_permit(given: Json, headers: Json) -> tuple[Json, int, dict[str, str]]:
    """File an application, or a request for a determination or a certificate"""
    kind, named = given.pop("kind"), given.pop("parcels")
    with current_installation().reading() as tx:
        known = lots(tx, named)
        parcels = tuple(name if name in known else loc_id_of(tx, name) or name for name in named)
    particulars = FilingParticulars(parcels=parcels, **{k: v for k, v in given.items() if v})
    get_ready(current_installation())
    with current_installation().writing() as tx:
        file = file_application(tx, kind, particulars, actor(), once=once_for(headers))
        answer = describe_in_full(tx, file)
    return answer, 201, {"Location": url_for(".get_permit", reference=answer["reference"])}


@blueprint.get("")
@allow(*STAFF)
@blueprint.arguments(PermitListingSchema, location="query")
@blueprint.response(200, PermitSchema(many=True), headers=NEXT_PAGE)
def list_permits(asked: Json) -> Listing:
    """List filings, newest first

    While there are more, the `Link` header gives the next page.
    """
    exact = {name: asked[name] for name in ("kind", "stage", "needs_action") if name in asked}
    query = sa.select(PermitFile).filter_by(**exact).order_by(PermitFile.id.desc())
    if party := asked.get("party"):
        query = query.where(naming(party))
    if concerns := asked.get("concerns"):
        query = query.where(sa.func.upper(PermitFile.concerns) == concerns.upper())
    with current_installation().reading() as tx:
        if parcel := asked.get("parcel"):
            query = query.where(on_parcel(parcel) | on_parcel(loc_id_of(tx, parcel) or parcel))
        return page_of(tx, query, asked, describe)


@blueprint.get("/<reference>")
@allow(*STAFF)
@blueprint.arguments(AsOfSchema, location="query")
@blueprint.response(200, PermitInFullSchema)
def get_permit(asked: Json, reference: str) -> Json:
    """Read one filing, as it stands on a day"""
    with current_installation().reading() as tx:
        return describe_in_full(tx, permit_or_404(tx, reference), asked.get("as_of"))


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


add_event_routes(
    blueprint, FILINGS, EventSchema(PERMIT, EVENTS), PermitInFullSchema, describe_in_full
)
