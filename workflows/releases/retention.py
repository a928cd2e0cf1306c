"""§ 290-9B: a commercial or industrial facility keeps a record of the discharge on site."""

from datetime import date, datetime, timedelta

from workflows.common.calendar import BusinessCalendar, add_years
from workflows.common.obligations import Duty
from workflows.town.profile import AuditRule, FacilityType, RetentionRule, TownCopyRule

ATTESTATION = "attestation"

#: Long enough to outlast any downtime, yet a town that starts in spring is not asked for autumn's.
_ROUND_CAUGHT_UP = timedelta(days=92)


def retain_until(
    facility_type: FacilityType | None, last_written_on: date, rule: RetentionRule
) -> date | None:
    """Counted from the later of the report and the record's last amendment.

    A facility of unknown type is treated as commercial until staff say otherwise.
    """
    if (facility_type or FacilityType.COMMERCIAL) not in rule.facility_types:
        return None
    return add_years(last_written_on, rule.years)


def attestation(
    requested_at: datetime,
    business_days: int,
    citation: str,
    calendar: BusinessCalendar,
    *,
    attested_at: datetime | None = None,
    waived_at: datetime | None = None,
) -> Duty:
    """The bylaw requires the record to be kept. That the operator says so is only requested."""
    requested_on = calendar.local_date(requested_at)
    due_on = calendar.add(requested_on, business_days)
    return Duty(
        kind=ATTESTATION,
        owed_by="facility",
        due_on=due_on,
        due_at=calendar.end_of(due_on),
        citation=citation,
        basis={"from": requested_on.isoformat(), "business_days": business_days},
        required=False,
        met_at=attested_at,
        waived_at=waived_at,
    )


def yearly_round(today: date, rule: AuditRule, calendar: BusinessCalendar) -> int | None:
    """The year whose round of audits may start today, if it has not already."""
    if not (rule.yearly_in_month and calendar.is_business_day(today)):
        return None
    year = today.year - (today.month < rule.yearly_in_month)
    return year if today - date(year, rule.yearly_in_month, 1) <= _ROUND_CAUGHT_UP else None


def town_keeps_until(last_active_on: date, on_site_until: date | None, rule: TownCopyRule) -> date:
    """The last day of the Town's own period, which never ends before the facility's."""
    return max(add_years(last_active_on, rule.years), on_site_until or date.min)
