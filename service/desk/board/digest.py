"""The morning digest: one e-mail on a business day, to each person who has something to do."""

from dataclasses import replace
from functools import partial

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.records import town_record
from service.core.obligations.ledger import business_calendar
from service.core.outbox import queue
from service.core.outbox.models import Audience, Message
from service.core.providers.sending import Channel
from service.desk.board.open_deadlines import BoardSection, OpenDeadline, When, open_deadlines
from service.desk.board.overview import DIGEST, Board, build_board
from service.desk.board.record_kinds import Kinds, link_to, record_kind, work_of
from service.toolkit.web.access import Role
from service.town.accounts import actions
from service.town.accounts.models import User

_TOP = slice(0, 10)
_BY_DEFAULT = (Role.ADMIN, Role.DPW, Role.CONSERVATION)


def send_digests(tx: Transaction) -> None:
    calendar, town_id = business_calendar(tx), town_record(tx).id
    queue.cancel(tx, town_id, Message.cause == DIGEST, Message.round != tx.today.isoformat())
    if not calendar.is_business_day(tx.today):
        return
    # An invitation that was never accepted may have gone to a mistyped address.
    users = tx.session.scalars(sa.select(User).where(User.active, User.password.is_not(None)))
    for user in filter(gets_digest, users.all()):
        if digest := tx.once(_gather, user.role):
            queue.send(
                tx,
                town_id,
                DIGEST,
                [queue.Route(Channel.EMAIL, user.email, user.email, Audience.STAFF)],
                round=tx.today.isoformat(),
                digest=digest,
                today=tx.today,
                link_to=partial(link_to, tx),
            )


def gets_digest(user: User) -> bool:
    return user.role in _BY_DEFAULT if user.wants_digest is None else user.wants_digest


def kinds_for(role: Role) -> Kinds:
    """Someone who has no work of their own, and asks for the digest, hears of everyone's."""
    return work_of(role) if role in _BY_DEFAULT else None


def choose(tx: Transaction, user: User, *, wanted: bool) -> None:
    if wanted != gets_digest(user):
        user.wants_digest = wanted
        actions.journal(tx, "digest_started" if wanted else "digest_stopped", user, user.email)
    if not wanted:
        queue.cancel(tx, town_record(tx).id, Message.cause == DIGEST, Message.address == user.email)


def last_digest(tx: Transaction, user: User) -> Message | None:
    query = sa.select(Message).filter_by(address=user.email, cause=DIGEST)
    return tx.session.scalar(query.order_by(Message.created_at.desc()).limit(1))


def _gather(tx: Transaction, role: Role) -> Board | None:
    kinds = kinds_for(role)
    today, soon = (_for_people(tx, kinds, when) for when in (When.TODAY, When.SOON))
    digest = replace(
        build_board(tx, kinds, _TOP),
        due_today=BoardSection(today[_TOP], len(today)),
        due_soon=BoardSection(soon[_TOP], len(soon)),
    )
    late = digest.held, digest.unanswered, digest.overdue, digest.undelivered
    pressing = *late, digest.calls, digest.decisions
    # What others owe in a few days is no reason to write: they are being reminded.
    has_work = today or any(owed.by_town for owed in soon) or any(each.total for each in pressing)
    return digest if has_work else None


def _for_people(tx: Transaction, kinds: Kinds, when: When) -> list[OpenDeadline]:
    found = open_deadlines(tx, kinds, None, when).rows
    return [owed for owed in found if owed.kind not in record_kind(owed.record.kind).automatic]
