"""A town may load its addresses after its history. The old spills are then put on the map."""

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.obligations.timers import Due, Handler, set_timer
from service.places.locating import locate
from service.places.models import ADDRESSES_CHANGED, Place
from service.releases.models import IS_IMPORTED, Release
from workflows.common.places import Doubt

_BATCH = 25


def _place_some(tx: Transaction, due: Due) -> None:
    """The timer's key is the last release that was looked at."""
    query = sa.select(Release.id, Release.location).outerjoin(Place, Place.record_id == Release.id)
    query = query.where(
        *(IS_IMPORTED, Release.id > int(due.key or 0), Release.location != ""),
        sa.func.coalesce(Place.street, "") == "",
        Place.doubt.is_distinct_from(Doubt.OUTSIDE_TOWN),
    )
    rows = tx.session.execute(query.order_by(Release.id).limit(_BATCH)).all()
    for release_id, location in rows:
        locate(tx, release_id, location)
    if rows:
        set_timer(tx, due.record_id, due.kind, tx.now, str(rows[-1].id))


HANDLERS: dict[str, Handler] = {ADDRESSES_CHANGED: _place_some}
