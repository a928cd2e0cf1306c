"""Each process's copy of the address list, rebuilt when an import changes it."""

import sqlalchemy as sa

from service.core.installation import Transaction
from service.places.addresses.gazetteer import Gazetteer
from service.places.models import AddressEdition, AddressPoint

_cached: tuple[str, Gazetteer] | None = None


def current_gazetteer(tx: Transaction) -> Gazetteer | None:
    """An edition is a digest of the list, so a restored or rolled-back one is never mistaken."""
    global _cached
    if (edition := tx.session.scalar(sa.select(AddressEdition.digest))) is None:
        return None
    cached = _cached
    if cached is None or cached[0] != edition:
        cached = _cached = edition, Gazetteer(stored_addresses(tx))
    return cached[1]


def stored_addresses(tx: Transaction) -> list[tuple[str, str, float, float]]:
    columns = AddressPoint.__table__.c["number", "street", "latitude", "longitude"]
    rows = tx.session.execute(sa.select(*columns))
    return sorted((a, b, c, d) for a, b, c, d in rows)
