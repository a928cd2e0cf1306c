"""Taking back someone's word that an agency was called, or that a body was reached by radio."""

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.releases import closing
from service.releases.agency_calls import agencies_of
from service.releases.alerts import sending
from service.releases.alerts.models import Alert
from service.releases.deadlines import sync_afresh
from service.releases.lookup import releases_under
from service.releases.models import AgencyCall, Release
from workflows.releases.duties import AGENCY_CALL, IMMEDIATE_NOTICE

RADIO = "radio"


def calls_recorded(tx: Transaction, release: Release) -> list[tuple[AgencyCall, str]]:
    """Each with its agency's name. One that was sent twice is listed once."""
    return [
        (row, _name(tx, release, row))
        for row in {_said(r): r for r in release.agency_calls}.values()
    ]


def _said(row: AgencyCall) -> tuple[object, ...]:
    return (
        row.agency,
        row.note,
        row.recorded_by,
        row.was_made and row.at.replace(second=0, microsecond=0),
    )


def _name(tx: Transaction, release: Release, row: AgencyCall) -> str:
    agency = (tx.town.agencies | agencies_of(tx, release)).get(row.agency)
    return agency.name if agency else row.agency


def withdraw_call(tx: Transaction, release: Release, which: str, reason: str, actor: str) -> None:
    """What was recorded of that agency before stands again."""
    if not (row := next((each for each in release.agency_calls if str(each.id) == which), None)):
        raise Refusal("taking_back.gone")
    for each in release.agency_calls:
        if _said(each) == _said(row):
            each.withdrawn_at = tx.now
    tx.session.flush()
    tx.session.expire(release, ["agency_calls"])
    said = {"agency": _name(tx, release, row), "was_made": row.was_made, "reason": reason}
    entries.append(tx, release.id, "agency_call_withdrawn", actor, **said)
    sync_afresh(tx, release, AGENCY_CALL, row.agency)


def withdraw_acknowledgement(
    tx: Transaction, alert: Alert, body: str, reason: str, actor: str
) -> bool:
    """Only one that someone entered for the body. Returns whether the paging goes on."""
    page = alert.page_of(body)
    if not page or page.acknowledged_via != RADIO:
        raise Refusal("taking_back.gone")
    page.acknowledged_at = page.acknowledged_by = page.acknowledged_via = None
    page.is_awaited = page.must_acknowledge and not alert.ended_at
    page.escalate_at = tx.now if page.is_awaited else None
    entries.append(tx, alert.id, "acknowledgement_withdrawn", actor, body=body, reason=reason)
    sending.arm(tx, alert)
    for release in releases_under(tx, alert.id):
        if not release.disposed_at:
            with closing.kept_true(tx, release):
                sync_afresh(tx, release, IMMEDIATE_NOTICE, body)
    return page.is_awaited and tx.now - alert.briefing.news_at <= sending.WORTH_WAKING_FOR
