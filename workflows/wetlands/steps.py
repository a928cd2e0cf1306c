"""What a filing's page offers: the steps that naturally come next, and all the rest by subject."""

from collections.abc import Iterator

from workflows.common.event_log import Event, Step, first_of_each, grouped
from workflows.wetlands import events
from workflows.wetlands.appeals import APPEAL, STATE_APPEAL
from workflows.wetlands.checks import events_open_to
from workflows.wetlands.status import FilingStage, FilingStatus

#: What answers each flag that needs action.
_ANSWERS: dict[str, tuple[type[Event], ...]] = {
    "certificate_to_decide": events.CERTIFICATE,
    "hearing_cancelled": (events.HearingScheduled,),
    "hearing_notice_not_sent": (events.HearingNoticeSent,),
    "newspaper_late": (events.HearingScheduled,),
    "newspaper_not_on_file": (events.NewspaperPublished,),
    "owner_not_served": (events.OwnerServed,),
    "owner_has_no_copy": (events.OwnerSentDecision,),
    "replication_unsecured": (events.SecurityPosted,),
    "renewal_to_decide": (events.PermitRenewed, events.RenewalDenied),
}


def grouped_steps(standing: FilingStatus) -> dict[str, list[type[Event]]]:
    return grouped(events_open_to(standing.application.kind).values(), events.GROUPS, "filing")


def next_steps(standing: FilingStatus) -> list[Step]:
    """The most pressing first, and each type of event once."""
    if standing.stage is FilingStage.STRUCK_OUT:
        return []
    allowed = events_open_to(standing.application.kind)
    sources = (_filing, _hearing, _review, _flagged, _permit, _fee, _appeals)
    steps = (step for source in sources for step in source(standing))
    return first_of_each(steps, allowed)


def _filing(standing: FilingStatus) -> Iterator[Step]:
    if standing.stage is FilingStage.FILED:
        if standing.log.standing(events.InformationRequested, events.DocumentsReceived):
            yield Step(events.DocumentsReceived)
        yield Step(events.ApplicationComplete)
        yield Step(events.InformationRequested)


def _hearing(standing: FilingStatus) -> Iterator[Step]:
    hearing = standing.hearing
    if standing.stage is FilingStage.COMPLETE:
        yield Step(events.HearingScheduled)
    elif standing.stage is FilingStage.AWAITING_DECISION:
        yield Step(events.PermitIssued)
        yield Step(events.PermitDenied)
        yield Step(events.DeterminationIssued)
    elif standing.stage in (FilingStage.HEARING_SET, FilingStage.HEARING_OPEN):
        sitting = hearing.next_sitting
        if hearing.cancelled:
            return
        set_for = hearing.scheduled
        if set_for and set_for == sitting and not hearing.published_on(set_for):
            yield Step(events.NewspaperPublished)
        if not sitting or sitting.event.date <= standing.as_of:
            held: dict[str, object] = {"on": sitting.event.date} if sitting else {}
            yield Step(events.HearingClosed, held)
            yield Step(events.HearingContinued, held)


def _review(standing: FilingStatus) -> Iterator[Step]:
    log = standing.log
    noticed = log.standing(events.ReviewNoticed, events.ReviewHeard)
    if noticed and not standing.hearing.cancelled:
        if any(flag.code == "review_notice_owed" for flag in standing.flags):
            event = noticed.event
            at = f"{event.at:%H:%M}" if event.at else ""
            given = {"date": event.date, "at": at, "place": event.place, "cause": event.cause}
            yield Step(events.ReviewNoticed, dict(given))
        if not standing.hearing.published_on(noticed):
            yield Step(events.NewspaperPublished)
        if noticed.event.date <= standing.as_of:
            yield Step(events.ReviewHeard, {"on": noticed.event.date})
    # The offer lapses, since the Commission may have voted no change, of which there is no event.
    heard = log.standing(events.ReviewHeard, events.Revision)
    days = standing.application.rules.decision_within_days
    if heard and (standing.as_of - heard.on).days <= days:
        yield Step(events.PermitModified)
        yield Step(events.PermitRevoked)


def _flagged(standing: FilingStatus) -> Iterator[Step]:
    hearing = standing.hearing
    if standing.is_pending:
        yield from (Step(each) for each in events.ABUTTERS if each in standing.application.to_redo)
    for flag in (each for each in standing.flags if each.needs_action):
        yield from map(Step, _ANSWERS.get(flag.code, ()))
        if flag.code == "no_affidavit":
            is_certified = standing.log.first(events.AbuttersCertified)
            yield Step(events.AffidavitFiled if is_certified else events.AbuttersCertified)
        elif flag.code == "hearing_set_too_late" and hearing.scheduled and hearing.open_by:
            day = hearing.scheduled.event.date
            of = "hearing" if day > hearing.open_by else "decision"
            yield Step(events.ExtensionAuthorized, {"of": of, "until": day})
        elif flag.code == "security_to_release":
            yield Step(events.SecurityReleased, {"security": flag.number})
        elif flag.code == "sent_unchecked":
            yield Step(events.EVENTS[flag.details["step"]], {"on": flag.details["day"]})
        elif flag.code == "missing_step":
            yield Step(events.EVENTS[flag.details["step"]])


def _permit(standing: FilingStatus) -> Iterator[Step]:
    if not (permit := standing.permit):
        return
    if standing.stage is FilingStage.AWAITING_RECORDING:
        yield Step(events.RecordingCertified)
    if standing.stage is FilingStage.IN_FORCE and permit.is_for_maintenance:
        yield Step(events.YearlyNoticeReceived)
    if standing.stage in (FilingStage.IN_FORCE, FilingStage.EXPIRED):
        yield Step(events.SiteVisited)
        yield Step(events.CertificateIssued)
    if standing.stage is FilingStage.IN_FORCE and not standing.log.first(events.RenewalRequested):
        yield Step(events.RenewalRequested)


def _fee(standing: FilingStatus) -> Iterator[Step]:
    for flag in standing.flags:
        if flag.code == "fee_not_set" and standing.is_pending:
            yield Step(events.FeeSet)
        elif flag.code == "fee_unpaid":
            yield Step(events.FeePaid, dict(flag.details))
        elif flag.code == "fee_overpaid":
            yield Step(events.FeeRefunded, dict(flag.details))


def _appeals(standing: FilingStatus) -> Iterator[Step]:
    for appeal in standing.pending_appeals:
        yield Step(events.AppealEnded, {"appeal": appeal.number})
    if any(each.kind in (APPEAL, STATE_APPEAL) and not each.met_at for each in standing.duties):
        yield Step(events.AppealFiled)
