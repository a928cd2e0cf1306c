"""Calendars to subscribe to, in iCalendar's format."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from urllib.parse import urlsplit

from service.core.installation import Transaction

_REFRESH = timedelta(hours=1)


@dataclass(frozen=True)
class CalendarEvent:
    #: By this a calendar knows an event that has moved.
    key: str
    #: Both are days, or both are instants.
    start: date
    end: date
    summary: str
    description: str
    url: str


def as_ical(tx: Transaction, product: str, name: str, events: Iterable[CalendarEvent]) -> bytes:
    import icalendar

    host = urlsplit(tx.installation.settings.public_url).hostname
    calendar = icalendar.Calendar()
    calendar.add("version", "2.0")
    calendar.add("prodid", f"-//Spillwire//{product}//EN")
    for label in ("name", "x-wr-calname"):
        calendar.add(label, name)
    for label in ("refresh-interval", "x-published-ttl"):
        calendar.add(label, icalendar.vDuration(_REFRESH), parameters={"VALUE": "DURATION"})
    for each in events:
        event = icalendar.Event()
        event.add("uid", f"{each.key}@{host}")
        event.add("dtstamp", tx.now)
        event.add("dtstart", each.start)
        event.add("dtend", each.end)
        event.add("summary", each.summary)
        event.add("description", f"{each.description}\n{each.url}")
        event.add("url", each.url)
        event.add("transp", "TRANSPARENT")
        calendar.add_component(event)
    return bytes(calendar.to_ical())
