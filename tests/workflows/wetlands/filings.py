"""Filings told in a line for each event: its type, its day (2027 unless given) and its fields."""

from dataclasses import replace
from datetime import date

import msgspec

from service.core.settings import load_town
from workflows.common.event_log import Log, LoggedEvent
from workflows.common.obligations import State, is_past
from workflows.wetlands.application import Application
from workflows.wetlands.checks import check_entry
from workflows.wetlands.events import EVENTS
from workflows.wetlands.rules import FilingKind
from workflows.wetlands.status import FilingStatus

TOWN = load_town("rockport")
CALENDAR = TOWN.calendar()


def day(text):
    return date.fromisoformat(text if len(text) == 10 else f"2027-{text}")


def told(name, on, **fields):
    days = {key: day(fields[key]) for key in ("date", "until") if key in fields}
    return msgspec.convert({"type": name, "on": day(on)} | fields | days, EVENTS[name])


def filed(story, kind="permit", received="04-01", checked=True, **facts):
    """Each event passes the checks as it is entered. Unchecked, it is what voiding can leave."""
    rules = TOWN.wetlands.procedure
    file = Application(
        kind=FilingKind(kind), received_on=day(received), rules=rules, log=Log(), **facts
    )
    for number, event in enumerate(story, 1):
        if checked:
            check_entry(file, LoggedEvent(number, event), CALENDAR)
        file = replace(file, log=file.log.plus(LoggedEvent(number, event)))
    return file


def standing(story, as_of="10-20", **facts):
    return FilingStatus(filed(story, **facts), CALENDAR, day(as_of))


def clocks(standing, kind):
    """Each as "day state", without the year 2027."""
    return [
        f"{duty.due_on} {_state(duty, standing.as_of)}".removeprefix("2027-")
        for duty in standing.duties
        if duty.kind == kind
    ]


def _state(duty, as_of):
    if duty.met_at:
        return State.MET_LATE if is_past(duty.due_at, duty.met_at) else State.MET
    return State.WAIVED if duty.waived_at else State.OVERDUE if as_of > duty.due_on else State.OPEN


def codes(standing):
    return {flag.code for flag in standing.flags}


def scheduled(on, date):
    return told("hearing_scheduled", on, date=date)


def published(on):
    return told("newspaper_published", on)


def continued(on, date):
    return told("hearing_continued", on, date=date, reasons="To see the site")


def extended(on, of, until):
    return told("extension_authorized", on, of=of, until=until, signed_by="Pat Doe")


def noticed(on="08-02", date="08-18", **whom):
    everyone = {"to_holder": True, "to_abutters": True, "to_town_boards": True}
    return told("review_noticed", on, date=date, cause="Silt", **everyone | whom)


def modified(on, **fields):
    return told("permit_modified", on, cause="Silt", changes="A second fence", **fields)


def yearly(on):
    return told("yearly_notice_received", on, time_and_place="June, the east ditch")


COMPLETE = told("application_complete", "04-01")
SET = scheduled("04-02", "04-21")
CLOSED = told("hearing_closed", "04-21")
ISSUED = told("permit_issued", "05-05")
DENIED = told("permit_denied", "05-05", grounds=["effects"])
DETERMINED = told("determination_issued", "04-22", applies=False)
RECORDED = told("recording_certified", "05-20", recorded_at="Book 1, page 2")
WITHDRAWN = told("application_withdrawn", "04-10")
REVIEWED = [noticed(), published("08-10"), told("review_heard", "08-18")]
REVOKED = told("permit_revoked", "08-20", cause="Silt")
BOND = told("security_posted", "05-06", form="bond", amount="5000", description="No. 1")
COVENANT = told(
    "security_posted", "05-07", form="covenant", description="Book 3", applicant_consented=True
)
