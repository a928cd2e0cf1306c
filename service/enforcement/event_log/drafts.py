"""Papers that are printed for signature before their event is entered.

The facts of that moment are kept, since it is the draft that gets signed. So is what was typed, so
that days later the same words are entered.
"""

from collections.abc import Sequence
from typing import Any

from flask import Blueprint, redirect, url_for
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.issued.models import facts_as_text, facts_from_text
from service.core.journal import entries
from service.enforcement.event_log.models import EventFile, File
from service.enforcement.event_log.record_kind import EventLogKind
from service.enforcement.event_log.taking_back import take_back
from service.toolkit.web.access import actor, allow
from workflows.common.changed_facts import Facts
from workflows.common.event_log import Event, LoggedEvent

_DRAFTED, _DISCARDED = "paper_drafted", "draft_discarded"


def keep(
    tx: Transaction,
    file: EventFile,
    event: Event,
    title: str,
    facts: Facts,
    by: str,
    *,
    typed: Sequence[Sequence[str]] = (),
    work: int | None = None,
) -> None:
    """Each `work` that is billed has a draft of its own."""
    said: dict[str, Any] = {"type": event.name(), "title": title, "typed": list(typed)}
    said |= {"facts": facts_as_text(facts), "work": work}
    earlier = waiting(tx, file).get(_key(event.name(), work))
    if not earlier or earlier.details != said:
        entries.append(tx, file.id, _DRAFTED, by, **said)


def waiting(
    tx: Transaction, file: EventFile, *, before: int | None = None
) -> dict[str, entries.JournalLine]:
    """The latest draft of each paper, until it is discarded, or that step or its opposite entered.

    `before` is the number of an event, for those that were waiting when it was entered.
    """
    found = {}
    for line in entries.read(tx, file.id, _DRAFTED, _DISCARDED, "event_entered"):
        if not (said := line.details):
            continue
        if line.kind == _DRAFTED:
            found[_key(said["type"], said.get("work"))] = line
        elif line.kind == _DISCARDED:
            found.pop(said["type"], None)
        elif said["number"] == before:
            break
        else:
            entered, work = file.event_types[said["event"]["type"]], said["event"].get("work")
            alike = next((each for each in file.opposites if entered in each), (entered,))
            found = {
                key: each
                for key, each in found.items()
                if file.event_types[each.details["type"]] not in alike
                or work not in (None, each.details.get("work"))
            }
    return found


def printed_for(
    tx: Transaction, file: EventFile, entry: LoggedEvent[Event], work: int | None = None
) -> Facts:
    """The facts of the draft that was waiting for this entry, stored or not. Empty if none was."""
    line = waiting(tx, file, before=entry.number).get(_key(entry.event.name(), work))
    return facts_from_text(line.details.get("facts", "{}")) if line else {}


def add_discarding(blueprint: Blueprint, kind: EventLogKind[File]) -> None:
    @blueprint.post("/<reference>/drafts/<key>/discard")
    @allow(*kind.workers)
    def discard(reference: str, key: str) -> ResponseReturnValue:
        def act(tx: Transaction, reason: str) -> None:
            file = kind.find_to_change(tx, reference)
            if not (line := waiting(tx, file).get(key)):
                raise Refusal("event_log.draft_gone")
            title = line.details["title"]
            entries.append(tx, file.id, _DISCARDED, actor(), type=key, title=title, reason=reason)

        take_back(act, say("event_log.draft_discarded"))
        return redirect(url_for(".show", reference=reference), 303)


def _key(type: str, work: int | None) -> str:
    return f"{type}-{work}" if work else type
