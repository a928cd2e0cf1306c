from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model


class LayerKind(StrEnum):
    PARCELS = "parcels"
    RESOURCE = "resource"
    DRAIN = "drain"
    TOWN = "town"


class ImportStage(StrEnum):
    LOADING = "loading"
    LIVE = "live"
    RETIRED = "retired"


class Bounded:
    """In degrees."""

    west: Mapped[float] = mapped_column(sa.Double)
    south: Mapped[float] = mapped_column(sa.Double)
    east: Mapped[float] = mapped_column(sa.Double)
    north: Mapped[float] = mapped_column(sa.Double)


class Source(Bounded, Model):
    """One imported file. Its shapes count only while it is live."""

    __tablename__ = "land_sources"

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[LayerKind]
    #: A layer's name, or the town of most of the parcels. Blank if they name none.
    name: Mapped[str]
    #: The state's number for that town.
    town_id: Mapped[str]
    stage: Mapped[ImportStage]
    count: Mapped[int]
    imported_at: Mapped[datetime]
    #: The file's parcels that have no place on the map, each by its number and address.
    unplaced: Mapped[list[str]] = mapped_column(sa.JSON, server_default="[]")
    #: A drain layer's "types" and "fields", as its imports were told them.
    told: Mapped[dict[str, dict[str, str]]] = mapped_column(sa.JSON, server_default="{}")


def live_of(*kinds: LayerKind) -> sa.Select[Source]:
    return sa.select(Source).where(Source.stage == ImportStage.LIVE, Source.kind.in_(kinds))


class StoredShape(Bounded, Model):
    __abstract__ = True

    id: Mapped[int] = mapped_column(primary_key=True)
    #: Not indexed, or SQLite would prefer it to the cell.
    source_id: Mapped[int] = mapped_column(sa.ForeignKey("land_sources.id"))
    #: See `service.places.shapes.spatial_index`.
    cell: Mapped[int] = mapped_column(sa.BigInteger, index=True)
    #: Of all that was read, to tell what a later file changes.
    digest: Mapped[str]
    #: In longitude and latitude.
    wkb: Mapped[bytes]


class Parcel(StoredShape):
    __tablename__ = "parcels"

    loc_id: Mapped[str] = mapped_column(index=True)
    #: False for a right of way or water with no owner on record: mapped land, and nobody to notify.
    is_lot: Mapped[bool]
    map_par_id: Mapped[str]
    site_address: Mapped[str]
    town: Mapped[str]
    owners: Mapped[list[dict[str, Any]]]
    #: Every number and address that it goes by, spelled for searching.
    words: Mapped[str]


class LayerFeature(StoredShape):
    __tablename__ = "layer_features"

    name: Mapped[str]
    #: A drain's `Facts`, as JSON. Blank for other layers, and for drains kept by name alone.
    drain: Mapped[str] = mapped_column(server_default="")
