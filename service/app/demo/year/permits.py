"""The year's wetlands filings, each left at a different stage. Every amount is invented."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from functools import partial
from io import BytesIO
from random import Random

from PIL import Image, ImageDraw

from service.app.demo import commission
from service.app.demo.invented import AGENT, INVENTED
from service.app.demo.timeline import Timeline
from service.core.installation import Transaction
from service.enforcement.event_log.storage import Paper
from service.enforcement.parties.matching import Named
from service.wetlands.permits.actions import FilingParticulars, enter_event, file_application
from service.wetlands.permits.models import PermitFile
from service.wetlands.permits.parcel_lookup import resolve_parcels
from service.wetlands.permits.private_links import APPLICANT
from workflows.common.event_log import Delivery, Event
from workflows.wetlands import events as e
from workflows.wetlands.rules import FilingKind

#: What follows a hearing, given the date of the nth business day after it.
Outcome = Callable[[Callable[[int], date]], list[Event]]

_FILED_BEFORE_HEARING = timedelta(days=20)
_FEES = {FilingKind.PERMIT: Decimal(200), FilingKind.DETERMINATION: Decimal(50)}
_SILT_FENCE = e.Condition(text="Set a silt fence along the limit of work before any digging.")


@dataclass(frozen=True)
class Project:
    #: Its hearing is at the first meeting after this many days ago.
    days_ago: int
    kind: FilingKind
    #: A key of the invented facilities.
    applicant: str
    description: str
    outcome: Outcome = lambda _: []


def _bonded(day: Callable[[int], date]) -> list[Event]:
    conditions = (
        _SILT_FENCE,
        e.Condition(text="Report on the new marsh each fall.", lasts=e.Lasts.FOR_YEARS, years=5),
        e.Condition(text="Store no fuel within 50 feet of the marsh.", lasts=e.Lasts.INDEFINITELY),
    )
    return [
        e.PermitIssued(
            on=day(4),
            by=Delivery.CERTIFIED_MAIL,
            findings="The ramp cannot be rebuilt without altering 200 square feet of salt marsh.",
            conditions=conditions,
            mitigation="Plant 400 square feet of cordgrass, as a wetland scientist has designed.",
        ),
        e.SecurityPosted(
            on=day(14), form="bond", amount=Decimal(7500), description="Bond 1042 (invented)"
        ),
        e.RecordingCertified(on=day(18), recorded_at="Book 100, page 1 (invented)"),
    ]


def _not_needed(day: Callable[[int], date]) -> list[Event]:
    found = "The shed is on a lawn, over 200 feet from the pool, and needs no digging."
    return [e.DeterminationIssued(on=day(0), by=Delivery.BY_HAND, applies=False, findings=found)]


def _unrecorded(day: Callable[[int], date]) -> list[Event]:
    found = "The terrace is in the pond's buffer zone, and drains away from it."
    return [e.PermitIssued(on=day(3), by=Delivery.MAIL, findings=found, conditions=(_SILT_FENCE,))]


_PROJECTS = (
    Project(
        220, FilingKind.PERMIT, "marina", "Rebuild the boat ramp beside the salt marsh.", _bonded
    ),
    Project(
        130, FilingKind.DETERMINATION, "landscaping", "Set a tool shed on blocks.", _not_needed
    ),
    Project(
        30, FilingKind.PERMIT, "inn", "Lay a stone terrace 60 feet from the pond.", _unrecorded
    ),
    Project(-2, FilingKind.PERMIT, "hauling", "Replace the culvert that carries the brook."),
)
_NEWEST = Project(0, FilingKind.PERMIT, "gull", "Add a dining deck, on posts, behind the kitchen.")


def set_down(timeline: Timeline, random: Random) -> None:
    calendar, last_day = timeline.calendar, timeline.calendar.local_date(timeline.present)
    for project in _PROJECTS:
        at = time(random.randint(10, 14), random.randrange(60))
        heard_on = commission.meeting_after(last_day - timedelta(project.days_ago), calendar)
        filed_at = calendar.at(calendar.roll_forward(heard_on - _FILED_BEFORE_HEARING), at)
        timeline.act(filed_at, commission.book_meetings)
        timeline.act(filed_at, partial(_see_through, timeline, project, heard_on, at))
    yesterday = timeline.business_days(-1, timeline.present, time(16, 20))
    timeline.act(yesterday, partial(_file, project=_NEWEST))


def _file(tx: Transaction, project: Project) -> PermitFile:
    facility = INVENTED.facilities[project.applicant]
    particulars = FilingParticulars(
        description=project.description,
        applicant=Named(name=facility.name, address=facility.address, email=facility.email),
        location=facility.address,
        parcels=resolve_parcels(tx, facility.address),
    )
    return file_application(tx, project.kind, particulars, APPLICANT, papers=[_plan()])


def _see_through(
    timeline: Timeline, project: Project, heard_on: date, at: time, tx: Transaction
) -> None:
    file, calendar, filed_on = _file(tx, project), timeline.calendar, tx.today
    fee, person = _FEES[project.kind], INVENTED.facilities[project.applicant].person
    before: list[Event] = [
        e.FeeSet(on=filed_on, amount=fee, note="An invented amount, for the demo."),
        e.FeePaid(on=filed_on, amount=fee),
        e.ApplicationComplete(on=filed_on),
        e.HearingScheduled(on=filed_on, date=heard_on, at=commission.AT, place=commission.PLACE),
        e.HearingNoticeSent(on=filed_on),
        e.NewspaperPublished(on=calendar.add(filed_on, 4), newspaper="The Sample Times (invented)"),
    ]
    if project.kind is FilingKind.PERMIT:
        before += [
            e.AbuttersCertified(on=calendar.add(filed_on, 1)),
            e.AffidavitFiled(on=calendar.add(filed_on, 3), served_by=person, by="certified_mail"),
        ]
    after = [e.HearingClosed(on=heard_on), *project.outcome(partial(calendar.add, heard_on))]
    for event in (*before, *after):
        when = calendar.at(event.on, time(20, 30) if event.on == heard_on else at)
        timeline.act(when, partial(_enter, file_id=file.id, event=event))


def _enter(tx: Transaction, file_id: int, event: Event) -> None:
    enter_event(tx, tx.session.get_one(PermitFile, file_id), event, AGENT)


def _plan() -> Paper:
    sheet, content = Image.new("L", (440, 340), "white"), BytesIO()
    pen = ImageDraw.Draw(sheet)
    pen.rectangle((30, 30, 410, 280), outline="black")
    pen.rectangle((70, 110, 170, 190), outline="black", width=3)
    pen.ellipse((290, 70, 390, 240), fill="silver")
    pen.text((30, 300), "An invented plan, for the demo")
    sheet.save(content, "PNG")
    return Paper("plan.png", "image/png", content.getvalue())
