"""Finding filings, and working out how they stand."""

from dataclasses import replace
from datetime import date
from decimal import Decimal

import sqlalchemy as sa
from flask import abort

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import find_by_reference
from service.core.obligations.ledger import calendar_of
from service.enforcement.event_log import storage
from service.wetlands.permits.models import PermitFile
from workflows.common.event_log import Event, LoggedEvent
from workflows.wetlands.application import Application
from workflows.wetlands.checks import check_entry
from workflows.wetlands.events import EVENTS, CertificateIssued, PermitIssued
from workflows.wetlands.rules import WetlandsRules
from workflows.wetlands.status import FilingStatus

PERMIT = "permit"
SENT = "applicant_sent"


def wetlands_rules(tx: Transaction) -> WetlandsRules:
    if not tx.town.wetlands:
        raise Refusal("filing_refusals.no_wetlands")
    return tx.town.wetlands


def find_permit(tx: Transaction, reference: str) -> PermitFile | None:
    return find_by_reference(tx, PermitFile, reference)


def permit_or_404(tx: Transaction, reference: str) -> PermitFile:
    return find_permit(tx, reference) or abort(404, say("filing_refusals.not_found"))


def requests_for_certificate(tx: Transaction, file: PermitFile) -> list[PermitFile]:
    query = sa.select(PermitFile).filter_by(concerns_id=file.id).order_by(PermitFile.id)
    return list(tx.session.scalars(query))


def facts_of(tx: Transaction, file: PermitFile) -> Application:
    ids = [each.id for each in (file, *requests_for_certificate(tx, file))]
    logs = storage.logs_of(tx, ids, EVENTS)
    log = logs.pop(file.id)
    sent = entries.read(tx, file.id, SENT) if log.entries else []
    permit = tx.session.get(PermitFile, file.concerns_id) if file.concerns_id else None
    return Application(
        kind=file.kind,
        received_on=file.received_on,
        rules=file.rules,
        log=log,
        fee=None if file.fee is None else Decimal(file.fee),
        has_other_owner=file.owner_id not in (None, file.applicant_id),
        certificates=tuple(
            (issued.on, issued.event.partial)
            for other in logs.values()
            for issued in other.all(CertificateIssued)
        ),
        concerns_unissued=bool(permit and not storage.log_of(tx, permit).first(PermitIssued)),
        is_by_another=bool(
            permit and file.applicant_id not in (permit.applicant_id, permit.owner_id)
        ),
        sent_as=tuple((e.details["number"], e.details["sent_as"]) for e in sent if e.details),
    )


def standing_of(tx: Transaction, file: PermitFile, as_of: date | None = None) -> FilingStatus:
    return FilingStatus(facts_of(tx, file), calendar_of(tx, file.record), as_of or tx.today)


def standing_at(tx: Transaction, file: PermitFile, entry: LoggedEvent[Event]) -> FilingStatus:
    """On the entry's own day, and with it even if it is voided or only a draft."""
    facts = facts_of(tx, file)
    with_it = replace(facts, log=facts.log.plus(entry))
    return FilingStatus(with_it, calendar_of(tx, file.record), entry.on)


def checked_against_file(
    tx: Transaction, file: PermitFile, entry: LoggedEvent[Event]
) -> LoggedEvent[Event]:
    with storage.refusing():
        check_entry(facts_of(tx, file), entry, calendar_of(tx, file.record))
    return entry
