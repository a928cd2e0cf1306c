"""The yearly round of audits, where the profile asks for one."""

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import town_record
from service.core.obligations.ledger import business_calendar
from service.core.obligations.timers import Due, set_timer
from service.releases.models import Release
from service.releases.retention import audits
from service.releases.retention.models import AuditRound
from service.releases.retention.record_keepers import keepers_of, still_kept
from service.town.facilities.lookup import surviving
from service.town.facilities.models import Facility
from workflows.releases.retention import yearly_round

FACILITY_DUE, RELEASE_DUE = "yearly_facility_audit", "yearly_release_audit"


def start_round(tx: Transaction) -> None:
    """A timer for each, so that no report waits behind the whole round."""
    calendar = business_calendar(tx)
    year = yearly_round(tx.today, tx.town.audits, calendar)
    if year is None or tx.session.get(AuditRound, year) is not None:
        return
    tx.session.add(AuditRound(year=year))
    town_id = town_record(tx).id
    kept = tx.session.execute(still_kept(tx).with_only_columns(Release.id, Release.facility_id))
    subjects = dict.fromkeys(
        (FACILITY_DUE, facility_id) if facility_id else (RELEASE_DUE, release_id)
        for release_id, facility_id in kept
    )
    for kind, key in subjects:
        set_timer(tx, town_id, kind, tx.now, key=str(key))
    entries.append(tx, town_id, "audit_round_started", entries.SYSTEM, year=year)


def ask_facility(tx: Transaction, due: Due) -> None:
    facility = surviving(tx, tx.session.get_one(Facility, int(due.key)))
    if audits.kept_by(tx, facility):
        audits.request_attestation(tx, facility, entries.SYSTEM)


def ask_about_release(tx: Transaction, due: Due) -> None:
    """A spill with no facility and nobody to ask, such as a bystander's, is passed over."""
    subject = audits.subject_of(tx, tx.session.get_one(Release, int(due.key)))
    if keepers_of(tx, audits.kept_by(tx, subject)):
        audits.request_attestation(tx, subject, entries.SYSTEM)
