"""STOP, START and HELP, and words that only look like them.

Twilio blocks a number for a lone keyword. Whether it also does for "Cancel." is not known, so the
reply goes through the outbox, where Twilio's refusal would be seen.
"""

from dataclasses import replace

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.outbox import blocked_addresses, queue
from service.core.outbox.models import Message, Status
from service.core.providers.sending import Channel, Fault
from service.releases.inbound_sms import conversations, languages, since
from service.releases.inbound_sms.from_reporters import answer_reporter
from service.releases.inbound_sms.from_responders import open_pages
from service.releases.inbound_sms.replies import Answer, IncomingText, sms_part
from service.releases.responders.failed_messages import block_address
from service.town.contacts import directory
from workflows.conversation import opting_out
from workflows.conversation.keywords import Command, Reply, is_reserved

_STOP, _START = "stop", "start"
_KEYWORDS = {"STOP": Command.STOP, "START": Command.START, "HELP": Command.HELP}
#: On these, only START and UNSTOP lift a block.
_TOLL_FREE = tuple(f"+18{digit}{digit}" for digit in "0345678")
#: The detail of a block that Twilio knows nothing of.
_ASKED = "the number has asked for no more texts"


def answer_keyword(tx: Transaction, text: IncomingText, reply: Reply) -> Answer | None:
    """None if it is to be read like any other text."""
    command = _KEYWORDS.get(text.keyword, reply.command)
    # Twilio has acted on it and answered it.
    is_twilios = text.keyword in _KEYWORDS or is_reserved(text.body)
    is_request = opting_out.is_only_a_request(reply.keyword or text.body)
    if is_request or command in _KEYWORDS.values():
        _follow_language(tx, text, reply)
    if command is Command.STOP and is_twilios:
        _block(tx, text, "the number has replied STOP")
        return Answer(_STOP)
    # YES lifts Twilio's block as START does, but is otherwise an ordinary answer.
    is_yes = _is_yes(text.body)
    if (_yes_starts(tx, text.sender) if is_yes else command is Command.START) and _lift(tx, text):
        if is_twilios or (text.body.strip().isalpha() and not reply.keyword):
            return Answer(_START)
        return Answer(_START, (_say(tx, "started"),), vital=True, tests_line=True)
    if is_yes or text.has_media:
        return None
    if is_request and not directory.with_address(tx, text.sender):
        return _honour(tx, text, Answer(_STOP))
    if is_request or command is Command.STOP:
        return _explain(tx, text)
    if command not in (Command.START, Command.HELP):
        return None
    # Whoever texts "Help!" may otherwise hear nothing.
    if command is Command.HELP and not is_twilios:
        return answer_reporter(tx, text, reply)
    return Answer(command.name.lower())


def _follow_language(tx: Transaction, text: IncomingText, reply: Reply) -> None:
    """A responder is answered in English."""
    if not directory.with_address(tx, text.sender):
        turn = conversations.turn_of(tx, text, reply)
        languages.follow_sender(tx, text, reply, turn.release if turn else None)


def honour_any_request(tx: Transaction, text: IncomingText, answer: Answer) -> Answer:
    """For a request among other words, which have been acted on. A responder stays on the list."""
    if opting_out.has_a_request(text.body) and not directory.with_address(tx, text.sender):
        return _honour(tx, text, answer)
    return answer


def _honour(tx: Transaction, text: IncomingText, answer: Answer) -> Answer:
    if not _block(tx, text, _ASKED):
        return answer
    # Twilio would not refuse them.
    theirs = (Message.channel == Channel.SMS, Message.address == text.sender)
    is_waiting = Message.status.in_((Status.QUEUED, Status.SENDING, Status.HELD))
    waiting = sa.select(Message.record_id).where(*theirs, is_waiting).distinct()
    for record_id in tx.session.scalars(waiting).all():
        queue.cancel(tx, record_id, *theirs)
    parts = (*(answer.parts if answer.vital else ()), _say(tx, "stopped"))
    outcome = answer.outcome if answer.record_id else _STOP
    return replace(answer, outcome=outcome, parts=parts, question="", vital=True, is_last=True)


def _explain(tx: Transaction, text: IncomingText) -> Answer:
    """It may mean the alert, the report, the confirmation or our texts, so it changes nothing."""
    if directory.with_address(tx, text.sender):
        paged = open_pages(tx, text.sender)
        words = _say(tx, "to_responder", paged=paged[0] if len(paged) == 1 else None)
        return Answer("not_stop", (words,), is_listed=True, tests_line=True)
    turn = conversations.turn_of(tx, text, Reply(None))
    is_confirming = turn and turn.now.phase in conversations.CONFIRMING.values()
    release = turn.release if turn else None
    words = _say(tx, "to_reporter", release=release, is_confirming=is_confirming)
    record_id = release.id if release else None
    return Answer("not_stop", (words,), record_id, is_listed=bool(turn), tests_line=True)


def _block(tx: Transaction, text: IncomingText, detail: str) -> bool:
    """False if the number has asked for texts again since."""
    later = since.later_texts(tx, text)
    if any(x.outcome == _START or (_is_yes(x.body) and not _is_toll_free(tx)) for x in later):
        return False
    block_address(tx, Channel.SMS, text.sender, Fault.OPTED_OUT, detail)
    return True


def _lift(tx: Transaction, text: IncomingText) -> bool:
    later = since.later_texts(tx, text)
    if any(each.outcome == _STOP or opting_out.has_a_request(each.body) for each in later):
        return False
    if is_lifted := blocked_addresses.clear(tx, Channel.SMS, text.sender, Fault.OPTED_OUT):
        directory.announce_change(tx)
    return is_lifted


def _is_yes(body: str) -> bool:
    return body.strip(" .!\n").lower() == "yes"


def _yes_starts(tx: Transaction, sender: str) -> bool:
    block = blocked_addresses.all_blocked(tx).get((Channel.SMS, sender))
    return bool(block and block.detail != _ASKED) and not _is_toll_free(tx)


def _is_toll_free(tx: Transaction) -> bool:
    return tx.installation.settings.twilio_from_number.startswith(_TOLL_FREE)


def _say(tx: Transaction, name: str, **context: object) -> str:
    return sms_part(tx, "opting_out", name, **context)
