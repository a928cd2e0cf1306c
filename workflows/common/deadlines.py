"""Periods of calendar days, and the duties that run to the end of one."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date, time, timedelta

from workflows.common.calendar import BusinessCalendar
from workflows.common.obligations import Duty

TOWN = "town"


def period_ends(start: date, days: int, owed_by: str, calendar: BusinessCalendar) -> date:
    """A private person's last day rolls to the next business day. The Town's never does."""
    last = start + timedelta(days=days)
    return last if owed_by == TOWN else calendar.roll_forward(last)


def dated_duty(
    kind: str,
    owed_by: str,
    due_on: date,
    citation: str,
    calendar: BusinessCalendar,
    *,
    basis: Mapping[str, str | int | date],
    occurrence: object = "",
    met_on: date | None = None,
    waived_on: date | None = None,
    required: bool = True,
) -> Duty:
    """A duty that runs to the end of a day, and is met or waived on a day."""
    return Duty(
        kind=kind,
        occurrence=str(occurrence),
        owed_by=owed_by,
        due_on=due_on,
        due_at=calendar.end_of(due_on),
        citation=citation,
        basis={key: str(each) if isinstance(each, date) else each for key, each in basis.items()},
        required=required,
        met_at=calendar.at(met_on, time.min) if met_on else None,
        waived_at=calendar.at(waived_on, time.min) if waived_on and not met_on else None,
    )


def waived_from(day: date | None, duties: Iterable[Duty], calendar: BusinessCalendar) -> list[Duty]:
    """What is still owed when a record is closed or withdrawn is owed no longer."""
    at = calendar.at(day, time.min) if day else None
    return [
        each if each.met_at or each.waived_at else replace(each, waived_at=at) for each in duties
    ]


def earliest(*days: date | None) -> date | None:
    return min(filter(None, days), default=None)
