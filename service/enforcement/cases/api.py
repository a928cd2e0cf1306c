"""The cases API."""

import sqlalchemy as sa
from flask import abort, g, url_for
from sqlalchemy.orm import selectinload

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal.models import Record
from service.core.journal.records import TOWN_REFERENCE, find_record
from service.enforcement.cases.actions import CaseParticulars, enter_event, open_case, void_event
from service.enforcement.cases.api_output import describe, describe_in_full
from service.enforcement.cases.bylaws import CASE
from service.enforcement.cases.lookup import case_or_404
from service.enforcement.cases.models import CaseFile, Origin
from service.enforcement.cases.roles import CASEWORKERS, require_worker
from service.enforcement.cases.schemas import (
    CaseInFullSchema,
    CaseListingSchema,
    CaseSchema,
    NewCaseSchema,
)
from service.enforcement.cases.search import STATES, naming
from service.enforcement.event_log.api_lists import Listing, page_of
from service.enforcement.event_log.event_schemas import EventSchema
from service.enforcement.event_log.schemas import AsOfSchema, VoidingSchema
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, Role, actor, allow
from service.toolkit.web.openapi import LOCATION, NEXT_PAGE, ApiBlueprint
from service.toolkit.web.schemas import API_PREFIX, IdempotencySchema, Json, once_for
from workflows.common.event_log import Event
from workflows.enforcement.events import EVENTS

blueprint = ApiBlueprint(
    "cases_api",
    __name__,
    url_prefix=f"{API_PREFIX}/cases",
    description="Enforcement cases, under the stormwater and wetlands bylaws",
)
_EVENT = EventSchema(CASE, EVENTS)
_ORIGINS = {"release": Origin.RELEASE, "complaint": Origin.COMPLAINT}


@blueprint.post("")
@allow(*CASEWORKERS)
@blueprint.arguments(NewCaseSchema)
@blueprint.arguments(IdempotencySchema, location="headers")
@blueprint.response(201, CaseInFullSchema, headers=LOCATION)
def create_case(given: Json, headers: Json) -> tuple[Json, int, dict[str, str]]:
    """Open a case

    The violation decides the bylaw. A `dpw` token changes only stormwater cases, and a
    `conservation` token only wetlands cases.
    """
    require_worker(given["violation"])
    particulars = CaseParticulars(
        location=given["location"],
        description=given.get("description") or "",
        violator=given["party"],
        owner=given.get("owner"),
    )
    with current_installation().writing() as tx:
        source = _source(tx, given["source"]) if given.get("source") else None
        origin = given.get("origin") or _ORIGINS.get(source.kind if source else "", Origin.OTHER)
        try:
            file = open_case(
                tx,
                given["violation"],
                particulars,
                actor(),
                origin=origin,
                source=source,
                once=once_for(headers),
            )
        except Refusal as refusal:
            refusal.field = "party" if refusal.field == "violator" else refusal.field
            raise
        answer = describe_in_full(tx, file)
    return answer, 201, {"Location": url_for(".get_case", reference=answer["reference"])}


def _source(tx: Transaction, reference: str) -> Record:
    record = find_record(tx, reference.upper())
    if not record or record.reference == TOWN_REFERENCE:
        raise Refusal("No record has that reference.", field="source")
    return record


@blueprint.get("")
@allow(*STAFF)
@blueprint.arguments(CaseListingSchema, location="query")
@blueprint.response(200, CaseSchema(many=True), headers=NEXT_PAGE)
def list_cases(asked: Json) -> Listing:
    """List cases, newest first

    While there are more, the `Link` header gives the next page.
    """
    query = _matching(asked).order_by(CaseFile.id.desc()).options(selectinload(CaseFile.source))
    with current_installation().reading() as tx:
        return page_of(tx, query, asked, describe)


def _matching(asked: Json) -> sa.Select[CaseFile]:
    query = sa.select(CaseFile).filter_by(
        **{name: asked[name] for name in ("violation", "needs_action") if name in asked}
    )
    if chapter := asked.get("bylaw"):
        query = query.where(CaseFile.violation.in_(chapter.violations))
    if state := asked.get("state"):
        query = query.where(STATES[state])
    if party := asked.get("party"):
        query = query.where(naming(party))
    if source := asked.get("source"):
        query = query.where(CaseFile.source.has(reference=source.upper()))
    return query


@blueprint.get("/<reference>")
@allow(*STAFF)
@blueprint.arguments(AsOfSchema, location="query")
@blueprint.response(200, CaseInFullSchema)
def get_case(asked: Json, reference: str) -> Json:
    """Read one case, with what is owed on a day"""
    with current_installation().reading() as tx:
        return describe_in_full(tx, case_or_404(tx, reference), asked.get("as_of"))


@blueprint.post("/<reference>/events")
@allow(*CASEWORKERS)
@blueprint.doc(requestBody=_EVENT.request_body)
@blueprint.arguments(_EVENT)
@blueprint.arguments(IdempotencySchema, location="headers")
@blueprint.response(201, CaseInFullSchema)
def create_event(event: Event, headers: Json, reference: str) -> Json:
    """Enter an event

    An order, ticket, fine, suspension or notice of violation needs an administrator's token, and
    is entered as history, with no signer.
    """
    if event.is_signed and g.role != Role.ADMIN:
        abort(
            403,
            f"A token cannot sign {event.name()}. Someone with the authority signs it on the "
            "case's page, or an administrator's token enters it as history.",
        )
    with current_installation().writing() as tx:
        file = case_or_404(tx, reference)
        require_worker(file.violation)
        enter_event(tx, file, event, actor(), once=once_for(headers))
        return describe_in_full(tx, file)


@blueprint.post("/<reference>/events/<int:number>/void")
@allow(*CASEWORKERS)
@blueprint.arguments(VoidingSchema)
@blueprint.arguments(IdempotencySchema, location="headers")
@blueprint.response(201, CaseInFullSchema)
def create_voiding(given: Json, headers: Json, reference: str, number: int) -> Json:
    """Void an event, and recompute all that followed from it"""
    with current_installation().writing() as tx:
        file = case_or_404(tx, reference)
        require_worker(file.violation)
        void_event(tx, file, number, given["reason"], actor(), once=once_for(headers))
        return describe_in_full(tx, file)
