"""The cases API."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import get_args

from flask import url_for
from sqlalchemy.orm import selectinload

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal.records import TOWN_REFERENCE, find_record
from service.core.obligations.ledger import obligations_of
from service.core.obligations.models import Obligation
from service.enforcement.cases.actions import CASES, CaseParticulars, open_case
from service.enforcement.cases.bylaws import CASE, CASEWORKERS, require_worker
from service.enforcement.cases.lookup import case_or_404, search, standing_of
from service.enforcement.cases.models import CaseFile, Origin
from service.enforcement.cases.schemas import (
    CaseInFullSchema,
    CaseListingSchema,
    CaseSchema,
    NewCaseSchema,
)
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
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, actor, allow
from service.toolkit.web.schemas import (
    API_PREFIX,
    LOCATION,
    NEXT_PAGE,
    ApiBlueprint,
    IdempotencySchema,
    Json,
    once_for,
)
from workflows.enforcement.balance_and_interest import CaseAccount, Part
from workflows.enforcement.cost_recovery import Bill
from workflows.enforcement.events import EVENTS, FineServed, TicketDelivered
from workflows.enforcement.fines import DailyFine
from workflows.enforcement.status import CaseStatus
from workflows.money import NOTHING, total

blueprint = ApiBlueprint(
    "cases_api",
    __name__,
    url_prefix=f"{API_PREFIX}/cases",
    description="Enforcement cases, under the stormwater and wetlands bylaws",
)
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
    violation, once = given["violation"], once_for(headers)
    require_worker(violation)
    particulars = CaseParticulars(
        location=given["location"],
        description=given.get("description") or "",
        violator=given["party"],
        owner=given.get("owner"),
    )
    with current_installation().writing() as tx:
        source = find_record(tx, given["source"].upper()) if given.get("source") else None
        if given.get("source") and (not source or source.reference == TOWN_REFERENCE):
            raise Refusal("case_refusals.no_source", field="source")
        origin = given.get("origin") or _ORIGINS.get(source.kind if source else "", Origin.OTHER)
        try:
            file = open_case(
                tx, violation, particulars, actor(), origin=origin, source=source, once=once
            )
        except Refusal as refusal:
            refusal.field = "party" if refusal.field == "violator" else refusal.field
            raise
        answer = describe_in_full(tx, file)
    return answer, 201, {"Location": url_for(".get_case", reference=answer["reference"])}


@blueprint.get("")
@allow(*STAFF)
@blueprint.arguments(CaseListingSchema, location="query")
@blueprint.response(200, CaseSchema(many=True), headers=NEXT_PAGE)
def list_cases(asked: Json) -> Listing:
    """List cases, newest first

    While there are more, the `Link` header gives the next page.
    """
    query = search(
        party_id=asked.get("party"),
        violation=asked.get("violation", ""),
        state=asked.get("state", ""),
        chapter=asked.get("bylaw"),
    ).options(selectinload(CaseFile.source))
    if "needs_action" in asked:
        query = query.where(CaseFile.needs_action == asked["needs_action"])
    if source := asked.get("source"):
        query = query.where(CaseFile.source.has(reference=source.upper()))
    with current_installation().reading() as tx:
        return page_of(tx, query, asked, describe)


@blueprint.get("/<reference>")
@allow(*STAFF)
@blueprint.arguments(AsOfSchema, location="query")
@blueprint.response(200, CaseInFullSchema)
def get_case(asked: Json, reference: str) -> Json:
    """Read one case, with what is owed on a day"""
    with current_installation().reading() as tx:
        return describe_in_full(tx, case_or_404(tx, reference), asked.get("as_of"))


def describe(tx: Transaction, file: CaseFile, obligations: Iterable[Obligation]) -> Json:
    return {
        **describe_record(tx, file, obligations),
        "violation": file.violation,
        "bylaw": file.violation.chapter,
        "citation": file.citation,
        "location": file.location,
        "description": file.description or None,
        "party": describe_party(file.violator),
        "owner": describe_party(file.owner),
        "source": file.source.reference if file.source else None,
        "origin": file.origin,
        "closed_on": file.closed_on,
    }


def describe_in_full(tx: Transaction, file: CaseFile, as_of: date | None = None) -> Json:
    """The events and obligations are as they are now. The rest is as it stands on that day."""
    standing = standing_of(tx, file, as_of)
    account, balance, charges = standing.account, standing.account.balance, standing.charges
    return {
        **describe(tx, file, obligations_of(tx, file.id)),
        **describe_history(tx, file, standing.flags),
        "as_of": standing.as_of,
        "balance": vars(balance) | {"total": balance.owed - balance.credit},
        "statement": list(_statement(account)),
        "tickets": [_charge(each, standing) for each in standing.tickets],
        "fines": [_charge(each, standing) for each in charges if each.is_fine],
        "criminal_referrals": [_charge(each, standing) for each in charges if each.is_referral],
        "orders": standing.orders,
        "bills": [_bill(each, account) for each in standing.bills],
        "suspended_since": standing.suspension.on if standing.suspension else None,
        "lien_since": standing.lien.on if standing.lien else None,
    }


def _statement(account: CaseAccount) -> Iterator[Json]:
    so_far = NOTHING
    for line in account.lines:
        so_far += line.amount
        applied = None
        if line.kind == "payment":
            applied = {part: line.applied.get(part, NOTHING) for part in get_args(Part)}
            applied["credit"] = -line.amount - total(line.applied.values())
        yield vars(line) | {"total": so_far, "applied": applied}


def _charge(charge: DailyFine, standing: CaseStatus) -> Json:
    return {
        "charge": charge,
        "offenses": [
            {name: value for name, value in vars(each).items() if value is not None}
            for each in charge.offenses
        ],
        "answer_by": charge.answer_by(standing.calendar),
        "delivered_on": charge.log.first_on(TicketDelivered, FineServed),
        "paid_on": standing.account.paid_on.get(charge.entry.number),
    }


def _bill(bill: Bill, account: CaseAccount) -> Json:
    return {
        "events": [work.number for work in bill.works],
        "bill": bill,
        "unpaid": account.unpaid[bill.number] if bill.number else NOTHING,
    }


add_event_routes(
    blueprint,
    CASES,
    EventSchema(CASE, EVENTS),
    CaseInFullSchema,
    describe_in_full,
    description="An order, ticket, fine, suspension or notice of violation needs an "
    "administrator's token, and\nis entered as history, with no signer.",
)
