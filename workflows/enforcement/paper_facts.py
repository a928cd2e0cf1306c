"""What each of a case's papers says that was not typed for it, and so can turn out otherwise."""

from collections.abc import Sequence
from datetime import date

from workflows.common.changed_facts import Fact
from workflows.common.event_log import Event, LoggedEvent
from workflows.enforcement import events
from workflows.enforcement.cost_recovery import Bill
from workflows.enforcement.status import CaseStatus
from workflows.money import NOTHING, dollars, total

#: Empty where the step that the paper rests on is not on file.
Said = dict[str, Fact]


def still_true(then: Sequence[object], now: Sequence[object]) -> bool:
    """A paper that lists what had happened is no less true for what is added to the file."""
    return set(then) <= set(now)


def of_charge(standing: CaseStatus, entry: LoggedEvent[Event]) -> Said:
    """`standing` is today's, since a later decision on an earlier ticket moves the ladder."""
    charge = next((each for each in standing.charges if each.entry.number == entry.number), None)
    if not (charge and charge.days):
        return {}
    said: Said = {"fine": charge.face, "days_charged": tuple(charge.days)}
    if charge.is_ticket:
        rungs = dict.fromkeys(str(charge.offenses[end].rung) for end in (0, -1))
        said |= {"rungs": "–".join(rungs), "answer_by": charge.answer_by(standing.calendar)}
    return said


def bill_with(standing: CaseStatus, entry: LoggedEvent[Event]) -> Bill | None:
    return next((each for each in standing.bills if entry in each.log.entries), None)


def of_cost_notice(standing: CaseStatus, on_its_day: CaseStatus, entry: LoggedEvent[Event]) -> Said:
    if not ((bill := bill_with(standing, entry)) and bill.work):
        return {}
    items = [item for work in bill.works for item in work.event.items]
    said: Said = {
        "costs": bill.claimed,
        "items": tuple(f"{each.description} ({dollars(each.amount)})" for each in items),
        "administration": total(each.amount for each in items if each.administrative) or None,
        "completed": tuple(work.on for work in bill.works),
    }
    if isinstance(entry.event, events.CostNoticeSent):
        unpaid = on_its_day.account.unpaid.get(bill.number or 0, bill.claimed)
        said["owed"] = None if unpaid == bill.claimed else unpaid
    return said


def of_lien(standing: CaseStatus, on_its_day: CaseStatus) -> Said:
    """Work that is entered again under a later date still gives the sum to set beside the old."""
    bills = on_its_day.assessable
    charged = bills or _worked(on_its_day) or _worked(standing)
    if not charged:
        return {}
    said: Said = {"costs": total(each.amount for each in charged)}
    if bills:
        said |= {
            "lien": total(on_its_day.account.unpaid[each.number or 0] for each in bills),
            "completed": _days(*(each.work.on for each in bills if each.work)),
            "received": _days(*(each.received_on for each in bills)),
            "unproven": tuple(sorted({str(whom) for each in bills for whom in each.unreceived_by})),
            "decided": _days(*(each.decision.on for each in bills if each.decision)),
            "pay_by": _days(*(each.pay_by for each in bills)),
            "free_through": _days(*(each.last_free_day for each in bills)),
        }
    elif received := [each for each in charged if each.received_on]:
        # The costs are contested, paid or not yet due. The work and the notice still happened.
        said |= {
            "completed": _days(*(each.work.on for each in received if each.work)),
            "received": _days(*(each.received_on for each in received)),
        }
    return said


def of_lien_release(on_its_day: CaseStatus) -> Said:
    if not ((lien := on_its_day.log.last(events.LienCertified)) and _worked(on_its_day)):
        return {}
    balance = on_its_day.account.balance
    left = balance.costs + balance.interest
    return {"certified": lien.on, "parcel": lien.event.parcel, "left_unpaid": left}


def of_extension(on_its_day: CaseStatus, entry: LoggedEvent[Event]) -> Said:
    order = on_its_day.log.subject_of(entry)
    if not (order and isinstance(order.event, events.OrderIssued)):
        return {}
    issued = order.event
    return {"ordered": order.on, "deadline": issued.deadline, "required": issued.requirements}


def of_lifting(on_its_day: CaseStatus) -> Said:
    suspended = on_its_day.log.last(events.AccessSuspended)
    return {"suspended": suspended.on} if suspended else {}


def of_referral(on_its_day: CaseStatus) -> Said:
    orders, others = on_its_day.orders, {each.case.reference for each in on_its_day.history}
    return {
        "owed": on_its_day.account.balance.owed,
        "suspended": on_its_day.suspension.on if on_its_day.suspension else None,
        "orders": tuple(each.entry.event.requirements for each in orders),
        "served": _days(*(each.served_on for each in orders)),
        "deadlines": _days(*(each.deadline for each in orders)),
        "outcomes": _days(*(each.complied_on or each.withdrawn_on for each in orders)),
        "other_cases": tuple(sorted(others - {on_its_day.case.reference})),
    }


def of_closing(standing: CaseStatus) -> Said:
    balance = standing.account.balance
    return {"balance": balance.owed, "overpaid": max(balance.credit, NOTHING)}


def _worked(standing: CaseStatus) -> list[Bill]:
    return [each for each in standing.bills if each.work]


def _days(*days: date | None) -> tuple[date, ...]:
    return tuple(sorted({each for each in days if each}))
