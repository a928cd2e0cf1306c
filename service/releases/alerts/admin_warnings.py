"""Warning whoever can mend a fault."""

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


def administrator_routes(tx: Transaction) -> list[Route]:
    """With no administrator yet, the desk hears instead."""
    emails = tx.session.scalars(sa.select(User.email).filter_by(role=Role.ADMIN, active=True))
    addresses = [(Channel.EMAIL, email) for email in emails]
    if phone := tx.installation.settings.admin_phone:
        addresses.append((Channel.SMS, phone))
    routes = [Route(*each, "the administrator", Audience.STAFF) for each in addresses]
    return routes or directory.letter_routes(tx, [tx.town.desk])


def warn_administrator(tx: Transaction, kind: str, *, about: str, **context: Any) -> None:
    """At most once an hour about the same thing."""
    round = f"{kind} {about} {tx.now:%Y-%m-%d %H}"
    routes = administrator_routes(tx)
    queue.send(
        tx, town_record(tx).id, WARNING, routes, round=round, rank=Rank.ALERT, kind=kind, **context
    )
