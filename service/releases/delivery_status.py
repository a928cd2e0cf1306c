"""How far the news has really got, body by body. Every page that says so asks here."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.outbox import refused_channels
from service.core.outbox.models import GONE_OUT, UNSENT, Message, Status
from service.core.providers.sending import Channel
from service.releases import notices
from service.releases.models import Release
from service.town.contacts import directory
from workflows.releases.duties import alerted_bodies

#: In a storm a message may wait this long for its turn, so long as others are leaving.
LONGEST_TURN = timedelta(minutes=10)
_SLOW = timedelta(minutes=1)


class DeliveryStage(StrEnum):
    KNEW = "knew"
    ACKNOWLEDGED = "acknowledged"
    DELIVERED = "delivered"
    SENT = "sent"
    SENDING = "sending"
    SCHEDULED = "scheduled"
    #: Queued or deferred, or its provider is failing or not set up.
    STUCK = "stuck"
    FAILED = "failed"
    NOBODY = "nobody"


@dataclass(frozen=True)
class DeliveryStatus:
    body: str
    stage: DeliveryStage
    at: datetime | None = None

    @property
    def needs_a_call(self) -> bool:
        return self.stage in (DeliveryStage.STUCK, DeliveryStage.FAILED, DeliveryStage.NOBODY)


def delivery_statuses(tx: Transaction, release: Release) -> list[DeliveryStatus]:
    messages = notices.notices_of(tx, release)
    terms, alert = release.terms, notices.alert_of(tx, release)
    planned: dict[str, datetime] = {}
    if release.urgent_since:
        required = terms.immediate_notice.to
        owed = alerted_bodies(release.reached_water, terms)
    else:
        planned = notices.routine_times(tx, release)
        required, owed = terms.routine_notice.to, tuple(planned)
    is_coming = release.held or not release.urgent_since
    found = []
    for body in owed:
        its = [message for message in messages if body in message.bodies]
        if body in release.already_told:
            found.append(DeliveryStatus(body, DeliveryStage.KNEW, release.notified_at))
        elif alert and (page := alert.page_of(body)) and page.acknowledged_at:
            found.append(DeliveryStatus(body, DeliveryStage.ACKNOWLEDGED, page.acknowledged_at))
        elif status := _by_messages(tx, body, its):
            found.append(status)
        elif not release.no_release_at and (
            body in required or (is_coming and directory.on_duty(tx, body))
        ):
            found.append(_ahead(tx, body, planned.get(body), is_coming=is_coming))
    return found


def _by_messages(tx: Transaction, body: str, messages: list[Message]) -> DeliveryStatus | None:
    written = [message for message in messages if message.meets and message.told_at]
    if delivered := [message.delivered_at for message in written if message.delivered_at]:
        return DeliveryStatus(body, DeliveryStage.DELIVERED, min(delivered))
    if sent := [each.sent_at for each in written if each.sent_at and not is_held_up(tx, each)]:
        return DeliveryStatus(body, DeliveryStage.SENT, min(sent))
    if unsent := [message for message in messages if message.status in UNSENT]:
        moving = any(not is_stuck(tx, message) for message in unsent)
        moving = moving and not directory.is_cut_off(tx, body)
        return DeliveryStatus(body, DeliveryStage.SENDING if moving else DeliveryStage.STUCK)
    if any(each.status is Status.SENT and not is_held_up(tx, each) for each in messages):
        return DeliveryStatus(body, DeliveryStage.SENDING)  # A call is ringing.
    if any(message.status in (Status.SENT, Status.HELD) for message in messages):
        return DeliveryStatus(body, DeliveryStage.STUCK)
    if any(message.status is Status.FAILED for message in messages):
        return DeliveryStatus(body, DeliveryStage.FAILED)
    return None


def _ahead(
    tx: Transaction, body: str, planned: datetime | None, *, is_coming: bool
) -> DeliveryStatus:
    """For a body to which nothing has gone yet."""
    if not (directory.first_step(tx, body) and is_coming):
        return DeliveryStatus(body, DeliveryStage.NOBODY)
    if directory.is_cut_off(tx, body):
        return DeliveryStatus(body, DeliveryStage.STUCK)
    routes = directory.letter_routes(tx, [body]) if planned else directory.alert_routes(tx, [body])
    if not any(route.channel in tx.installation.channels for route in routes):
        return DeliveryStatus(body, DeliveryStage.STUCK)
    if planned and planned > tx.now:
        return DeliveryStatus(body, DeliveryStage.SCHEDULED, planned)
    return DeliveryStatus(body, DeliveryStage.SENDING)


def is_stuck(tx: Transaction, message: Message) -> bool:
    waited = tx.now - message.created_at
    is_slow = waited > _SLOW and (waited > LONGEST_TURN or not is_moving(tx, message.channel))
    return is_slow or is_held_up(tx, message) or message.channel not in tx.installation.channels


def is_held_up(tx: Transaction, message: Message) -> bool:
    """Of one that has not failed: whether it is known not to be getting there."""
    is_delayed = message.fault is not None or message.status is Status.HELD
    return is_delayed or refused_channels.is_doomed(tx, message)


def is_moving(tx: Transaction, channel: Channel) -> bool:
    return channel in tx.once(_moving)


def _moving(tx: Transaction) -> set[Channel]:
    sent = sa.select(Message.channel).distinct().where(Message.status.in_(GONE_OUT))
    lately = Message.created_at > tx.now - 2 * LONGEST_TURN, Message.sent_at > tx.now - _SLOW
    return set(tx.session.scalars(sent.where(*lately)))


def lead_is_silent(tx: Transaction, release: Release) -> bool:
    """Whether the reporter should now be told to phone."""
    rule, alert = tx.town.escalation, notices.alert_of(tx, release)
    if not release.urgent_since or release.no_release_at or rule.lead in release.already_told:
        return False
    page = alert and alert.page_of(rule.lead)
    if (alert and alert.ended_at) or (page and page.acknowledged_at):
        return False
    return tx.now - release.urgent_since >= timedelta(minutes=rule.tell_reporter_after_minutes)
