"""Trying the next step when a body stays silent."""

from datetime import timedelta

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.obligations.timers import Due
from service.core.outbox.models import UNSENT, Message
from service.core.outbox.queue import Route
from service.releases.alerts import sending
from service.releases.alerts.admin_warnings import administrator_routes
from service.releases.alerts.models import Alert, Page
from service.town.contacts import directory
from workflows.releases.escalation import Rung, next_rung

UNANSWERED = "unanswered"


def escalate(tx: Transaction, due: Due) -> None:
    alert = tx.session.get_one(Alert, due.record_id)
    messages = sending.messages_of(tx, alert)
    waiting = [row for row in alert.pages if row.escalate_at and row.escalate_at <= tx.now]
    silent = [row for row in waiting if not _give_time(tx, row, messages)]
    climb(tx, alert, silent, is_stale=tx.now - alert.briefing.news_at > sending.WORTH_WAKING_FOR)


def _give_time(tx: Transaction, page: Page, messages: list[Message]) -> bool:
    """After downtime the first step has not even been tried, so its time starts now."""
    its = [each for each in messages if page.body in each.bodies]
    untried = any(each.channel in tx.installation.channels for each in its) and all(
        each.status in UNSENT and not each.attempts for each in its
    )
    # Only once: a backlog must not keep putting it off.
    first_due = its and its[0].created_at + _wait(tx) == page.escalate_at
    if untried and first_due:
        page.escalate_at = tx.now + _wait(tx)
    return bool(untried and first_due)


def climb(tx: Transaction, alert: Alert, pages: list[Page], *, is_stale: bool = False) -> None:
    """A stale alert pages nobody else, and waits on the board for its answer."""
    routes: list[Route] = []
    earlier = sending.messages_of(tx, alert)
    past_last_step, given_up = [], []
    for page in pages:
        rung = None if is_stale else _next_rung(tx, page)
        if not (is_stale or page.repeats) and (rung is None or rung.repeats):
            past_last_step.append(page.body)
        if rung is None:
            page.escalate_at = None
            given_up.append(page.body)
            entries.append(tx, alert.id, "escalation_ended", entries.SYSTEM, body=page.body)
            continue
        page.step, page.repeats, page.escalate_at = rung.step, rung.repeats, tx.now + _wait(tx)
        routes += _routes(tx, page.body, rung, {each.address for each in earlier})
        entries.append(tx, alert.id, "escalated", entries.SYSTEM, body=page.body, **vars(rung))
    # A provider's outage must not leave a pile of copies to arrive together.
    unsent = {(m.channel, m.address) for m in earlier if m.status in UNSENT}
    fresh = [r for r in directory.merged(routes) if (r.channel, r.address) not in unsent]
    round = f"{alert.first_round}/{alert.record.journal_length}"
    sending.send_alert(tx, alert, fresh, round, again=True)
    if past_last_step or given_up:
        _announce(tx, alert, past_last_step or given_up, round, gave_up=not past_last_step)
    sending.arm(tx, alert)


def hurry(tx: Transaction, alert: Alert, page: Page) -> None:
    """Every text and call to this step has failed, so go on to the next without waiting."""
    if not page.escalate_at or page.repeats:
        return
    rung = _next_rung(tx, page)
    if rung and not rung.repeats:
        climb(tx, alert, [page])
    else:
        _announce(tx, alert, [page.body], f"{alert.first_round}/{page.body}", gave_up=False)


def _next_rung(tx: Transaction, page: Page) -> Rung | None:
    steps = directory.on_duty(tx, page.body)
    return next_rung(steps, Rung(page.step, page.repeats), tx.town.escalation.repeats)


def _routes(tx: Transaction, body: str, rung: Rung, tried: set[str]) -> list[Route]:
    """The step's people, and anyone of an earlier step who has come on duty since."""
    own = [
        route
        for step, people in directory.on_duty(tx, body).items()
        for person in people
        for route in person.routes
        if rung.pages(step) or (step < rung.step and route.address not in tried)
    ]
    return own + directory.alert_routes(tx, tx.town.copied(body))


def _announce(
    tx: Transaction, alert: Alert, silent: list[str], round: str, *, gave_up: bool
) -> None:
    """To the administrator, and to the bodies that did answer: they have radios."""
    answered = set(tx.town.with_copies(row.body for row in alert.pages if row.acknowledged_at))
    theirs = (each for each in sending.messages_of(tx, alert) if answered & set(each.bodies))
    routes = directory.merged([*sending.routes_of(tx, theirs), *administrator_routes(tx)])
    sending.send_about(tx, alert, UNANSWERED, routes, round, silent=silent, gave_up=gave_up)


def _wait(tx: Transaction) -> timedelta:
    return timedelta(minutes=tx.town.escalation.step_minutes)
