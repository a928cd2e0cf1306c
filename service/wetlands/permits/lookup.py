"""Finding and searching filings, and working out how they stand."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

import sqlalchemy as sa
from flask import abort

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.issued import comparing
from service.core.journal import entries
from service.core.journal.models import Record
from service.core.journal.records import find_by_reference
from service.core.obligations.ledger import UNSETTLED, calendar_of
from service.core.obligations.models import Obligation
from service.enforcement.event_log import storage
from service.enforcement.event_log.history import FileHistory
from service.enforcement.event_log.models import StoredEvent
from service.enforcement.parties.matching import as_one_line
from service.enforcement.parties.models import Party
from service.places.shapes.measuring import find_lots
from service.toolkit.web import current_installation
from service.wetlands.permits.models import PermitFile
from service.wetlands.permits.parcel_lookup import is_other_land, parcels_named_in
from workflows.common.changed_facts import Facts
from workflows.common.event_log import Event, Log, LoggedEvent
from workflows.wetlands import events
from workflows.wetlands.application import Application
from workflows.wetlands.checks import check_entry
from workflows.wetlands.events import EVENTS, FileNumberAssigned
from workflows.wetlands.notices import sitting_in
from workflows.wetlands.rules import WetlandsRules
from workflows.wetlands.status import PENDING, FilingStage, FilingStatus

PERMIT = "permit"
SENT = "applicant_sent"


def wetlands_rules(tx: Transaction) -> WetlandsRules:
    if not tx.town.wetlands:
        raise Refusal("filing_refusals.no_wetlands")
    return tx.town.wetlands


def require_wetlands(why: str | None = None) -> None:
    """For a page that a town without the bylaw does not have."""
    if not current_installation().town.wetlands:
        abort(404, why)


def find_permit(tx: Transaction, reference: str) -> PermitFile | None:
    return find_by_reference(tx, PermitFile, reference)


def permit_or_404(tx: Transaction, reference: str) -> PermitFile:
    return find_permit(tx, reference) or abort(404, say("filing_refusals.not_found"))


def requests_for_certificate(tx: Transaction, file: PermitFile) -> list[PermitFile]:
    query = sa.select(PermitFile).filter_by(concerns_id=file.id).order_by(PermitFile.id)
    return list(tx.session.scalars(query))


def as_journalled(file: PermitFile) -> dict[str, str]:
    plain = ("description", "location", "concerns", "received_on", "fee")
    reachable = ("applicant_email", "applicant_phone", "owner_email")
    return {name: str(getattr(file, name) or "") for name in (*plain, *reachable)} | {
        "parcels": ", ".join(file.parcels),
        "applicant": as_one_line(file.applicant),
        "owner": as_one_line(file.owner),
    }


def facts_of(tx: Transaction, file: PermitFile, history: FileHistory | None = None) -> Application:
    history = history or FileHistory(tx, file)
    requests = [each.id for each in requests_for_certificate(tx, file)]
    sent = entries.read(tx, file.id, SENT) if history.items else []
    permit = tx.session.get(PermitFile, file.concerns_id) if file.concerns_id else None
    voided = [each.entry for each in history.items if each.voiding]
    facts = Application(
        kind=file.kind,
        received_on=file.received_on,
        rules=file.rules,
        log=history.log,
        fee=None if file.fee is None else Decimal(file.fee),
        has_other_owner=file.owner_id not in (None, file.applicant_id),
        certificates=tuple(
            (issued.on, issued.event.partial)
            for other in (storage.logs_of(tx, requests, EVENTS).values() if requests else ())
            for issued in other.all(events.CertificateIssued)
        ),
        concerned=facts_of(tx, permit) if permit else None,
        is_about_other_land=bool(permit and is_other_land(tx, file, permit)),
        is_by_another=bool(
            permit and file.applicant_id not in (permit.applicant_id, permit.owner_id)
        ),
        sent_as=tuple((e.details["number"], e.details["sent_as"]) for e in sent if e.details),
        has_voided_payment=any(isinstance(each.event, events.FeePaid) for each in voided),
        to_redo=frozenset(type(each.event) for each, _ in stale_proofs(tx, file, history.log)),
    )
    if not any(isinstance(each.event, events.Sitting) for each in voided):
        return facts
    notices = history.log.all(*events.ANNOUNCEMENTS)
    given = ((e.number, sitting_in(replace(facts, log=history.at_entry(e)), e)) for e in notices)
    return replace(facts, voided_sittings=tuple((n, s) for n, s in given if s and s in voided))


def stale_proofs(
    tx: Transaction, file: PermitFile, log: Log
) -> list[tuple[LoggedEvent[Event], Facts]]:
    """Proof of notice that must be given again, with what has changed.

    A hearing that is off and has no new date leaves nothing yet to give notice of.
    """
    proofs = {f"event:{each.number}": each for each in log.all(*events.ABUTTERS)}
    rows = comparing.papers_of(tx, file.id) if proofs else []
    return [
        (proofs[row.key], row.changed)
        for row in rows
        if row.key in proofs and row.needs_action and any(row.changed.values())
    ]


def standing_of(tx: Transaction, file: PermitFile, as_of: date | None = None) -> FilingStatus:
    return FilingStatus(facts_of(tx, file), calendar_of(tx, file.record), as_of or tx.today)


def standing_at(tx: Transaction, file: PermitFile, entry: LoggedEvent[Event]) -> FilingStatus:
    """When the entry was made, by today's file, and with it even if it is voided or a draft."""
    history = FileHistory(tx, file)
    is_stored = any(each.entry == entry for each in history.items)
    log = history.for_its_day(entry) if is_stored else history.log.plus(entry)
    facts = replace(facts_of(tx, file, history), log=log)
    return FilingStatus(facts, calendar_of(tx, file.record), entry.on)


def checked_against_file(
    tx: Transaction, file: PermitFile, entry: LoggedEvent[Event]
) -> LoggedEvent[Event]:
    with storage.refusing():
        check_entry(facts_of(tx, file), entry, calendar_of(tx, file.record))
    return entry


_MOST_WORDS = 8
#: Enough for a whole street.
_MOST_LOTS = 300
STATES: dict[str, sa.ColumnElement[bool]] = {
    "needs_action": PermitFile.needs_action == sa.true(),
    "pending": PermitFile.stage.in_(PENDING),
    **{stage: PermitFile.stage == stage for stage in FilingStage},
}


def search(
    tx: Transaction, *, q: str | None, parcel: str | None, party: int | None, kind: str, stage: str
) -> sa.Select[PermitFile]:
    """The arguments are the fields of the search form."""
    is_overdue = sa.exists().where(
        Obligation.record_id == PermitFile.id, Obligation.due_at < tx.now, UNSETTLED
    )
    urgency = sa.case((is_overdue, 0), (STATES["needs_action"], 1), (STATES["pending"], 2), else_=3)
    query = sa.select(PermitFile).join(Record, Record.id == PermitFile.id)
    worded = sa.and_(sa.true(), *map(_mentions, (q or "").split()[:_MOST_WORDS]))
    query = query.where(sa.or_(worded, *map(on_parcel, parcels_named_in(tx, q or ""))))
    if parcel:
        loc_ids = {parcel.upper(), *(lot.loc_id for lot in find_lots(tx, parcel, _MOST_LOTS))}
        query = query.where(sa.or_(*map(on_parcel, loc_ids)))
    if party:
        query = query.where(naming(party))
    if kind:
        query = query.where(PermitFile.kind == kind)
    if stage:
        query = query.where(STATES[stage])
    return query.order_by(urgency, PermitFile.id.desc())


def naming(party_id: int) -> sa.ColumnElement[bool]:
    return (PermitFile.applicant_id == party_id) | (PermitFile.owner_id == party_id)


def on_parcel(loc_id: str) -> sa.ColumnElement[bool]:
    """The two databases share no operator for JSON lists, but both keep this spelling."""
    return sa.cast(PermitFile.parcels, sa.Text).contains(json.dumps(loc_id), autoescape=True)


def next_deadlines(tx: Transaction, files: Sequence[PermitFile]) -> dict[int, Obligation]:
    """The soonest that is still open, by the filing's id."""
    owed = sa.select(Obligation).where(Obligation.record_id.in_([f.id for f in files]), UNSETTLED)
    latest_first = tx.session.scalars(owed.order_by(Obligation.due_at.desc()))
    return {row.record_id: row for row in latest_first}


def _mentions(word: str) -> sa.ColumnElement[bool]:
    own = (Record.reference, PermitFile.location, PermitFile.description, PermitFile.concerns)
    named = sa.select(Party.id).where(Party.name.icontains(word, autoescape=True))
    numbered = sa.select(StoredEvent.record_id).where(
        StoredEvent.type == FileNumberAssigned.name(),
        StoredEvent.fields["file_number"].as_string().icontains(word, autoescape=True),
    )
    return sa.or_(
        *(column.icontains(word, autoescape=True) for column in own),
        PermitFile.applicant_id.in_(named),
        PermitFile.owner_id.in_(named),
        PermitFile.id.in_(numbered),
    )
