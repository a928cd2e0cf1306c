"""§ 290-9: what class a release has, who is told of it when, and what is then owed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from enum import StrEnum

from workflows.common.calendar import BusinessCalendar
from workflows.common.obligations import Duty
from workflows.releases.retention import retain_until
from workflows.town.profile import Agency, Bodies, FacilityType, Terms, Town, Via
from workflows.triage.reading import HazardClass, Reading

IMMEDIATE_NOTICE = "immediate_notice"
ROUTINE_NOTICE = "routine_notice"
CONFIRMATION = "confirmation"
RETENTION = "retention"
AGENCY_CALL = "agency_call"
AGENCY_FORM = "agency_form"


class Claim(StrEnum):
    """What the reporter says of the material."""

    HAZARDOUS = "hazardous"
    NONHAZARDOUS = "nonhazardous"
    UNSURE = "unsure"


@dataclass(frozen=True)
class Classing:
    hazard_class: HazardClass
    #: The class rests on the reporter's word alone, so staff should look at it.
    doubtful: bool = False


def classify(reading: Reading, claim: Claim | None) -> Classing:
    """Weigh the reporter's word against the text. Their "no" never outranks signs of harm."""
    read_as = reading.hazard_class
    if claim is Claim.HAZARDOUS or read_as is HazardClass.HAZARDOUS:
        return Classing(HazardClass.HAZARDOUS)
    if read_as is HazardClass.NONHAZARDOUS:
        return Classing(HazardClass.NONHAZARDOUS)
    if claim is Claim.NONHAZARDOUS and not (reading.is_danger or reading.has_warning):
        return Classing(HazardClass.NONHAZARDOUS, doubtful=True)
    return Classing(HazardClass.UNKNOWN)


def is_raised(old: HazardClass, new: HazardClass) -> bool:
    order = (HazardClass.NONE, HazardClass.NONHAZARDOUS, HazardClass.UNKNOWN, HazardClass.HAZARDOUS)
    return order.index(new) > order.index(old)


@dataclass(frozen=True, kw_only=True)
class Facts:
    via: Via
    #: When the report arrived, or the time of the call, fax or visit that staff logged.
    notified_at: datetime
    #: None until someone has said.
    released_on: date | None = None
    #: The later of the report's arrival and the record's last amendment.
    last_written_at: datetime
    #: Since when it has been known to need an immediate notice. None if it does not.
    urgent_since: datetime | None = None
    reached_water: bool | None = None
    facility_type: FacilityType | None = None
    #: False while the only person known is a bystander.
    someone_responsible: bool = True
    confirmed_at: datetime | None = None
    waived_at: datetime | None = None
    #: When each body was first told, of the present class or a higher one.
    told_at: Mapping[str, datetime] = field(default_factory=dict)


def alerted_bodies(reached_water: bool | None, terms: Terms) -> Bodies:
    rule = terms.immediate_notice
    also = rule.also_if_reached_water if reached_water else ()
    return rule.to + tuple(body for body in also if body not in rule.to)


def routine_send_times(
    notified_at: datetime,
    reached_water: bool | None,
    terms: Terms,
    town: Town,
    calendar: BusinessCalendar,
) -> dict[str, datetime]:
    """When each body is sent a nonhazardous report. A time that has passed means at once."""
    rule = terms.routine_notice
    known_on = calendar.local_date(notified_at)
    opens, closes = (calendar.at(known_on, t) for t in (town.office_opens, town.office_closes))
    offices_open = calendar.is_business_day(known_on) and opens <= notified_at < closes
    if rule.at_once_in_office_hours and offices_open:
        return dict.fromkeys(rule.to, notified_at)
    send_on = calendar.add(known_on, rule.business_days)
    times = dict.fromkeys(rule.to, calendar.at(send_on, rule.send_at))
    if reached_water:
        times |= dict.fromkeys(rule.at_once_if_reached_water, notified_at)
    return times


def duties(facts: Facts, terms: Terms, calendar: BusinessCalendar) -> list[Duty]:
    return [
        *_notices(facts, terms, calendar),
        *_confirmation(facts, terms, calendar),
        *_retention(facts, terms, calendar),
    ]


def _notices(facts: Facts, terms: Terms, calendar: BusinessCalendar) -> Iterator[Duty]:
    basis: dict[str, str | int]
    if facts.urgent_since:
        urgent = terms.immediate_notice
        kind, bodies, citation = IMMEDIATE_NOTICE, urgent.to, urgent.citation
        since = facts.urgent_since.replace(microsecond=0)
        due_at = since + timedelta(minutes=urgent.within_minutes)
        basis = {"from": since.isoformat(), "minutes": urgent.within_minutes}
    else:
        routine = terms.routine_notice
        kind, bodies, citation = ROUTINE_NOTICE, routine.to, routine.citation
        known_on = calendar.local_date(facts.notified_at)
        due_at = calendar.end_of(calendar.add(known_on, routine.business_days))
        basis = {"from": known_on.isoformat(), "business_days": routine.business_days}
    for body in bodies:
        yield Duty(
            kind=kind,
            occurrence=body,
            owed_by="town",
            due_on=calendar.local_date(due_at),
            due_at=due_at,
            citation=citation,
            basis=basis,
            met_at=facts.told_at.get(body),
        )


def _confirmation(facts: Facts, terms: Terms, calendar: BusinessCalendar) -> Iterator[Duty]:
    if not (facts.someone_responsible or facts.confirmed_at):
        return
    rule = terms.confirmation
    day_zero = calendar.local_date(facts.notified_at)
    if rule.is_from_release and facts.released_on:
        day_zero = min(day_zero, facts.released_on)
    due_on = calendar.add(day_zero, rule.business_days)
    yield Duty(
        kind=CONFIRMATION,
        owed_by="responsible_party",
        due_on=due_on,
        due_at=calendar.end_of(due_on),
        citation=rule.citation,
        basis={"from": day_zero.isoformat(), "business_days": rule.business_days},
        required=facts.via in rule.required_after,
        met_at=facts.confirmed_at,
        waived_at=facts.waived_at,
    )


def agency_call(
    key: str,
    agency: Agency,
    due_at: datetime,
    calendar: BusinessCalendar,
    *,
    made_at: datetime | None,
    excused_at: datetime | None,
) -> Duty:
    """The state's clock and not the bylaw's, so it is watched but never counted as required."""
    due_at = due_at.replace(microsecond=0)
    return Duty(
        kind=AGENCY_CALL,
        occurrence=key,
        owed_by=agency.owed_by,
        due_on=calendar.local_date(due_at),
        due_at=due_at,
        citation=agency.citation,
        basis={"hours": agency.within_hours, "to": due_at.isoformat()},
        required=False,
        met_at=made_at,
        waived_at=excused_at,
    )


def agency_form(
    key: str,
    agency: Agency,
    due_on: date,
    calendar: BusinessCalendar,
    *,
    filed_at: datetime | None,
    excused_at: datetime | None,
) -> Duty:
    """The written form that follows a call. It is the state's too, so it never rolls forward."""
    return Duty(
        kind=AGENCY_FORM,
        occurrence=key,
        owed_by=agency.owed_by,
        due_on=due_on,
        due_at=calendar.end_of(due_on),
        citation=agency.citation,
        basis={"to": due_on.isoformat()},
        required=False,
        met_at=filed_at,
        waived_at=excused_at,
    )


def _retention(facts: Facts, terms: Terms, calendar: BusinessCalendar) -> Iterator[Duty]:
    rule = terms.retention
    written_on = calendar.local_date(facts.last_written_at)
    if until := retain_until(facts.facility_type, written_on, rule):
        yield Duty(
            kind=RETENTION,
            owed_by="facility",
            due_on=until,
            due_at=calendar.end_of(until),
            citation=rule.citation,
            basis={"from": written_on.isoformat(), "years": rule.years},
            # It runs out; it never falls overdue.
            met_at=calendar.end_of(until),
        )
