"""Measurements, all read from the database, so that any web process can speak for every worker."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from service.app.health.models import Heartbeat
from service.core.installation import Transaction
from service.core.obligations.models import Timer
from service.core.outbox.models import GONE_OUT, UNSENT, Attempt, Message
from service.core.outbox.refused_channels import IS_OURS
from service.core.providers.configured import RELAY, SENDGRID, set_up
from service.core.providers.sending import FELL_BACK, Channel, Fault
from service.releases.alerts.models import Page
from service.releases.delivery_status import is_stuck


def last_heartbeat_at(tx: Transaction) -> datetime | None:
    return tx.session.scalar(sa.select(sa.func.max(Heartbeat.at)))


def oldest_unsent_seconds(tx: Transaction) -> float:
    query = sa.select(sa.func.min(Message.created_at))
    oldest = tx.session.scalar(query.where(Message.status.in_(UNSENT), Message.urgent))
    return (tx.now - oldest).total_seconds() if oldest else 0


def longest_stuck(tx: Transaction, over: timedelta) -> timedelta | None:
    """Of urgent messages to the town's own people. One that awaits its turn is not stuck."""
    query = sa.select(Message).where(Message.status.in_(UNSENT), Message.urgent, IS_OURS)
    query = query.where(Message.created_at < tx.now - over).order_by(Message.created_at)
    stuck = (each for each in tx.session.scalars(query.limit(50)).all() if is_stuck(tx, each))
    return next((tx.now - each.created_at for each in stuck), None)


def unsent(tx: Transaction) -> dict[Channel, int]:
    counts = sa.select(Message.channel, sa.func.count()).where(Message.status.in_(UNSENT))
    found = tx.session.execute(counts.group_by(Message.channel))
    return dict.fromkeys(Channel, 0) | dict(found.all())


def failures(tx: Transaction) -> dict[tuple[Channel, str], int]:
    kinds = [*Fault, "receipt_failed"]
    counts = sa.select(Message.channel, Attempt.outcome, sa.func.count()).join(Message)
    found = tx.session.execute(
        counts.where(Attempt.outcome.in_(kinds)).group_by(Message.channel, Attempt.outcome)
    )
    none = {(channel, str(kind)): 0 for channel in Channel for kind in kinds}
    return none | {(channel, kind): count for channel, kind, count in found}


def failing_timers(tx: Transaction) -> list[str]:
    # One that fails is tried again within minutes, so those set for later need not be read.
    failing = Timer.fire_at <= tx.now + timedelta(hours=1), Timer.failures >= 8
    return sorted(set(tx.session.scalars(sa.select(Timer.kind).where(*failing))))


def escalating_pages(tx: Transaction) -> int:
    return tx.session.scalar(sa.select(sa.func.count()).where(Page.escalate_at.is_not(None))) or 0


def is_on_the_relay(tx: Transaction) -> bool:
    """Whether the last e-mail fell back on the town's relay. Nothing else shows that as a fault."""
    if not {SENDGRID, RELAY} <= set(set_up(tx.installation.settings)):
        return False
    sent = sa.select(Message.provider_id.startswith(FELL_BACK)).where(
        Message.channel == Channel.EMAIL, Message.status.in_(GONE_OUT)
    )
    return bool(tx.session.scalar(sent.order_by(Message.id.desc()).limit(1)))
