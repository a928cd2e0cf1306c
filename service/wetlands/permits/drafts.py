"""A decision issues when it is postmarked or handed over, so it is signed before it is entered.

What was typed for a draft is kept, so that days later the same words are entered as issued.
"""

from dataclasses import dataclass
from datetime import datetime

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.obligations.ledger import calendar_of
from service.enforcement.event_log import storage
from service.enforcement.event_log.papers import Script
from service.wetlands.permits import papers
from service.wetlands.permits.lookup import facts_of
from service.wetlands.permits.models import PermitFile
from workflows.common.event_log import Event, LoggedEvent
from workflows.wetlands import events
from workflows.wetlands.checks import check_entry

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
) -> Script:
    """Refused as the event itself would be, except that its day may be still to come."""
    storage.check_day(tx, event.on, "on", may_be_ahead=True)
    entry = LoggedEvent(storage.next_number(tx, file.id), event)
    with storage.refusing():
        check_entry(facts_of(tx, file), entry, calendar_of(tx, file.record))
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
