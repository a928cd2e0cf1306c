"""What a case refuses.

History is refused only where it cannot be true, since the step that would explain it may simply
not have been entered yet. A paper that is about to be signed is held to more.
"""

from collections.abc import Sequence
from dataclasses import replace

from workflows.common.calendar import BusinessCalendar
from workflows.common.event_log import Event, Impossible, LoggedEvent, spelled
from workflows.enforcement import events, fines
from workflows.enforcement.case import Case
from workflows.enforcement.rules import EnforcementRules, Violation
from workflows.enforcement.status import CaseStatus
from workflows.money import dollars

_Decision = events.HearingDecided | events.FineDecided | events.CostsDecided

#: Each is voided before a case is struck out, so that whoever holds its paper is not forgotten.
_ACTED_ON = tuple(set(events.EVENTS.values()) - {*events.FINDINGS, *events.FILE})


def events_open_to(violation: Violation, rules: EnforcementRules) -> dict[str, type[Event]]:
    """Those that this violation, and this bylaw, have a place for."""
    places = (
        (violation is Violation.DISCHARGE, (events.ExemptionFound,)),
        (violation is Violation.OBSTRUCTION, (events.ApprovalFound,)),
        (rules.suspension_citation, events.SUSPENSION),
        (rules.stormwater_permit, events.OVERFLOWS),
        (rules.tickets, events.TICKETS),
        (rules.fines, events.FINES),
        (rules.costs, events.COSTS),
    )
    closed = {each for has, group in places if not has for each in group}
    return {name: each for name, each in events.EVENTS.items() if each not in closed}


def choices_under(rules: EnforcementRules, event_type: type[Event]) -> dict[str, Sequence[str]]:
    """For each field whose answers depend on the bylaw, those that this one has."""
    narrowed: dict[type[Event], dict[str, Sequence[str]]] = {
        events.Inspected: {"ground": rules.grounds},
        events.OrderIssued: {"kind": rules.orders},
        events.Referred: {"to": rules.referrals},
    }
    return narrowed.get(event_type, {})


def check_entry(
    case: Case, others: Sequence[Case], entry: LoggedEvent[Event], calendar: BusinessCalendar
) -> None:
    event = entry.event
    if event.name() not in events_open_to(case.violation, case.rules):
        raise Impossible("type", f"A case of this kind has no place for {event.name()}.")
    _check_powers(case.rules, event)
    case.log.check(entry)
    case.log.check_striking(event, events.CaseStruckOut, _ACTED_ON)
    before = CaseStatus(case, others, calendar, entry.on)
    after = CaseStatus(replace(case, log=case.log.plus(entry)), others, calendar, entry.on)
    subject = after.log.subject_of(entry)
    if isinstance(event, events.Charge):
        _check_days(case, others, event)
    elif isinstance(event, _Decision):
        _check_reduction(after, entry, event)
    elif isinstance(event, events.OrderExtended):
        for order in before.orders:
            if order.entry == subject and order.deadline and event.deadline <= order.deadline:
                message = f"An extension must go past {spelled(order.deadline)}."
                raise Impossible("deadline", message)
    elif isinstance(event, events.DueDateSet):
        if subject and event.first_due < subject.on:
            raise Impossible("first_due", "Costs cannot fall due before the work was finished.")
    elif isinstance(event, events.OverflowReported):
        for overflow in after.log.all(events.SewerOverflow):
            if overflow == subject and (event.on, event.at) < (overflow.on, overflow.event.at):
                raise Impossible("at", "That is before the Town learned of the overflow.")
    elif isinstance(event, events.LienCertified):
        _check_lien(before)
    elif isinstance(event, events.CaseClosed):
        _check_closing(before)
    if entry.signer:
        _check_signing(before, event)


def _check_powers(rules: EnforcementRules, event: Event) -> None:
    for name, choices in choices_under(rules, type(event)).items():
        if (chosen := getattr(event, name)) not in choices:
            message = f"{rules.bylaw} has no “{chosen}”. Choose from: {', '.join(choices)}."
            raise Impossible(name, message)
    if isinstance(event, events.Charge) and event.cited and not rules.fines:
        raise Impossible("provisions", f"{rules.bylaw} counts offenses by the day alone.")
    if isinstance(event, events.FineImposed) and (rule := rules.fines):
        most = rule.most_per_offense
        if event.amount > most:
            message = f"The fine for one offense is at most {dollars(most)} ({rule.citation})."
            raise Impossible("amount", message)


def _check_days(case: Case, others: Sequence[Case], event: events.Charge) -> None:
    counts = fines.counts_of(case, event, event.days or ())
    asked = {fines.identity(case, each) for each in counts}
    for charge in fines.charges_against([case, *others]):
        # A later charge that names no days will simply have fewer.
        is_settled = charge.entry.event.days is not None or charge.entry.on <= event.on
        twice = [each for each in charge.counts if fines.identity(charge.case, each) in asked]
        if twice and is_settled:
            day, provision = twice[0]
            under = f" under “{provision.cited}”" if provision else ""
            rule = " for one provision" if provision else ""
            is_bare = provision and provision.of == "permit" and not provision.parts[0]
            advice = " If this is another permit's, name that permit." if is_bare else ""
            raise Impossible(
                "days",
                f"{spelled(day)} was charged{under} on {spelled(charge.entry.on)}, "
                f"in {charge.case.reference}. No day is fined twice{rule}.{advice}",
            )
        for day, ours, theirs in fines.lookalikes(case, counts, charge):
            raise Impossible(
                "provisions",
                f"“{ours.cited}” may be “{theirs.cited}”, under which {spelled(day)} was charged "
                f"in {charge.case.reference}. No day is fined twice for one provision. If they "
                f"are of two {ours.of}s, each charge must name its own, in a case of its own.",
            )


def _check_reduction(after: CaseStatus, entry: LoggedEvent[Event], event: _Decision) -> None:
    claims = [(each.log, each.face) for each in after.penalties if each.days]
    claims += [(each.log, each.claimed) for each in after.bills if each.work]
    for log, claimed in claims:
        if event.amount and entry in log.entries and event.amount > claimed:
            raise Impossible(
                "amount",
                f"A decision can affirm or reduce {dollars(claimed)}, and not raise it. "
                "If more was charged, enter that first.",
            )


def _check_lien(before: CaseStatus) -> None:
    """It is refused where the file says that there is no lien, and flagged where it is silent."""
    if before.uncertified:
        return
    if before.lien:
        raise Impossible("on", f"A lien has stood since {spelled(before.lien.on)}.")
    owing = [each for each in before.bills if not each.number or before.account.unpaid[each.number]]
    if before.bills and not owing:
        message = f"No costs were owed on {spelled(before.as_of)}, so there is no lien."
        raise Impossible("on", message)
    for bill in owing:
        if bill.contested_since:
            raise Impossible(
                "on",
                f"The costs have been contested since {spelled(bill.contested_since)}. "
                "Enter the decision first.",
            )
        if bill.pay_by and bill.pay_by >= before.as_of:
            message = f"The costs become a lien only if unpaid after {spelled(bill.pay_by)}."
            raise Impossible("on", message)


def _check_closing(before: CaseStatus) -> None:
    if before.suspension:
        raise Impossible("on", "Access to the drains is still suspended. Lift that first.")
    if before.lien:
        raise Impossible("on", "The lien still stands. Release it first.")


def _check_signing(before: CaseStatus, event: Event) -> None:
    if before.closing:
        raise Impossible("on", "The case is closed. Reopen it first.")
    if isinstance(event, events.AccessSuspended) and before.suspension:
        raise Impossible("on", f"Access has been suspended since {spelled(before.suspension.on)}.")
    for each in event.cited if isinstance(event, events.Charge) else ():
        if each.of == "permit" and not each.parts[0]:
            message = f"Say which permit “{each.cited}” is of, as in “Permit 27-14, condition 4”."
            raise Impossible("provisions", message)
    if isinstance(event, events.TicketIssued | events.FineImposed):
        if before.excuse:
            raise Impossible("days", "It was found to be no violation. Void that finding first.")
        if unseen := set(event.days or ()) - set(fines.observed_days(before.log)):
            message = f"No violation is recorded on {spelled(min(unseen))}. Record it first."
            raise Impossible("days", message)
        if not (event.days or before.uncharged_days):
            raise Impossible("days", "No observed day is left to ticket.")
