"""A filing's papers, printed for signature before they issue."""

from service.core.installation import Transaction
from service.enforcement.event_log import drafts, storage
from service.enforcement.event_log.papers import Printable
from service.wetlands.permits import paper_facts
from service.wetlands.permits.lookup import as_journalled, checked_against_file, standing_at
from service.wetlands.permits.models import PermitFile
from service.wetlands.permits.papers import paper_for, title_of
from workflows.common.changed_facts import Facts
from workflows.common.event_log import Event, LoggedEvent


def draft(
    tx: Transaction, file: PermitFile, event: Event, typed: list[list[str]], actor: str
) -> Printable:
    """Refused as the event itself would be, except that its day may be still to come."""
    storage.check_day(tx, event.on, "on", may_be_ahead=True)
    entry = checked_against_file(tx, file, LoggedEvent(storage.next_number(tx, file.id), event))
    title = title_of(tx, file, event)
    drafts.keep(tx, file, event, title, _facts(tx, file, entry), actor, typed=typed)
    return paper_for(tx, file, entry, is_draft=True)


def is_as_printed(tx: Transaction, file: PermitFile, entry: LoggedEvent[Event]) -> bool:
    return drafts.printed_for(tx, file, entry) == _facts(tx, file, entry)


def as_printed(tx: Transaction, file: PermitFile, entry: LoggedEvent[Event], facts: Facts) -> Facts:
    """The facts of its draft, if it had one in the same words. Otherwise `facts`."""
    drafted = drafts.printed_for(tx, file, entry)
    return drafted if drafted.get("wording") == facts.get("wording", ()) else facts


def _facts(tx: Transaction, file: PermitFile, entry: LoggedEvent[Event]) -> Facts:
    return paper_facts.signed(entry, as_journalled(file), standing_at(tx, file, entry))
