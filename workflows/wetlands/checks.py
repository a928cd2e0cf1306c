"""What a filing refuses: what cannot be true, and what the bylaw forbids outright."""

from datetime import date

from workflows.common.calendar import BusinessCalendar
from workflows.common.event_log import Event, Impossible, Log, LoggedEvent, spelled
from workflows.money import dollars
from workflows.wetlands import events
from workflows.wetlands.appeals import undone_on
from workflows.wetlands.application import Application
from workflows.wetlands.notices import lacking_for
from workflows.wetlands.permits import Permit
from workflows.wetlands.rules import FilingKind
from workflows.wetlands.sittings import HELD
from workflows.wetlands.status import FilingStatus

#: Security is not among them: it can be posted ahead of a denial, and must then be given back.
_AFTER_APPROVAL: tuple[type[Event], ...] = (
    *(events.AfterPermit, events.PermitRenewed, events.RenewalDenied),
    *(*events.REVIEW, *events.CERTIFICATE),
)
#: An event of the first types cannot join one of the second, which must be voided instead.
_CONTRADICTIONS: tuple[tuple[tuple[type[Event], ...], tuple[type[Event], ...]], ...] = (
    ((events.ApplicationComplete,), (events.ApplicationComplete,)),
    ((events.HearingClosed,), (events.HearingClosed,)),
    ((events.PermitRevoked,), (events.PermitRevoked,)),
    ((events.Decision,), (events.Decision, events.ApplicationWithdrawn)),
    (
        (events.ApplicationWithdrawn,),
        (events.ApplicationWithdrawn, events.Decision, events.CertificateIssued),
    ),
    ((events.CertificateIssued,), (events.ApplicationWithdrawn,)),
    (_AFTER_APPROVAL, (events.PermitDenied,)),
)
#: Each has reached someone, or the Town's books, and so is voided before a filing is struck out.
_ACTED_ON = (
    *(events.FeePaid, events.FeeRefunded, events.Sitting, events.Decision),
    *(*events.AFTERWARDS, *events.REVIEW, *events.CERTIFICATE),
)
_UNTOLD = {
    "holder": "the holder",
    "abutters": "the abutters",
    "town_boards": "the Town's boards",
    "public": "the public, by newspaper and in time,",
}


def events_open_to(kind: FilingKind) -> dict[str, type[Event]]:
    heard = (*events.ABUTTERS, *events.HEARING, *events.APPEALS, *events.REVIEW)
    own = {
        FilingKind.PERMIT: (
            *(*heard, events.PermitIssued, events.PermitDenied),
            *(*events.AFTERWARDS, *events.CERTIFICATE),
        ),
        FilingKind.DETERMINATION: (*heard, events.DeterminationIssued),
        FilingKind.CERTIFICATE: events.CERTIFICATE,
    }
    types = (*events.FILING, *events.FEES, *own[kind])
    return {name: each for name, each in events.EVENTS.items() if each in types}


def check_entry(
    application: Application, entry: LoggedEvent[Event], calendar: BusinessCalendar
) -> None:
    event, log = entry.event, application.log
    if event.name() not in events_open_to(application.kind):
        raise Impossible("type", f"A filing for a {application.kind} has no {event.name()}.")
    log.check(entry)
    log.check_striking(event, events.FilingStruckOut, _ACTED_ON)
    for types, contradicted in _CONTRADICTIONS:
        if isinstance(event, types) and (other := log.first(*contradicted)):
            raise _on_file("type", other)
    whole = FilingStatus(application, calendar, date.max)
    if isinstance(event, events.PermitIssued):
        terms = (application.rules.permit_years, application.rules.maintenance_years)
        if event.years not in (None, *terms):
            raise Impossible(
                "years", "A permit lasts {} years, or {} for maintenance work.".format(*terms)
            )
    elif isinstance(event, events.HearingCancelled):
        _check_cancellation(whole, event)
    elif isinstance(event, events.HEARING):
        _check_hearing(log, event)
    elif isinstance(event, events.RenewalRequested | events.PermitRenewed | events.RenewalDenied):
        _check_renewal(whole, event)
    elif isinstance(event, events.Revision):
        _check_revision(whole, LoggedEvent(entry.number, event))
    elif isinstance(event, events.ReviewNoticed):
        _check_not_undone(log, event)
    elif isinstance(event, events.CertificateIssued | events.CertificateDenied):
        _check_certificate(whole, event)
    elif isinstance(event, events.AppealEnded):
        appeal = log.plus(entry).subject_of(entry)
        if appeal and (ended := log.about(appeal).first(events.AppealEnded)):
            raise _on_file("appeal", ended)
    elif isinstance(event, events.SecurityReleased):
        _check_release(whole, log.plus(entry).subject_of(entry), event)
    elif isinstance(event, events.FeeRefunded):
        # With no payment on file it is flagged, since the payment may be entered next.
        is_too_much = log.first(events.FeePaid) and event.amount > whole.fee_paid
        if is_too_much:
            raise Impossible("amount", f"Only {dollars(whole.fee_paid)} is held to refund.")


def _on_file(field: str, other: LoggedEvent[Event]) -> Impossible:
    step = other.event.name().replace("_", " ")
    return Impossible(
        field, f"“{step}” is on file, dated {spelled(other.on)}. If that is wrong, void it first."
    )


def _check_cancellation(whole: FilingStatus, event: events.HearingCancelled) -> None:
    then = FilingStatus(whole.application, whole.calendar, event.on).hearing
    if off := then.cancelled:
        raise _on_file("date", off)
    if not (sitting := then.next_sitting):
        raise Impossible("on", f"No hearing stood set on {spelled(event.on)}.")
    if sitting.event.date != event.date:
        raise Impossible("date", f"The hearing is set for {spelled(sitting.event.date)}.")
    if held := whole.log.since(event.date).until(event.date).first(*HELD, events.ReviewHeard):
        raise _on_file("date", held)


def _check_hearing(log: Log, event: Event) -> None:
    """Nothing sits after the close or the withdrawal."""
    if isinstance(event, events.HearingClosed):
        last = log.last(events.HearingOpened, events.HearingContinued)
        if last and last.on > event.on:
            raise _on_file("on", last)
    if not (ended := log.first(events.HearingClosed, events.ApplicationWithdrawn)):
        return
    if isinstance(event, events.Sitting) and event.on >= ended.on and event.date > ended.on:
        raise _on_file("date", ended)
    if isinstance(event, events.HearingOpened | events.HearingClosed) and event.on > ended.on:
        raise _on_file("on", ended)


def _check_renewal(whole: FilingStatus, event: Event) -> None:
    log, is_request = whole.log, isinstance(event, events.RenewalRequested)
    if renewed_on := log.first_on(events.PermitRenewed):
        is_its_request = event.on == renewed_on and not log.first(events.RenewalRequested)
        led_up_to_it = event.on < renewed_on or (is_request and is_its_request)
        if isinstance(event, events.PermitRenewed) or not led_up_to_it:
            raise Impossible(
                "type", f"A permit renews once, and this one did on {spelled(renewed_on)}."
            )
    if not (permit := whole.permit) or isinstance(event, events.RenewalDenied):
        return
    _check_not_undone(log, event)
    _check_not_certified(permit, event.on)
    asked_on = None if is_request else log.first_on(events.RenewalRequested)
    if (asked_on or event.on) > permit.first_expires_on:
        raise Impossible(
            "on",
            f"The permit expired on {spelled(permit.first_expires_on)}, and a written request "
            "had to be received by then. If one was, enter it with that date. If not, a new "
            "application is needed.",
        )


def _check_not_undone(log: Log, event: Event) -> None:
    if (day := undone_on(log)) and day <= event.on:
        raise Impossible("on", f"It was revoked or annulled on {spelled(day)}.")


def _check_not_certified(permit: Permit, by: date) -> None:
    if (day := permit.certified_on()) and day <= by:
        raise Impossible(
            "on",
            f"The permit had its full certificate of compliance on {spelled(day)}, which ended "
            "it. If that is wrong, void the certificate first.",
        )


def _check_revision(whole: FilingStatus, entry: LoggedEvent[events.Revision]) -> None:
    _check_not_undone(whole.log, entry.event)
    lacking = lacking_for(entry, whole.application, whole.calendar)
    if lacking == "hearing":
        raise Impossible("type", "It needs notice and a public hearing first. Record both.")
    if lacking:
        raise Impossible(
            "type", f"The file does not show that {_UNTOLD[lacking]} had notice of the hearing."
        )


def _check_certificate(
    whole: FilingStatus, event: events.CertificateIssued | events.CertificateDenied
) -> None:
    """It is the same permit, whether this is entered on it or on a request of its own."""
    is_full = isinstance(event, events.CertificateIssued) and not event.partial
    for other in whole.log.all(events.CertificateIssued):
        if not other.event.partial and (is_full or other.on <= event.on):
            raise _on_file("type", other)
    if not (permit := whole.granted.permit):
        return
    if event.on < permit.issued.on:
        raise _on_file("on", permit.issued)
    _check_not_certified(permit, date.max if is_full else event.on)
    if is_full:
        _check_not_undone(permit.log, event)


def _check_release(
    whole: FilingStatus, posted: LoggedEvent[Event] | None, event: events.SecurityReleased
) -> None:
    for security in (each for each in whole.securities if each.posted == posted):
        if not security.is_held:
            raise Impossible("security", "That security has been released already.")
        if event.amount and not security.posted.event.amount:
            raise Impossible("amount", "A covenant has no amount, and is released whole.")
        if event.amount and event.amount > security.left:
            raise Impossible("amount", f"Only {dollars(security.left)} of it is held.")
