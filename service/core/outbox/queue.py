"""Putting messages into the outbox, and taking them back."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from jinja2 import TemplateNotFound

from service.core.installation import Transaction
from service.core.journal.tokens import without_tokens
from service.core.languages import ENGLISH, as_text_message, current, speaking
from service.core.outbox.models import Audience, Message, Rank, Status
from service.core.outbox.office_hours import decent_hour
from service.core.providers.sending import Channel
from workflows.common.text import one_line

_LONGEST_SUBJECT = 160


@dataclass(frozen=True)
class Route:
    """One way to one person."""

    channel: Channel
    address: str
    recipient: str
    audience: Audience
    bodies: tuple[str, ...] = ()


@dataclass(frozen=True)
class Words:
    text: str
    subject: str = ""
    in_reply_to: str | None = None
    language: str = field(default_factory=lambda: current().code)


@dataclass(frozen=True)
class Draft:
    route: Route
    words: Words
    urgent: bool = False
    meets: str | None = None
    attachment_ids: tuple[int, ...] = ()
    not_before: datetime | None = None
    rank: Rank = Rank.NOTICE
    news_at: datetime | None = None
    #: It says that it is late, however soon after `news_at` it goes.
    is_late: bool = False
    expires_at: datetime | None = None


def route_of(message: Message) -> Route:
    bodies = tuple(message.bodies)
    return Route(message.channel, message.address, message.recipient, message.audience, bodies)


def draft_of(message: Message) -> Draft:
    return Draft(
        route_of(message),
        Words(message.text, message.subject, message.in_reply_to, message.language),
        message.urgent,
        message.meets,
        rank=Rank(message.rank),
        news_at=message.news_at or message.created_at,
        is_late=bool(message.preface),
        expires_at=message.expires_at,
    )


def compose(
    tx: Transaction, name: str, channel: Channel, /, *, language: str = ENGLISH, **context: Any
) -> Words:
    """Word a message from its folder under templates/messages, whatever language is current."""
    with speaking(language):
        return _words(tx, name, channel, context)


def _words(tx: Transaction, name: str, channel: Channel, context: Mapping[str, Any]) -> Words:
    def part(filename: str) -> str:
        return tx.render(f"messages/{name}/{filename}", **context)

    if channel is Channel.EMAIL:
        return Words(part("body.txt"), one_line(part("subject.txt"))[:_LONGEST_SUBJECT])
    if channel is Channel.SMS:
        return Words(as_text_message(part("sms.txt")))
    try:
        return Words(one_line(part("voice.txt")))
    except TemplateNotFound:
        return Words(f"{spoken(part('sms.txt'))} {key_prompt(tx)}")


def key_prompt(tx: Transaction) -> str:
    return tx.render("messages/calls.txt", kind="heard")


def spoken(text: str) -> str:
    return one_line(re.sub(r"https?://\S+", "", text))


def enqueue(
    tx: Transaction, record_id: int, cause: str, drafts: Iterable[Draft], *, round: str = ""
) -> None:
    """A message is unique per cause, round, channel and address; a repeat is ignored."""
    rows = [
        {
            "record_id": record_id,
            "cause": cause,
            "round": round,
            **vars(draft.route),
            "preface": lateness(tx, draft.news_at or tx.now, draft.words.language)
            if draft.is_late
            else "",
            "language": draft.words.language,
            "subject": draft.words.subject,
            "text": without_tokens(draft.words.text),
            "in_reply_to": draft.words.in_reply_to,
            "urgent": draft.urgent,
            "rank": int(draft.rank),
            "news_at": draft.news_at,
            "expires_at": draft.expires_at,
            "meets": draft.meets,
            "attachment_ids": draft.attachment_ids,
            "status": Status.QUEUED,
            "created_at": tx.now,
            "due_at": draft.not_before or _earliest(tx, draft),
        }
        for draft in drafts
    ]
    if rows:
        tx.session.connection().execute(tx.installation.database.insert_new(Message), rows)
        tx.wakes.add(tx.installation.messages_waiting)


def lateness(tx: Transaction, news_at: datetime, language: str) -> str:
    minutes = max(1, int((tx.now - news_at).total_seconds() // 60))
    with speaking(language):
        return as_text_message(tx.phrase("outbox", "late", minutes=minutes)) + " "


def _earliest(tx: Transaction, draft: Draft) -> datetime:
    return decent_hour(tx, draft.route.channel) if draft.rank is Rank.PAPERWORK else tx.now


def send(
    tx: Transaction,
    record_id: int,
    name: str,
    routes: Iterable[Route],
    /,
    *,
    round: str = "",
    urgent: bool = False,
    rank: Rank = Rank.NOTICE,
    **context: Any,
) -> None:
    """Compose and enqueue the same message for several people."""
    drafts = (
        Draft(route, compose(tx, name, route.channel, **context), urgent, rank=rank)
        for route in routes
    )
    enqueue(tx, record_id, name, drafts, round=round)


def send_letter(
    tx: Transaction,
    record_id: int,
    name: str,
    routes: Iterable[Route],
    context: Mapping[str, Any],
    *,
    round: str = "",
    cause: str = "",
) -> None:
    """As `send`, for paperwork. The cause is the name unless it is given."""
    drafts = (
        Draft(route, compose(tx, name, route.channel, **context), rank=Rank.PAPERWORK)
        for route in routes
    )
    enqueue(tx, record_id, cause or name, drafts, round=round)


def cancel(tx: Transaction, record_id: int, *conditions: sa.ColumnElement[bool]) -> None:
    """Take back the record's unsent messages that meet the conditions."""
    matching = sa.update(Message).where(Message.record_id == record_id, *conditions)
    waiting = matching.where(Message.status.in_((Status.QUEUED, Status.HELD)))
    tx.session.execute(waiting.values(status=Status.CANCELLED, due_at=None))
    tx.session.execute(matching.where(Message.status == Status.SENDING).values(withdrawn=True))


def hang_up(tx: Transaction, message_ids: Collection[int]) -> None:
    """Have the worker end those of these calls that are still queued or ringing at the provider."""
    if message_ids:
        calls = sa.update(Message).where(Message.id.in_(message_ids))
        tx.session.execute(calls.values(withdrawn=True))


def messages_of(tx: Transaction, record_id: int, *causes: str) -> list[Message]:
    query = sa.select(Message).filter_by(record_id=record_id).order_by(Message.id)
    query = query.where(Message.cause.in_(causes)) if causes else query
    return list(tx.session.scalars(query.execution_options(populate_existing=True)))
