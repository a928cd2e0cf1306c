"""§ 290-10C: an order, its service and its deadline."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from workflows.common.calendar import BusinessCalendar, dated_duty, earliest
from workflows.common.event_log import Log, LoggedEvent
from workflows.common.obligations import Duty
from workflows.enforcement import events
from workflows.enforcement.case import VIOLATOR, Case

ORDER_COMPLIANCE = "order_compliance"


@dataclass(frozen=True)
class Order:
    entry: LoggedEvent[events.OrderIssued]
    #: What has happened to it since.
    log: Log
    #: As extended. It is a stated day and not a period, so it does not roll.
    deadline: date | None
    #: When the Town finished the work itself, after the deadline had passed.
    overtaken_on: date | None

    @property
    def served_on(self) -> date | None:
        return self.log.first_on(events.OrderServed)

    @property
    def complied_on(self) -> date | None:
        return self.log.first_on(events.OrderComplied)

    @property
    def withdrawn_on(self) -> date | None:
        return self.log.first_on(events.OrderWithdrawn)

    @property
    def is_open(self) -> bool:
        return not (self.complied_on or self.withdrawn_on or self.overtaken_on)


def orders_of(case: Case) -> Iterator[Order]:
    works = case.log.all(events.TownWorkCompleted)
    for entry in case.log.all(events.OrderIssued):
        log = case.log.about(entry)
        extended = [each.event.deadline for each in log.all(events.OrderExtended)]
        deadline = max(filter(None, [entry.event.deadline, *extended]), default=None)
        late = (each.on for each in works if deadline and each.on > deadline)
        yield Order(
            entry, log, deadline, earliest(*late) if entry.event.kind.is_abatement else None
        )


def order_duties(case: Case, order: Order, calendar: BusinessCalendar) -> Iterator[Duty]:
    if order.deadline:
        yield dated_duty(
            ORDER_COMPLIANCE,
            VIOLATOR,
            order.deadline,
            case.rules.order_citation,
            calendar,
            basis={"stated": order.deadline},
            occurrence=order.entry.number,
            met_on=order.complied_on,
            waived_on=earliest(order.withdrawn_on, order.overtaken_on),
        )
