"""Papers that are printed for signature before they issue.

What was typed is kept, so that days later the same words are entered as issued. So are the facts
of that moment, since it is the draft that gets signed.
"""

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.issued.models import facts_as_text, facts_from_text
from service.core.journal import entries
from service.enforcement.event_log import storage
from service.enforcement.event_log.papers import Printable
from service.wetlands.permits import paper_facts
from service.wetlands.permits.lookup import as_journalled, checked_against_file, standing_at
from service.wetlands.permits.models import PermitFile
from service.wetlands.permits.papers import paper_for, title_of
from workflows.common.changed_facts import Facts
from workflows.common.event_log import Event, LoggedEvent
from workflows.wetlands import events

_DRAFTED, _DISCARDED = "paper_drafted", "draft_discarded"
_OPPOSITES: list[tuple[type[Event], ...]] = [
    events.DECISIONS,
    events.CERTIFICATE,
    (events.PermitRenewed, events.RenewalDenied),
    (events.PermitModified, events.PermitRevoked),
]


def draft(
    tx: Transaction, file: PermitFile, event: Event, typed: list[list[str]], actor: str
) -> Printable:
    """Refused as the event itself would be, except that its day may be still to come."""
    storage.check_day(tx, event.on, "on", may_be_ahead=True)
    entry = checked_against_file(tx, file, LoggedEvent(storage.next_number(tx, file.id), event))
    facts = paper_facts.signed(entry, as_journalled(file), standing_at(tx, file, entry))
    said = {"type": event.name(), "title": title_of(tx, file, event), "typed": typed}
    said["facts"] = facts_as_text(facts)
    earlier = waiting(tx, file).get(event.name())
    if not earlier or earlier.details != said:
        entries.append(tx, file.id, _DRAFTED, actor, **said)
    return paper_for(tx, file, entry, is_draft=True)


def discard(tx: Transaction, file: PermitFile, type: str, reason: str, actor: str) -> None:
    if not (line := waiting(tx, file).get(type)):
        raise Refusal("filing_refusals.draft_gone")
    title = line.details["title"]
    entries.append(tx, file.id, _DISCARDED, actor, type=type, title=title, reason=reason)


def waiting(
    tx: Transaction, file: PermitFile, *, before: int | None = None
) -> dict[str, entries.JournalLine]:
    """The latest draft of each type, until it is discarded, or that step or its opposite entered.

    `before` is the number of an event, for those that were waiting when it was entered.
    """
    found = {}
    for line in entries.read(tx, file.id, _DRAFTED, _DISCARDED, "event_entered"):
        if not line.details:
            continue
        if line.kind == _DRAFTED:
            found[line.details["type"]] = line
        elif line.kind == _DISCARDED:
            found.pop(line.details["type"], None)
        elif line.details["number"] == before:
            break
        else:
            entered = events.EVENTS[line.details["event"]["type"]]
            for settled in next((each for each in _OPPOSITES if entered in each), (entered,)):
                found.pop(settled.name(), None)
    return found


def as_printed(tx: Transaction, file: PermitFile, entry: LoggedEvent[Event], facts: Facts) -> Facts:
    """The facts of its draft, if it had one in the same words. Otherwise `facts`."""
    line = waiting(tx, file, before=entry.number).get(entry.event.name())
    if not line or "facts" not in line.details:
        return facts
    drafted = facts_from_text(line.details["facts"])
    return drafted if drafted["wording"] == facts.get("wording", ()) else facts
