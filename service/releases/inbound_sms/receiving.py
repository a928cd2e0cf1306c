"""Deciding what a text is, acting on it, and answering."""

import sqlalchemy as sa

from service import limits
from service.core.installation import Transaction
from service.core.outbox import blocked_addresses
from service.core.outbox.quotas import Quota
from service.core.providers.sending import Channel, Fault
from service.materials.reading import read
from service.releases import alert_bundling
from service.releases.inbound_sms.from_reporters import answer_reporter
from service.releases.inbound_sms.from_responders import answer_responder
from service.releases.inbound_sms.models import InboundText
from service.releases.inbound_sms.replies import Answer, IncomingText, sms_part
from service.releases.responders.failed_messages import block_address
from service.town.contacts import directory
from workflows.common.text import pack
from workflows.conversation.keywords import Command, Reply, beyond_away_words, parse_reply
from workflows.triage import HazardClass

_KEYWORDS = {"STOP": Command.STOP, "START": Command.START, "HELP": Command.HELP}
#: On these, only START and UNSTOP lift a block.
_TOLL_FREE = tuple(f"+18{digit}{digit}" for digit in "0345678")
_REPLIES = Quota(alert_bundling.WINDOW, limits.REPLIES_PER_SENDER, limits.REPLIES_TO_SAME_TEXT)


def receive_text(tx: Transaction, text: IncomingText) -> list[str]:
    """Returns the messages to send back, in order."""
    if earlier := tx.session.scalar(sa.select(InboundText).filter_by(sid=text.sid)):
        return earlier.reply.splitlines()
    reply = parse_reply(text.body)
    answer = (
        _answer_keyword(tx, text, reply)
        or _ignore_machine(tx, text, reply)
        or answer_responder(tx, text, reply)
        or answer_reporter(tx, text, reply)
    )
    is_answered = answer.vital or not _is_looping(tx, text)
    messages = pack(answer.parts, answer.question) if is_answered else []
    tx.session.add(
        InboundText(
            sid=text.sid,
            at=tx.now,
            sender=text.sender,
            body=text.body,
            cards=list(text.cards),
            outcome=answer.outcome,
            record_id=answer.record_id,
            reply="\n".join(messages),
            listed_at=tx.now if answer.is_listed else None,
        )
    )
    return messages


def _answer_keyword(tx: Transaction, text: IncomingText, reply: Reply) -> Answer | None:
    """Twilio has acted on these words and answered them. None of them is a report."""
    # YES lifts Twilio's block as START does, but is otherwise an ordinary answer.
    is_yes = text.body.strip(" .!").lower() == "yes"
    command = _KEYWORDS.get(text.keyword, reply.command)
    if command is Command.STOP:
        block_address(tx, Channel.SMS, text.sender, Fault.OPTED_OUT, "the number has replied STOP")
        return Answer("stop")
    is_toll_free = tx.installation.settings.twilio_from_number.startswith(_TOLL_FREE)
    may_start = not is_toll_free if is_yes else command is Command.START
    if may_start and blocked_addresses.clear(tx, Channel.SMS, text.sender, Fault.OPTED_OUT):
        directory.announce_change(tx)
        return Answer("start")
    if is_yes or text.has_media or command not in (Command.START, Command.HELP):
        return None
    # Twilio answers the bare word. Whoever texts "Help!" may otherwise hear nothing.
    if command is Command.HELP and not (text.keyword or text.body.isalpha()):
        parts = (sms_part(tx, "no_report", "danger"), sms_part(tx, "no_report", "sms"))
        return Answer("help", parts, is_listed=True)
    return Answer(command.name.lower())


def _ignore_machine(tx: Transaction, text: IncomingText, reply: Reply) -> Answer | None:
    """An away message is kept and never answered, so it starts no loop and answers no question."""
    if reply.command or text.has_media or (rest := beyond_away_words(text.body)) is None:
        return None
    # "I'm driving and the truck ahead is losing its load" is no away message.
    whole = read(tx, text.body)
    classes = {whole.hazard_class, read(tx, rest).hazard_class}
    says_something = classes != {HazardClass.NONE} or whole.place or whole.gallons
    return None if says_something or whole.is_danger else Answer("automatic")


def _is_looping(tx: Transaction, text: IncomingText) -> bool:
    """A phone that answers every text would otherwise keep us talking for ever."""
    theirs = sa.select(InboundText.body).filter_by(sender=text.sender)
    answered = theirs.where(InboundText.reply != "")
    return _REPLIES.is_used_up(tx, text.body, answered, InboundText.at)
