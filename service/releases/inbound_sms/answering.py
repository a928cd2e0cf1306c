"""How a reply leaves: in the webhook's answer if it can, and otherwise through the outbox."""

from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from service import limits
from service.core.installation import Transaction
from service.core.journal.records import town_record
from service.core.journal.tokens import without_tokens
from service.core.languages import speaking
from service.core.outbox import pacing, queue
from service.core.outbox.blocked_addresses import has_stopped
from service.core.outbox.models import REPLY, Audience, Message, Rank, Status
from service.core.outbox.office_hours import decent_hour
from service.core.outbox.queue import Draft, Route, Words
from service.core.outbox.quotas import Quota
from service.core.providers.sending import Channel
from service.releases import alert_bundling
from service.releases.inbound_sms.models import Conversation, InboundText
from service.releases.inbound_sms.replies import Answer, sms_part
from service.releases.models import Release
from workflows.common.text import pack

#: A late reply's question has a cause of its own, so that it can be taken back alone.
QUESTION = "question"

_REPLIES = Quota(alert_bundling.WINDOW, limits.REPLIES_PER_SENDER, limits.REPLIES_TO_SAME_TEXT)
#: The reply to an older text waits for office hours.
_AWAITED_FOR, _PRESSING_FOR = timedelta(hours=1), timedelta(days=1)
#: The first is there for its index.
_IS_OWED = (
    InboundText.picked_up_at > datetime(2000, 1, 1, tzinfo=UTC),
    InboundText.owed.is_not(None),
)


def answer_now(tx: Transaction, row: InboundText, answer: Answer) -> list[str]:
    """Returns what is to go in the webhook's answer."""
    is_answered = answer.vital or not is_looping(tx, row)
    if not (messages := pack(answer.parts, answer.question) if is_answered else []):
        return []
    row.reply = without_tokens("\n".join(messages))
    talking = tx.session.get(Conversation, row.sender)
    if talking and (answer.question or not talking.waiting_for):
        talking.asked_at = None
        _withdraw_question(tx, row.sender)
    if answer.tests_line or pacing.must_queue(tx, row.sender, row.record_id):
        row.by_outbox = True
        _enqueue(tx, row, REPLY, messages, Rank.REPLY, urgent=_is_pressing(tx, answer))
        return []
    pacing.spend(tx, messages)
    return messages


def owe(tx: Transaction, row: InboundText, answer: Answer) -> None:
    """A late text is answered together with any others that its sender sent meanwhile."""
    row.by_outbox = True
    if any(answer.parts) or answer.question:
        row.owed = {
            "parts": [without_tokens(part) for part in answer.parts],
            "is_last": answer.is_last,
            "question": answer.question,
            "vital": answer.vital,
            "is_pressing": _is_pressing(tx, answer),
        }


def owed_senders(tx: Transaction) -> list[str]:
    owed = sa.select(InboundText.sender).where(*_IS_OWED).order_by(InboundText.id)
    return list(dict.fromkeys(tx.session.scalars(owed)))


def answer_late(tx: Transaction, sender: str) -> None:
    """One reply: all that gives a reference or confirms an act, and the last text's answer."""
    theirs = sa.select(InboundText).filter_by(sender=sender).where(*_IS_OWED)
    if not (rows := tx.session.scalars(theirs.order_by(InboundText.at, InboundText.id)).all()):
        return
    owed, last = [row.owed or {} for row in rows], rows[-1]
    for row in rows:
        row.owed = None
    is_stopped = has_stopped(tx, Channel.SMS, sender)
    if is_stopped and not owed[-1]["is_last"]:
        return
    said = [*(each for each in owed[:-1] if each["vital"] and not is_stopped), owed[-1]]
    if not any(each["vital"] for each in said) and is_looping(tx, last):
        return
    with speaking(last.language):
        late = sms_part(tx, "late_text", "reply", at=rows[0].at, count=len(rows))
    messages = pack([late, *dict.fromkeys(part for each in said for part in each["parts"])])
    is_pressing = any(each["is_pressing"] for each in owed)
    is_awaited = tx.now - last.at < (_PRESSING_FOR if is_pressing else _AWAITED_FOR)
    rank, urgent = Rank.REPLY if is_awaited else Rank.PAPERWORK, is_pressing and is_awaited
    _enqueue(tx, last, REPLY, messages, rank, urgent=urgent)
    talking = tx.session.get(Conversation, sender)
    # A text that has come since has had its own question.
    if owed[-1]["question"] and not (talking and talking.last_at > last.at):
        _withdraw_question(tx, sender)
        messages.append(owed[-1]["question"])
        _enqueue(tx, last, QUESTION, messages[-1:], rank, urgent=urgent)
        if talking:
            talking.asked_at = _leaves_at(tx, rank)
    last.reply = "\n".join(messages)


def _leaves_at(tx: Transaction, rank: Rank) -> datetime:
    return decent_hour(tx, Channel.SMS) if rank is Rank.PAPERWORK else tx.now


def _enqueue(
    tx: Transaction, row: InboundText, cause: str, messages: list[str], rank: Rank, *, urgent: bool
) -> None:
    route = Route(Channel.SMS, row.sender, "the sender of a text", Audience.REPORTER)
    record_id = row.record_id or town_record(tx).id
    for number, words in enumerate(messages):
        with speaking(row.language):
            draft = Draft(route, Words(words), urgent, rank=rank)
        queue.enqueue(tx, record_id, cause, [draft], round=f"{row.sid} {number}")


def _withdraw_question(tx: Transaction, sender: str) -> None:
    is_theirs = (Message.address == sender, Message.cause == QUESTION)
    waiting = sa.select(Message.record_id).where(*is_theirs, Message.status == Status.QUEUED)
    for record_id in tx.session.scalars(waiting).all():
        queue.cancel(tx, record_id, *is_theirs)


def _is_pressing(tx: Transaction, answer: Answer) -> bool:
    release = tx.find(Release, answer.record_id)
    is_warning = sms_part(tx, "no_report", "danger") in answer.parts
    return is_warning or bool(release and release.urgent_since and answer.vital)


def is_looping(tx: Transaction, row: InboundText) -> bool:
    """A phone that answers every text would otherwise keep us talking for ever."""
    theirs = sa.select(InboundText.body).filter_by(sender=row.sender)
    answered = theirs.where(InboundText.reply != "")
    return _REPLIES.is_used_up(tx, row.body, answered, InboundText.at)
