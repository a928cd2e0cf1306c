"""What releases do when a timer fires."""

from datetime import timedelta

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import open_record
from service.core.obligations import timers
from service.core.obligations.ledger import UNSETTLED, obligations_of
from service.core.obligations.models import Obligation
from service.core.obligations.timers import Due
from service.core.outbox import queue
from service.core.outbox.models import Audience, Message
from service.releases import alert_bundling, confirmations, notices, reporter_messages
from service.releases.alerts import sending
from service.releases.alerts.acknowledgements import LEAD_SILENT
from service.releases.alerts.briefing import Briefing, summary_lines
from service.releases.delivery_status import lead_is_silent
from service.releases.models import Confirmation, Release
from service.releases.notices import briefing_of
from workflows.releases.duties import IMMEDIATE_NOTICE, ROUTINE_NOTICE, alerted_bodies

#: The subject of the recount that follows a change to the contacts.
CONTACTS = "contacts"
_CONFIRMATIONS_CAUGHT_UP = timedelta(days=90)
_TOO_LATE_TO_PHONE = timedelta(hours=6)


def send_notice(tx: Transaction, due: Due) -> None:
    notices.notify(tx, tx.session.get_one(Release, due.record_id))


def catch_up(tx: Transaction, _due: Due) -> None:
    """Contacts have changed: write no more to one that has gone, and send what was waiting."""
    is_office = Message.audience == Audience.OFFICE
    waiting = sa.select(Message.record_id, Message.address).where(
        is_office, Message.due_at.is_not(None)
    )
    for record_id, address in tx.session.execute(waiting.distinct()).all():
        if not sending.is_contact(tx, address):
            queue.cancel(tx, record_id, is_office, Message.address == address)
    untold = sa.select(Obligation.record_id).where(UNSETTLED)
    for record_id in set(tx.session.scalars(untold.filter_by(kind=IMMEDIATE_NOTICE))):
        timers.set_timer(tx, record_id, notices.NOTICE_DUE, tx.now)
    timers.set_recounts(tx, CONTACTS, untold.filter_by(kind=ROUTINE_NOTICE))
    timers.set_recounts(tx, CONTACTS, sa.select(Confirmation.release_id).where(_is_recent(tx)))


def catch_up_on_paperwork(tx: Transaction, due: Due) -> None:
    release = tx.session.get_one(Release, due.record_id)
    if any(o.kind == ROUTINE_NOTICE and o.is_unsettled for o in obligations_of(tx, release.id)):
        notices.notify(tx, release)
    recent = sa.select(Confirmation).filter_by(release_id=release.id).where(_is_recent(tx))
    for row in tx.session.scalars(recent).all():
        if confirmations.lacking(tx, release, row):
            confirmations.pass_on(tx, release, row.id)


def _is_recent(tx: Transaction) -> sa.ColumnElement[bool]:
    return Confirmation.received_at > tx.now - _CONFIRMATIONS_CAUGHT_UP


def tell_reporter_to_phone(tx: Transaction, due: Due) -> None:
    release = tx.session.get_one(Release, due.record_id)
    if (
        lead_is_silent(tx, release)
        and tx.now - briefing_of(tx, release).news_at < _TOO_LATE_TO_PHONE
    ):
        # A typed address gets its receipt and reminders and no more. Its page says the same.
        to = [row for row in release.correspondents if not (row.unproven or row.of_party)]
        round = due.fire_at.isoformat()
        reporter_messages.write(tx, release, LEAD_SILENT, to, round=round, at_once=True)


def page_summary(tx: Transaction, _due: Due) -> None:
    """One alert for all the reports that flood control has held."""
    held = tx.session.scalars(sa.select(Release).where(Release.held).order_by(Release.id)).all()
    if not held:
        return
    record = open_record(tx, alert_bundling.SUMMARY, "S")
    members = tuple(briefing_of(tx, release) for release in alert_bundling.gravest_first(tx, held))
    briefing = Briefing(
        reference=record.reference,
        hazard_class=alert_bundling.SUMMARY,
        reported_at=tx.now,
        description="; ".join(summary_lines(members)),
        # As late as its newest report, for one that was held through an outage.
        raised_at=max(member.news_at for member in members),
        members=members,
    )
    bodies = [body for r in held for body in alerted_bodies(r.reached_water, r.terms)]
    alert = sending.open_alert(tx, record.id, briefing, IMMEDIATE_NOTICE)
    sending.page(tx, alert, tx.town.with_copies(bodies))
    for release in held:
        release.held, release.record.bundled_in = False, record.id
        entries.append(tx, release.id, "bundled", entries.SYSTEM, summary=record.reference)
    notices.note_unreachable(tx, held[0], tx.town.immediate_notice.to)
