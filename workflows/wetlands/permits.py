"""§§ 336-6 and -8: a permit's life, its conditions and its security."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from workflows.common.calendar import BusinessCalendar, add_years, dated_duty, earliest
from workflows.common.event_log import Log, LoggedEvent
from workflows.common.obligations import Duty
from workflows.money import NOTHING, total
from workflows.wetlands import events
from workflows.wetlands.appeals import running_out, undone_on
from workflows.wetlands.application import APPLICANT, Application
from workflows.wetlands.events import Lasts

EXPIRY = "expiry"
YEARLY_NOTICE = "yearly_notice"
#: A yearly notice that comes later than this after its day is early for the next.
_HALF_A_YEAR = timedelta(days=182)
_Imposing = events.PermitIssued | events.DeterminationIssued | events.PermitModified


def anniversary(day: date, years: int) -> date:
    """29 February gives 28 February, since a permit's term never runs over."""
    same = add_years(day, years)
    return same if same.day == day.day else same - timedelta(days=1)


@dataclass(frozen=True)
class Term:
    """A condition, and how long it binds the land's owners."""

    position: int
    condition: events.Condition
    #: None while it has no end.
    ends_on: date | None

    @property
    def is_continuing(self) -> bool:
        return self.condition.lasts is not Lasts.WITH_THE_PERMIT


def terms_in(log: Log, lapses_on: date | None) -> list[Term]:
    """Of a permit or a determination, and then of each modification."""
    imposed: list[LoggedEvent[_Imposing]] = [*log.all(events.PermitIssued)]
    imposed += [*log.all(events.DeterminationIssued), *log.all(events.PermitModified)]
    terms: list[Term] = []
    for entry in imposed:
        for each in entry.event.conditions:
            ends = {
                Lasts.WITH_THE_PERMIT: lapses_on,
                Lasts.FOR_YEARS: add_years(entry.on, each.years or 0),
                Lasts.UNTIL_PROTECTED: log.since(entry.on).first_on(events.ProtectionInPlace),
            }
            terms.append(Term(len(terms) + 1, each, ends.get(each.lasts)))
    return terms


@dataclass(frozen=True)
class Permit:
    issued: LoggedEvent[events.PermitIssued]
    application: Application

    @property
    def log(self) -> Log:
        return self.application.log

    @property
    def years(self) -> int:
        return self.issued.event.years or self.application.rules.permit_years

    @property
    def is_for_maintenance(self) -> bool:
        return self.years > self.application.rules.permit_years

    @property
    def first_expires_on(self) -> date:
        return anniversary(self.issued.on, self.years)

    @property
    def expires_on(self) -> date:
        """It is good to the end of this day, which never rolls forward."""
        renewed = self.application.rules.renewal_years if self.renewed_on else 0
        return anniversary(self.issued.on, self.years + renewed)

    @property
    def renewed_on(self) -> date | None:
        """A renewal that was neither asked for nor granted in time extends nothing."""
        in_time = self.log.until(self.first_expires_on)
        is_in_time = in_time.first(events.RenewalRequested, events.PermitRenewed)
        return self.log.first_on(events.PermitRenewed) if is_in_time else None

    @property
    def recorded_on(self) -> date | None:
        return self.log.since(self.issued.on).first_on(events.RecordingCertified)

    @property
    def voided_on(self) -> date | None:
        return undone_on(self.log)

    def certified_on(self, *, in_part: bool = False) -> date | None:
        own = [(each.on, each.event.partial) for each in self.log.all(events.CertificateIssued)]
        every = [*own, *self.application.certificates]
        days = (day for day, is_partial in every if in_part or not is_partial)
        return earliest(*(day for day in days if day >= self.issued.on))

    @property
    def ended_on(self) -> date | None:
        """By a full certificate, revocation or annulment."""
        return earliest(self.certified_on(), self.voided_on)

    @property
    def terms(self) -> list[Term]:
        return terms_in(self.log, earliest(self.expires_on, self.ended_on))

    def surviving(self, day: date) -> list[Term]:
        """The conditions that outlast a certificate of that day."""
        return [t for t in self.terms if t.is_continuing and (not t.ends_on or t.ends_on >= day)]

    def duties(self, calendar: BusinessCalendar, as_of: date) -> Iterator[Duty]:
        ended_on = self.ended_on
        term = dated_duty(
            EXPIRY,
            APPLICANT,
            self.expires_on,
            self.application.rules.expiry_citation,
            calendar,
            basis={"from": self.issued.on, "to": self.expires_on},
            waived_on=ended_on if ended_on and ended_on <= self.expires_on else None,
        )
        yield running_out(term, as_of)
        if self.is_for_maintenance:
            lapsed_on = self.expires_on if as_of > self.expires_on else None
            yield from self._yearly_notices(calendar, earliest(ended_on, lapsed_on))

    def _yearly_notices(self, calendar: BusinessCalendar, ended_on: date | None) -> Iterator[Duty]:
        """A second notice within one year does not serve for the next."""
        notices = [e.on for e in self.log.since(self.issued.on).all(events.YearlyNoticeReceived)]
        for year in range(1, self.expires_on.year - self.issued.on.year):
            due_on = calendar.roll_forward(anniversary(self.issued.on, year))
            met_on = notices.pop(0) if notices and notices[0] <= due_on + _HALF_A_YEAR else None
            notices = [day for day in notices if day > due_on]
            yield dated_duty(
                YEARLY_NOTICE,
                APPLICANT,
                due_on,
                self.application.rules.expiry_citation,
                calendar,
                basis={"from": self.issued.on, "years": year},
                occurrence=year,
                met_on=met_on,
                waived_on=ended_on,
                required=False,
            )


@dataclass(frozen=True)
class Security:
    posted: LoggedEvent[events.SecurityPosted]
    releases: list[LoggedEvent[events.SecurityReleased]]

    @property
    def left(self) -> Decimal:
        parts = [each.event.amount for each in self.releases]
        if None in parts or not self.posted.event.amount:
            return NOTHING
        return max(NOTHING, self.posted.event.amount - total(filter(None, parts)))

    @property
    def is_held(self) -> bool:
        return bool(self.left) or not self.releases


def securities_in(log: Log) -> list[Security]:
    return [
        Security(posted, log.about(posted).all(events.SecurityReleased))
        for posted in log.all(events.SecurityPosted)
    ]
