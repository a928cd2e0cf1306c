"""Each day is an offense, and is charged once in a person's whole history.

Tickets climb a ladder over that history (§ 290-10D and E). Fines that the authority sets itself
count each provision too, and neither climb nor move the ladder (§ 336-9F).
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from itertools import takewhile

from workflows.common.calendar import TOWN, BusinessCalendar, period_ends
from workflows.common.event_log import Flag, Log, LoggedEvent
from workflows.enforcement import events
from workflows.enforcement.case import Case, last_day
from workflows.enforcement.provisions import Provision
from workflows.money import NOTHING, cents, total

#: A day, with the provision violated where the bylaw counts those.
Count = tuple[date, Provision | None]


@dataclass(frozen=True)
class Offense:
    day: date
    #: 1 for the person's first. 0 where no ladder applies.
    rung: int
    #: For a criminal referral, the most that a court can impose.
    amount: Decimal
    provision: Provision | None = None


@dataclass
class DailyFine:
    """A ticket, a fine or a criminal referral, and what it covers."""

    case: Case
    entry: LoggedEvent[events.Charge]
    counts: list[Count]
    #: What has happened to it since.
    log: Log
    offenses: list[Offense] = field(default_factory=list)

    @property
    def days(self) -> list[date]:
        return sorted({day for day, _ in self.counts})

    @property
    def by_provision(self) -> dict[Provision, list[Offense]]:
        found: dict[Provision, list[Offense]] = {}
        for offense in self.offenses:
            if offense.provision:
                found.setdefault(offense.provision, []).append(offense)
        return found

    @property
    def is_fine(self) -> bool:
        return isinstance(self.entry.event, events.FineImposed)

    @property
    def is_referral(self) -> bool:
        return isinstance(self.entry.event, events.CriminalReferral)

    @property
    def is_ticket(self) -> bool:
        return isinstance(self.entry.event, events.TicketIssued)

    @property
    def hearing(self) -> LoggedEvent[events.HearingDecided | events.FineDecided] | None:
        return self.log.latest(events.HearingDecided) or self.log.latest(events.FineDecided)

    @property
    def is_dismissed(self) -> bool:
        return bool(self.hearing and self.hearing.event.outcome in ("not_responsible", "set_aside"))

    @property
    def face(self) -> Decimal:
        return total(offense.amount for offense in self.offenses)

    @property
    def fine(self) -> Decimal:
        """What is owed to the Town. A criminal fine is the court's to set and to collect."""
        if self.is_dismissed or self.is_referral:
            return NOTHING
        decided = self.hearing.event.amount if self.hearing else None
        return self.face if decided is None else min(decided, self.face)

    def deliver_by(self, calendar: BusinessCalendar) -> date | None:
        """The clock runs from the first day that it charges."""
        rule = self.case.rules.tickets
        if not (rule and self.days):
            return None
        return period_ends(self.days[0], rule.deliver_within_days, TOWN, calendar)

    def answer_by(self, calendar: BusinessCalendar) -> date | None:
        rule = self.case.rules.tickets
        if not (rule and self.is_ticket):
            return None
        return last_day(self.entry.on, rule.answer_within_days, calendar, self.case.given)


def observed_days(log: Log) -> list[date]:
    return sorted({day for seen in log.all(events.ViolationObserved) for day in seen.event.days})


def counts_of(case: Case, event: events.Charge, days: Iterable[date]) -> list[Count]:
    """What it would charge on those days, if nothing else had."""
    if not case.rules.fines:
        return [(day, None) for day in sorted(days)]
    section = case.rules.violations.get(case.violation, case.rules.bylaw)
    cited = event.cited or (Provision(of="bylaw", cited=section),)
    return [(day, provision) for day in sorted(days) for provision in cited]


def identity(case: Case, count: Count) -> tuple[date, object]:
    """A day of one provision, or else of one kind of violation, is the same in whichever case."""
    day, provision = count
    return day, provision.key if provision else case.violation


def lookalikes(
    case: Case, counts: Sequence[Count], charge: DailyFine
) -> Iterator[tuple[date, Provision, Provision]]:
    """Days on which the charge has what may be the same provision, cited in other words.

    This is a guess, so it refuses or flags. Only `identity` moves a sum.
    """
    filings = case.filing_id, charge.case.filing_id
    same_filing = filings[0] == filings[1] if all(filings) else None
    for theirs, offenses in charge.by_provision.items():
        days = {each.day for each in offenses}
        for ours in dict.fromkeys(cited for day, cited in counts if cited and day in days):
            if ours.key != theirs.key and ours.may_be(theirs, same_filing=same_filing):
                yield min(d for d, cited in counts if cited == ours and d in days), ours, theirs


def charges_against(cases: Sequence[Case]) -> list[DailyFine]:
    """All of one person's."""
    dated = [(entry, case) for case in cases for entry in case.log.all(events.Charge)]
    dated.sort(key=lambda each: (each[0].on, each[0].event.rank(), each[1].reference))
    observed = {case.reference: observed_days(case.log) for case in cases}
    taken: set[tuple[date, object]] = set()
    charges = []
    for entry, case in dated:
        named = entry.event.days or [day for day in observed[case.reference] if day <= entry.on]
        asked = counts_of(case, entry.event, named)
        counts = [each for each in asked if identity(case, each) not in taken]
        taken.update(identity(case, each) for each in counts)
        charges.append(DailyFine(case, entry, counts, case.log.about(entry)))
    _climb(charges)
    return charges


def _climb(charges: Sequence[DailyFine]) -> None:
    """By the ticket's date first, so that a later ticket never changes one already handed over."""
    rungs = 0
    offenses = [(charge, *count) for charge in charges for count in charge.counts]
    offenses.sort(key=lambda each: (each[0].entry.on, each[1], each[0].case.reference))
    dismissed: dict[int, int] = defaultdict(int)
    for charge, day, provision in offenses:
        rules, event = charge.case.rules, charge.entry.event
        if not (charge.is_ticket and rules.tickets):
            most = rules.criminal.most_per_offense
            amount = event.amount if isinstance(event, events.FineImposed) else most
            charge.offenses.append(Offense(day, 0, cents(amount), provision))
            continue
        # A dismissed ticket shows what it asked, and is no rung for any other.
        if charge.is_dismissed:
            dismissed[id(charge)] += 1
        else:
            rungs += 1
        rung, ladder = rungs + dismissed[id(charge)], rules.tickets.ladder
        charge.offenses.append(Offense(day, rung, cents(ladder[min(rung, len(ladder)) - 1])))


def lookalike_flags(charge: DailyFine, history: Sequence[DailyFine]) -> Iterator[Flag]:
    """For what no check could refuse, such as the charges of two parties who were merged."""
    if charge.is_dismissed or not charge.case.rules.fines:
        return
    for earlier in takewhile(lambda each: each is not charge, history):
        for day, ours, theirs in lookalikes(charge.case, charge.counts, earlier):
            cited = {"ours": ours.cited, "theirs": theirs.cited, "case": earlier.case.reference}
            yield Flag("may_be_charged_twice", charge.entry.number, {"day": day, **cited})


def charge_flags(charge: DailyFine) -> Iterator[Flag]:
    entry, rule = charge.entry, charge.case.rules.tickets
    if not charge.days:
        yield Flag("no_days_charged", entry.number)
    elif unseen := sorted(set(charge.days) - set(observed_days(charge.case.log))):
        yield Flag("days_not_observed", entry.number, {"days": unseen})
    asked = counts_of(charge.case, entry.event, entry.event.days or ())
    if repeated := sorted({day for day, _ in set(asked) - set(charge.counts)}):
        code = "provision_charged_before" if charge.case.rules.fines else "days_charged_before"
        yield Flag(code, entry.number, {"days": repeated})
    is_served = charge.log.first(events.FineServed, events.FineDecided)
    if charge.is_fine and entry.signer and not is_served:
        yield Flag("fine_not_served", entry.number)
    if not (rule and charge.is_ticket):
        return
    oldest = entry.on - timedelta(days=rule.deliver_within_days)
    if stale := [day for day in charge.days if day < oldest]:
        details = {"days": stale, "limit": rule.deliver_within_days}
        yield Flag("days_too_old", entry.number, details, needs_action=False)
