"""Deciding what a text is, acting on it, and keeping it."""

from collections.abc import Collection
from dataclasses import replace

import sqlalchemy as sa

from service import limits
from service.core.installation import Transaction
from service.core.journal.tokens import with_tokens, without_tokens
from service.core.languages import ENGLISH, current, speaking, switch_to, written_in
from service.core.outbox import blocked_addresses
from service.core.providers.sending import Channel, Fault
from service.materials.reading import read
from service.releases.inbound_sms import answering, opt_outs
from service.releases.inbound_sms.from_reporters import answer_reporter
from service.releases.inbound_sms.from_responders import answer_responder
from service.releases.inbound_sms.languages import history_of, parse_reply
from service.releases.inbound_sms.models import Conversation, InboundText, SeenText
from service.releases.inbound_sms.replies import Answer, IncomingText, sms_part
from workflows.common.text import clean
from workflows.conversation.keywords import Reply, beyond_away_words
from workflows.triage import HazardClass

#: The outcome of a text that Spillwire could not act on.
UNREAD = "unread"


@speaking(ENGLISH)
def receive_text(tx: Transaction, text: IncomingText) -> list[str]:
    """Returns the messages to send back in the webhook's answer, in order."""
    if not _is_new(tx, text):
        earlier = tx.session.scalar(sa.select(InboundText).filter_by(sid=text.sid))
        lines = earlier.reply.splitlines() if earlier and not earlier.by_outbox else []
        return with_tokens(tx, lines, [text.sender] * len(lines))
    text = tidied(text)
    # Whatever a carrier said of the number, it is alive.
    blocked_addresses.clear(tx, Channel.SMS, text.sender, Fault.PERMANENT)
    reply = parse_reply(text.body)
    asked = _open_question(tx, text) if text.sent_at else None
    answer = opt_outs.answer_keyword(tx, text, reply) or opt_outs.honour_any_request(
        tx,
        text,
        ignore_machine(tx, text, reply)
        or answer_responder(tx, text, reply)
        or answer_reporter(tx, text, reply),
    )
    if text.sent_at and answer.question and _open_question(tx, text) != asked:
        tx.session.get_one(Conversation, text.sender).asked_at = tx.now
    return _keep(tx, text, answer)


@speaking(ENGLISH)
def leave_to_staff(tx: Transaction, text: IncomingText) -> None:
    """For a text on which `receive_text` fails. Only its language is looked at."""
    if _is_new(tx, text):
        switch_to(written_in(text.body) or history_of(tx, text).last_language or ENGLISH)
        words = sms_part(tx, "late_text", "unread")
        _keep(tx, tidied(text), Answer(UNREAD, (words,), vital=True, is_listed=True))


def seen_among(tx: Transaction, sids: Collection[str]) -> set[str]:
    kept = sa.select(InboundText.sid).where(InboundText.sid.in_(sids))
    seen = sa.select(SeenText.sid).where(SeenText.sid.in_(sids))
    return set(tx.session.scalars(kept.union(seen)))


def _open_question(tx: Transaction, text: IncomingText) -> object:
    row = tx.session.get(Conversation, text.sender)
    return row and (row.release_id, row.waiting_for, row.statement)


def _is_new(tx: Transaction, text: IncomingText) -> bool:
    return not history_of(tx, text).is_seen


def tidied(text: IncomingText) -> IncomingText:
    return replace(text, body=without_tokens(clean(text.body))[: limits.LONG_TEXT_CHARACTERS])


def row_for(tx: Transaction, text: IncomingText, answer: Answer) -> InboundText:
    return InboundText(
        sid=text.sid,
        at=text.at(tx),
        picked_up_at=tx.now if text.sent_at else None,
        sender=text.sender,
        body=text.body,
        cards=list(text.cards),
        outcome=answer.outcome,
        language=current().code,
        record_id=answer.record_id,
        reply="",
        listed_at=tx.now if answer.is_listed else None,
    )


def _keep(tx: Transaction, text: IncomingText, answer: Answer) -> list[str]:
    row, messages = row_for(tx, text, answer), []
    if text.sent_at:
        answering.owe(tx, row, answer)
    else:
        messages = answering.answer_now(tx, row, answer)
    tx.session.add_all([row, SeenText(sid=text.sid, at=row.at)])
    return messages


def ignore_machine(tx: Transaction, text: IncomingText, reply: Reply) -> Answer | None:
    """An away message is kept and never answered, so it starts no loop and answers no question."""
    if reply.command or text.has_media or (rest := beyond_away_words(text.body)) is None:
        return None
    # "I'm driving and the truck ahead is losing its load" is no away message.
    whole = read(tx, text.body)
    classes = {whole.hazard_class, read(tx, rest).hazard_class}
    says_something = classes != {HazardClass.NONE} or whole.place or whole.gallons
    return None if says_something or whole.is_danger else Answer("automatic")
