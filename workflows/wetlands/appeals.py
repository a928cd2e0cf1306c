"""The times in which a decision can be appealed. They run out, and so are never overdue."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from workflows.common.calendar import BusinessCalendar, dated_duty, earliest, period_ends
from workflows.common.event_log import Event, Flag, Log, LoggedEvent
from workflows.common.obligations import Duty
from workflows.wetlands import events
from workflows.wetlands.application import APPLICANT, Application

APPEAL = "appeal"
STATE_APPEAL = "state_appeal"


def running_out(duty: Duty, as_of: date) -> Duty:
    """A period asks nothing of anyone. It is met when its last day has ended, and not before."""
    if duty.waived_at or as_of <= duty.due_on:
        return duty
    return replace(duty, met_at=duty.due_at, basis={**duty.basis, "to": str(duty.due_on)})


def appeal_duties(
    application: Application, calendar: BusinessCalendar, as_of: date
) -> Iterator[Duty]:
    """One person's appeal does not end another's time."""
    rules, log = application.rules, application.log
    for decided in log.all(events.Decision, events.Revision):
        is_first = isinstance(decided.event, events.Decision)
        court_by = period_ends(decided.on, rules.appeal_within_days, APPLICANT, calendar)
        periods = [(APPEAL, court_by, rules.appeal_citation)]
        if is_first and rules.state_appeal_business_days:
            state_by = calendar.add(decided.on, rules.state_appeal_business_days)
            periods.append((STATE_APPEAL, state_by, rules.state_citation))
        for kind, due_on, citation in periods:
            period = dated_duty(
                kind,
                APPLICANT,
                due_on,
                citation,
                calendar,
                basis={"from": decided.on},
                occurrence="" if is_first else decided.number,
                required=False,
            )
            yield running_out(period, as_of)


def appeal_days(
    application: Application, calendar: BusinessCalendar, entry: LoggedEvent[Event]
) -> dict[str, date]:
    """The last day of each period that this entry opens, by the obligation's kind."""
    if not isinstance(entry.event, events.Decision | events.Revision):
        return {}
    its = "" if isinstance(entry.event, events.Decision) else str(entry.number)
    duties = appeal_duties(application, calendar, entry.on)
    return {each.kind: each.due_on for each in duties if each.occurrence == its}


def appeal_flags(application: Application, calendar: BusinessCalendar) -> Iterator[Flag]:
    """Whether a late appeal is heard is not for the Commission to say."""
    log = application.log
    for filed in pending_appeals(log):
        yield Flag("under_appeal", filed.number, needs_action=False)
    for filed in log.all(events.AppealFiled):
        kind = APPEAL if filed.event.to == "court" else STATE_APPEAL
        periods = appeal_duties(replace(application, log=log.until(filed.on)), calendar, filed.on)
        last = max((each.due_on for each in periods if each.kind == kind), default=None)
        if last and filed.on > last:
            yield Flag("appeal_late", filed.number, {"due": last}, needs_action=False)


def undone_on(log: Log) -> date | None:
    """When the decision was revoked by the Commission, or annulled on appeal."""
    annulled = [e.on for e in log.all(events.AppealEnded) if e.event.outcome == "annulled"]
    return earliest(log.first_on(events.PermitRevoked), *annulled)


def pending_appeals(log: Log) -> list[LoggedEvent[events.AppealFiled]]:
    filed = log.all(events.AppealFiled)
    return [each for each in filed if not log.about(each).first(events.AppealEnded)]
