"""Word of an emergency suspension, which cannot wait for the paper or for office hours."""

from typing import Any

from service.core.installation import Transaction
from service.core.outbox import queue
from service.core.outbox.models import Audience, Message, Rank, Status
from service.core.outbox.queue import Draft, Route
from service.enforcement.cases.lookup import standing_of
from service.enforcement.cases.models import CaseFile
from service.enforcement.event_log.reminders import routes_to
from service.town.contacts import directory

_SUSPENDED, _ENDED = "drain_access_suspended", "drain_access_restored"


def announce(tx: Transaction, file: CaseFile, number: int) -> None:
    entry = standing_of(tx, file).suspension
    if not entry or entry.number != number:
        return
    routes = directory.alert_routes(tx, [tx.town.desk])
    routes += routes_to(tx, filter(None, (file.violator, file.owner)), every_way=True)
    queue.cancel(tx, file.id, Message.cause == _ENDED)
    _tell(tx, file, _SUSPENDED, routes, entry=entry)


def follow_up(tx: Transaction, file: CaseFile, *, is_voided: bool) -> None:
    """Put right whoever last heard what is no longer so. Anyone else hears nothing."""
    standing = standing_of(tx, file).suspension
    true, untrue = (_SUSPENDED, _ENDED) if standing else (_ENDED, _SUSPENDED)
    queue.cancel(tx, file.id, Message.cause == untrue)
    last_heard = {
        (each.channel, each.address): each
        for each in queue.messages_of(tx, file.id, true, untrue)
        if each.status not in (Status.CANCELLED, Status.FAILED)
    }
    routes = [queue.route_of(each) for each in last_heard.values() if each.cause == untrue]
    _tell(tx, file, true, routes, entry=standing, is_voided=is_voided)


def _tell(tx: Transaction, file: CaseFile, name: str, routes: list[Route], **context: Any) -> None:
    urgent, drafts = name == _SUSPENDED, []
    for route in routes:
        for_desk = route.audience is not Audience.REPORTER
        words = queue.compose(tx, name, route.channel, file=file, for_desk=for_desk, **context)
        drafts.append(Draft(route, words, urgent, rank=Rank.ALERT if urgent else Rank.PAPERWORK))
    queue.enqueue(tx, file.id, name, drafts, round=str(file.record.journal_length))
