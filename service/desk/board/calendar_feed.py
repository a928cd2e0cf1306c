"""Each person's private address for the calendar of deadlines, and what it serves."""

import re
import secrets
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from urllib.parse import urlsplit

import sqlalchemy as sa

from service.core.installation import Transaction
from service.desk.board.open_deadlines import OpenDeadline, open_deadlines
from service.desk.board.record_kinds import link_to
from service.town.accounts import actions
from service.town.accounts.models import User
from workflows.common.calendar import ONE_DAY
from workflows.releases.statistics import next_report_due

#: Shaped like the other private links, so that the `without_links` filter hides it too.
PATH = "/calendar/p"
_REFRESH = timedelta(hours=1)
#: Some calendars draw nothing for an event that has no length.
_SHOWN_FOR = timedelta(minutes=15)


def address_of(tx: Transaction, user: User) -> str | None:
    return tx.url(f"{PATH}/{user.feed_token}.ics") if user.feed_token else None


def edition(user: User) -> str:
    """Tells one address from the next without giving it away."""
    return actions.digest(user.feed_token)[:12] if user.feed_token else ""


def issue(tx: Transaction, user: User, *, replacing: str) -> None:
    """A form posted twice names an address that is already replaced, and changes nothing."""
    if replacing == edition(user):
        kind = "feed_replaced" if user.feed_token else "feed_issued"
        user.feed_token = secrets.token_hex(20)
        actions.journal(tx, kind, user, user.email)


def revoke(tx: Transaction, user: User) -> None:
    if user.feed_token:
        user.feed_token = None
        actions.journal(tx, "feed_revoked", user, user.email)


def is_live(tx: Transaction, token: str) -> bool:
    holder = sa.select(User.id).filter_by(feed_token=token, active=True)
    return bool(re.fullmatch("[0-9a-f]{40}", token) and tx.session.scalar(holder))


def deadlines_as_ical(tx: Transaction) -> bytes:
    """It is copied to other companies' servers, so it holds nothing that a reporter typed."""
    import icalendar

    host = urlsplit(tx.installation.settings.public_url).hostname
    calendar = icalendar.Calendar()
    calendar.add("version", "2.0")
    calendar.add("prodid", "-//Spillwire//Deadlines//EN")
    for name in ("name", "x-wr-calname"):
        calendar.add(name, tx.phrase("feed", "name"))
    for name in ("refresh-interval", "x-published-ttl"):
        calendar.add(name, icalendar.vDuration(_REFRESH), parameters={"VALUE": "DURATION"})

    def add(key: str, start: date, summary: str, description: str, url: str) -> None:
        event = icalendar.Event()
        event.add("uid", f"{key}@{host}")
        event.add("dtstamp", tx.now)
        event.add("dtstart", start)
        event.add("dtend", start + (_SHOWN_FOR if isinstance(start, datetime) else ONE_DAY))
        event.add("summary", summary)
        event.add("description", f"{description}\n{url}")
        event.add("url", url)
        event.add("transp", "TRANSPARENT")
        calendar.add_component(event)

    for key, owed in _events(tx):
        start = owed.due_on if owed.all_day else owed.due_at
        summary = tx.phrase("feed", "summary", owed=owed)
        details = tx.phrase("feed", "description", owed=owed)
        add(key, start, summary, details, link_to(tx, owed.record))
    due_on = next_report_due(tx.today, tx.town.reporting)
    report = tx.phrase("desk", "yearly_report"), tx.phrase("feed", "report")
    add(f"yearly-report/{due_on.year}", due_on, *report, tx.url("/staff/reports"))
    return bytes(calendar.to_ical())


def _events(tx: Transaction) -> Iterator[tuple[str, OpenDeadline]]:
    """Each with a key that stays the same when its date moves, or when a duty beside it is met."""
    for owed in open_deadlines(tx, None, None).rows:
        key = f"{owed.record.reference}/{owed.kind}"
        if all(each in tx.town.bodies or not each for each in owed.occurrences):
            yield key, owed
        else:
            for each in owed.occurrences:
                yield f"{key}/{each}", replace(owed, occurrences=[each])
