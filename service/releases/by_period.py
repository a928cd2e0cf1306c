"""The releases that were notified within spans of time, found without reading the rest."""

from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa

from service.releases.models import Release


def notified_within(spans: Sequence[tuple[datetime, datetime]]) -> sa.ColumnElement[bool]:
    """Both ends count.

    An index on `notified_at` would slow every report. Most were notified as they were received,
    which is indexed, and the few that staff logged later have a partial index.
    """
    row = Release.__table__.alias().c
    is_logged_later = row.notified_at != row.received_at
    ways = [
        sa.select(row.id).where(*way)
        for span in spans
        for way in (
            (row.received_at.between(*span), row.notified_at == row.received_at),
            (row.notified_at.between(*span), is_logged_later),
        )
    ]
    return Release.id.in_(sa.union_all(*ways))
