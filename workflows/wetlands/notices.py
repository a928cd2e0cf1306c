"""Which hearing a notice announced, and whether a hearing to modify or revoke had its notices."""

from datetime import date

from workflows.common.calendar import BusinessCalendar
from workflows.common.event_log import Event, Log, LoggedEvent
from workflows.wetlands import events
from workflows.wetlands.application import Application
from workflows.wetlands.rules import Procedure


def publish_by(hearing_on: date, rules: Procedure, calendar: BusinessCalendar) -> date:
    return calendar.add(hearing_on, -rules.newspaper_business_days)


def announced_on(log: Log, sitting: LoggedEvent[events.Sitting], kind: type[Event]) -> date | None:
    """The day of the first notice of this kind that gave the sitting's date."""
    notices = (each for each in log.all(kind) if _day_in(log, each) == sitting.event.date)
    return next((each.on for each in notices), None)


def _day_in(log: Log, notice: LoggedEvent[Event]) -> date | None:
    """The date that stood when it went out. If none stood, the next to be written down."""
    decided_on = log.first_on(events.Decision)
    sittings: list[LoggedEvent[events.Sitting]] = [*log.all(events.HearingScheduled)]
    if not decided_on or notice.on >= decided_on:
        sittings += log.all(events.ReviewNoticed)
    before = [each for each in sittings if (each.on, each.number) < (notice.on, notice.number)]
    days = (each.event.date for each in (*before[-1:], *(s for s in sittings if s not in before)))
    return next((day for day in days if day >= notice.on), None)


def lacking_for(
    revision: LoggedEvent[events.Revision], application: Application, calendar: BusinessCalendar
) -> str | None:
    """What § 336-6E still needs before it: a hearing, or notice to someone.

    Each modification uses up its hearing.
    """
    log = application.log
    heard = log.until(revision.on).last(events.ReviewHeard)
    noticed = log.until(heard.on).last(events.ReviewNoticed) if heard else None
    if not (heard and noticed) or heard.on < noticed.event.date:
        return "hearing"
    for other in log.since(heard.on).all(events.Revision):
        heard_on = max(each.on for each in log.until(other.on).all(events.ReviewHeard))
        its_notice = log.until(heard_on).last(events.ReviewNoticed)
        if other.number < revision.number and its_notice == noticed:
            return "hearing"
    told = noticed.event
    published_on = announced_on(log, noticed, events.NewspaperPublished)
    reached = {
        "holder": told.to_holder,
        "abutters": told.to_abutters,
        "town_boards": told.to_town_boards,
        "public": published_on
        and published_on <= publish_by(told.date, application.rules, calendar),
    }
    return next((whom for whom, was_told in reached.items() if not was_told), None)
