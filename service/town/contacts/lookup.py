"""Finding the contacts who have a phone number or an e-mail address."""

import sqlalchemy as sa

from service.core.installation import Transaction
from service.town.contacts.directory import OnDuty, routes_to
from service.town.contacts.models import Contact


def with_address(tx: Transaction, address: str) -> list[OnDuty]:
    """Each contact who has it, on duty or not, with every way of reaching them."""
    query = sa.select(Contact).where(
        Contact.retired_at.is_(None), sa.or_(Contact.phone == address, Contact.email == address)
    )
    return [
        OnDuty(each.name, each.body, each.step, *routes_to(tx, each, each.body))
        for each in tx.session.scalars(query.order_by(Contact.id)).all()
    ]
