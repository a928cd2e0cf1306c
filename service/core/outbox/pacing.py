"""Handing texts and calls to Twilio no faster than it sends them on.

Twilio drains one queue in order, so whatever it has been given stands in front of the next alert.
Messages therefore wait in the outbox, where they can be ranked. One row for each channel keeps the
time at which Twilio's queue should be empty, so that any number of workers keep one pace.
"""

from collections.abc import Iterable, Sequence
from datetime import timedelta

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.outbox.models import Line, Message, Rank, Row
from service.core.providers.sending import Channel
from workflows.common.text import segments

_SECONDS_A_CALL = 1
#: Seconds of backlog at which the next message is handed over. Two of the worker's pulses, so that
#: Twilio is never idle.
_AHEAD = 0.5
#: A line with no more than this is quiet: it has only the reply to the text that made a report.
_QUIET = 3
#: Nothing outranks a first page, so it waits here only so as not to expire in Twilio's queue.
_AHEAD_FOR_FIRST_PAGES = 60
#: More than this comes of a clock that was set back.
_MOST_BACKLOG = 2 * _AHEAD_FOR_FIRST_PAGES


def admit(tx: Transaction, channel: Channel, waiting: Sequence[Row]) -> Sequence[Row]:
    """Those that may go now, of rows in order of rank. Their time on the line is booked."""
    if channel is Channel.EMAIL or not waiting:
        return waiting
    backlog, admitted = _backlog(tx, channel), []
    is_one_report = len({row.record_id for row in waiting}) == 1 and waiting[0].rank <= Rank.ALERT
    goes_whole = is_one_report and backlog <= _QUIET
    for row in waiting:
        ahead = _AHEAD_FOR_FIRST_PAGES if row.rank == Rank.FIRST_PAGE else _AHEAD
        if backlog > ahead and not goes_whole:
            break
        backlog += _seconds(tx, channel, row.preface + row.text)
        admitted.append(row)
    if admitted:
        _set_backlog(tx, channel, backlog)
    return admitted


def spend(tx: Transaction, texts: Iterable[str]) -> None:
    """Book the time of texts that leave in a webhook's answer."""
    if seconds := sum(_seconds(tx, Channel.SMS, text) for text in texts):
        _set_backlog(tx, Channel.SMS, _backlog(tx, Channel.SMS) + seconds)


def refund(tx: Transaction, row: Row) -> None:
    """For a message that Twilio did not take."""
    if row.channel is not Channel.EMAIL:
        seconds = _seconds(tx, row.channel, row.preface + row.text)
        _set_backlog(tx, row.channel, _backlog(tx, row.channel) - seconds)


def must_queue(tx: Transaction, address: str, record_id: int | None) -> bool:
    """Whether a reply in the webhook's answer would overtake another record's page, or an earlier
    reply. A page that is waiting for anything but its turn does not count."""
    is_page = (Message.rank <= Rank.PAGE) & Message.record_id.is_distinct_from(record_id)
    is_reply = (Message.rank == Rank.REPLY) & (Message.address == address)
    waiting = sa.select(Message.id).where(
        Message.channel == Channel.SMS,
        Message.due_at.between(tx.now - timedelta(seconds=_MOST_BACKLOG), tx.now),
        Message.attempts == 0,
        is_page | is_reply,
    )
    return _backlog(tx, Channel.SMS) > _AHEAD and bool(tx.session.scalar(waiting.limit(1)))


def _seconds(tx: Transaction, channel: Channel, text: str) -> float:
    if channel is Channel.VOICE:
        return _SECONDS_A_CALL
    return segments(text) / tx.installation.settings.twilio_segments_per_second


def _backlog(tx: Transaction, channel: Channel) -> float:
    clear_at = tx.session.scalar(sa.select(Line.clear_at).filter_by(channel=channel))
    seconds = (clear_at - tx.now).total_seconds() if clear_at else 0
    return seconds if 0 < seconds <= _MOST_BACKLOG else 0


def _set_backlog(tx: Transaction, channel: Channel, seconds: float) -> None:
    clear_at = tx.now + timedelta(seconds=min(seconds, _MOST_BACKLOG))
    line = sa.update(Line.__table__).filter_by(channel=channel)
    tx.session.connection().execute(line.values(clear_at=clear_at))
