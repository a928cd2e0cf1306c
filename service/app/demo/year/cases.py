"""The year's cases. Each event is entered on its own day, as a clerk would enter it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from functools import partial
from random import Random

import sqlalchemy as sa

from service.app.demo.invented import AGENT, CLERK, INVENTED
from service.app.demo.timeline import Timeline
from service.core.installation import Transaction
from service.enforcement.cases.actions import CaseParticulars, enter_event, open_case
from service.enforcement.cases.models import CaseFile, Origin
from service.enforcement.parties.matching import Named
from service.enforcement.signers.signing import may_sign, signer_for
from service.town.accounts.models import User
from workflows.common.event_log import Delivery, Event
from workflows.enforcement import events as e
from workflows.enforcement.rules import Violation

#: The events of a case, given the date of its nth business day.
Plot = Callable[[Callable[[int], date]], list[Event]]

_INSPECTOR = "Sam Whitlock (invented)"
_COMMISSIONER = next(each.name for each in INVENTED.contacts if each.email == AGENT)


@dataclass(frozen=True)
class InventedCase:
    business_days_ago: int
    violation: Violation
    #: A key of the invented facilities.
    violator: str
    description: str
    plot: Plot
    owner: Named | None = None


def _connection(day: Callable[[int], date]) -> list[Event]:
    found = "Dye put down the laundry's floor drain came out in the catch basin."
    sample = e.Sample(taken_from="Catch basin", tested_for="Surfactants", result="3 mg/L")
    return [
        e.Inspected(
            on=day(0),
            inspector=_INSPECTOR,
            ground=e.Ground.CONSENT,
            ground_detail=INVENTED.facilities["linen"].person,
            findings=found,
            samples=(sample,),
        ),
        e.ViolationObserved(on=day(0)),
        e.TicketDeclined(on=day(1), note="They did not know of the pipe, and will remove it."),
        e.OrderIssued(
            on=day(1),
            kind=e.OrderKind.ELIMINATION,
            findings=found,
            requirements="Cap the floor drain, or connect it to the sanitary sewer.",
            deadline=day(25),
        ),
        e.OrderServed(on=day(1), by=Delivery.BY_HAND),
        e.ViolationEnded(on=day(16)),
        e.OrderComplied(on=day(16)),
        e.CaseClosed(on=day(16), note="A second dye test found nothing."),
    ]


def _ticket(day: Callable[[int], date]) -> list[Event]:
    return [
        e.ViolationObserved(on=day(0)),
        e.ViolationObserved(on=day(1)),
        e.ViolationEnded(on=day(2)),
        e.TicketIssued(on=day(2)),
        e.TicketDelivered(on=day(2)),
        e.TicketFiled(on=day(2)),
        e.PaymentReceived(on=day(8), amount=Decimal(300), toward="fines"),
        e.CaseClosed(on=day(8), note="The fine is paid, and the mats are now washed indoors."),
    ]


def _unpaid_costs(day: Callable[[int], date]) -> list[Event]:
    items = (
        e.CostItem(description="Vacuum truck and crew, 6 hours", amount=Decimal(1860)),
        e.CostItem(description="Disposal of stone dust", amount=Decimal("412.50")),
        e.CostItem(description="Administration", amount=Decimal(175), administrative=True),
    )
    return [
        e.ViolationObserved(on=day(0)),
        e.TicketDeclined(on=day(0), note="Clearing the culvert comes first."),
        e.OrderIssued(
            on=day(0),
            kind=e.OrderKind.REMEDIATION,
            findings="Stone dust from the yard fills two thirds of the culvert.",
            requirements="Clear the culvert, and move the stockpile back from the ditch.",
            deadline=day(7),
        ),
        e.OrderServed(on=day(0), by=Delivery.BY_HAND),
        e.TownWorkCompleted(on=day(12), items=items),
        e.ViolationEnded(on=day(12)),
        e.CostNoticeSent(on=day(12)),
        e.CostNoticeReceived(on=day(15), proof="Return receipts (invented)"),
        e.PaymentReceived(on=day(30), amount=Decimal(500)),
    ]


def _overflow(day: Callable[[int], date]) -> list[Event]:
    return [
        e.SewerOverflow(on=day(0), at=time(7, 40), gallons=300),
        e.OverflowReported(on=day(0), how="orally", at=time(9, 5)),
        e.ViolationObserved(on=day(0)),
        e.ViolationEnded(on=day(0)),
        e.TicketDeclined(on=day(0), note="The blockage was in the Town's own main."),
        e.OverflowReported(on=day(1), how="in_writing", at=time(9, 30)),
        e.CaseClosed(on=day(1), note="The main is cleared, and the street washed down."),
    ]


def _suspension(day: Callable[[int], date]) -> list[Event]:
    return [
        e.AccessSuspended(
            on=day(0), risk="The oil separator is full, and would overflow in tonight's rain."
        ),
        e.SuspensionLifted(on=day(2), note="It has been pumped out and inspected."),
        e.CaseClosed(on=day(2), note="Nothing reached the drain."),
    ]


def _restoration(day: Callable[[int], date]) -> list[Event]:
    found = "About 20 cubic yards of fill lie in the edge of Larkspur Swamp, with no permit."
    return [
        e.Inspected(on=day(0), inspector=_COMMISSIONER, ground=e.Ground.BYLAW, findings=found),
        e.ViolationObserved(on=day(0)),
        e.ViolationNoticeIssued(on=day(1), findings=found),
        e.OrderIssued(
            on=day(6),
            kind=e.OrderKind.RESTORATION,
            findings=found,
            requirements="Take out the fill, down to the old soil, and sow a wetland seed mix.",
            deadline=day(50),
        ),
        e.OrderServed(on=day(6), by=Delivery.BY_HAND),
    ]


_LANDLORD = Named(name="Quarry Road Realty Trust (invented)", address="1 Paving Cutter Road")
_MATTERS = (
    InventedCase(
        210, Violation.CONNECTION, "linen", "A floor drain runs to the street.", _connection
    ),
    InventedCase(160, Violation.DISCHARGE, "gull", "Kitchen mats hosed off over a drain.", _ticket),
    InventedCase(120, Violation.DISCHARGE, "yard", "A sewer manhole overflowed.", _overflow),
    InventedCase(
        90, Violation.OBSTRUCTION, "excavating", "A choked culvert.", _unpaid_costs, _LANDLORD
    ),
    InventedCase(
        40, Violation.DISCHARGE, "garage", "An oil separator about to overflow.", _suspension
    ),
    InventedCase(
        25, Violation.WETLAND_ALTERED, "builders", "Fill pushed into a swamp.", _restoration
    ),
)


def set_down(timeline: Timeline, random: Random) -> None:
    for matter in _MATTERS:
        at = time(random.randint(10, 14), random.randrange(60))
        begins = timeline.business_days(-matter.business_days_ago, timeline.present, at)
        timeline.act(begins, partial(_open, timeline=timeline, matter=matter, at=at))


def _open(tx: Transaction, timeline: Timeline, matter: InventedCase, at: time) -> None:
    facility, calendar = INVENTED.facilities[matter.violator], timeline.calendar
    violator = Named(name=facility.name, address=facility.address, email=facility.email)
    particulars = CaseParticulars(
        location=facility.address,
        description=matter.description,
        violator=violator,
        owner=matter.owner or violator,
    )
    actor = AGENT if matter.violation.is_wetlands else CLERK
    file = open_case(tx, matter.violation, particulars, actor, origin=Origin.INSPECTION)
    for event in matter.plot(partial(calendar.add, tx.today)):
        enter = partial(_enter, case_id=file.id, event=event, actor=actor)
        timeline.act(calendar.at(event.on, at), enter)


def _enter(tx: Transaction, case_id: int, event: Event, actor: str) -> None:
    """If a visitor has ended the Commissioner's term, the papers are entered as history."""
    file, signer = tx.session.get_one(CaseFile, case_id), ""
    user_id = tx.session.scalar(sa.select(User.id).filter_by(email=actor))
    bylaw, power = file.rules.bylaw, event.name()
    if event.is_signed and may_sign(tx, user_id, bylaw, power):
        signer = signer_for(tx, user_id, bylaw=bylaw, power=power, on=event.on)
    enter_event(tx, file, event, actor, signer=signer)
