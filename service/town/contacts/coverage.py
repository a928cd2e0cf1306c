"""The hours that nobody covers."""

from datetime import datetime, timedelta

from service.core.installation import Transaction
from service.town.contacts.directory import roster

HORIZON = timedelta(weeks=2)


def gaps(tx: Transaction) -> dict[str, list[tuple[datetime, datetime]]]:
    """For the required bodies that have contacts. One that is covered throughout is left out."""
    return {body: found for body in tx.town.required_bodies if (found := gaps_of(tx, body))}


def gaps_of(tx: Transaction, body: str) -> list[tuple[datetime, datetime]]:
    """A body with no contacts has none: that has a warning of its own."""
    rota = roster(tx, body).rota
    if not any(member.body == body for member in rota.members.values()):
        return []
    return rota.gaps(body, tx.now, tx.now + HORIZON)
