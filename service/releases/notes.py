"""Notes by staff and responders. The reporter is never shown them."""

from datetime import timedelta

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.entries import JournalLine
from service.releases.models import Release

NOTE, _WITHDRAWN = "note", "note_withdrawn"
#: "Left a voicemail" is a double press within this, and another call after it.
_REPEAT_WITHIN = timedelta(minutes=10)


def notes_of(tx: Transaction, release: Release) -> list[JournalLine]:
    """Responders who were paged by a summary wrote theirs on the summary."""
    record_ids = {release.id, release.alert_id}
    found = (line for each in record_ids for line in standing_notes(tx, each))
    return sorted(found, key=lambda line: line.at)


def standing_notes(tx: Transaction, record_id: int) -> list[JournalLine]:
    lines = entries.read(tx, record_id, NOTE, _WITHDRAWN)
    withdrawn = {line.details.get("position") for line in lines if line.kind == _WITHDRAWN}
    return [line for line in lines if line.kind == NOTE and line.position not in withdrawn]


def key_of(line: JournalLine) -> str:
    return f"{line.position}/{line.at.isoformat()}"


def withdraw_note(tx: Transaction, release: Release, key: str, reason: str, actor: str) -> None:
    """It leaves the pages' lists of notes, and stays in the timeline."""
    for record_id in dict.fromkeys((release.id, release.alert_id)):
        for line in standing_notes(tx, record_id):
            if key_of(line) == key:
                said = {"position": line.position, "on": line.at.astimezone(tx.town.zone).date()}
                entries.append(
                    tx, record_id, _WITHDRAWN, actor, **said, by=line.actor, reason=reason
                )
                return
    raise Refusal("taking_back.gone")


def add_note(tx: Transaction, release: Release, text: str, actor: str) -> None:
    recent = (line for line in notes_of(tx, release) if tx.now - line.at < _REPEAT_WITHIN)
    if not any((line.actor, line.details.get("text")) == (actor, text) for line in recent):
        entries.append(tx, release.id, NOTE, actor, text=text)
