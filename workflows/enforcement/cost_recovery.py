"""§ 290-10C(3): the Town's costs, from the notice through protest to the day that they are due."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal

from workflows.common.calendar import TOWN, BusinessCalendar, dated_duty, earliest, period_ends
from workflows.common.event_log import Event, Flag, Log, LoggedEvent
from workflows.common.obligations import Duty
from workflows.enforcement import events
from workflows.enforcement.case import VIOLATOR, Case, last_day
from workflows.enforcement.events import Whom
from workflows.enforcement.rules import CostRule
from workflows.money import NOTHING, total

#: In the order in which they are taken within a day, each with the steps that it answers.
_ANSWERS: dict[type[Event], tuple[type[Event], ...]] = {
    events.TownWorkCompleted: (),
    events.CostNoticeSent: (),
    events.CostNoticeReceived: (events.CostNoticeSent,),
    events.ProtestFiled: (events.CostNoticeSent, events.CostNoticeReceived),
    events.ProtestDecided: (events.ProtestFiled,),
    events.CourtAppealFiled: (events.ProtestDecided,),
    events.CourtDecided: (events.CourtAppealFiled,),
    events.DueDateSet: (),
}


@dataclass
class Batch:
    works: list[LoggedEvent[events.TownWorkCompleted]] = field(default_factory=list)
    steps: list[LoggedEvent[Event]] = field(default_factory=list)

    def awaits(self, step: LoggedEvent[Event]) -> bool:
        """It has the step that this one answers, and had no answer before this one's day."""
        kind = type(step.event)
        return any(isinstance(each.event, _ANSWERS[kind]) for each in self.steps) and not any(
            isinstance(each.event, kind) and each.on < step.on and _overlap(each.event, step.event)
            for each in self.steps
        )


def _overlap(one: Event, other: Event) -> bool:
    """The violator's receipt is not the owner's."""
    return {getattr(each, "to", Whom.BOTH) for each in (one, other)} != {Whom.VIOLATOR, Whom.OWNER}


def batches_of(log: Log) -> list[Batch]:
    """A step that names no work goes to the latest bill that awaits it, or else the latest."""
    stages = list(_ANSWERS)
    entries = sorted(log.all(*stages), key=lambda each: (each.on, stages.index(type(each.event))))
    works = {each.number: each for each in log.all(events.TownWorkCompleted)}
    batches = [Batch()]
    batch_of: dict[int, Batch] = {}
    for entry in entries:
        if not isinstance(entry.event, events.AboutCosts):
            # Work that is done once the costs have been notified needs a notice of its own.
            last = batches[-1]
            if last.steps and last.works and last.works[-1].on < entry.on:
                batches.append(Batch())
            batches[-1].works.append(works[entry.number])
            batch_of[entry.number] = batches[-1]
        elif named := batch_of.get(entry.event.work or 0):
            named.steps.append(entry)
        else:
            waiting = (each for each in reversed(batches) if each.awaits(entry))
            next(waiting, batches[-1]).steps.append(entry)
    return [each for each in batches if each.works or each.steps]


COST_NOTICE = "cost_notice"
PROTEST_OR_PAY = "protest_or_pay"
PAYMENT = "payment"


@dataclass(frozen=True)
class Bill:
    """The work that one notice of costs covers, and all that followed from it."""

    #: Empty while only later steps have been entered.
    works: list[LoggedEvent[events.TownWorkCompleted]]
    log: Log
    rule: CostRule
    calendar: BusinessCalendar
    case: Case = field(compare=False, repr=False)

    @property
    def number(self) -> int | None:
        return self.works[0].number if self.works else None

    @property
    def work(self) -> LoggedEvent[events.TownWorkCompleted] | None:
        """The last of it: the clock runs from the completion of *all* measures."""
        return self.works[-1] if self.works else None

    @property
    def claimed(self) -> Decimal:
        return total(each.event.cost for each in self.works)

    @property
    def decision(self) -> LoggedEvent[events.CostsDecided] | None:
        """A court has the last word over the Board."""
        return self.log.latest(events.CourtDecided) or self.log.latest(events.ProtestDecided)

    @property
    def amount(self) -> Decimal:
        """A decision can affirm or reduce the costs, and never raise them."""
        decided = sorted(
            self.log.all(events.CostsDecided),
            key=lambda e: (isinstance(e.event, events.CourtDecided), e.on, e.event.rank()),
        )
        stated = [each.event.amount for each in decided if each.event.amount is not None]
        return min(stated[-1], self.claimed) if stated else self.claimed

    def told_on(
        self, *kinds: type[events.CostNoticeSent | events.CostNoticeReceived]
    ) -> dict[Whom, date]:
        """The first day for each of violator and owner."""
        days: dict[Whom, date] = {}
        for notice in self.log.all(*kinds):
            for whom in self.case.reached_by(notice):
                days.setdefault(whom, notice.on)
        return days

    @property
    def told(self) -> dict[Whom, date]:
        return self.told_on(events.CostNoticeSent, events.CostNoticeReceived)

    @property
    def addressees(self) -> list[Whom]:
        """Nothing can be sent to an owner who is not named. That is flagged, and stops no clock."""
        return [Whom.VIOLATOR, Whom.OWNER] if self.case.has_owner else [Whom.VIOLATOR]

    @property
    def untold(self) -> list[Whom]:
        return [whom for whom in self.addressees if whom not in self.told]

    @property
    def notified_on(self) -> date | None:
        """When the last of those who are named was told."""
        return None if self.untold else max(self.told[whom] for whom in self.addressees)

    @property
    def unreceived_by(self) -> list[Whom]:
        received = self.told_on(events.CostNoticeReceived)
        return [whom for whom in (Whom.VIOLATOR, Whom.OWNER) if whom not in received]

    @property
    def received_on(self) -> date | None:
        """The later receipt: either may protest, so the time is not up until it is up for both."""
        received = self.told_on(events.CostNoticeReceived)
        named = [day for whom, day in received.items() if whom in self.addressees]
        return max(named or received.values(), default=None)

    @property
    def protest_by(self) -> date | None:
        days = self.rule.protest_within_days
        return self.received_on and last_day(self.received_on, days, self.calendar, self.case.given)

    @property
    def is_protest_late(self) -> bool:
        filed_on = self.log.first_on(events.ProtestFiled)
        return bool(filed_on and self.protest_by and filed_on > self.protest_by)

    @property
    def is_contested(self) -> bool:
        """The Board or a court has yet to decide. A late protest holds nothing up."""
        return self.contested_since is not None

    @property
    def contested_since(self) -> date | None:
        """Violator and owner can each protest, so one decision need not be the end of it."""
        ruling, in_time = self.log.last(events.CourtDecided), self.protest_by or date.max
        appeals = [each.on for each in self.log.all(events.CourtAppealFiled)]
        protests = [each.on for each in self.log.all(events.ProtestFiled) if each.on <= in_time]
        return earliest(
            *(on for on in appeals if not ruling or on > ruling.on),
            *(on for on in protests if not self.decision or on > self.decision.on),
        )

    @property
    def decided_pay_by(self) -> date | None:
        """A quick decision does not cut short the other party's time to protest."""
        if not self.decision:
            return None
        last = last_day(self.decision.on, self.rule.pay_within_days, self.calendar, self.case.given)
        return max(last, self.protest_by or last)

    @property
    def pay_by(self) -> date | None:
        return None if self.is_contested else self.decided_pay_by or self.protest_by

    @property
    def last_free_day(self) -> date | None:
        """Interest runs from the next day, and never from before the work was finished."""
        chosen = self.log.latest(events.DueDateSet)
        if not (first_due := chosen.event.first_due if chosen else self.pay_by):
            return None
        first_due = max(first_due, self.work.on) if self.work else first_due
        return first_due + timedelta(days=self.rule.interest_after_days)


def bills_of(case: Case, calendar: BusinessCalendar) -> list[Bill]:
    if not (rule := case.rules.costs):
        return []
    return [
        Bill(each.works, Log(each.steps), rule, calendar, case) for each in batches_of(case.log)
    ]


def cost_duties(bill: Bill, occurrence: str, paid_on: date | None) -> Iterator[Duty]:
    rule, calendar = bill.rule, bill.calendar
    if bill.work:
        yield dated_duty(
            COST_NOTICE,
            TOWN,
            period_ends(bill.work.on, rule.notice_within_days, TOWN, calendar),
            rule.citation,
            calendar,
            basis={"from": bill.work.on, "days": rule.notice_within_days},
            occurrence=occurrence,
            met_on=bill.notified_on,
            waived_on=paid_on,
        )
    if bill.received_on and bill.protest_by:
        is_heard = bill.decision or not bill.is_protest_late
        yield dated_duty(
            PROTEST_OR_PAY,
            VIOLATOR,
            bill.protest_by,
            rule.citation,
            calendar,
            basis={"from": bill.received_on, "days": rule.protest_within_days},
            occurrence=occurrence,
            met_on=earliest(paid_on, bill.log.first_on(events.ProtestFiled) if is_heard else None),
            waived_on=bill.log.first_on(events.CostsDecided, events.CourtAppealFiled),
        )
    if bill.decision and (pay_by := bill.decided_pay_by):
        since, days = bill.decision.on, rule.pay_within_days
        if bill.received_on and bill.received_on > since:
            since, days = bill.received_on, rule.protest_within_days
        yield dated_duty(
            PAYMENT,
            VIOLATOR,
            pay_by,
            rule.citation,
            calendar,
            basis={"from": since, "days": days},
            occurrence=occurrence,
            met_on=paid_on and max(paid_on, bill.decision.on),
            waived_on=bill.contested_since,
        )


def bill_flags(bill: Bill, paid_on: date | None) -> Iterator[Flag]:
    if bill.is_protest_late:
        yield Flag("late_protest", bill.number, {"due": bill.protest_by}, not bill.decision)
    if bill.work and bill.told and not paid_on:
        if not bill.case.has_owner:
            yield Flag("no_owner_named", bill.number)
        elif bill.untold == [Whom.OWNER]:
            yield Flag("owner_not_notified", bill.number)
    unproven = [whom for whom in bill.unreceived_by if whom in bill.addressees]
    is_owed_notice = bill.work and bill.untold == unproven == [Whom.OWNER]
    if bill.received_on and unproven and not (paid_on or is_owed_notice):
        yield Flag("no_proof_of_receipt", bill.number, {"whom": unproven[0]})
    if bill.decision and bill.work and (bill.decision.event.amount or NOTHING) > bill.claimed:
        yield Flag("decided_above_costs", bill.decision.number)
