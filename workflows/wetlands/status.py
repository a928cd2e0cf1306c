"""How a filing stands on a day: its stage, whether work may start, its clocks and its flags."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal
from enum import StrEnum
from functools import cached_property

from workflows.common.calendar import BusinessCalendar, waived_from
from workflows.common.event_log import Flag
from workflows.common.obligations import Duty
from workflows.money import total
from workflows.wetlands import appeals, events
from workflows.wetlands.application import Application
from workflows.wetlands.hearings import Hearing, hearing_flags
from workflows.wetlands.permits import Permit, Term, securities_in, terms_in
from workflows.wetlands.rules import FilingKind
from workflows.wetlands.submissions import unchecked_flags


class FilingStage(StrEnum):
    FILED = "filed"
    COMPLETE = "complete"
    HEARING_SET = "hearing_set"
    HEARING_OPEN = "hearing_open"
    AWAITING_DECISION = "awaiting_decision"
    #: Issued, but no work may start.
    AWAITING_RECORDING = "awaiting_recording"
    IN_FORCE = "in_force"
    EXPIRED = "expired"
    REVOKED = "revoked"
    DENIED = "denied"
    DETERMINED = "determined"
    CERTIFIED = "certified"
    WITHDRAWN = "withdrawn"
    STRUCK_OUT = "struck_out"


PENDING = list(FilingStage)[: list(FilingStage).index(FilingStage.AWAITING_RECORDING)]


class FilingStatus:
    """Nothing dated after `as_of` counts."""

    def __init__(self, application: Application, calendar: BusinessCalendar, as_of: date) -> None:
        certificates = tuple(each for each in application.certificates if each[0] <= as_of)
        self.log = application.log.until(as_of)
        self.application = replace(application, log=self.log, certificates=certificates)
        self.calendar, self.as_of = calendar, as_of
        self.hearing = Hearing(self.application, calendar)
        self.decision = self.log.first(events.Decision)
        issued = self.log.first(events.PermitIssued)
        self.permit = Permit(issued, self.application) if issued else None
        self.securities = securities_in(self.log)
        self.pending_appeals = appeals.pending_appeals(self.log)
        self.withdrawn_on = self.log.first_on(events.ApplicationWithdrawn)

    @cached_property
    def granted(self) -> "FilingStatus":
        """For a request for a certificate, how the permit that it concerns stands. Else itself."""
        concerned = self.application.concerned
        return FilingStatus(concerned, self.calendar, self.as_of) if concerned else self

    @property
    def file_number(self) -> str:
        given = self.log.last(events.FileNumberAssigned)
        return given.event.file_number if given else ""

    @property
    def fee(self) -> Decimal | None:
        chosen = self.log.last(events.FeeSet)
        return chosen.event.amount if chosen else self.application.fee

    @property
    def fee_paid(self) -> Decimal:
        paid, refunded = self.log.all(events.FeePaid), self.log.all(events.FeeRefunded)
        return total(e.event.amount for e in paid) - total(e.event.amount for e in refunded)

    @property
    def terms(self) -> list[Term]:
        return self.permit.terms if self.permit else terms_in(self.log, appeals.undone_on(self.log))

    @property
    def work_may_start(self) -> bool:
        """§ 336-6G. It says nothing of the state's act, under which an appeal stays the work."""
        return self.stage is FilingStage.IN_FORCE

    @cached_property
    def stage(self) -> FilingStage:
        if permit := self.permit:
            if permit.voided_on:
                return FilingStage.REVOKED
            if permit.certified_on():
                return FilingStage.CERTIFIED
            if self.as_of > permit.expires_on:
                return FilingStage.EXPIRED
            return FilingStage.IN_FORCE if permit.recorded_on else FilingStage.AWAITING_RECORDING
        is_request = self.application.kind is FilingKind.CERTIFICATE
        reached: dict[FilingStage, object] = {
            FilingStage.STRUCK_OUT: self.log.first(events.FilingStruckOut),
            FilingStage.REVOKED: appeals.undone_on(self.log),
            FilingStage.DETERMINED: self.log.first(events.DeterminationIssued),
            FilingStage.CERTIFIED: is_request and self.log.first(events.CertificateIssued),
            FilingStage.DENIED: self.decision
            or (is_request and self.log.first_on(events.CertificateDenied)),
            FilingStage.WITHDRAWN: self.withdrawn_on,
            FilingStage.AWAITING_DECISION: self.hearing.closed_on
            or (is_request and self.hearing.complete_on),
            FilingStage.HEARING_OPEN: self.hearing.opened_on,
            FilingStage.HEARING_SET: self.hearing.scheduled,
            FilingStage.COMPLETE: self.hearing.complete_on,
        }
        return next((stage for stage, fact in reached.items() if fact), FilingStage.FILED)

    @property
    def is_pending(self) -> bool:
        return self.stage in PENDING

    @cached_property
    def duties(self) -> list[Duty]:
        """A request for a certificate has no clock in the bylaw."""
        if self.application.kind is FilingKind.CERTIFICATE:
            return []
        return [
            *waived_from(self.withdrawn_on, self.hearing.duties(), self.calendar),
            *appeals.appeal_duties(self.application, self.calendar, self.as_of),
            *(self.permit.duties(self.calendar, self.as_of) if self.permit else ()),
        ]

    @cached_property
    def flags(self) -> list[Flag]:
        flags = [
            *(replace(each, needs_action=self.is_pending) for each in self._missing_steps()),
            *unchecked_flags(self.application),
            *self._filing_flags(),
            *hearing_flags(self.hearing, self.as_of),
            *appeals.appeal_flags(self.application, self.calendar),
            *self._permit_flags(),
        ]
        if self.stage is FilingStage.STRUCK_OUT:
            return []
        is_over = self.stage is FilingStage.WITHDRAWN
        return [replace(each, needs_action=False) for each in flags] if is_over else flags

    def _missing_steps(self) -> Iterator[Flag]:
        was_set = self.log.first(events.HearingScheduled)
        for flag in self.log.missing_steps():
            # Its `on` may be only the day that it was written down.
            if not (flag.details["step"] == "hearing_scheduled" and was_set):
                yield flag
        if self.application.kind is FilingKind.PERMIT:
            for each in self.log.all(*events.CERTIFICATE):
                if not self.permit or each.on < self.permit.issued.on:
                    yield Flag("missing_step", each.number, {"step": "permit_issued"})

    def _filing_flags(self) -> Iterator[Flag]:
        log, kind, pending = self.log, self.application.kind, self.is_pending
        if self.stage is FilingStage.FILED:
            waiting = log.standing(events.InformationRequested, events.DocumentsReceived)
            code = "awaiting_information" if waiting else "filing_to_check"
            yield Flag(code, needs_action=not waiting)
        was_paid = self.application.has_voided_payment
        if self.fee is None:
            if not self.fee_paid:
                yield Flag("fee_not_set", needs_action=False)
        elif (difference := self.fee - self.fee_paid) > 0:
            yield Flag("fee_unpaid", None, {"amount": difference}, pending or was_paid)
        elif difference < 0:
            yield Flag("fee_overpaid", None, {"amount": -difference})
        if kind is FilingKind.CERTIFICATE:
            if (named := self.application.concerned) and not named.log.first(events.PermitIssued):
                yield Flag("permit_not_issued", needs_action=False)
            if self.application.is_about_other_land:
                yield Flag("other_land", needs_action=self.stage is not FilingStage.DENIED)
            if self.application.is_by_another:
                yield Flag("asked_by_another", needs_action=False)
            if self.stage is FilingStage.AWAITING_DECISION:
                yield Flag("certificate_to_decide")
            return
        if self.stage is FilingStage.FILED:
            return
        if kind is FilingKind.PERMIT and not log.first(events.AffidavitFiled):
            yield Flag("no_affidavit", needs_action=pending)
        if self.application.has_other_owner:
            if not log.first(events.OwnerServed):
                yield Flag("owner_not_served", needs_action=pending)
            if self.decision and not log.first(events.OwnerSentDecision):
                yield Flag("owner_has_no_copy", self.decision.number)
        if self.decision and not self.decision.event.by:
            yield Flag("manner_of_issue_unknown", self.decision.number, needs_action=False)

    def _permit_flags(self) -> Iterator[Flag]:
        if not (permit := self.permit):
            return
        if permit.issued.event.replication and not self.securities:
            yield Flag("replication_unsecured", permit.issued.number)
        renewals = (events.RenewalRequested, events.PermitRenewed)
        requested = self.log.last(*renewals, events.RenewalDenied)
        if requested and not permit.renewed_on:
            first = self.log.first_on(*renewals)
            if first and first > permit.expires_on:
                yield Flag("renewal_too_late", requested.number, {"day": permit.expires_on})
            elif isinstance(requested.event, events.RenewalRequested) and not permit.ended_on:
                yield Flag("renewal_to_decide", requested.number)
        renewed = self.log.first(events.PermitRenewed)
        if renewed and permit.ended_on and permit.ended_on < renewed.on:
            yield Flag("renewed_after_its_end", renewed.number, {"day": permit.ended_on})
        if requested and not self.log.first(events.YearlyNoticeReceived):
            yield Flag("renewal_without_yearly_notice", requested.number, needs_action=False)
        if self.stage is FilingStage.EXPIRED:
            held = any(each.is_held for each in self.securities)
            yield Flag("expired_uncertified", None, {"day": permit.expires_on}, held)
        certified_on = permit.certified_on(in_part=True)
        for security in self.securities:
            if security.is_held and permit.certified_on():
                yield Flag("security_to_release", security.posted.number)
            for release in security.releases:
                if not certified_on or release.on < certified_on:
                    yield Flag("released_uncertified", release.number, needs_action=False)
