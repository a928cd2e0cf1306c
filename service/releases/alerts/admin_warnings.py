"""Warning whoever can mend a fault, by a channel that works."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.records import town_record
from service.core.outbox import queue
from service.core.outbox.models import Audience, Rank
from service.core.outbox.queue import Route
from service.core.providers.sending import Channel
from service.toolkit.web.access import Role
from service.town.accounts.models import User
from service.town.contacts import directory

WARNING = "warning"
#: These stop no alert, so they wake nobody, and between them make one warning a day.
_ABOUT_BACKUPS = ("backup_failed", "backup_overdue")
_ADMINISTRATOR = "the administrator"


def warn_administrator(tx: Transaction, kind: str, *, about: str, **context: Any) -> None:
    """At most once an hour about the same thing."""
    round, rank = f"{kind} {about} {tx.now:%Y-%m-%d %H}", Rank.ALERT
    if kind in _ABOUT_BACKUPS:
        round, rank = f"backup {tx.today}", Rank.PAPERWORK
    routes = administrator_routes(tx)
    queue.send(
        tx, town_record(tx).id, WARNING, routes, round=round, rank=rank, kind=kind, **context
    )


def administrator_routes(tx: Transaction) -> list[Route]:
    """With no administrator yet, the desk hears instead. If none of these works, one more is added.

    A refused channel is still tried, since that is how a cure comes to be known.
    """
    routes = own_routes(tx) or directory.letter_routes(tx, [tx.town.desk])
    if not any(directory.is_working(tx, route) for route in routes):
        routes += list(working_routes(tx))[:1]
    return routes


def own_routes(tx: Transaction) -> list[Route]:
    emails = tx.session.scalars(sa.select(User.email).filter_by(role=Role.ADMIN, active=True))
    addresses = [(Channel.EMAIL, email) for email in emails]
    if phone := tx.installation.settings.admin_phone:
        addresses.append((Channel.SMS, phone))
    return [Route(*each, _ADMINISTRATOR, Audience.STAFF) for each in addresses]


def working_routes(tx: Transaction) -> Iterator[Route]:
    """Every way to the administrator, then to the desk, and last to the other offices."""
    own = own_routes(tx)
    calls = [replace(each, channel=Channel.VOICE) for each in own if each.channel is Channel.SMS]
    people = [person for each in own for person in directory.with_address(tx, each.address)]
    for body in dict.fromkeys((tx.town.desk, *tx.town.required_bodies)):
        people += directory.first_step(tx, body)
    theirs = (route for each in people for route in directory.quietest_first(each.every_route))
    return (route for route in (*own, *calls, *theirs) if directory.is_working(tx, route))
