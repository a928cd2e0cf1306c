"""Who hears of a filing's events. A message is a courtesy, and meets no duty to give notice."""

from dataclasses import replace
from datetime import date
from typing import Any

from service.core.installation import Transaction
from service.core.journal.models import Attachment
from service.core.obligations.timers import BackgroundJob
from service.core.outbox import queue
from service.core.outbox.models import Audience, Message, Rank, Status
from service.core.outbox.queue import Draft, Route, send_letter
from service.core.providers.sending import Channel
from service.enforcement.event_log import storage
from service.enforcement.event_log.models import StoredEvent
from service.enforcement.event_log.papers import ListedPaper, freeze, keeper
from service.town.contacts import directory
from service.wetlands.permits import papers, private_links
from service.wetlands.permits.lookup import standing_at, standing_of, wetlands_rules
from service.wetlands.permits.models import PermitFile
from workflows.common.event_log import Event, Log, LoggedEvent
from workflows.wetlands import appeals, events
from workflows.wetlands.status import FilingStage, FilingStatus

_FOR_DESK, _NEWS = "permit_for_desk", "permit_news"
_DECIDED, _VOIDED, _CHANGED = "permit_decided", "permit_news_voided", "hearing_changed"


def tell_desk(tx: Transaction, file: PermitFile, added: LoggedEvent[Event] | None = None) -> None:
    """Of the filing itself, or of what was `added` to it."""
    routes = directory.letter_routes(tx, [wetlands_rules(tx).desk])
    round = str(added.number) if added else ""
    send_letter(tx, file.id, _FOR_DESK, routes, {"file": file, "added": added}, round=round)


def _is_news(
    tx: Transaction, file: PermitFile, entry: LoggedEvent[Event], standing: FilingStatus
) -> bool:
    """Only what is still so, whatever the order in which the file is entered."""
    event = entry.event
    if isinstance(event, events.Sitting):
        return standing.hearing.next_sitting == entry and event.date >= standing.as_of
    if isinstance(event, events.HearingCancelled | events.ApplicationWithdrawn):
        without = _without(standing, entry)
        return _ahead(without) != _ahead(standing)
    is_recent = not papers.is_history(tx, file, entry)
    if isinstance(event, events.InformationRequested):
        is_open = standing.log.standing(events.InformationRequested, events.DocumentsReceived)
        return is_recent and standing.is_pending and is_open == entry
    if not isinstance(event, events.ApplicationComplete):
        return False
    # It is dated from receipt, so it can be marked weeks later and still be news.
    open_by = standing.hearing.open_by or date.min
    is_running = standing.stage is FilingStage.COMPLETE and open_by >= standing.as_of
    return standing.is_pending and (is_recent or is_running)


def _ahead(standing: FilingStatus) -> events.Sitting | None:
    sitting = standing.hearing.next_sitting
    return sitting.event if sitting and sitting.event.date >= standing.as_of else None


def _under(standing: FilingStatus, log: Log) -> FilingStatus:
    return FilingStatus(replace(standing.application, log=log), standing.calendar, standing.as_of)


def _without(standing: FilingStatus, entry: LoggedEvent[Event]) -> FilingStatus:
    return _under(standing, Log(each for each in standing.log.entries if each != entry))


def correct(tx: Transaction, file: PermitFile, number: int) -> None:
    """Put right whoever may have heard of a voided event, or of a hearing that this changes."""
    round = str(number)
    about_it = Message.cause.in_((_FOR_DESK, _NEWS, _DECIDED)) & (Message.round == round)
    queue.cancel(tx, file.id, about_it)
    if not tx.town.wetlands or not (item := storage.item_of(tx, file, number)):
        return
    muted = {each.address for each in private_links.holders_of(tx, file) if each.is_muted}
    written = [m for m in queue.messages_of(tx, file.id, _NEWS, _DECIDED) if m.round == round]
    told = [
        queue.route_of(each)
        for each in written
        if each.status not in (Status.CANCELLED, Status.FAILED) and each.address not in muted
    ]
    standing = standing_of(tx, file)
    was, now = _ahead(_under(standing, standing.log.plus(item.entry))), _ahead(standing)
    context = {"file": file, "item": item, "standing": standing, "was": was, "sitting": now}
    send_letter(tx, file.id, _VOIDED, told, context, round=round)
    if was != now:
        # Whoever's message was taken back unsent has nothing to unlearn.
        knew = {each.address for each in written}
        others = [each for each in private_links.routes_for(tx, file) if each.address not in knew]
        send_letter(tx, file.id, _CHANGED, others, context, round=round)


def for_recipient(tx: Transaction, file: PermitFile, route: Route) -> dict[str, Any]:
    """What a stranger typed is not passed on to an address that a stranger typed."""
    where = "" if route.audience is Audience.TYPED else file.location
    return {"link": private_links.private_url(tx, file, route.address), "where": where}


def _tell_parties(
    tx: Transaction, file: PermitFile, entry: LoggedEvent[Any], copy: Attachment | None, **said: Any
) -> None:
    name, drafts = _DECIDED if copy else _NEWS, []
    for route in private_links.routes_for(tx, file):
        own = for_recipient(tx, file, route)
        words = queue.compose(tx, name, route.channel, file=file, entry=entry, **said, **own)
        attached = (copy.id,) if copy and route.channel is Channel.EMAIL else ()
        drafts.append(Draft(route, words, attachment_ids=attached, rank=Rank.PAPERWORK))
    queue.enqueue(tx, file.id, name, drafts, round=str(entry.number))


_KEEP = "keep_permit_paper"


def on_filed(tx: Transaction, file: PermitFile) -> None:
    if tx.today - file.received_on <= storage.STILL_NEWS:
        private_links.send_receipt(tx, file)
        tell_desk(tx, file)


def on_entered(tx: Transaction, file: PermitFile, entry: LoggedEvent[Event]) -> None:
    # A filing outlives a profile that has dropped the table, which names whose paper it is.
    if not tx.town.wetlands:
        return
    entered_by = tx.session.get_one(StoredEvent, (file.id, entry.number)).entered_by
    if paper := papers.paper_to_issue(tx, file, entry):
        freeze(tx, file.id, entry.number, paper, _KEEP)
    elif entered_by in (private_links.APPLICANT, private_links.OWNER):
        tell_desk(tx, file, entry)
    elif _is_news(tx, file, entry, standing := standing_of(tx, file)):
        notice = papers.advertisement(tx, file, standing, entry)
        was = _ahead(_without(standing, entry))
        _tell_parties(tx, file, entry, None, standing=standing, advertisement=notice, was=was)


def papers_for_applicant(tx: Transaction, file: PermitFile) -> list[ListedPaper]:
    standing, listed = standing_of(tx, file), papers.papers_of(tx, file)
    return [e for e in listed if not (e.item.voiding or papers.is_off(standing, e.item.entry))]


def _send_copy(tx: Transaction, number: int, copy: Attachment) -> None:
    file = tx.session.get_one(PermitFile, copy.record_id)
    # It is gone from the log if it was voided while its paper was being printed.
    entry = next((each for each in storage.log_of(tx, file).entries if each.number == number), None)
    if entry and not papers.is_history(tx, file, entry):
        standing, title = standing_at(tx, file, entry), papers.title_of(tx, file, entry.event)
        appeal_by = appeals.appeal_days(standing.application, standing.calendar, entry)
        _tell_parties(tx, file, entry, copy, standing=standing, title=title, appeal_by=appeal_by)


BACKGROUND_JOBS: dict[str, BackgroundJob] = {_KEEP: keeper(_send_copy)}
