"""Finding the call that a request is about, and giving it to its step."""

from collections.abc import Callable, Mapping
from datetime import timedelta

import sqlalchemy as sa

from service import limits
from service.core.installation import Transaction
from service.core.languages import ENGLISH
from service.releases.inbound_calls import call_backs, ending, interview, recordings, ringing
from service.releases.inbound_calls.line import Line
from service.releases.inbound_calls.models import CallOutcome, InboundCall
from service.releases.inbound_calls.script import Script, Step
from workflows.releases.calls import caller_number

_OVER = ("completed", "busy", "failed", "no-answer", "canceled")
#: Their `From` is the town's own number, or absent.
_NOT_THE_CALLERS = (Step.PICKED_UP, Step.TAKEN, Step.RECORDING)


def _ring(line: Line) -> None:
    is_responder = line.call.outcome is CallOutcome.RESPONDER
    (call_backs.greet if is_responder else ringing.greet)(line)


def _end(line: Line) -> None:
    if line.fields.get("CallStatus") in _OVER:
        line.call.ended_at = line.call.ended_at or line.tx.now


#: Each answers the script before it, so each is acted on once.
_IN_TURN: dict[Step, Callable[[Line], None]] = {
    Step.RING: _ring,
    Step.CHOICE: ringing.choose,
    Step.CALL_BACK: call_backs.answer,
    Step.DIALED: ringing.after_dial,
    Step.REPORT: interview.take_report,
    Step.ALERT: interview.alert_by_key,
    Step.RECORDED: interview.after_recording,
    Step.ANSWER: interview.take_answer,
    Step.WHOSE: interview.take_whose,
    Step.NUMBER: interview.take_number,
    Step.REVIEW: interview.review,
}
#: Each is safe to repeat.
_AT_ANY_TIME: dict[Step, Callable[[Line], None]] = {
    Step.PICKED_UP: ringing.pick_up,
    Step.TAKEN: ringing.take,
    Step.RECORDING: recordings.note,
    Step.ENDED: _end,
}


def sid_in(fields: Mapping[str, str]) -> str:
    """The phone that is rung has a `CallSid` of its own, so our addresses name the caller's."""
    return (fields.get("call") or fields.get("CallSid", ""))[: limits.SHORT_TEXT_CHARACTERS]


def receive_call(tx: Transaction, step: Step, fields: Mapping[str, str]) -> str:
    """Returns the TwiML to answer with. It is safe to repeat, and in any order."""
    call = _call_of(tx, step, fields)
    if step in _IN_TURN and int(fields.get("turn", 0)) < call.turn:
        return call.script
    call.heard_at = tx.now
    script = Script(tx.installation, call.sid, call.language, call.turn + (step in _IN_TURN))
    line = Line(tx, call, fields, script)
    if step in _AT_ANY_TIME:
        _AT_ANY_TIME[step](line)
    else:
        if call.turn < limits.TURNS_PER_CALL or line.has_spoken:
            _IN_TURN[step](line)
        else:
            line.hang_up("spoken.goodbye" if call.record_id else "spoken.nothing_reported")
        call.turn, call.script = script.turn, str(script.twiml)
        # The answer to a script may itself say that the caller has gone.
        _end(line)
    ending.settle_later(tx, call)
    return str(script.twiml)


def _call_of(tx: Transaction, step: Step, fields: Mapping[str, str]) -> InboundCall:
    """Any request can be the first to be saved, since the database may have been down."""
    caller = "" if step in _NOT_THE_CALLERS else caller_number(fields.get("From", ""))
    if call := tx.session.scalar(sa.select(InboundCall).filter_by(sid=sid_in(fields))):
        call.caller = call.caller or caller
        return call
    seconds = fields.get("CallDuration", "")
    started_at = tx.now - timedelta(seconds=int(seconds[:5]) if seconds.isdecimal() else 0)
    is_responder = step in (Step.RING, Step.ENDED) and call_backs.is_responder(tx, caller)
    language = fields.get("lang", ENGLISH)
    call = InboundCall(
        sid=sid_in(fields),
        caller=caller,
        started_at=started_at,
        heard_at=tx.now,
        language="" if language == ENGLISH else language,
        is_unrecorded=False,
        picked_up=[],
        taken_by="",
        asked=[],
        speech=[],
        recordings={},
        turn=int(fields.get("turn", 0)),
        script="",
        outcome=CallOutcome.RESPONDER if is_responder else CallOutcome.OPEN,
        is_settled=False,
        listed_at=None if is_responder else started_at,
        dealt_with_by="",
    )
    tx.session.add(call)
    tx.session.flush()
    return call
