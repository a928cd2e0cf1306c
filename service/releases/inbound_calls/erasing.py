"""What calls leave on the town's record, which must go with the release that they were about."""

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Link
from service.core.journal.records import town_record
from service.core.outbox.models import Message
from service.releases.inbound_calls.ending import CALL_MISSED
from service.releases.inbound_calls.models import InboundCall
from service.releases.inbound_calls.taken_calls import CALL_TAKEN, link_purpose


def erase_calls_of(tx: Transaction, release_id: int) -> None:
    _erase(tx, InboundCall.record_id == release_id)


def erase_stray_calls(tx: Transaction, number: str) -> None:
    """For a number that nothing else knows."""
    is_done_with = InboundCall.record_id.is_(None) & InboundCall.listed_at.is_(None)
    _erase(tx, (InboundCall.caller == number) & is_done_with)


def _erase(tx: Transaction, which: sa.ColumnElement[bool]) -> None:
    town_id = town_record(tx).id
    for call in tx.session.scalars(sa.select(InboundCall).where(which)).all():
        its = sa.update(Message).filter_by(record_id=town_id, round=call.sid)
        tx.session.execute(its.filter_by(cause=CALL_TAKEN).values(subject="", text=""))
        tx.session.execute(its.filter_by(cause=CALL_MISSED).values(address="", text=""))
        tx.session.execute(sa.delete(Link).filter_by(record_id=town_id, purpose=link_purpose(call)))
        tx.session.delete(call)
    tx.session.flush()
