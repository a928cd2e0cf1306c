"""A record's photos as a page shows them."""

from dataclasses import dataclass

import sqlalchemy as sa

from service.core.installation import Transaction
from service.toolkit.photos.models import Photo


@dataclass(frozen=True)
class Shot:
    """Ready with an attachment, failed with a reason, and otherwise waiting."""

    attachment_id: int | None
    width: int
    height: int
    reason: str

    @property
    def failed(self) -> bool:
        return bool(self.reason)

    @property
    def waiting(self) -> bool:
        return not (self.attachment_id or self.failed)


def gallery(tx: Transaction, record_id: int) -> list[Shot]:
    query = sa.select(Photo.attachment_id, Photo.width, Photo.height, Photo.failure)
    rows = tx.session.execute(query.filter_by(record_id=record_id).order_by(Photo.id))
    return [Shot(*row) for row in rows]
