"""The moves that add to a report, outside its written confirmation."""

from dataclasses import replace

from service.core.languages import current
from service.releases import responsible_party, updates
from service.releases.inbound_sms import confirmation, conversations
from service.releases.inbound_sms.conversations import Turn
from service.releases.inbound_sms.questions import ask, ask_next, close_question
from service.releases.inbound_sms.replies import Answer
from service.releases.inbound_sms.reply_parts import state_of, tell
from service.releases.inbound_sms.updates import take_in
from service.releases.updates import Details, add_details
from workflows.conversation import cues
from workflows.conversation.keywords import Command
from workflows.conversation.machine import Phase
from workflows.conversation.questions import Question


def join(turn: Turn) -> Answer:
    taken = take_in(turn)
    return replace(_resume(turn, *taken.parts), vital=taken.vital)


def refer(turn: Turn) -> Answer:
    answer = _resume(turn, *take_in(turn).parts, tell(turn.tx, "no_answers"))
    return replace(answer, is_listed=True)


def explain(turn: Turn) -> Answer:
    """Nothing here shows that the number is the reporter's."""
    if not cues.is_question(turn.text.body) and cues.looks_back(turn.text.body):
        return join(turn)
    words = tell(turn.tx, "why_we_wrote", release=turn.release)
    return Answer("explained", (words,), turn.release.id, tell(turn.tx, "way_out"), is_listed=True)


def settle_whose(turn: Turn) -> Answer:
    tx, release, is_mine = turn.tx, turn.release, turn.reply.command is Command.MINE
    if turn.holder:
        responsible_party.heard_from(tx, release, turn.holder)
    if turn.is_reporter:
        add_details(tx, release, Details(reporter_responsible=is_mine), turn.actor)
    is_taken = release.reporter_responsible is is_mine if turn.is_reporter else is_mine
    conversation = turn.conversation()
    if is_taken and not is_mine:
        conversation.waiting_for = None
    words = tell(tx, "whose", release=release, is_mine=is_mine, is_taken=is_taken)
    return replace(_resume(turn, words), is_listed=not is_taken, vital=True)


def record_prevention(turn: Turn) -> Answer:
    tx, release, body = turn.tx, turn.release, turn.text.body
    words = turn.reply.rest if turn.reply.command is Command.PREVENTION else body
    if not conversations.is_responsible(release, turn.text.sender):
        return join(turn)
    if not words:
        return Answer("follow_up", (tell(tx, "prevention_later"),), release.id)
    parts = confirmation.take_in_any_news(turn, is_prevention=True)
    updates.record_prevention(tx, release, words, turn.actor)
    turn.conversation()
    return Answer("prevention", (*parts, tell(tx, "prevention", release=release)), release.id)


def skip(turn: Turn) -> Answer:
    if turn.now.phase is Phase.WRITING:
        return confirmation.skip(turn)
    assert turn.now.question
    close_question(turn.conversation(), turn.now.question)
    return _resume(turn)


def repeat(turn: Turn) -> Answer:
    if turn.now.phase in (Phase.WRITING, Phase.SIGNING):
        return confirmation.resume(turn)
    words = tell(turn.tx, "as_it_stands", **state_of(turn.tx, turn.release, turn.text.sender))
    return Answer("follow_up", (words,), turn.release.id, open_question(turn))


def refuse_out_of_turn(turn: Turn, *, is_overtaken: bool) -> Answer:
    assert turn.reply.command
    name = f"keywords.{turn.reply.command.name.lower()}"
    verb, release = current().setting(name).partition(",")[0], turn.release
    words = tell(turn.tx, "out_of_turn", verb=verb, release=release, is_overtaken=is_overtaken)
    if turn.now.phase is Phase.SIGNING and turn.is_unasked:
        return confirmation.resume(turn, words, reads_back=True)
    return replace(_resume(turn, words), is_listed=is_overtaken)


def open_question(turn: Turn) -> str:
    if turn.now.phase in (Phase.WRITING, Phase.SIGNING):
        return confirmation.prompt(turn)
    return tell(turn.tx, "question", question=turn.now.question) if turn.now.question else ""


def _resume(turn: Turn, *parts: str) -> Answer:
    """Whatever interrupted it, the conversation goes on with its question."""
    tx, release, conversation = turn.tx, turn.release, turn.conversation()
    if turn.holder and turn.holder.unproven:
        return Answer("follow_up", parts, release.id, tell(tx, "way_out"))
    if conversation.waiting_for in conversations.CONFIRMING:
        return confirmation.resume(turn, *parts)
    is_open = turn.is_reporter and not (release.party_name or release.no_release_at)
    is_doubt = release.reporter_responsible is None or (
        release.reporter_responsible and cues.may_be_bystander(turn.text.body)
    )
    if is_open and is_doubt and not turn.reply.command and cues.speaks_of_whose(turn.text.body):
        question = ask(tx, conversation, Question.WHOSE)
    else:
        question = ask_next(tx, conversation, release)
    is_done_asking = turn.now.phase in (Phase.ASKING, Phase.TYPED) and not question
    if is_done_asking or turn.now.question is Question.WHEN or cues.is_all_clear(turn.text.body):
        state = state_of(tx, release, turn.text.sender)
        owes = conversations.is_responsible(release, turn.text.sender)
        parts = (*parts, tell(tx, "what_next", **state, owes=owes, question=question))
    return Answer("follow_up", parts, release.id, question)
