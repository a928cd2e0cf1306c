"""The invented Commission's calendar: every other Wednesday evening."""

from datetime import date, time, timedelta

from service.app.demo.invented import AGENT
from service.core.installation import Transaction
from service.core.obligations.ledger import business_calendar
from service.wetlands.commission.meetings import add_meeting, meeting_on
from workflows.common.calendar import BusinessCalendar

AT, PLACE = time(19), "Sample Hall, Room A (invented)"
_A_WEDNESDAY, _APART = date(2025, 1, 8), timedelta(weeks=2)
_BOOKED_AHEAD = timedelta(weeks=10)


def meeting_after(day: date, calendar: BusinessCalendar) -> date:
    return calendar.roll_forward(day + _APART - (day - _A_WEDNESDAY) % _APART)


def book_meetings(tx: Transaction) -> None:
    """A day that a visitor has changed or cancelled is left as it is."""
    calendar, day = business_calendar(tx), tx.today
    last = day + _BOOKED_AHEAD
    while (day := meeting_after(day, calendar)) <= last:
        if not meeting_on(tx, day):
            add_meeting(tx, day, AT, PLACE, AGENT)
