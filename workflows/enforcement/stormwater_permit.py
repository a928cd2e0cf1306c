"""The Town's own clocks under its MS4 permit: removing a connection, and reporting an overflow."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from workflows.common.calendar import TOWN, BusinessCalendar, dated_duty, earliest, period_ends
from workflows.common.obligations import Duty
from workflows.enforcement import events
from workflows.enforcement.case import Case
from workflows.enforcement.rules import Violation

REMOVAL = "removal"
OVERFLOW_ORAL_NOTICE = "overflow_oral_notice"
OVERFLOW_WRITTEN_NOTICE = "overflow_written_notice"


def removal_duties(case: Case, calendar: BusinessCalendar) -> Iterator[Duty]:
    if not (rule := case.rules.stormwater_permit):
        return
    found_on = case.log.first_on(events.ViolationObserved)
    if found_on and case.violation is Violation.CONNECTION:
        yield dated_duty(
            REMOVAL,
            TOWN,
            period_ends(found_on, rule.remove_within_days, TOWN, calendar),
            rule.citation,
            calendar,
            basis={"from": found_on, "days": rule.remove_within_days},
            met_on=ended_on(case),
        )


def overflow_duties(case: Case, calendar: BusinessCalendar) -> Iterator[Duty]:
    if not (rule := case.rules.stormwater_permit):
        return
    for overflow in case.log.all(events.SewerOverflow):
        reports = [each.event for each in case.log.about(overflow).all(events.OverflowReported)]
        written = dated_duty(
            OVERFLOW_WRITTEN_NOTICE,
            TOWN,
            period_ends(overflow.on, rule.overflow_written_days, TOWN, calendar),
            rule.citation,
            calendar,
            basis={"from": overflow.on, "days": rule.overflow_written_days},
            occurrence=overflow.number,
            met_on=earliest(*(each.on for each in reports if each.how == "in_writing")),
        )
        known_at = calendar.at(overflow.on, overflow.event.at)
        due_at = known_at + timedelta(hours=rule.overflow_oral_hours)
        calls = [calendar.at(each.on, each.at) for each in reports if each.how == "orally"]
        yield replace(
            written,
            kind=OVERFLOW_ORAL_NOTICE,
            due_on=calendar.local_date(due_at),
            due_at=due_at,
            basis={"from": known_at.isoformat(), "hours": rule.overflow_oral_hours},
            met_at=min(calls, default=None),
        )
        yield written


def ended_on(case: Case) -> date | None:
    """A violation that is seen again after it was ended has not ended."""
    seen = [each.event.through or each.on for each in case.log.all(events.ViolationObserved)]
    return case.log.since(max(seen, default=date.min)).first_on(events.ViolationEnded)
