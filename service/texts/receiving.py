"""Deciding what a text is, acting on it, and answering."""

from datetime import timedelta

import sqlalchemy as sa

from service import limits
from service.contacts import directory
from service.materials.reading import read
from service.outbox import dead_ends
from service.providers.sending import Channel, Fault
from service.releases import responsibility
from service.releases.models import Correspondent, Release
from service.responders.failures import mark_dead_end
from service.site import Transaction
from service.texts.answering import AUTOMATIC, Answer, Text
from service.texts.from_reporters import answer_reporter
from service.texts.from_responders import answer_responder
from service.texts.models import InboundText
from workflows.replies import Command, Reply, parse_reply, sounds_automatic
from workflows.triage import HazardClass

__all__ = ["Text", "receive_text"]


def receive_text(tx: Transaction, text: Text) -> str:
    """Returns the reply, which is empty if there is to be none."""
    if earlier := tx.session.scalar(sa.select(InboundText).filter_by(sid=text.sid)):
        return earlier.reply
    reply = parse_reply(text.body)
    answer = (
        _answer_keyword(tx, text, reply)
        or _ignore_machine(tx, text, reply)
        or answer_responder(tx, text, reply)
    )
    if not answer:
        _prove_number(tx, text.sender)
        answer = answer_reporter(tx, text, reply)
    words = answer.reply if answer.vital or not _is_looping(tx, text) else ""
    tx.session.add(
        InboundText(
            sid=text.sid,
            at=tx.now,
            sender=text.sender,
            body=text.body,
            outcome=answer.outcome,
            record_id=answer.record_id,
            reply=words,
        )
    )
    return words


def _answer_keyword(tx: Transaction, text: Text, reply: Reply) -> Answer | None:
    """Twilio has acted on these words and answered them. None of them is a report."""
    if reply.command is Command.STOP:
        mark_dead_end(tx, Channel.SMS, text.sender, Fault.OPTED_OUT, "the number has replied STOP")
        return Answer("stop")
    # YES lifts Twilio's block as START does, but is otherwise an ordinary answer.
    may_start = reply.command is Command.START or text.body.strip(" .!").lower() == "yes"
    if may_start and dead_ends.clear(tx, Channel.SMS, text.sender, Fault.OPTED_OUT):
        directory.announce_change(tx)
        return Answer("start")
    if reply.command in (Command.START, Command.HELP) and not text.media:
        return Answer(reply.command.name.lower())
    return None


def _ignore_machine(tx: Transaction, text: Text, reply: Reply) -> Answer | None:
    """An away message is kept and never answered, so it starts no loop and answers no question."""
    if reply.command or text.media or not sounds_automatic(text.body):
        return None
    reading = read(tx, text.body)
    says_something = (
        reading.hazard_class is not HazardClass.NONE or reading.place or reading.gallons
    )
    return None if says_something else Answer(AUTOMATIC)


def _prove_number(tx: Transaction, sender: str) -> None:
    typed = sa.select(Correspondent).filter_by(address=sender, unproven=True)
    for row in tx.session.scalars(typed).all():
        responsibility.heard_from(tx, tx.session.get_one(Release, row.release_id), row)


def _is_looping(tx: Transaction, text: Text) -> bool:
    """A phone that answers every text would otherwise keep us talking for ever."""
    answered = tx.session.scalars(
        sa.select(InboundText.body).where(
            InboundText.sender == text.sender,
            InboundText.at > tx.now - timedelta(minutes=limits.FLOOD_WINDOW_MINUTES),
            InboundText.reply != "",
        )
    ).all()
    return (
        answered.count(text.body) >= limits.REPLIES_TO_SAME_TEXT
        or len(answered) >= limits.REPLIES_PER_SENDER
    )
