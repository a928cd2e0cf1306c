"""Cases told in a line for each event, all in 2027."""

from datetime import date

import msgspec

from service.core.settings import load_town
from workflows.common.event_log import Log, LoggedEvent
from workflows.enforcement.case import Case
from workflows.enforcement.events import EVENTS
from workflows.enforcement.rules import Violation
from workflows.enforcement.status import CaseStatus

TOWN = load_town("rockport")
CALENDAR = TOWN.calendar()


def day(text):
    return date.fromisoformat(text if len(text) == 10 else f"2027-{text}")


def event(name, on, **fields):
    return msgspec.convert({"type": name, "on": day(on)} | fields, EVENTS[name])


def case_of(events, reference="C-1", violation=Violation.DISCHARGE, **facts):
    entries = (
        e if isinstance(e, LoggedEvent) else LoggedEvent(n, e) for n, e in enumerate(events, 1)
    )
    log, rules = Log(entries), (TOWN.wetlands if violation.is_wetlands else TOWN).enforcement
    return Case(reference=reference, violation=violation, rules=rules, log=log, **facts)


def standing(events, as_of="12-31", others=(), **facts):
    return CaseStatus(case_of(events, **facts), others, CALENDAR, day(as_of))


def owed(standing):
    """Fines, costs, interest and credit."""
    return " ".join(
        f"{each:f}".removesuffix(".00") for each in vars(standing.account.balance).values()
    )


def seen(on, through=None):
    return event("violation_observed", on, through=through and day(through))


def ticket(on, *days):
    return event("ticket_issued", on, days=[day(each) for each in days] or None)


def work(on, amount):
    return event("town_work_completed", on, amount=str(amount))


def received(on, **fields):
    return event("cost_notice_received", on, **fields)


def decided(on, amount=None, by="protest", **fields):
    return event(f"{by}_decided", on, amount=None if amount is None else str(amount), **fields)


def paid(on, amount, **fields):
    return event("payment_received", on, amount=str(amount), **fields)
