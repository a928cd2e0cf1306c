"""What releases do when a timer fires."""

from datetime import timedelta

import sqlalchemy as sa

from service.obligations.ledger import UNSETTLED
from service.obligations.models import Obligation
from service.obligations.timers import Due
from service.releases import confirmations, notices
from service.releases.models import Confirmation, Release
from service.site import Transaction
from workflows.releases import IMMEDIATE_NOTICE, ROUTINE_NOTICE

_CONFIRMATIONS_CAUGHT_UP = timedelta(days=90)


def send_notice(tx: Transaction, due: Due) -> None:
    notices.notify(tx, tx.session.get_one(Release, due.record_id))


def catch_up(tx: Transaction, _due: Due) -> None:
    """Contacts have changed: send what was waiting for someone to send it to."""
    untold = sa.select(Obligation.record_id).where(
        UNSETTLED, Obligation.kind.in_((IMMEDIATE_NOTICE, ROUTINE_NOTICE))
    )
    for release in tx.session.scalars(sa.select(Release).where(Release.id.in_(untold))).all():
        notices.notify(tx, release)
    recent = Confirmation.received_at > tx.now - _CONFIRMATIONS_CAUGHT_UP
    for row in tx.session.scalars(sa.select(Confirmation).where(recent)).all():
        release = tx.session.get_one(Release, row.release_id)
        if confirmations.lacking(tx, release, row):
            confirmations.pass_on(tx, release, row.id)
