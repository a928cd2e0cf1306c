"""The releases API. `service.releases.search` adds the list."""

from datetime import datetime

from flask import url_for

from service.core.installation import Transaction
from service.core.issued import comparing
from service.core.journal.idempotency import Once
from service.core.obligations.ledger import obligations_of
from service.core.obligations.models import Obligation
from service.places.drains.tracing import look_ahead
from service.places.locating import Place, place_of
from service.releases.complainants import is_withheld, may_know_complainants
from service.releases.confirmations import Statement, confirm
from service.releases.intake import Report, report_release
from service.releases.lookup import kept_on_site_until, live_among, release_or_404
from service.releases.models import Release
from service.releases.reporter_messages import receipt_context
from service.releases.schemas import ReleaseWithNoticesSchema, ReportSchema, StatementSchema
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, RESPONDERS, STAFF, actor, allow
from service.toolkit.web.forms import new_nonce
from service.toolkit.web.schemas import (
    API_PREFIX,
    LOCATION,
    ApiBlueprint,
    IdempotencySchema,
    Json,
    describe_obligations,
    once_for,
)
from workflows.conversation.updates import how_much
from workflows.releases.duties import CONFIRMATION, RETENTION
from workflows.releases.old_logs.dates import as_given

blueprint = ApiBlueprint(
    "releases",
    __name__,
    url_prefix=f"{API_PREFIX}/releases",
    description="Releases, and what they set off",
)
#: `vars` lacks a column that was never set on a new row.
_MILESTONES = ("no_release_at", "contained_at", "cleaned_up_at", "closed_at", "disposed_at")
_NOT_IMPORTED: Json = {"imported": False, "origin": None}


@blueprint.post("")
@allow(*RESPONDERS)
@blueprint.arguments(ReportSchema())
@blueprint.arguments(IdempotencySchema(), location="headers")
@blueprint.response(201, ReleaseWithNoticesSchema, headers=LOCATION)
def create_release(report: Report, headers: Json) -> tuple[Json, int, dict[str, str]]:
    """Report a release"""
    # Without the caller's key it has one of its own, since a lost connection repeats the write.
    once = once_for(headers) or Once.of("api", new_nonce())
    look_ahead(current_installation(), report.location, report.description)
    answer = current_installation().write(
        lambda tx: _in_full(tx, report_release(tx, report, actor(), once))
    )
    return answer, 201, {"Location": url_for(".get_release", reference=answer["reference"])}


@blueprint.get("/<reference>")
@allow(*STAFF)
@blueprint.response(200, ReleaseWithNoticesSchema)
def get_release(reference: str) -> Json:
    """Read one release"""
    with current_installation().reading() as tx:
        return _in_full(tx, release_or_404(tx, reference))


@blueprint.post("/<reference>/confirmation")
@allow(*DESK)
@blueprint.arguments(StatementSchema)
@blueprint.arguments(IdempotencySchema, location="headers")
@blueprint.response(201, ReleaseWithNoticesSchema)
def create_confirmation(statement: Statement, headers: Json, reference: str) -> Json:
    """Give the written confirmation"""
    once = once_for(headers)
    with current_installation().writing() as tx:
        release = release_or_404(tx, reference)
        if not (once and once.earlier_record_id(tx)):
            confirm(tx, release, statement, "api", actor())
            if once:
                once.remember(tx, release.id)
        return _in_full(tx, release)


def _in_full(tx: Transaction, release: Release) -> Json:
    if release.is_imported:
        nothing: Json = {"notices": [], "advice": "", "flags": []}
        return describe(tx, release, [], place_of(tx, release.id)) | nothing
    obligations = obligations_of(tx, release.id)
    context = receipt_context(tx, release, obligations)
    advice = " ".join(tx.render("messages/receipt/advice.txt", **context).split())
    described = describe(tx, release, obligations, place_of(tx, release.id))
    papers = comparing.outdated(tx, release.id) if release.has_papers else []
    flags = [
        {"code": "paper_outdated", "message": p.words, "needs_action": p.needs_action}
        for p in papers
    ]
    return described | {"notices": context["delivery_statuses"], "advice": advice, "flags": flags}


def describe(
    tx: Transaction, release: Release, obligations: list[Obligation], place: Place | None
) -> Json:
    confirmation, retention = (live_among(obligations, kind) for kind in (CONFIRMATION, RETENTION))
    reporter = {key: getattr(release, f"reporter_{key}") for key in ("name", "phone", "email")}
    is_hidden = is_withheld(tx, release.id)
    described = vars(release) | {
        "reference": release.reference,
        **{name: getattr(release, name) for name in _MILESTONES},
        "location": release.location or None,
        "latitude": place and place.latitude,
        "longitude": place and place.longitude,
        "amount": (release.amount and how_much(release.amount, release.gallons, release.pounds))
        or None,
        "hazard": release.claim,
        "facility": {"name": release.facility_name or None, "type": release.facility_type},
        "facility_id": release.facility_id,
        "reporter": {
            **{key: None if is_hidden else value or None for key, value in reporter.items()},
            "responsible": release.reporter_responsible,
        },
        "confirmation": release.confirmations[-1] if release.confirmations else None,
        "confirmation_due": confirmation and confirmation.due_on,
        "retain_until": retention and retention.due_on,
        "obligations": describe_obligations(tx, obligations),
    }
    return described | (_as_imported(tx, release) if release.is_imported else _NOT_IMPORTED)


def _as_imported(tx: Transaction, release: Release) -> Json:
    origin = release.origin
    assert origin
    given = as_given(release.notified_at, tx.town.zone)
    at = release.notified_at.replace(microsecond=0) if given else None
    return {
        "imported": True,
        "origin": {
            "file": origin.log.filename,
            "imported_at": origin.log.imported_at,
            "old_number": origin.old_number or None,
            "has_time": isinstance(given, datetime),
            "rows": origin.rows if may_know_complainants() else None,
        },
        "notified_at": at,
        "received_at": at or origin.log.imported_at,
        "retain_until": kept_on_site_until(tx.town, release),
    }
