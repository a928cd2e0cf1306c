"""Texts from a number that was paged."""

from datetime import timedelta
from typing import Any

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal.records import find_record
from service.materials.reading import reader
from service.releases.alerts.models import Ending
from service.releases.inbound_sms.models import Conversation
from service.releases.inbound_sms.replies import Answer, IncomingText, sms_part
from service.releases.models import Release
from service.releases.responders import actions
from service.releases.responders.actions import Paged
from service.releases.responders.drills import DRILL
from service.releases.updates import Details, add_details, spill_of
from service.toolkit.photos.intake import fetch_later
from service.town.contacts.directory import with_address
from workflows.conversation import cues, updates
from workflows.conversation.keywords import Command, Reply, named_by, speaks_of_calling_off
from workflows.conversation.updates import Spill, Weight
from workflows.triage import HazardClass

#: A bare ACK can mean a page this old. One with a number can mean any of the last month.
_OPEN_FOR = timedelta(hours=24)
_NAMEABLE_FOR = timedelta(days=31)
#: After this, what a responder writes is more likely to be about something else.
_NOTES_FOR = timedelta(hours=2)
_MOST_ALERTS = 20
_ANSWERS_FOR = timedelta(minutes=15)
_AS_ANYONE = (Command.STATUS, Command.CONFIRM, Command.MINE, Command.SAW, Command.PREVENTION)
_ENDINGS = {Command.STAND_DOWN: Ending.STOOD_DOWN, Command.NO_RELEASE: Ending.NO_RELEASE}


def answer_responder(tx: Transaction, text: IncomingText, reply: Reply) -> Answer | None:
    """None if it is to be read like anyone's text."""
    everything = actions.paged_since(tx, text.sender, tx.now - _NAMEABLE_FOR)
    is_lead_command = reply.command in (*_ENDINGS, Command.UNDO)
    if is_lead_command:
        # Fire may be in charge of a spill for which it was never paged, because it already knew.
        everything += actions.led_by(tx, text.sender, tx.now - _OPEN_FOR, besides=everything)
    if reply.command is Command.ACKNOWLEDGE:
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
    recent = [each for each in everything if tx.now - each.alert.opened_at < _OPEN_FOR]
    meant = named.get(reply.target, recent)
    if reply.command is Command.TAPBACK:
        waiting = [each for each in recent if each.is_open]
        return Answer("tapback", _say(tx, "tapback", paged=waiting) if waiting else ())
    if reply.command is Command.ACKNOWLEDGE and reply.targets[1:]:
        return _acknowledge_each(tx, named)
    if reply.command is Command.ACKNOWLEDGE:
        return _acknowledge(tx, reply, meant if named else recent or everything[:1], recent)
    if reply.command in _ENDINGS:
        return _call_off(tx, _ENDINGS[reply.command], meant, recent)
    if reply.command is Command.UNDO:
        return _undo(tx, [each for each in meant if each.alert.ending is Ending.NO_RELEASE])
    # "Spill contained" is a note.
    insists = reply.command is Command.SPILL and not (reply.rest and cues.is_all_clear(text.body))
    if insists or reply.command in _AS_ANYONE:
        return None
    return _note(tx, text, named.get(reply.target, []), everything)


def _long_past(
    tx: Transaction, text: IncomingText, reply: Reply, besides: list[Paged]
) -> list[Paged]:
    """A whole reference can mean only one page, however old."""
    record = find_record(tx, reply.target) if "-" in reply.target else None
    if not record or any(each.alert.id == record.id for each in besides):
        return []
    paged = actions.paged_in(tx, record.id, text.sender)
    return [paged] if paged else []


def _acknowledge(tx: Transaction, reply: Reply, meant: list[Paged], recent: list[Paged]) -> Answer:
    waiting = [each for each in meant if each.is_open]
    if not meant or (len(waiting) > 1 and not reply.everything):
        choices = waiting or [each for each in recent if each.is_open]
        return Answer("which", _say(tx, "which", paged=choices, verb="ACK", missed=not meant))
    chosen = waiting or meant[:1]
    said = [actions.acknowledge(tx, each, "text") for each in chosen]
    if reply.rest and len(chosen) == 1:
        _add_note(tx, chosen[0], reply.rest)
    words = (said[0],) if len(chosen) == 1 else _say(tx, "all", paged=chosen)
    return Answer("acknowledgement", words, chosen[0].alert.id, vital=bool(waiting))


def _acknowledge_each(tx: Transaction, named: dict[str, list[Paged]]) -> Answer:
    """A number that means no alert, or several, is said to be left as it was."""
    chosen = {found[0].alert.id: found[0] for found in named.values() if len(found) == 1}
    said = [actions.acknowledge(tx, each, "text") for each in chosen.values()]
    missed = [target for target, found in named.items() if len(found) != 1]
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


def _call_off(tx: Transaction, ending: Ending, meant: list[Paged], recent: list[Paged]) -> Answer:
    # Even one that has ended may be the one that they mean, and a wrong guess silences a spill.
    if len(meant) != 1:
        verb = "STAND DOWN" if ending is Ending.STOOD_DOWN else "NO RELEASE"
        words = _say(tx, "which", paged=meant or recent, verb=verb, missed=not meant)
        return Answer("which", words)
    (paged,) = meant
    try:
        actions.call_off_as(tx, paged, ending, "text")
    except Refusal as refusal:
        return Answer("refused", (f"{paged.alert.reference}: {refusal}",), paged.alert.id)
    words = _say(tx, "called_off", alert=paged.alert)
    return Answer("called_off", words, paged.alert.id, vital=True)


def _note(
    tx: Transaction, text: IncomingText, named: list[Paged], everything: list[Paged]
) -> Answer | None:
    # A responder who reported something themselves is answering our questions about it.
    talking = tx.session.get(Conversation, text.sender)
    is_answering = talking and talking.waiting_for and tx.now - talking.last_at < _ANSWERS_FOR
    about = named
    if not (named or is_answering):
        open_first = sorted(everything[:_MOST_ALERTS], key=lambda each: not each.is_open)
        about = [each for each in open_first if _is_about(tx, text, each)]
    if not about or not (text.body or text.photos):
        return None
    paged = about[0]
    if text.photos and paged.alert.record.kind != "release":
        return None  # A drill or a summary is no place for a photo, which may be of a new spill.
    if text.body:
        _add_note(tx, paged, text.body)
    fetch_later(tx, paged.alert.id, text.photos, paged.name)
    calls_off = paged.leads(tx) and speaks_of_calling_off(text.body) and not paged.alert.ended_at
    return Answer("note", _say(tx, "note", one=paged, calls_off=calls_off), paged.alert.id)


def _add_note(tx: Transaction, paged: Paged, words: str) -> None:
    """Worse facts from the scene change the record, and so reach the other bodies."""
    actions.add_note(tx, paged.alert.id, words, paged.name)
    if not (release := tx.session.get(Release, paged.alert.id)) or speaks_of_calling_off(words):
        return
    read, old = reader(tx), spill_of(release)
    new = updates.after(words, old, read)
    is_worse = new != old and updates.weigh(words, old, new, read) is Weight.WORSE
    if is_worse and not cues.is_all_clear(words):
        add_details(tx, release, Details(remark=words), paged.name)


def _is_about(tx: Transaction, text: IncomingText, paged: Paged) -> bool:
    read, age = reader(tx), tx.now - paged.alert.opened_at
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
