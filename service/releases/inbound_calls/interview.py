"""Taking a report by speech. Each answer is saved as it comes, since any may be the last."""

from typing import Any

from babel.dates import format_date

from service import limits
from service.core.journal import entries
from service.core.languages import language_of, speaking
from service.core.obligations.ledger import obligations_of
from service.materials.reading import read, reader
from service.releases import reporter_messages
from service.releases.inbound_calls import recordings, reporting
from service.releases.inbound_calls.line import Line
from service.releases.inbound_calls.models import CallOutcome
from service.releases.inbound_calls.reporting import CALLER
from service.releases.inbound_calls.script import UNRECORDED_KEY, Step, language_keys
from service.releases.inbound_sms.conversations import TALKING_FOR, holder_of
from service.releases.inbound_sms.languages import gloss
from service.releases.inbound_sms.questions import missing_from
from service.releases.models import Release
from service.releases.updates import Details, add_details, spill_of
from service.releases.witness_privacy import view_for
from workflows.common.addresses import is_textable
from workflows.conversation import cues, updates
from workflows.conversation.keywords import Reply
from workflows.conversation.questions import TIMES_ASKED, Question, answer_to
from workflows.releases import calls
from workflows.town.profile import FacilityType
from workflows.triage import HazardClass

#: What is asked after the read-back: a correction, or more.
MORE = "more"
#: An unclear answer to one of these may hide a hazard.
_MAY_NAME_A_HAZARD = (Question.WHAT, MORE)
_YES, _NO = "1", "2"
_PHONE_DIGITS = 11
_FEW_WORDS = 4


def begin(line: Line) -> None:
    """The announcement is outside the question, so that nothing is heard before it has ended."""
    script = line.script
    if line.call.is_unrecorded:
        _offer_alert(line, "spoken.keys_only")
        return
    script.say("spoken.recorded")
    choice = script.words("spoken.choose_unrecorded", digit=UNRECORDED_KEY)
    script.ask_speech(Step.REPORT, f"{choice} {script.words('spoken.ask_report')}", or_key=True)


def take_report(line: Line) -> None:
    tx, call, words = line.tx, line.call, line.words
    if not line.has_spoken:
        _take_key_or_silence(line)
        return
    reading = read(tx, words)
    earlier = reporting.open_report_of(tx, call) if line.is_clear else None
    if earlier and not reading.is_unreadable and not _is_another(line, earlier):
        line.keep_speech(Step.REPORT, is_clear=True)
        _add_to(line, earlier)
    elif not (line.is_clear and calls.makes_sense(reading)):
        line.keep_speech(Step.REPORT, is_clear=False)
        reporting.report(tx, call, words, reporting.doubt(tx, "unclear", words=words))
        _warn(line)
        _record(line, "spoken.record_report")
    elif reading.hazard_class is HazardClass.NONE:
        line.keep_speech(Step.REPORT, is_clear=True)
        _offer_alert(line, "spoken.other_business")
    else:
        line.keep_speech(Step.REPORT, is_clear=True)
        reporting.report(tx, call, words)
        _say_taken(line)


def _take_key_or_silence(line: Line) -> None:
    if not line.digits:
        # Twilio does not tell silence from speech in which it found no word.
        _record(line, "spoken.record_after_silence")
        return
    line.call.is_unrecorded = line.digits == UNRECORDED_KEY
    if language := language_keys().get(line.digits):
        line.speak(language)
    begin(line)


def _is_another(line: Line, earlier: Release) -> bool:
    reading, words = reader(line.tx), line.words
    if reading(words).hazard_class is HazardClass.NONE:
        return cues.says_another(words)
    is_stale = line.tx.now - earlier.last_written_at > TALKING_FOR
    return updates.is_another(words, spill_of(earlier), reading, is_stale=is_stale, is_answer=False)


def _add_to(line: Line, release: Release) -> None:
    tx, call, before = line.tx, line.call, spill_of(release)
    reporting.file_under(tx, call, release, CallOutcome.ADDED)
    add_details(tx, release, Details(text=line.words), CALLER)
    if spill_of(release) == before:
        # With nothing new to tell, they probably wanted a person.
        call.listed_at = call.started_at
    _warn(line)
    line.script.say("spoken.added", reference=release.reference)
    _go_on(line)


def _offer_alert(line: Line, why: str) -> None:
    script = line.script
    script.ask_keys(Step.ALERT, f"{script.words(why)} {script.words('spoken.press_to_alert')}")


def alert_by_key(line: Line) -> None:
    """For someone who cannot or will not speak, or whose words seemed to be of something else."""
    tx, call = line.tx, line.call
    if call.record_id:
        _go_on(line)
    elif line.digits == _YES:
        why = reporting.doubt(tx, "by_key", is_unrecorded=call.is_unrecorded)
        reporting.report(tx, call, call.words, why)
        _say_taken(line)
    elif line.digits:
        _offer_alert(line, "spoken.nobody_alerted")
    else:
        line.hang_up("spoken.nothing_reported")


def _record(line: Line, prompt: str) -> None:
    line.script.say(prompt)
    line.script.record()


def after_recording(line: Line) -> None:
    recordings.note(line)
    if line.digits == "hangup":
        line.call.ended_at = line.call.ended_at or line.tx.now
        line.script.twiml.hangup()
    elif not line.call.record_id:
        _offer_alert(line, "spoken.heard_nothing")
    elif line.call.speech[1:]:
        _go_on(line)
    else:
        _say_taken(line)


def _warn(line: Line) -> None:
    if read(line.tx, line.words).is_danger:
        line.script.read(line.script.part("no_report/danger"))


def _state(line: Line) -> dict[str, Any]:
    release = line.release
    return reporter_messages.receipt_context(line.tx, release, obligations_of(line.tx, release.id))


def _say_taken(line: Line) -> None:
    _warn(line)
    line.script.say("spoken.taken")
    line.script.read(line.script.part("receipt/told", **_state(line)))
    _go_on(line)


def _go_on(line: Line) -> None:
    """Each thing that is missing is asked for once. What is left can be given by text."""
    call, script, release = line.call, line.script, line.release
    # Whoever has been recorded once was not understood, and would fare no better.
    is_listening = not (call.is_unrecorded or call.recordings)
    missing = missing_from(line.tx, release)
    wanted: list[str] = [q for q in Question if q in missing and (is_listening or q is q.WHOSE)]
    if not release.reporter_phone:
        wanted.insert(Question.WHERE in wanted, Step.NUMBER)
    if not (question := next((each for each in wanted if each not in call.asked), None)):
        _read_back(line)
        return
    call.asked = [*call.asked, question]
    prompt = script.words(f"spoken.ask_{question}")
    if question == Step.NUMBER:
        script.ask_keys(Step.NUMBER, prompt, digits=_PHONE_DIGITS)
    elif question == Question.WHOSE:
        script.ask_keys(Step.WHOSE, prompt)
    else:
        script.ask_speech(Step.ANSWER, prompt, question=question)


def take_answer(line: Line) -> None:
    tx, release, question = line.tx, line.release, line.fields.get("question", MORE)
    if line.has_spoken:
        line.keep_speech(question, is_clear=line.is_clear)
        _warn(line)
    with speaking(line.call.language):
        english = gloss(line.words, Reply(None))
    is_no_answer = (
        cues.does_not_know(english or line.words) and len(line.words.split()) <= _FEW_WORDS
    )
    if line.is_clear and not is_no_answer:
        add_details(tx, release, _details(line, question, english), CALLER)
    elif line.has_spoken and not line.is_clear:
        entries.append(tx, release.id, "unclear_answer", CALLER, question=question, text=line.words)
        why = reporting.doubt(tx, "unclear_answer", words=line.words)
        is_alarming = read(tx, line.words).hazard_class is HazardClass.HAZARDOUS
        if is_alarming or question in _MAY_NAME_A_HAZARD:
            reporting.page_in_doubt(tx, release, why)
        if is_alarming or question in (Question.WHERE, *_MAY_NAME_A_HAZARD):
            reporting.pass_on(tx, release, why)
            _record(line, "spoken.record_answer")
            return
    _go_on(line)


def _details(line: Line, question: str, english: str) -> Details:
    tx, words, reading = line.tx, line.words, reader(line.tx)(line.words)
    if question == MORE:
        # They were asked what is wrong, so a place that is all they say replaces the one we had.
        is_place = reading.place and reading.hazard_class is HazardClass.NONE
        is_meant = (
            is_place and len(words.split()) <= len((reading.place or "").split()) + _FEW_WORDS
        )
        return Details(text=words, location=_short(reading.place or "") if is_meant else "")
    notified_on = line.release.notified_at.astimezone(tx.town.zone).date()
    today = notified_on if line.release.lacks_its_day else None
    if not (answered := answer_to(Question(question), words, reading, today, english)):
        return Details(text=words)
    location = answered.location and (reading.place or answered.location)
    return Details(
        # Responders get the whole of a long answer, of which the place is only a part.
        text=words if location and len(words) > len(location) + 10 else "",
        location=_short(location),
        amount=_short(answered.amount),
        facility_name=_short(answered.facility_name),
        facility_type=FacilityType.RESIDENTIAL if answered.is_home else None,
        released_on=answered.released_on,
    )


def _short(words: str) -> str:
    return words[: limits.SHORT_TEXT_CHARACTERS]


def take_whose(line: Line) -> None:
    """Only a key makes anyone responsible, or lets them off."""
    if line.digits in (_YES, _NO):
        details = Details(reporter_responsible=line.digits == _YES)
        add_details(line.tx, line.release, details, CALLER)
        line.script.say("spoken.whose", is_theirs=line.release.reporter_responsible)
    elif line.digits and line.call.asked.count(Question.WHOSE) < TIMES_ASKED:
        line.call.asked = [*line.call.asked, Question.WHOSE]
        line.script.ask_keys(Step.WHOSE, line.script.words("spoken.ask_whose"))
        return
    _go_on(line)


def take_number(line: Line) -> None:
    call, script = line.call, line.script
    if number := calls.caller_number(line.digits):
        add_details(line.tx, line.release, Details(reporter_phone=number), CALLER)
        script.say("spoken.number_taken", number=number)
    elif line.digits and call.asked.count(Step.NUMBER) < 2:
        call.asked = [*call.asked, Step.NUMBER]
        script.say("spoken.not_a_number")
        script.ask_keys(Step.NUMBER, script.words("spoken.ask_number"), digits=_PHONE_DIGITS)
        return
    _go_on(line)


def _read_back(line: Line) -> None:
    call, script, release = line.call, line.script, line.release
    if call.is_unrecorded:
        _close(line)
        return
    call.asked = [*call.asked, Step.REVIEW]
    # A number that was typed into the form may be a stranger's.
    holder = holder_of(release, call.caller)
    if not (holder and holder.unproven):
        script.say("spoken.read_back", release=view_for(line.tx, release, call.caller).release)
    prompt = script.words("spoken.press_to_correct")
    if call.outcome is CallOutcome.ADDED:
        prompt += " " + script.words("spoken.press_if_another")
    script.ask_keys(Step.REVIEW, prompt)


def review(line: Line) -> None:
    call = line.call
    if line.digits == _YES:
        line.script.ask_speech(Step.ANSWER, line.script.words("spoken.ask_more"), question=MORE)
    elif line.digits == _NO and call.outcome is CallOutcome.ADDED:
        entries.append(line.tx, line.release.id, "another_spill", CALLER)
        call.asked, call.speech = [], call.speech[:1]
        reporting.report(line.tx, call, call.words)
        _say_taken(line)
    else:
        _close(line)


def _close(line: Line) -> None:
    script, release, state = line.script, line.release, _state(line)
    script.say("spoken.reference", reference=release.reference)
    if state["urgent"]:
        script.say("spoken.safety")
    script.read(script.part("receipt/calls", **state))
    if (owed := state["confirmation"]) and owed.is_unsettled:
        day = format_date(owed.due_on, "full", language_of(script.language).locale)
        script.say("spoken.confirm", day=day, responsible=release.reporter_responsible)
    holder = holder_of(release, release.reporter_phone)
    is_texted = (
        holder and is_textable(holder.address) and reporter_messages.is_open(line.tx, holder)
    )
    if line.call.outcome is not CallOutcome.ADDED:
        script.say(
            "spoken.texted" if is_texted else "spoken.not_texted", reference=release.reference
        )
    line.hang_up("spoken.goodbye")
