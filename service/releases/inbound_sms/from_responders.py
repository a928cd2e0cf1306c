"""Texts and e-mails from someone who was paged."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal.records import find_record, was_restored_since
from service.materials.reading import reader
from service.releases.alerts.models import Ending
from service.releases.inbound_sms import since, state_calls
from service.releases.inbound_sms.models import Conversation
from service.releases.inbound_sms.replies import Answer, IncomingText, sms_part
from service.releases.lookup import CORRECTED, releases_under
from service.releases.models import Release
from service.releases.responders import actions
from service.releases.responders.actions import Paged
from service.releases.responders.drills import DRILL
from service.releases.updates import Details, add_details, spill_of
from service.town.contacts.directory import with_address
from workflows.conversation import cues, updates
from workflows.conversation.keywords import (
    Command,
    Reply,
    named_by,
    parse_reply,
    speaks_of_calling_off,
)
from workflows.conversation.state_calls import Act, Said
from workflows.conversation.updates import Spill, Weight
from workflows.triage import HazardClass

#: A bare ACK can mean a page this old. One with a number can mean any of the last month.
_OPEN_FOR = timedelta(hours=24)
NAMEABLE_FOR = timedelta(days=31)
#: After this, what a responder writes is more likely to be about something else.
_NOTES_FOR = timedelta(hours=2)
_MOST_ALERTS = 20
_ANSWERS_FOR = timedelta(minutes=15)
_AS_ANYONE = (Command.STATUS, Command.CONFIRM, Command.MINE, Command.SAW, Command.PREVENTION)
_ENDINGS = {Command.STAND_DOWN: Ending.STOOD_DOWN, Command.NO_RELEASE: Ending.NO_RELEASE}
_LEAD_COMMANDS = (*_ENDINGS, Command.UNDO)
_VERBS = {
    Command.ACKNOWLEDGE: "ACK",
    **{command: command.name.replace("_", " ") for command in _LEAD_COMMANDS},
}
#: The entries after which an earlier word from the lead body may no longer hold.
_NEWS = ("amended", CORRECTED, "reclassified", "reopened", "called_off", "no_release_undone")


def answer_responder(tx: Transaction, text: IncomingText, reply: Reply) -> Answer | None:
    """None if it is to be read like anyone's text."""
    if text.about and not (reply.targets or reply.everything):
        reply = replace(reply, targets=(text.about.reference,))
    answer = _answer(tx, text, reply)
    if text.sent_at and answer and answer.outcome in ("which", "not_paged"):
        # Their words speak of what is waiting, which has changed since.
        return _too_late(tx, text, reply)
    return answer


def open_pages(tx: Transaction, sender: str) -> list[Paged]:
    return [each for each in actions.paged_since(tx, sender, tx.now - _OPEN_FOR) if each.is_open]


def _answer(tx: Transaction, text: IncomingText, reply: Reply) -> Answer | None:
    at = text.at(tx)
    everything = actions.paged_since(tx, text.sender, at - NAMEABLE_FOR, by=text.sent_at)
    is_lead_command = reply.command in _LEAD_COMMANDS
    if is_lead_command:
        # Fire may be in charge of a spill for which it was never paged, because it already knew.
        led = actions.led_by(tx, text.sender, at - _OPEN_FOR, besides=everything)
        if text.sent_at:
            unseen = {
                each.alert.id for each in actions.paged_since(tx, text.sender, at - _OPEN_FOR)
            }
            led = [x for x in led if x.alert.record.created_at <= at and x.alert.id not in unseen]
        everything += led
    said = state_calls.said_in(tx, text)
    if reply.command is Command.ACKNOWLEDGE or said:
        everything += _long_past(tx, text, reply, besides=everything)
    if not everything:
        is_command = reply.command is Command.ACKNOWLEDGE or is_lead_command
        is_contact = is_command and with_address(tx, text.sender)
        return Answer("not_paged", _say(tx, "not_paged")) if is_contact else None
    by_reference = {
        briefing.reference: each
        for each in everything
        for briefing in (*each.alert.briefing.members, each.alert.briefing)
    }
    named = {
        target: [by_reference[each] for each in named_by(target, list(by_reference))]
        for target in reply.targets
    }
    recent = [each for each in everything if at - each.alert.opened_at < _OPEN_FOR]
    meant = named.get(reply.target, recent)
    if reply.command is Command.TAPBACK:
        waiting = [each for each in recent if each.is_open]
        return Answer("tapback", _say(tx, "tapback", paged=waiting) if waiting else ())
    if reply.command is Command.ACKNOWLEDGE and reply.targets[1:]:
        return _acknowledge_each(tx, text, named)
    if reply.command is Command.ACKNOWLEDGE:
        answer = _acknowledge(tx, text, reply, meant if named else recent or everything[:1], recent)
        one = [each for each in everything if each.alert.id == answer.record_id]
        release = tx.find(Release, answer.record_id)
        if said and said.act is not Act.UNSURE and release and one:
            return state_calls.after(
                answer, state_calls.record(tx, text, said, release, one[0].name)
            )
        return answer
    if reply.command is Command.UNDO:
        meant = [each for each in meant if each.alert.ending is Ending.NO_RELEASE]
    if is_lead_command and len(meant) == 1 and _is_superseded(tx, text, meant[0]):
        return _too_late(tx, text, reply, meant[0])
    if reply.command in _ENDINGS:
        # After a restore, the bare words may mean a page that was lost.
        is_unsure = not named and was_restored_since(tx, at - _OPEN_FOR)
        return _call_off(tx, text, reply.command, meant, recent, is_unsure=is_unsure)
    if reply.command is Command.UNDO:
        return _undo(tx, meant)
    # "Spill contained" is a note.
    insists = reply.command is Command.SPILL and not (reply.rest and cues.is_all_clear(text.body))
    if insists or reply.command in _AS_ANYONE:
        return None
    if "-" in reply.target and not any(named.values()):
        return _about_no_page(tx, text, reply.target)
    if said and said.act is not Act.UNSURE:
        return _of_the_state(tx, text, said, reply.target, meant if named else recent or everything)
    noted = _note(tx, text, named.get(reply.target, []), everything)
    if said and noted and (release := tx.find(Release, noted.record_id)):
        return state_calls.after(noted, state_calls.hint(tx, release), is_vital=False)
    return noted


def _of_the_state(
    tx: Transaction, text: IncomingText, said: Said, target: str, meant: list[Paged]
) -> Answer | None:
    """None if the rest of it tells of another spill."""
    rest = replace(text, body=said.rest)
    if said.says_more and not target and reader(tx)(said.rest).hazard_class.is_urgent:
        meant = [each for each in meant if _is_about(tx, rest, each)]
    paged = {
        release: each
        for each in meant[:_MOST_ALERTS]
        for release in releases_under(tx, each.alert.id)
        if target in ("", release.reference) and not release.disposed_at
    }
    if len(releases := state_calls.likely(tx, said, list(paged))) != 1:
        if releases and (said.says_more or text.has_media):
            noted = _note(tx, text, [], meant)
            return noted and state_calls.after(noted, state_calls.ask_which(tx, releases).parts[0])
        return state_calls.ask_which(tx, releases) if releases else None
    (release,) = releases
    if said.says_more:
        _add_note(tx, text, paged[release], text.body)
    text.keep_photos(tx, release.id, paged[release].name)
    words = state_calls.record(tx, text, said, release, paged[release].name)
    return Answer(state_calls.OUTCOME, (words,), release.id, vital=True)


def _about_no_page(tx: Transaction, text: IncomingText, reference: str) -> Answer | None:
    """Words about one reference are never put on another. A spill in them is still a report."""
    is_news = reader(tx)(text.body).hazard_class.is_urgent and not cues.is_all_clear(text.body)
    if is_news or text.has_media or find_record(tx, reference):
        return None
    return Answer("no_such_alert", _say(tx, "no_such_alert", reference=reference), is_listed=True)


def _is_repaged(text: IncomingText, paged: Paged) -> bool:
    return bool(text.sent_at and paged.alert.opened_at > text.sent_at)


def _is_superseded(tx: Transaction, text: IncomingText, paged: Paged) -> bool:
    news = since.later_entries(tx, text, paged.alert.id, *_NEWS)
    # An UNDO that overtook its NO RELEASE found nothing to undo, and left no entry.
    is_retracted = any(
        parse_reply(each.body).command is Command.UNDO and each.record_id in (None, paged.alert.id)
        for each in since.later_texts(tx, text)
    )
    return _is_repaged(text, paged) or bool(news) or is_retracted


def _too_late(
    tx: Transaction, text: IncomingText, reply: Reply, one: Paged | None = None
) -> Answer:
    assert reply.command
    alert, paged = one.alert if one else None, open_pages(tx, text.sender)
    words = _say(tx, "too_late", verb=_VERBS[reply.command], alert=alert, paged=paged)
    is_vital = bool(one) or reply.command in _LEAD_COMMANDS
    return Answer("too_late", words, alert.id if alert else None, vital=is_vital)


def _long_past(
    tx: Transaction, text: IncomingText, reply: Reply, besides: list[Paged]
) -> list[Paged]:
    """A whole reference can mean only one page, however old."""
    record = find_record(tx, reply.target) if "-" in reply.target else None
    if not record or any(each.alert.id == record.id for each in besides):
        return []
    paged = actions.paged_in(tx, record.id, text.sender, by=text.sent_at)
    return [paged] if paged else []


def _acknowledge(
    tx: Transaction, text: IncomingText, reply: Reply, meant: list[Paged], recent: list[Paged]
) -> Answer:
    waiting = [x for x in meant if (x.was_open(text.sent_at) if text.sent_at else x.is_open)]
    if not meant or (len(waiting) > 1 and not reply.everything):
        choices = waiting or [each for each in recent if each.is_open]
        return Answer("which", _say(tx, "which", paged=choices, verb="ACK", missed=not meant))
    if not (chosen := [each for each in waiting or meant[:1] if not _is_repaged(text, each)]):
        return _too_late(tx, text, reply, (waiting or meant)[0])
    said = [actions.acknowledge(tx, each, text.via.value, text.sent_at) for each in chosen]
    if reply.rest and len(chosen) == 1:
        _add_note(tx, text, chosen[0], reply.rest)
    words = (said[0],) if len(chosen) == 1 else _say(tx, "all", paged=chosen)
    return Answer("acknowledgement", words, chosen[0].alert.id, vital=bool(waiting))


def _acknowledge_each(tx: Transaction, text: IncomingText, named: dict[str, list[Paged]]) -> Answer:
    """A number that means no alert, or several, is said to be left as it was."""
    missed = [x for x, found in named.items() if len(found) != 1 or _is_repaged(text, found[0])]
    chosen = {found[0].alert.id: found[0] for x, found in named.items() if x not in missed}
    said = [actions.acknowledge(tx, each, text.via.value, text.sent_at) for each in chosen.values()]
    parts = (*(_say(tx, "missed", targets=missed) if missed else ()), *said)
    return Answer("acknowledgement", parts, next(iter(chosen), None), vital=True)


def _undo(tx: Transaction, meant: list[Paged]) -> Answer:
    if len(meant) != 1:
        return Answer("which", _say(tx, "which", paged=meant, verb="UNDO", missed=False))
    (paged,) = meant
    try:
        actions.undo_no_release_as(tx, paged)
    except Refusal as refusal:
        return Answer("refused", (f"{paged.alert.reference}: {refusal}",), paged.alert.id)
    return Answer("undone", _say(tx, "undone", alert=paged.alert), paged.alert.id, vital=True)


def _call_off(
    tx: Transaction,
    text: IncomingText,
    command: Command,
    meant: list[Paged],
    recent: list[Paged],
    *,
    is_unsure: bool,
) -> Answer:
    # Even one that has ended may be the one that they mean, and a wrong guess silences a spill.
    if len(meant) != 1 or is_unsure:
        words = _say(tx, "which", paged=meant or recent, verb=_VERBS[command], missed=not meant)
        return Answer("which", words)
    (paged,) = meant
    try:
        actions.call_off_as(tx, paged, _ENDINGS[command], text.via.value)
    except Refusal as refusal:
        return Answer("refused", (f"{paged.alert.reference}: {refusal}",), paged.alert.id)
    words = _say(tx, "called_off", alert=paged.alert)
    return Answer("called_off", words, paged.alert.id, vital=True)


def _note(
    tx: Transaction, text: IncomingText, named: list[Paged], everything: list[Paged]
) -> Answer | None:
    # A responder who reported something themselves is answering our questions about it.
    talking = tx.session.get(Conversation, text.sender)
    is_answering = (
        talking and talking.waiting_for and abs(text.at(tx) - talking.last_at) < _ANSWERS_FOR
    )
    about = named
    if not (named or is_answering):
        open_first = sorted(everything[:_MOST_ALERTS], key=lambda each: not each.is_open)
        about = [each for each in open_first if _is_about(tx, text, each)]
    if not about or not (text.body or text.photo_count):
        return None
    paged = about[0]
    if text.photo_count and paged.alert.record.kind != "release":
        return None  # A drill or a summary is no place for a photo, which may be of a new spill.
    if text.body:
        _add_note(tx, text, paged, text.body)
    text.keep_photos(tx, paged.alert.id, paged.name)
    calls_off = paged.leads(tx) and speaks_of_calling_off(text.body) and not paged.alert.ended_at
    return Answer("note", _say(tx, "note", one=paged, calls_off=calls_off), paged.alert.id)


def _add_note(tx: Transaction, text: IncomingText, paged: Paged, words: str) -> None:
    """Worse facts from the scene change the record, and so reach the other bodies."""
    late = tx.phrase("texts", "sent_earlier", at=text.sent_at) + " " if text.sent_at else ""
    actions.add_note(tx, paged.alert.id, late + words, paged.name)
    if not (release := tx.session.get(Release, paged.alert.id)) or speaks_of_calling_off(words):
        return
    read, old = reader(tx), spill_of(release)
    new = updates.after(words, old, read)
    is_worse = new != old and updates.weigh(words, old, new, read) is Weight.WORSE
    if is_worse and not cues.is_all_clear(words):
        details = since.dated(tx, text, release, Details(remark=words))
        add_details(tx, release, details, paged.name)


def _is_about(tx: Transaction, text: IncomingText, paged: Paged) -> bool:
    read, age = reader(tx), text.at(tx) - paged.alert.opened_at
    if read(text.body).hazard_class is HazardClass.NONE and not text.photos:
        return (
            age < _NOTES_FOR
            or (age < _OPEN_FOR and not read(text.body).place)
            or cues.looks_back(text.body)
        )
    # A photo alone, once they have answered the page, may be of something else.
    is_stale = age > _NOTES_FOR or not (text.body or paged.is_open)
    spills = (
        Spill(materials=each.materials, location=each.place or each.description)
        for each in paged.alert.briefing.members or (paged.alert.briefing,)
    )
    return paged.alert.record.kind != DRILL and not all(
        updates.is_another(text.body, each, read, is_stale=is_stale, is_answer=False)
        for each in spills
    )


def _say(tx: Transaction, name: str, **context: Any) -> tuple[str]:
    return (sms_part(tx, "to_responder", name, **context),)
