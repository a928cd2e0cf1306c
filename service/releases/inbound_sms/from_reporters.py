"""Texts from the public: each is sorted by the conversation's table, and its move is made."""

from collections.abc import Callable
from dataclasses import replace

from service.core.installation import Transaction
from service.materials.reading import reader
from service.releases import responsible_party
from service.releases.inbound_sms import (
    confirmation,
    conversations,
    follow_ups,
    languages,
    since,
    state_calls,
)
from service.releases.inbound_sms.conversations import Turn
from service.releases.inbound_sms.new_report import report
from service.releases.inbound_sms.replies import NO_REPORT, Answer, IncomingText, sms_part
from service.releases.inbound_sms.reply_parts import state_of, tell
from service.releases.models import Release
from workflows.conversation import cues
from workflows.conversation.keywords import Command, Reply
from workflows.conversation.machine import TABLE, Heard, Move, Phase, Situation, hear
from workflows.conversation.state_calls import Act, Said

#: Each means something only after our question.
_ANSWERS = (Command.SIGN, Command.SKIP, Command.CHANGE, Command.LATER)
_OF_WHOSE = (Command.MINE, Command.SAW, Command.WRONG_NUMBER)
_OF_ONE_REPORT = (Command.STATUS, Command.CONFIRM, Command.SIGN)
#: Beside a document, such words only introduce it.
_COVERING = (Heard.REMARK, Heard.THANKS, Heard.CHATTER, Heard.WORDS)
_COMMANDS = (
    *(Heard.SIGN, Heard.SKIP, Heard.CHANGE, Heard.LATER),
    *(Heard.MINE_OR_SAW, Heard.WRONG_NUMBER, Heard.CONFIRM, Heard.PREVENTION),
)


def answer_reporter(tx: Transaction, text: IncomingText, reply: Reply) -> Answer:
    if reply.command is Command.TAPBACK:
        return Answer("tapback")
    if text.about and reply.command in _OF_ONE_REPORT and not reply.targets:
        reply = replace(reply, targets=(text.about.reference,))
    turn = conversations.turn_of(tx, text, reply)
    if turn and languages.is_false_friend(reply, turn.release, text.sender):
        return answer_reporter(tx, text, Reply(None, rest=text.body))
    if not text.has_media and (code := languages.chosen_by(text.body)):
        return _choose_language(tx, text, code, turn)
    languages.follow_sender(tx, text, reply, turn.release if turn else None)
    if reply.command is Command.HELP and not text.has_media:
        return _help(tx, text, turn)
    said = state_calls.said_in(tx, text)
    if said and turn and turn.now.question:
        rest = reader(tx)(said.rest)
        # "They said to wait" is no answer to "where is it?".
        if not (rest.place or rest.gallons or rest.pounds or rest.materials):
            turn = replace(turn, now=replace(turn.now, question=None))
    if said and said.act is not Act.UNSURE:
        return _of_the_state(tx, text, reply, turn, said)
    answer = _converse(tx, text, reply, turn)
    if said and turn and answer.outcome != "report" and _may_record(turn.release, text):
        return state_calls.after(answer, state_calls.hint(tx, turn.release), is_vital=False)
    return answer


def _may_record(release: Release, text: IncomingText) -> bool:
    """As by link: a bystander's own call does not meet the duty of whoever spilled it."""
    return conversations.is_responsible(release, text.sender) and not release.disposed_at


def _of_the_state(
    tx: Transaction, text: IncomingText, reply: Reply, turn: Turn | None, said: Said
) -> Answer:
    """Whatever else the text says is heard as it would have been alone."""
    theirs = [
        x for x in conversations.releases_of(tx, text.sender, reply.target) if _may_record(x, text)
    ]
    is_talking = turn and turn.now.phase is not Phase.QUIET and turn.release in theirs
    meant = [turn.release] if turn and is_talking else state_calls.likely(tx, said, theirs)
    if len(meant) == 1 and not is_talking:
        turn = conversations.turn_of(tx, text, replace(reply, targets=(meant[0].reference,)))
        turn = turn and replace(turn, now=replace(turn.now, is_quoted=bool(reply.targets)))
        languages.follow_sender(tx, text, reply, meant[0])
    answer, read = None, reader(tx)
    if turn and meant:
        # Words about the call look back to the spill, however long ago it was.
        turn = replace(turn, now=replace(turn.now, is_stale=False))
    elif meant and not read(said.rest).hazard_class.is_urgent:
        return state_calls.ask_which(tx, meant)
    is_pressing = text.has_media or text.has_documents or read(text.body).is_danger
    is_whole = not meant or reply.command or is_pressing
    if not turn or is_whole or turn.now.phase is Phase.WRITING:
        answer = _converse(tx, text, reply, turn)
    elif said.says_more:
        heard = hear(said.rest, Reply(None, rest=said.rest), turn.now, read)
        if heard is Heard.NEW_SPILL:
            answer = report(tx, text, reply, turn)
        elif len(meant) == 1:
            is_answer = turn.now.question or heard is Heard.NEWS
            told = replace(turn, text=replace(text, body=said.rest)) if is_answer else turn
            answer = follow_ups.refer(told) if heard is Heard.QUESTION else follow_ups.join(told)
    if answer and answer.outcome == "report":
        meant = [tx.session.get_one(Release, answer.record_id)]
    if answer and (len(meant) != 1 or not _may_record(meant[0], text)):
        return answer
    if len(meant) != 1:
        return state_calls.ask_which(tx, meant)
    (release,) = meant
    is_reporter = conversations.is_reporter(release, text.sender)
    actor = "the reporter" if is_reporter else "the person responsible"
    words = state_calls.record(tx, text, said, release, actor)
    asking = None if answer else conversations.turn_of(tx, text, reply)
    question = follow_ups.open_question(asking) if asking else ""
    return state_calls.after(answer or Answer(state_calls.OUTCOME, (), release.id, question), words)


def _converse(tx: Transaction, text: IncomingText, reply: Reply, turn: Turn | None) -> Answer:
    read = reader(tx)
    now, gloss = turn.now if turn else Situation(), languages.gloss(text.body, reply)
    heard = hear(
        text.body, reply, now, read, photos=text.photo_count, cards=len(text.cards), gloss=gloss
    )
    move = TABLE[heard, now.phase]
    is_command = heard in _COMMANDS and reply.command and move is not Move.JOIN
    if turn and is_command and ((is_undone := _is_superseded(turn)) or _is_premature(turn)):
        answer = follow_ups.refuse_out_of_turn(turn, is_overtaken=is_undone)
    elif turn and text.has_documents and heard in _COVERING and move is not Move.LIST:
        answer = Answer("document", record_id=turn.release.id)
    elif move in _MOVES:
        answer = _MOVES[move](tx, text, reply, turn)
    else:
        assert turn
        answer = _MOVES_ON_A_REPORT[move](turn)
    if conversations.is_overtaken(tx, text):
        answer = replace(answer, question="")
    is_warned = answer.parts[:1] == (tell(tx, "safety", is_danger=True),)
    if read(text.body).is_danger and not is_warned:
        warning = sms_part(tx, NO_REPORT, "danger")
        return replace(answer, parts=(warning, *answer.parts), vital=True)
    return answer


def _choose_language(tx: Transaction, text: IncomingText, code: str, turn: Turn | None) -> Answer:
    """What we last said may have meant nothing to them, so the gist of it is said again."""
    languages.speak(tx, text, code, turn.release if turn else None)
    chosen = tell(tx, "language_chosen")
    if not turn or turn.now.phase is Phase.QUIET:
        return Answer(languages.CHOSEN, (chosen, tell(tx, "how_to_report")))
    if turn.now.phase in conversations.CONFIRMING.values():
        return replace(confirmation.resume(turn, chosen, reads_back=True), outcome=languages.CHOSEN)
    state = state_of(tx, turn.release, text.sender)
    is_live = state["urgent"] and turn.now.is_paging
    safety = tell(tx, "safety", is_danger=False) if is_live else ""
    parts = (chosen, safety, tell(tx, "status", now=tx.now, **state))
    return Answer(languages.CHOSEN, parts, turn.release.id, follow_ups.open_question(turn))


def _help(tx: Transaction, text: IncomingText, turn: Turn | None) -> Answer:
    """It is never an answer to our question, which is put again."""
    danger = sms_part(tx, NO_REPORT, "danger")
    if not turn or turn.now.phase is Phase.QUIET:
        return Answer("help", (danger, sms_part(tx, NO_REPORT, "sms")), is_listed=True)
    parts = (danger, tell(tx, "help", release=turn.release))
    return Answer("help", parts, turn.release.id, follow_ups.open_question(turn), is_listed=True)


def _is_premature(turn: Turn) -> bool:
    """It was sent before the question that it seems to answer."""
    if turn.reply.command in _ANSWERS and turn.is_unasked:
        return True
    return bool(turn.text.sent_at and turn.text.sent_at < turn.release.received_at)


def _is_superseded(turn: Turn) -> bool:
    tx, text, release = turn.tx, turn.text, turn.release
    if turn.reply.command not in _OF_WHOSE:
        return turn.is_overtaken or bool(since.later_entries(tx, text, release.id, "confirmed"))
    is_settled = "reporter_responsible" in since.newer_facts(tx, text, release)
    is_known = since.later_entries(tx, text, release.id, "address_proven", "disowned")
    return is_settled or bool(is_known) or since.has_said(tx, text, *_OF_WHOSE)


def _list(tx: Transaction, text: IncomingText, reply: Reply, _turn: Turn | None) -> Answer:
    last = conversations.texts_around(tx, text, conversations.TALKING_FOR)[-1:]
    plain = languages.gloss(text.body, reply) or text.body
    if cues.is_courtesy(plain) and not text.has_media and any(t.listed_at for t in last):
        return Answer("thanks")
    parts = (sms_part(tx, NO_REPORT, "sms"), languages.offers(tx, text))
    return Answer(NO_REPORT, parts, is_listed=True)


def _status(tx: Transaction, text: IncomingText, reply: Reply, turn: Turn | None) -> Answer:
    theirs = conversations.releases_of(tx, text.sender, reply.target)
    if not theirs:
        return Answer("status", (tell(tx, "no_status"),))
    current = turn if turn and turn.release in theirs else None
    release = current.release if current else theirs[0]
    words = tell(tx, "status", now=tx.now, **state_of(tx, release, text.sender))
    question = follow_ups.open_question(current) if current else ""
    return Answer("status", (words,), release.id, question)


def _leave(tx: Transaction, text: IncomingText, _reply: Reply, turn: Turn | None) -> Answer:
    """Whatever the number did before, and for every report in which someone gave it."""
    for release in conversations.releases_of(tx, text.sender):
        holder = conversations.holder_of(release, text.sender)
        is_meant = holder and (holder.unproven or (turn and turn.release is release))
        if holder and is_meant and release.received_at <= text.at(tx):
            responsible_party.disown(tx, release, holder)
    return Answer("disowned", (tell(tx, "disowned"),), turn.release.id if turn else None)


#: These need no report in mind.
_MOVES: dict[Move, Callable[[Transaction, IncomingText, Reply, Turn | None], Answer]] = {
    Move.REPORT: report,
    Move.LIST: _list,
    Move.STATUS: _status,
    Move.LEAVE: _leave,
    Move.BEGIN: confirmation.begin,
}
_MOVES_ON_A_REPORT: dict[Move, Callable[[Turn], Answer]] = {
    Move.JOIN: follow_ups.join,
    Move.REFER: follow_ups.refer,
    Move.EXPLAIN: follow_ups.explain,
    Move.SETTLE: follow_ups.settle_whose,
    Move.PREVENT: follow_ups.record_prevention,
    Move.ANSWER: confirmation.take_answer,
    Move.BACK: confirmation.go_back,
    Move.PAUSE: confirmation.pause,
    Move.SIGN: confirmation.sign,
    Move.SKIP: follow_ups.skip,
    Move.REPEAT: follow_ups.repeat,
    Move.SILENCE: lambda turn: Answer("follow_up", record_id=turn.release.id),
}
