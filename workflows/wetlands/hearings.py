"""§ 336-5: the hearing opens in time, after the newspaper's notice, and is decided in time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date

from workflows.common.calendar import TOWN, BusinessCalendar, dated_duty, earliest, period_ends
from workflows.common.event_log import Flag, Log, LoggedEvent
from workflows.common.obligations import Duty
from workflows.wetlands import events
from workflows.wetlands.application import Application
from workflows.wetlands.notices import announced_on, lacking_for, publish_by
from workflows.wetlands.rules import FilingKind
from workflows.wetlands.sittings import HELD, SittingEntry, cancellation_of, order_of

HEARING = "hearing"
NEWSPAPER_NOTICE = "newspaper_notice"
DECISION = "decision"
#: None of these can happen before the request has come in.
_AFTER_RECEIPT = (
    *(events.ApplicationComplete, events.InformationRequested, events.FileNumberAssigned),
    *(*events.HEARING, events.Decision),
)


@dataclass(frozen=True)
class Offer:
    """A meeting of the Commission, weighed as the day for a hearing."""

    day: date
    publish_by: date
    #: The newspaper's notice can no longer run in time.
    is_too_soon: bool
    #: It needs the applicant's written extension.
    is_too_late: bool

    @property
    def fits(self) -> bool:
        return not (self.is_too_soon or self.is_too_late)


@dataclass(frozen=True)
class Hearing:
    application: Application
    calendar: BusinessCalendar

    @property
    def log(self) -> Log:
        return self.application.log

    @property
    def complete_on(self) -> date | None:
        return self.log.first_on(events.ApplicationComplete)

    @property
    def scheduled(self) -> LoggedEvent[events.HearingScheduled] | None:
        last = self.log.last(events.HearingScheduled)
        return None if not last or cancellation_of(self.log, last) else last

    @property
    def opened_on(self) -> date | None:
        return self.log.first_on(*HELD)

    @property
    def closed_on(self) -> date | None:
        return self.log.first_on(events.HearingClosed)

    @property
    def next_sitting(self) -> SittingEntry | None:
        """The sitting that is set and not yet recorded as held, be its day past or ahead."""
        return None if self.cancelled else self._last_set

    @property
    def cancelled(self) -> LoggedEvent[events.HearingCancelled] | None:
        """What called off the next sitting, until another is set."""
        return cancellation_of(self.log, last) if (last := self._last_set) else None

    @property
    def _last_set(self) -> SittingEntry | None:
        if self.log.first(events.ApplicationWithdrawn):
            return None
        if review := self.log.standing(events.ReviewNoticed, events.ReviewHeard):
            return review
        if self.closed_on or self.log.first(events.Decision):
            return None
        sittings = (self.log.last(events.HearingScheduled), self.log.last(events.HearingContinued))
        return max(filter(None, sittings), key=_when_set, default=None)

    @property
    def asked_on(self) -> date:
        """A record made after the fact may carry only the day that it was made."""
        days = [each.on for each in self.log.all(*_AFTER_RECEIPT)]
        days += [each.event.date for each in self.log.all(events.HearingScheduled)]
        return min([self.application.received_on, *days])

    @property
    def open_by(self) -> date | None:
        days = self.application.rules.hearing_within_days
        due_on = self.complete_on and period_ends(self.complete_on, days, TOWN, self.calendar)
        return due_on and self.extended("hearing", due_on)

    @property
    def decide_by(self) -> date | None:
        counted = [period_ends(on, days, TOWN, self.calendar) for on, days, _ in self._clocks()]
        return self.extended("decision", min(counted)) if counted else None

    def _clocks(self) -> Iterator[tuple[date, int, str]]:
        """The state's act times a determination from the request, which is always the sooner."""
        rules = self.application.rules
        if self.application.kind is FilingKind.DETERMINATION and rules.determination_within_days:
            yield self.asked_on, rules.determination_within_days, rules.state_citation
        if self.closed_on:
            yield self.closed_on, rules.decision_within_days, rules.decision_citation

    def extended(self, of: str, due_on: date) -> date:
        given = self.log.all(events.ExtensionAuthorized)
        return max([due_on, *(each.event.until for each in given if each.event.of == of)])

    @property
    def hold_by(self) -> date | None:
        """A request must be heard before its determination is due."""
        is_request = self.application.kind is FilingKind.DETERMINATION
        return earliest(self.open_by, self.decide_by if is_request else None)

    def offers(self, meetings: Iterable[date], today: date) -> list[Offer]:
        last = (None if self.opened_on else self.hold_by) or date.max
        offers = []
        for day in sorted(each for each in meetings if each > today):
            by = publish_by(day, self.application.rules, self.calendar)
            offers.append(Offer(day, by, is_too_soon=by < today, is_too_late=day > last))
        return offers

    def duties(self) -> Iterator[Duty]:
        rules, calendar = self.application.rules, self.calendar
        decided_on = self.log.first_on(events.Decision)
        if self.complete_on and self.open_by:
            days = rules.hearing_within_days
            yield dated_duty(
                HEARING,
                TOWN,
                self.open_by,
                rules.hearing_citation,
                calendar,
                basis={"from": self.complete_on, "days": days, "to": self.open_by},
                met_on=self.opened_on,
                waived_on=decided_on,
            )
        if self.scheduled:
            yield self._newspaper_duty(self.scheduled, "", decided_on)
        for review in self.log.all(events.ReviewNoticed):
            ends = self.log.all(events.ReviewNoticed, events.ReviewHeard, events.HearingCancelled)
            moot_on = next((each.on for each in ends if order_of(each) > order_of(review)), None)
            yield self._newspaper_duty(review, str(review.number), moot_on)
        if self.decide_by:
            start, days, citation = min(self._clocks(), key=lambda c: c[0].toordinal() + c[1])
            yield dated_duty(
                DECISION,
                TOWN,
                self.decide_by,
                citation,
                calendar,
                basis={"from": start, "days": days, "to": self.decide_by},
                met_on=decided_on,
            )

    def published_on(self, sitting: LoggedEvent[events.Sitting]) -> date | None:
        return announced_on(self.application, sitting, events.NewspaperPublished)

    def _newspaper_duty(
        self, sitting: LoggedEvent[events.Sitting], occurrence: str, moot_on: date | None
    ) -> Duty:
        rules = self.application.rules
        due_on = publish_by(sitting.event.date, rules, self.calendar)
        published_on = self.published_on(sitting)
        basis: dict[str, int | date] = {
            "before": sitting.event.date,
            "business_days": rules.newspaper_business_days,
        }
        return dated_duty(
            NEWSPAPER_NOTICE,
            TOWN,
            due_on,
            rules.newspaper_citation,
            self.calendar,
            # It is counted backwards, so a closure must bring it forward, until the notice has run.
            basis=basis if published_on else {**basis, "to": due_on},
            occurrence=occurrence,
            met_on=published_on,
            waived_on=moot_on,
        )


def _when_set(sitting: LoggedEvent[events.Sitting]) -> tuple[date, bool, int]:
    """One that was written down afterwards had been set by its own day."""
    day = sitting.event.date
    return min(sitting.on, day), day > sitting.on, sitting.number


def hearing_flags(hearing: Hearing, as_of: date) -> Iterator[Flag]:
    application, log = hearing.application, hearing.log
    is_decided = bool(log.first(events.Decision))
    if set_for := hearing.scheduled:
        for flag in _date_flags(hearing, set_for, as_of):
            yield replace(flag, needs_action=flag.needs_action and not is_decided)
    if (sitting := hearing.next_sitting) and sitting.event.date < as_of:
        yield Flag("sitting_not_recorded", sitting.number, {"day": sitting.event.date})
    if off := hearing.cancelled:
        # The Commission need not hear a review that it has called off.
        yield Flag("hearing_cancelled", off.number, {"day": off.event.date}, not is_decided)
    if sitting and isinstance(review := sitting.event, events.ReviewNoticed):
        is_given = review.to_holder and review.to_abutters and review.to_town_boards
        if not is_given:
            yield Flag("review_notice_owed", sitting.number, {"day": review.date})
    is_guess = hearing.asked_on not in (application.received_on, hearing.complete_on)
    if application.kind is FilingKind.DETERMINATION and is_guess:
        yield Flag("request_date_unknown", None, {"day": hearing.asked_on}, needs_action=False)
    yield from _extension_flags(hearing)
    for revision in log.all(events.Revision):
        if lacking_for(revision, application, hearing.calendar):
            yield Flag("revised_without_hearing", revision.number)


def _date_flags(
    hearing: Hearing, set_for: LoggedEvent[events.HearingScheduled], as_of: date
) -> Iterator[Flag]:
    log, day, number = hearing.log, set_for.event.date, set_for.number
    if day < set_for.on:
        yield Flag("hearing_set_afterwards", number, needs_action=False)
    if hearing.hold_by and day > hearing.hold_by and not hearing.opened_on:
        yield Flag("hearing_set_too_late", number, {"due": hearing.hold_by})
    if (held_on := log.since(set_for.on).first_on(*HELD)) and set_for.on < held_on < day:
        yield Flag("hearing_held_early", number, {"day": day})
    by = publish_by(day, hearing.application.rules, hearing.calendar)
    published_on = hearing.published_on(set_for)
    if published_on and published_on > by:
        yield Flag("newspaper_late", number, {"due": by})
    elif not published_on and hearing.opened_on and day <= as_of:
        yield Flag("newspaper_not_on_file", number)
    is_sent = announced_on(hearing.application, set_for, events.HearingNoticeSent)
    if not is_sent and (not hearing.opened_on or (hearing.next_sitting == set_for and day > as_of)):
        yield Flag("hearing_notice_not_sent", number)


def _extension_flags(hearing: Hearing) -> Iterator[Flag]:
    entries = hearing.log.entries
    for given in hearing.log.all(events.ExtensionAuthorized):
        before = replace(hearing.application, log=Log(entries[: entries.index(given)]))
        then = Hearing(before, hearing.calendar)
        due_on = then.open_by if given.event.of == "hearing" else then.decide_by
        if due_on and given.on > due_on:
            yield Flag("extension_given_late", given.number, {"due": due_on}, needs_action=False)
