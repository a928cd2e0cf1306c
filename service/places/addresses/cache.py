"""Each process's copy of the address list, rebuilt when an import changes it."""

import sqlalchemy as sa

from service.core.installation import Transaction
from service.places.addresses.gazetteer import Gazetteer
from service.places.models import AddressEdition, AddressPoint

EDITION = sa.select(AddressEdition.__table__.c.digest)
_ROWS = sa.select(
    AddressPoint.number, AddressPoint.street, AddressPoint.latitude, AddressPoint.longitude
)
_cached: tuple[str, Gazetteer] | None = None


def current_gazetteer(tx: Transaction) -> Gazetteer | None:
    return gazetteer_of(tx, tx.session.connection().scalar(EDITION))


def gazetteer_of(tx: Transaction, edition: str | None) -> Gazetteer | None:
    """An edition is a digest of the list, so a restored or rolled-back one is never mistaken."""
    global _cached
    if edition is None:
        return None
    cached = _cached
    if cached is None or cached[0] != edition:
        cached = _cached = edition, Gazetteer(stored_addresses(tx))
    return cached[1]


def stored_addresses(tx: Transaction) -> list[tuple[str, str, float, float]]:
    return sorted((a, b, c, d) for a, b, c, d in tx.session.connection().execute(_ROWS))
