"""The written confirmation by text: its questions, the read-back, and SIGN."""

from dataclasses import replace

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.materials.reading import reader
from service.releases import confirmations, responsible_party
from service.releases.inbound_sms import conversations
from service.releases.inbound_sms.conversations import ACTIONS, PREVENTION, SIGNATURE, Turn
from service.releases.inbound_sms.replies import Answer, IncomingText
from service.releases.inbound_sms.reply_parts import cut, facts_for, tell
from service.releases.inbound_sms.updates import take_in
from service.releases.lookup import first_due, live_obligation
from service.releases.models import Release
from service.releases.witness_privacy import view_for
from workflows.common.text import TWO_SEGMENTS
from workflows.conversation import updates
from workflows.conversation.keywords import Command, Reply
from workflows.conversation.machine import Phase, Situation
from workflows.releases.duties import CONFIRMATION, RETENTION

#: The key, in a conversation's statement, of the facts that were read back.
_SHOWN = "shown"
#: Of each answer, in the read-back.
_READ_BACK_CHARACTERS = 280


def begin(tx: Transaction, text: IncomingText, reply: Reply, turn: Turn | None) -> Answer:
    if turn and turn.now.phase in (Phase.WRITING, Phase.SIGNING):
        return resume(turn, reads_back=True)
    theirs = conversations.releases_of(tx, text.sender, reply.target)
    theirs = [each for each in theirs if _may_sign(tx, each, text.sender)]
    meant = [each for each in theirs if not each.confirmations] or theirs[:1]
    if len(meant) != 1:
        return Answer(
            "confirming", (tell(tx, "confirm_which", releases=meant, typed=reply.target),)
        )
    (release,) = meant
    turn = Turn(tx, text, reply, release, Situation())
    if turn.holder:
        responsible_party.heard_from(tx, release, turn.holder)
    signed = _seen(turn).confirmations
    turn.conversation().statement = {ACTIONS: signed[-1].actions_taken} if signed else {}
    return _go_on(turn, tell(tx, "confirm_begins", release=release))


def take_answer(turn: Turn) -> Answer:
    conversation, words = turn.conversation(), turn.text.body
    part, said = conversation.waiting_for, conversation.statement
    if turn.reply.command is Command.PREVENTION:
        part, words = PREVENTION, turn.reply.rest
    parts = take_in_any_news(turn, is_prevention=part == PREVENTION)
    if not words:
        return _ask(turn, PREVENTION)
    conversation.statement = said | {str(part): words}
    return _go_on(turn, *parts)


def take_in_any_news(turn: Turn, *, is_prevention: bool) -> tuple[str, ...]:
    """An answer may be the first that anyone has heard of the diesel."""
    read, words, spill = reader(turn.tx), turn.text.body, turn.now.spill
    # What is to prevent a spill cannot help but speak of one: "a drip pan, in case of leaks".
    is_told = updates.tells_of_release(words, read) and not is_prevention
    is_news = is_told or updates.after(words, spill, read) != spill
    return take_in(turn).parts if is_news else ()


def skip(turn: Turn) -> Answer:
    conversation = turn.conversation()
    if conversation.waiting_for == ACTIONS and ACTIONS not in conversation.statement:
        return _ask(turn, ACTIONS, tell(turn.tx, "cannot_skip"))
    conversation.statement = {PREVENTION: ""} | conversation.statement
    return _go_on(turn)


def go_back(turn: Turn) -> Answer:
    conversation = turn.conversation()
    was_last = conversation.waiting_for == SIGNATURE and PREVENTION in conversation.statement
    before = PREVENTION if was_last else ACTIONS
    return _ask(turn, {"1": ACTIONS, "2": PREVENTION}.get(turn.reply.target, before))


def pause(turn: Turn) -> Answer:
    conversation = turn.conversation()
    conversation.waiting_for, conversation.statement = None, {}
    owed = live_obligation(turn.tx, turn.release, CONFIRMATION)
    owed = owed and first_due(turn.tx, turn.release, owed)
    words = tell(turn.tx, "confirm_left", release=turn.release, confirmation=owed)
    return Answer("confirming", (words,), turn.release.id)


def resume(turn: Turn, *parts: str, reads_back: bool = False) -> Answer:
    """Puts the open question again. Facts that have changed are read back before any signing."""
    conversation = turn.conversation()
    is_shown = conversation.statement.get(_SHOWN) == _facts(turn)
    if conversation.waiting_for == SIGNATURE and is_shown and not reads_back:
        return Answer("confirming", parts, turn.release.id, prompt(turn))
    return _ask(turn, str(conversation.waiting_for), *parts)


def prompt(turn: Turn) -> str:
    part = turn.conversation().waiting_for
    return tell(turn.tx, "confirm_question", release=turn.release, part=part)


def sign(turn: Turn) -> Answer:
    tx, release, conversation = turn.tx, turn.release, turn.conversation()
    said, is_theirs = conversation.statement, _may_sign(tx, release, turn.text.sender)
    if not (turn.reply.rest and is_theirs and said.get(_SHOWN) == _facts(turn)):
        return resume(turn) if is_theirs else _give_up(turn)
    seen = _seen(turn)
    statement = confirmations.Statement(
        signed_by=turn.reply.rest[: limits.SHORT_TEXT_CHARACTERS],
        description=seen.confirmations[-1].description if seen.confirmations else "",
        actions_taken=said.get(ACTIONS, ""),
        prevention=said.get(PREVENTION) or seen.prevention,
    )
    conversation.waiting_for, conversation.statement = None, {}
    try:
        confirmations.confirm(
            tx,
            release,
            statement,
            turn.text.via.value,
            turn.actor,
            received_at=turn.text.sent_at,
            holder=turn.text.sender,
        )
    except Refusal as refusal:
        return Answer(
            "refused",
            (cut(f"{release.reference}: {refusal}", TWO_SEGMENTS),),
            release.id,
            is_listed=True,
        )
    retention = live_obligation(tx, release, RETENTION)
    parts = (
        tell(tx, "confirmed", release=release, retention=retention, name=statement.signed_by),
        tell(tx, "prevention_later") if conversations.lacks_prevention(tx, release) else "",
    )
    return Answer("confirmation", parts, release.id, vital=True)


def _go_on(turn: Turn, *parts: str) -> Answer:
    said = turn.conversation().statement
    if ACTIONS not in said:
        return _ask(turn, ACTIONS, *parts)
    lacks = PREVENTION not in said and conversations.lacks_prevention(turn.tx, turn.release)
    return _ask(turn, PREVENTION if lacks else SIGNATURE, *parts)


def _ask(turn: Turn, part: str, *parts: str) -> Answer:
    tx, release, conversation = turn.tx, turn.release, turn.conversation()
    if not _may_sign(tx, release, turn.text.sender):
        return _give_up(turn, *parts)
    conversation.waiting_for = part
    answer = Answer("confirming", parts, release.id, prompt(turn))
    if part != SIGNATURE:
        return answer
    said = conversation.statement = conversation.statement | {_SHOWN: _facts(turn)}
    answers = (said.get(ACTIONS, ""), said.get(PREVENTION) or _seen(turn).prevention)
    read_back = [
        tell(tx, "read_back", number=number, words=cut(words, _READ_BACK_CHARACTERS))
        for number, words in enumerate((said[_SHOWN], *answers))
    ]
    return replace(answer, parts=(*parts, *read_back), vital=True)


def _give_up(turn: Turn, *parts: str) -> Answer:
    """Staff waived it or named someone else, or nothing was released."""
    conversation = turn.conversation()
    conversation.waiting_for, conversation.statement = None, {}
    words = tell(turn.tx, "confirm_which", releases=[])
    return Answer("confirming", (*parts, words), turn.release.id)


def _seen(turn: Turn) -> Release:
    return view_for(turn.tx, turn.release, turn.text.sender).release


def _facts(turn: Turn) -> str:
    return f"{turn.release.reference}: {facts_for(turn.tx, turn.release, turn.text.sender)}"


def _may_sign(tx: Transaction, release: Release, sender: str) -> bool:
    owed = live_obligation(tx, release, CONFIRMATION)
    is_wanted = owed and (owed.is_unsettled or release.confirmations)
    return bool(is_wanted) and conversations.is_responsible(release, sender)
