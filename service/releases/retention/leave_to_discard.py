"""Taking back word that a record may be discarded, once a hold covers it."""

from collections import defaultdict
from collections.abc import Collection

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import town_record
from service.core.migrations import triggers
from service.core.obligations.timers import Due, set_timer
from service.core.outbox import queue
from service.core.outbox.models import GONE_OUT, Message, Status
from service.releases.models import Release
from service.releases.retention.models import SitePeriod
from service.releases.retention.record_keepers import keepers_of, language_at

#: Word that records may be discarded, and that they may not after all. A round lists their ids.
PERIOD_ENDED, WITHDRAWN = "site_period_ended", "leave_withdrawn"

#: Bounds the time under the writer's lock: a hold on everything may reach every operator.
_LETTERS_A_TURN = 10
_IS_HELD = f"EXISTS (SELECT 1 FROM holds WHERE {triggers.holds_over('site_periods.release_id')})"


def take_back(tx: Transaction) -> None:
    """Call when a hold may have come to cover more. What is unsent stops; a timer does the rest."""
    if not (held := _held(tx)):
        return
    is_waiting = Message.status.in_((Status.QUEUED, Status.SENDING, Status.HELD))
    waiting = sa.select(Message).where(is_waiting, Message.cause == PERIOD_ENDED)
    for message in tx.session.scalars(waiting).all():
        if covered := held & _ids_in(message.round):
            may_have_gone = message.status is not Status.QUEUED
            queue.cancel(tx, message.record_id, Message.id == message.id)
            _tell_afresh(tx, _ids_in(message.round))
            if may_have_gone:
                _withdraw(tx, message, covered)
    set_timer(tx, town_record(tx).id, WITHDRAWN, tx.now)


def withdraw_sent(tx: Transaction, _due: Due) -> None:
    """From each address whose last word about a held record is that it may be discarded."""
    held = _held(tx)
    is_leave = (Message.cause == PERIOD_ENDED) & Message.status.in_(GONE_OUT)
    said = sa.select(Message.id, Message.address, Message.cause, Message.round)
    said = said.where(is_leave | (Message.cause == WITHDRAWN)).order_by(Message.id)
    last_word = {
        (row.address, release_id): row
        for row in tx.session.execute(said)
        for release_id in held & _ids_in(row.round)
    }
    standing: dict[int, set[int]] = defaultdict(set)
    for (_, release_id), row in last_word.items():
        if row.cause == PERIOD_ENDED:
            standing[row.id].add(release_id)
    for message_id in list(standing)[:_LETTERS_A_TURN]:
        _withdraw(tx, tx.session.get_one(Message, message_id), standing[message_id])
    if len(standing) > _LETTERS_A_TURN:
        set_timer(tx, town_record(tx).id, WITHDRAWN, tx.now)


def _withdraw(tx: Transaction, leave: Message, ids: Collection[int]) -> None:
    """If its reader has left or cannot be reached, those who now keep the records hear too."""
    releases = [tx.session.get_one(Release, each) for each in sorted(ids)]
    letters = [(queue.route_of(leave), releases)]
    keepers = keepers_of(tx, releases)
    if leave.address not in {keeper.address for keeper in keepers}:
        letters += [(keeper.route, keeper.releases) for keeper in keepers]
    for route, theirs in letters:
        round = " ".join([leave.round.split()[0], *(str(each.id) for each in theirs)])
        context = {"releases": theirs, "language": language_at(tx, route.address, theirs)}
        queue.send_letter(tx, leave.record_id, WITHDRAWN, [route], context, round=round)
    by = {"channel": leave.channel}
    entries.append_all(tx, [entries.NewEntry(each, WITHDRAWN, entries.SYSTEM, by) for each in ids])
    _tell_afresh(tx, ids)


def _tell_afresh(tx: Transaction, ids: Collection[int]) -> None:
    """On the first morning on which no hold covers them."""
    theirs = sa.update(SitePeriod).where(SitePeriod.release_id.in_(ids))
    tx.session.execute(theirs.values(ended_on=None, look_after=tx.today))


def _held(tx: Transaction) -> set[int]:
    tx.session.flush()
    kept = sa.select(SitePeriod.release_id).where(SitePeriod.look_after.is_not(None))
    return set(tx.session.scalars(kept.where(sa.text(_IS_HELD))))


def _ids_in(round: str) -> set[int]:
    return {int(each) for each in round.split()[1:]}
