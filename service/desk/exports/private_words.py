"""Words written for the Town alone: its staff's notes and reasons, and a complainant's."""

from dataclasses import replace
from typing import Any

import msgspec

from service.core.journal.entries import JournalLine
from workflows.common.event_log import Event

#: In a journal entry of any kind, so that a new kind is private until it is listed below.
_STAFF_KEYS = frozenset({"note", "reason", "how", "hold", "remark"})
#: Decisions whose reasons were given to the person concerned.
_REASONED_IN_PUBLIC = frozenset({"filing_denied", "filing_withdrawn", "photo_failed"})
#: What a flagged paper said, and who holds one or was written to: a private name or address.
_NEVER = frozenset({"words", "whom"})
#: By an event's type, what staff saw or were told, which no paper prints unasked.
_OBSERVATIONS = {"inspected": ("findings", "ground_detail"), "site_visited": ("findings",)}
#: Its note is printed, as its reasons.
_NOTE_IS_PRINTED = frozenset({"renewal_denied"})


def without_notes(line: JournalLine, mark: str, *, keeps_notes: bool) -> JournalLine:
    keys = _NEVER
    if not (keeps_notes or line.kind in _REASONED_IN_PUBLIC):
        keys |= _STAFF_KEYS | ({"text"} if line.kind == "note" else set())
    withheld = {key: mark for key in keys if line.details.get(key)}
    return replace(line, details={**line.details, **withheld})


def without_report(line: JournalLine, mark: str) -> JournalLine:
    """For a release that came in as a complaint. Its words can tell who wrote them."""
    details: dict[str, Any] = dict(line.details)
    if line.kind == "amended" and details.get("text"):
        details["text"] = mark
    if "description" in (changes := details.get("changes") or {}):
        details["changes"] = changes | {"description": {"was": mark, "now": mark}}
    return replace(line, details=details)


def event_without_notes(event: Event, mark: str) -> Event:
    names = _OBSERVATIONS.get(event.name(), ())
    names += () if event.name() in _NOTE_IS_PRINTED else ("note",)
    return msgspec.structs.replace(event, **{name: mark for name in names if getattr(event, name)})
