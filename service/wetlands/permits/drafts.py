"""A decision issues when it is postmarked or handed over, so it is signed before it is entered.

What was typed for a draft is kept, so that days later the same words are entered as issued.
"""

from dataclasses import dataclass
from datetime import datetime

from service.core.installation import Transaction
from service.core.journal import entries
from service.enforcement.event_log import storage
from service.enforcement.event_log.papers import Printable
from service.wetlands.permits import papers
from service.wetlands.permits.lookup import checked_against_file
from service.wetlands.permits.models import PermitFile
from workflows.common.event_log import Event, LoggedEvent
from workflows.wetlands import events

_DRAFTED = "paper_drafted"


@dataclass(frozen=True)
class Drafted:
    type: str
    title: str
    #: The form's fields, each a name and a value.
    typed: list[list[str]]
    at: datetime


def draft(
    tx: Transaction, file: PermitFile, event: Event, typed: list[list[str]], actor: str
) -> Printable:
    """Refused as the event itself would be, except that its day may be still to come."""
    storage.check_day(tx, event.on, "on", may_be_ahead=True)
    entry = checked_against_file(tx, file, LoggedEvent(storage.next_number(tx, file.id), event))
    if all((each.type, each.typed) != (event.name(), typed) for each in waiting(tx, file)):
        title = papers.title_of(tx, file, event)
        entries.append(tx, file.id, _DRAFTED, actor, type=event.name(), title=title, typed=typed)
    return papers.paper_for(tx, file, entry, is_draft=True)


def waiting(tx: Transaction, file: PermitFile) -> list[Drafted]:
    """The latest draft of each type, until that step or its opposite is entered."""
    found: dict[str, Drafted] = {}
    for line in entries.read(tx, file.id, _DRAFTED, "event_entered"):
        if line.details and line.kind == _DRAFTED:
            found[line.details["type"]] = Drafted(**line.details, at=line.at)
        elif line.details:
            for name in _settled_by(events.EVENTS[line.details["event"]["type"]]):
                found.pop(name, None)
    return list(found.values())


def _settled_by(entered: type[Event]) -> list[str]:
    alternatives: list[tuple[type[Event], ...]] = [
        events.DECISIONS,
        events.CERTIFICATE,
        (events.PermitRenewed, events.RenewalDenied),
        (events.PermitModified, events.PermitRevoked),
    ]
    group = next((each for each in alternatives if entered in each), (entered,))
    return [each.name() for each in group]
