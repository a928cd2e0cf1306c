"""Each person's private address for the calendar of deadlines, and what it serves."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta

from service.core.installation import Installation, Transaction
from service.core.journal import private_links, tokens
from service.core.journal.models import Link
from service.core.journal.records import town_record
from service.desk.board.open_deadlines import OpenDeadline, open_deadlines
from service.desk.board.record_kinds import link_to
from service.toolkit.calendars import CalendarEvent, as_ical
from service.town.accounts import actions
from service.town.accounts.actions import CALENDAR_LINK
from service.town.accounts.models import User
from workflows.common.calendar import ONE_DAY
from workflows.releases.statistics import next_report_due

#: Shaped like the other private links, so that the `without_links` filter hides it too.
PATH = "/calendar/p"
#: Some calendars draw nothing for an event that has no length.
_SHOWN_FOR = timedelta(minutes=15)


def address_of(tx: Transaction, user: User) -> str | None:
    """Call `keep_current` first."""
    link = _link_of(tx, user)
    return tx.url(f"{PATH}/{tokens.derived(tx, link)}.ics") if link else None


def keep_current(installation: Installation, user: User) -> None:
    """Under a new secret key the same link is shown as another address, which must open too."""
    with installation.reading() as tx:
        if not (link := _link_of(tx, user)) or is_live(tx, tokens.derived(tx, link)):
            return
    with installation.writing() as tx:
        if _link_of(tx, user):
            private_links.tokens_for(tx, town_record(tx).id, CALENDAR_LINK, [user.email])


def edition(tx: Transaction, user: User) -> str:
    """Tells one address from the next without giving it away."""
    return private_links.handle_of(link) if (link := _link_of(tx, user)) else ""


def issue(tx: Transaction, user: User, *, replacing: str) -> bool:
    """A form posted twice names an address that is already replaced, and changes nothing.

    Returns whether there is an address now.
    """
    if replacing == edition(tx, user):
        kind = "feed_replaced" if actions.revoke_link(tx, user, CALENDAR_LINK) else "feed_issued"
        tokens.mint(tx, town_record(tx).id, CALENDAR_LINK, user.email)
        actions.journal(tx, kind, user, user.email)
    return bool(_link_of(tx, user))


def revoke(tx: Transaction, user: User) -> None:
    if actions.revoke_link(tx, user, CALENDAR_LINK):
        actions.journal(tx, "feed_revoked", user, user.email)


def is_live(tx: Transaction, token: str) -> bool:
    return bool(actions.holder_of(tx, CALENDAR_LINK, token))


def _link_of(tx: Transaction, user: User) -> Link | None:
    links = private_links.live_links(tx, town_record(tx).id, CALENDAR_LINK)
    return next((link for link in links if link.holder == user.email), None)


def deadlines_as_ical(tx: Transaction) -> bytes:
    """It is copied to other companies' servers, so it holds nothing that a reporter typed."""
    events = []

    def add(key: str, start: date, summary: str, description: str, url: str) -> None:
        end = start + (_SHOWN_FOR if isinstance(start, datetime) else ONE_DAY)
        events.append(CalendarEvent(key, start, end, summary, description, url))

    for key, owed in _events(tx):
        start = owed.due_on if owed.all_day else owed.due_at
        summary = tx.phrase("feed", "summary", owed=owed)
        details = tx.phrase("feed", "description", owed=owed)
        add(key, start, summary, details, link_to(tx, owed.record))
    due_on = next_report_due(tx.today, tx.town.reporting)
    report = tx.phrase("desk", "yearly_report"), tx.phrase("feed", "report")
    add(f"yearly-report/{due_on.year}", due_on, *report, tx.url("/staff/reports"))
    return as_ical(tx, "Deadlines", tx.phrase("feed", "name"), events)


def _events(tx: Transaction) -> Iterator[tuple[str, OpenDeadline]]:
    """Each with a key that stays the same when its date moves, or when a duty beside it is met."""
    for owed in open_deadlines(tx, None, None).rows:
        key = f"{owed.record.reference}/{owed.kind}"
        if all(each in tx.town.bodies or not each for each in owed.occurrences):
            yield key, owed
        else:
            for each in owed.occurrences:
                yield f"{key}/{each}", replace(owed, occurrences=[each])
