"""The facts on which a filing's signed papers rest. Keep them in step with the templates."""

from collections.abc import Iterator, Mapping
from datetime import date

import msgspec

from workflows.common.changed_facts import Fact, Facts
from workflows.common.event_log import Event, LoggedEvent
from workflows.money import dollars
from workflows.wetlands import events
from workflows.wetlands.appeals import appeal_days
from workflows.wetlands.permits import Security
from workflows.wetlands.status import FilingStatus

#: A filing's particulars, as its journal words them.
Particulars = Mapping[str, str]


def parties(said: Particulars) -> Facts:
    is_other = said["owner"] != said["applicant"]
    return {"applicant": said["applicant"], "owner": said["owner"] if is_other else ""}


def land(said: Particulars) -> Facts:
    parcels = tuple(filter(None, said["parcels"].split(", ")))
    return {"location": said["location"], "parcels": parcels}


def matter(said: Particulars) -> Facts:
    return {**land(said), "description": said["description"]}


def signed(entry: LoggedEvent[Event], said: Particulars, standing: FilingStatus) -> Facts:
    """`standing` is as of the paper's own day."""
    event, granted = entry.event, standing.granted
    facts: dict[str, Fact] = {
        "issued_on": entry.on,
        "wording": tuple(_wording(event)),
        **parties(said),
        **matter(said),
        "received_on": date.fromisoformat(said["received_on"]),
        "file_number": standing.file_number or granted.file_number,
        **appeal_days(standing.application, standing.calendar, entry),
    }
    if isinstance(event, events.Decision):
        facts |= _hearing(standing)
    else:
        facts |= {"concerns": said["concerns"], **_granted(granted)}
    return facts | dict(_own(entry, standing, granted))


def _wording(event: Event) -> Iterator[str]:
    """What was typed for the paper itself."""
    unprinted = {"on", "security", "conditions"}
    unprinted |= set() if isinstance(event, events.RenewalDenied) else {"note"}
    for name, value in msgspec.structs.asdict(event).items():
        if value and name not in unprinted:
            told = ", ".join(value) if isinstance(value, tuple) else value
            yield (name if value is True else f"{name}: {told}").replace("_", " ")
    yield from map(_condition, getattr(event, "conditions", ()))


def _condition(condition: events.Condition) -> str:
    lasts = f"{condition.years} years" if condition.years else condition.lasts.replace("_", " ")
    return f"{condition.text} ({lasts})"


def _hearing(standing: FilingStatus) -> Facts:
    held = standing.hearing
    return {
        "published_on": held.published_on(held.scheduled) if held.scheduled else None,
        "opened_on": None if held.opened_on == held.closed_on else held.opened_on,
        "closed_on": held.closed_on,
    }


def _granted(granted: FilingStatus) -> Facts:
    recording = granted.log.first(events.RecordingCertified)
    return {
        "decided_on": granted.decision.on if granted.decision else None,
        "recorded_at": recording.event.recorded_at if recording else "",
        "registry": recording.event.registry.replace("_", " ") if recording else "",
    }


def _own(
    entry: LoggedEvent[Event], standing: FilingStatus, granted: FilingStatus
) -> Iterator[tuple[str, Fact]]:
    event, log, permit = entry.event, standing.log, granted.permit
    held = tuple(_secured(each) for each in standing.securities if each.is_held)
    if isinstance(event, events.PermitIssued | events.PermitRevoked):
        yield "securities", held
    if isinstance(event, events.PermitRenewed | events.RenewalDenied):
        yield "requested_on", log.first_on(events.RenewalRequested)
    if isinstance(event, events.PermitRenewed | events.RenewalDenied | events.PermitModified):
        yield "expires_on", permit.expires_on if permit else None
    if isinstance(event, events.PermitRenewed):
        yield "is_recorded", "yes" if permit and permit.recorded_on else ""
        yield "ended_on", permit.ended_on if permit else None
    if isinstance(event, events.Revision):
        review, heard = log.last(events.ReviewNoticed), log.last(events.ReviewHeard)
        yield "noticed_on", review.on if review else None
        yield "published_on", standing.hearing.published_on(review) if review else None
        yield "heard_on", heard.on if heard else None
    if isinstance(event, events.PermitModified):
        yield "conditions", tuple(f"{t.position}. {t.condition.text}" for t in standing.terms)
    if isinstance(event, events.SecurityReleased):
        security = next((each for each in standing.securities if entry in each.releases), None)
        yield "securities", (_secured(security),) if security else ()
        yield "posted_on", security.posted.on if security else None
        yield "left", security.left if security else None
        yield "releases", len(security.releases) if security and not event.amount else None
        yield "certified_on", permit.certified_on(in_part=True) if permit else None
    elif isinstance(event, events.PermitIssued):
        yield "posted_on", tuple(each.posted.on for each in standing.securities if each.is_held)
    if isinstance(event, events.CertificateIssued):
        terms = permit.surviving(entry.on) if permit else []
        yield "conditions", tuple(f"{t.position}. {_condition(t.condition)}" for t in terms)
        for_years = (each for each in terms if each.condition.years)
        yield "conditions_end_on", tuple(each.ends_on for each in for_years if each.ends_on)


def _secured(security: Security) -> str:
    posted = security.posted.event
    amount = dollars(posted.amount) if posted.amount else ""
    return ", ".join(filter(None, (posted.form, amount, posted.description)))
