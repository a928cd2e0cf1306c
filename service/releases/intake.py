"""Taking a report. The form, a text, the API and a logged call all end here."""

import hashlib
from dataclasses import asdict, dataclass
from datetime import date, datetime, timedelta, tzinfo

import msgspec

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.idempotency import Once
from service.core.journal.records import open_record
from service.core.languages import ENGLISH, speaking, written_in
from service.materials.reading import read
from service.places.locating import locate
from service.releases import notices, reporter_messages
from service.releases.deadlines import sync_deadlines
from service.releases.facility_matching import match_new
from service.releases.models import Release
from workflows.common.places import Pin
from workflows.releases.duties import Claim, Classing, classify
from workflows.town.profile import FacilityType, Via
from workflows.triage import HazardClass, Reading, gallons_in, point_in, pounds_in

#: A caller's clock may run a little ahead of ours.
_CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True, kw_only=True)
class Report:
    via: Via
    description: str
    location: str = ""
    amount: str = ""
    reached_water: bool | None = None
    claim: Claim | None = None
    facility_name: str = ""
    facility_type: FacilityType | None = None
    reporter_name: str = ""
    reporter_phone: str = ""
    #: None where no box was offered.
    wants_texts: bool | None = None
    reporter_email: str = ""
    reporter_responsible: bool | None = None
    #: The code of a language that the reporter chose. Without one, their words decide.
    language: str = ""
    notified_at: datetime | None = None
    released_on: date | None = None
    already_told: tuple[str, ...] = ()
    #: The phone or network address of a public report. Staff and token callers have none.
    sender: str = ""
    pin: Pin | None = None
    #: They were told that nobody was alerted, and asked that someone be.
    insists: bool = False
    #: The address may be forged, or a machine's, so nothing is ever sent to it.
    is_unanswerable: bool = False
    #: The code of the poster that led to the form.
    poster: str = ""
    #: What was typed into an optional field and could not be used.
    unusable_answers: dict[str, str] | None = None


@speaking(ENGLISH)
def report_release(
    tx: Transaction, report: Report, actor: str, once: Once | None = None
) -> Release:
    """The record, its clocks and its messages are written together, or not at all."""
    if once and (earlier := once.earlier_record_id(tx)):
        return tx.session.get_one(Release, earlier)
    _check(tx, report)
    release = _new_release(tx, report)
    if once:
        once.remember(tx, release.id)
    said = asdict(report) | {"sender": release.sender, "hazard_class": release.hazard_class}
    said["language"] = release.language
    del said["poster"]
    entries.append(tx, release.id, "reported", actor, **said)
    match_new(tx, release, report.poster)
    point = point_in(report.location) or point_in(report.description)
    locate(tx, release.id, release.location, Pin(*point) if point else report.pin)
    if not report.is_unanswerable:
        addresses = report.reporter_phone, report.reporter_email
        reporter_messages.add(release, *addresses, unproven=release.via is Via.WEB)
    notices.notify(tx, release)
    obligations = sync_deadlines(tx, release)
    # A text or an e-mail is answered in its conversation.
    if report.via not in (Via.TEXT, Via.EMAIL):
        reporter_messages.send_receipts(tx, release, obligations, release.correspondents)
    return release


def _check(tx: Transaction, report: Report) -> None:
    if report.notified_at:
        check_past(tx, report.notified_at, "notified_at")
    if report.released_on:
        check_released_on(report.released_on, report.notified_at or tx.now, tx.town.zone)
    for body in report.already_told:
        if body not in tx.town.bodies:
            raise Refusal(
                "release_refusals.unknown_body",
                typed=repr(body),
                bodies=tx.town.bodies,
                field="already_told",
            )


def check_past(tx: Transaction, instant: datetime, field: str) -> None:
    if instant > tx.now + _CLOCK_SKEW:
        raise Refusal("release_refusals.notice_in_future", field=field)
    if instant.year < tx.now.year - limits.BACKDATING_YEARS:
        raise Refusal("release_refusals.too_long_ago", field=field)


def check_released_on(day: date, notified_at: datetime, zone: tzinfo) -> None:
    if day > notified_at.astimezone(zone).date():
        raise Refusal("release_refusals.day_after_notice", field="released_on")
    if day.year < notified_at.year - limits.BACKDATING_YEARS:
        raise Refusal("release_refusals.too_long_ago", field="released_on")


def would_alert(tx: Transaction, report: Report) -> bool:
    return classify(_reading_of(tx, report), report.claim).hazard_class.is_urgent


def _reading_of(tx: Transaction, report: Report) -> Reading:
    reading = read(tx, report.description, is_report=True)
    # People also name the material under "how much": "5 gallons of diesel".
    if report.amount and read(tx, report.amount).hazard_class is HazardClass.HAZARDOUS:
        reading = read(tx, f"{report.description}.\n{report.amount}", is_report=True)
    return reading


def _new_release(tx: Transaction, report: Report) -> Release:
    reading = _reading_of(tx, report)
    classing = classify(reading, report.claim)
    if report.insists and not classing.hazard_class.is_urgent:
        classing = Classing(HazardClass.UNKNOWN)
    said = asdict(report) | {
        "notified_at": min(report.notified_at or tx.now, tx.now),
        "already_told": list(report.already_told),
        "language": report.language or written_in(report.description) or ENGLISH,
        "sender": report.sender and hashlib.sha256(report.sender.encode()).hexdigest()[:16],
    }
    del said["pin"], said["insists"], said["is_unanswerable"], said["poster"]
    if report.sender and not report.location:
        said["location"] = (reading.place or "")[: limits.SHORT_TEXT_CHARACTERS]
    if report.reached_water is None:
        said["reached_water"] = reading.reached_water
    record = open_record(tx, "release", "R")
    release = Release(
        **said,
        id=record.id,
        record=record,
        received_at=tx.now,
        last_written_at=tx.now,
        stored_terms=msgspec.to_builtins(tx.town.terms),
        hazard_class=classing.hazard_class,
        class_doubtful=classing.doubtful,
        urgent_since=tx.now if classing.hazard_class.is_urgent else None,
        materials=list(reading.materials),
        gallons=gallons_in(report.amount) or reading.gallons,
        pounds=pounds_in(report.amount) or reading.pounds,
        evidence=[asdict(each) for each in reading.evidence],
        additions=[],
        correspondents=[],
        confirmations=[],
        agency_calls=[],
    )
    tx.session.add(release)
    return release
