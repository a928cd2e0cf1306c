"""Which hearing a notice announced, and whether a hearing to modify or revoke had its notices."""

from datetime import date

from workflows.common.calendar import BusinessCalendar
from workflows.common.event_log import Event, LoggedEvent
from workflows.wetlands import events
from workflows.wetlands.application import Application
from workflows.wetlands.rules import Procedure
from workflows.wetlands.sittings import SittingEntry, order_of


def publish_by(hearing_on: date, rules: Procedure, calendar: BusinessCalendar) -> date:
    return calendar.add(hearing_on, -rules.newspaper_business_days)


def announced_on(application: Application, sitting: SittingEntry, kind: type[Event]) -> date | None:
    """The day of the first notice of this kind that gave the sitting's date."""
    for notice in application.log.all(kind):
        given = sitting_in(application, notice)
        if given and given.event.date == sitting.event.date:
            return notice.on
    return None


def sitting_in(application: Application, notice: LoggedEvent[Event]) -> SittingEntry | None:
    """The one that stood when it went out. If none stood, the next to be written down.

    To void a sitting changes no notice that gave it.
    """
    if voided := dict(application.voided_sittings).get(notice.number):
        return voided
    log = application.log
    decided_on = log.first_on(events.Decision)
    sittings: list[SittingEntry] = [*log.all(events.HearingScheduled)]
    if not decided_on or notice.on >= decided_on:
        sittings += log.all(events.ReviewNoticed)
    before = [each for each in sittings if order_of(each) < order_of(notice)]
    after = [each for each in sittings if each not in before]
    if isinstance(notice.event, events.AffidavitFiled):
        # Abutters can be served before any date is set, and their notices then give none.
        after = []
    return next((each for each in (*before[-1:], *after) if each.event.date >= notice.on), None)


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
    published_on = announced_on(application, noticed, events.NewspaperPublished)
    reached = {
        "holder": told.to_holder,
        "abutters": told.to_abutters,
        "town_boards": told.to_town_boards,
        "public": published_on
        and published_on <= publish_by(told.date, application.rules, calendar),
    }
    return next((whom for whom, was_told in reached.items() if not was_told), None)
