"""Notes by staff and responders. The reporter is never shown them."""

from datetime import timedelta

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.entries import JournalLine
from service.releases.models import Release

NOTE = "note"
#: "Left a voicemail" is a double press within this, and another call after it.
_REPEAT_WITHIN = timedelta(minutes=10)


def notes_of(tx: Transaction, release: Release) -> list[JournalLine]:
    """Responders who were paged by a summary wrote theirs on the summary."""
    record_ids = {release.id, release.alert_id}
    found = (line for each in record_ids for line in entries.read(tx, each, NOTE))
    return sorted(found, key=lambda line: line.at)


def add_note(tx: Transaction, release: Release, text: str, actor: str) -> None:
    recent = (line for line in notes_of(tx, release) if tx.now - line.at < _REPEAT_WITHIN)
    if not any((line.actor, line.details.get("text")) == (actor, text) for line in recent):
        entries.append(tx, release.id, NOTE, actor, text=text)
