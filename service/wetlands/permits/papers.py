"""Which paper each event has, and the facts from which it is drawn up."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from service.core.installation import Transaction
from service.enforcement.event_log import storage
from service.enforcement.event_log.papers import ListedPaper, Printable, draw_up, list_papers
from service.wetlands.permits.lookup import (
    standing_at,
    standing_of,
    wetlands_rules,
)
from service.wetlands.permits.models import AbutterList, PermitFile
from service.wetlands.permits.published import as_published
from workflows.common.event_log import Event, LoggedEvent
from workflows.wetlands import appeals, events
from workflows.wetlands.notices import publish_by
from workflows.wetlands.sittings import in_place_of
from workflows.wetlands.status import FilingStatus

#: Each names a template in templates/documents/permits. These are signed, and so are frozen.
DECIDED: dict[type[Event], str] = {
    events.PermitIssued: "permit",
    events.PermitDenied: "denial",
    events.DeterminationIssued: "determination",
    events.PermitRenewed: "renewal",
    events.RenewalDenied: "renewal_denial",
    events.PermitModified: "modification",
    events.PermitRevoked: "revocation",
    events.SecurityReleased: "security_release",
    events.CertificateIssued: "certificate",
    events.CertificateDenied: "certificate_denial",
}
#: These are mailed after they are entered, so they follow a corrected name or address.
NOTICES: dict[type[Event], str] = {
    events.HearingScheduled: "hearing_notice",
    events.HearingContinued: "continuance",
    events.ReviewNoticed: "review_notice",
}
PAPERS = DECIDED | NOTICES
ADVERTISED = (events.HearingScheduled, events.ReviewNoticed)


@dataclass(frozen=True)
class Advertisement:
    """The legal notice, as the newspaper is to set it."""

    entry: LoggedEvent[events.Sitting]
    text: str
    publish_by: date
    published_on: date | None


def papers_of(tx: Transaction, file: PermitFile) -> list[ListedPaper]:
    return list_papers(tx, file, PAPERS, "permit_papers")


def title_of(tx: Transaction, file: PermitFile, event: Event) -> str:
    return tx.phrase("permit_papers", PAPERS[type(event)], event=event, file=file)


def is_history(tx: Transaction, file: PermitFile, entry: LoggedEvent[Event]) -> bool:
    return storage.is_history(tx, file.id, entry)


def is_off(standing: FilingStatus, entry: LoggedEvent[Any]) -> bool:
    """Whether it set a sitting that has since been moved or called off."""
    return isinstance(entry.event, events.Sitting) and in_place_of(standing.log, entry) != entry


def paper_for(
    tx: Transaction, file: PermitFile, entry: LoggedEvent[Event], *, is_draft: bool = False
) -> Printable:
    standing, event = standing_at(tx, file, entry), entry.event
    is_decided = type(event) in DECIDED
    return _draw_up(
        tx,
        file,
        PAPERS[type(event)],
        "to-sign" if is_draft else entry.number,
        standing if is_decided else standing_of(tx, file),
        title=title_of(tx, file, event),
        entry=entry,
        event=event,
        is_draft=is_draft,
        is_history=is_decided and not is_draft and is_history(tx, file, entry),
        granted=standing.granted,
        appeal_by=appeals.appeal_days(standing.application, standing.calendar, entry),
        security=next((each for each in standing.securities if entry in each.releases), None),
        requested=standing.log.first(events.RenewalRequested),
        review=standing.log.last(events.ReviewNoticed),
        heard=standing.log.last(events.ReviewHeard),
        advertisement=advertisement(tx, file, standing_of(tx, file), entry),
    )


def paper_to_issue(
    tx: Transaction, file: PermitFile, entry: LoggedEvent[Event]
) -> Printable | None:
    is_issued = type(entry.event) in DECIDED and tx.town.wetlands
    return paper_for(tx, file, entry) if is_issued else None


def advertisement(
    tx: Transaction, file: PermitFile, standing: FilingStatus, entry: LoggedEvent[Any]
) -> Advertisement | None:
    if not isinstance(entry.event, ADVERTISED):
        return None
    facts = _facts(tx, file, standing) | {"published": as_published(file)}
    text = tx.render("documents/permits/legal_notice.txt", event=entry.event, **facts)
    last_day = publish_by(entry.event.date, file.rules, standing.calendar)
    return Advertisement(entry, text, last_day, standing.hearing.published_on(entry))


def for_newspaper(tx: Transaction, file: PermitFile, entry: LoggedEvent[Event]) -> Printable | None:
    standing = standing_of(tx, file)
    if not (notice := advertisement(tx, file, standing, entry)):
        return None
    return _draw_up(
        tx, file, "newspaper", entry.number, standing, entry=entry, advertisement=notice
    )


def extension_form(tx: Transaction, file: PermitFile) -> Printable:
    return _draw_up(tx, file, "extension", "form", standing_of(tx, file), entry=None)


def _draw_up(
    tx: Transaction, file: PermitFile, name: str, which: object, status: FilingStatus, **more: Any
) -> Printable:
    usual = {"is_draft": False, "is_history": False, "granted": status}
    entry = more["entry"]
    usual["is_off"] = bool(entry) and not more.get("is_draft") and is_off(status, entry)
    return draw_up(tx, file, f"permits/{name}", which, **_facts(tx, file, status) | usual | more)


def _facts(tx: Transaction, file: PermitFile, standing: FilingStatus) -> dict[str, Any]:
    mapped = tx.session.get(AbutterList, file.concerns_id or file.id)
    return {
        "file": file,
        "rules": file.rules,
        "wetlands": wetlands_rules(tx),
        "standing": standing,
        "map_and_lot": {lot["loc_id"]: lot["label"] for lot in mapped.lots} if mapped else {},
    }
