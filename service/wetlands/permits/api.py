"""The permits API."""

import sqlalchemy as sa
from flask import url_for

from service.enforcement.event_log.api import Listing, add_event_routes, page_of
from service.enforcement.event_log.event_schemas import EventSchema
from service.enforcement.event_log.schemas import AsOfSchema
from service.places.shapes.measuring import get_ready
from service.toolkit.web import current_installation
from service.toolkit.web.access import COMMISSION, STAFF, actor, allow
from service.toolkit.web.openapi import LOCATION, NEXT_PAGE, ApiBlueprint
from service.toolkit.web.schemas import API_PREFIX, IdempotencySchema, Json, once_for
from service.wetlands.permits.actions import FILINGS, FilingParticulars, file_application
from service.wetlands.permits.api_output import describe, describe_in_full
from service.wetlands.permits.lookup import PERMIT, permit_or_404
from service.wetlands.permits.models import PermitFile
from service.wetlands.permits.schemas import (
    NewPermitSchema,
    PermitInFullSchema,
    PermitListingSchema,
    PermitSchema,
)
from service.wetlands.permits.search import naming, on_parcel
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
    kind, parcels = given.pop("kind"), tuple(given.pop("parcels"))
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
    with current_installation().reading() as tx:
        return page_of(tx, _matching(asked).order_by(PermitFile.id.desc()), asked, describe)


def _matching(asked: Json) -> sa.Select[PermitFile]:
    query = sa.select(PermitFile).filter_by(
        **{name: asked[name] for name in ("kind", "stage", "needs_action") if name in asked}
    )
    if party := asked.get("party"):
        query = query.where(naming(party))
    if parcel := asked.get("parcel"):
        query = query.where(on_parcel(parcel))
    if concerns := asked.get("concerns"):
        query = query.where(sa.func.upper(PermitFile.concerns) == concerns.upper())
    return query


@blueprint.get("/<reference>")
@allow(*STAFF)
@blueprint.arguments(AsOfSchema, location="query")
@blueprint.response(200, PermitInFullSchema)
def get_permit(asked: Json, reference: str) -> Json:
    """Read one filing, as it stands on a day"""
    with current_installation().reading() as tx:
        return describe_in_full(tx, permit_or_404(tx, reference), asked.get("as_of"))


add_event_routes(
    blueprint, FILINGS, EventSchema(PERMIT, EVENTS), PermitInFullSchema, describe_in_full
)
