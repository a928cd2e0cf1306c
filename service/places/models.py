from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model
from workflows.common.places import Doubt, Pin

#: A pin no farther than this from an address is at it. A vaguer pin is at no address.
NEAR_METERS = 150
#: The list's name among the `editions`.
ADDRESSES = "addresses"
#: A timer on the town's record, set when a new list goes live.
ADDRESSES_CHANGED = "addresses_changed"


class AddressPoint(Model):
    """One point. Units may share a point, and one address may have several."""

    __tablename__ = "addresses"

    id: Mapped[int] = mapped_column(primary_key=True)
    #: Blank for a lot without one.
    number: Mapped[str]
    street: Mapped[str]
    latitude: Mapped[float] = mapped_column(sa.Double)
    longitude: Mapped[float] = mapped_column(sa.Double)
    edition: Mapped[int]


class AddressEdition(Model):
    """At most one row, by which each process knows whether its index is still the list's."""

    __tablename__ = "address_edition"

    digest: Mapped[str] = mapped_column(primary_key=True)


class PlaceBasis(StrEnum):
    """What `Place.address` is."""

    ADDRESS = "address"
    STREET = "street"
    CORNER = "corner"
    NEAREST = "nearest"


class Place(Model):
    """What Spillwire makes of a record's words and pin. The words stay with the record."""

    __tablename__ = "places"

    record_id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"), primary_key=True)
    address: Mapped[str]
    street: Mapped[str]
    basis: Mapped[PlaceBasis | None]
    latitude: Mapped[float | None] = mapped_column(sa.Double)
    longitude: Mapped[float | None] = mapped_column(sa.Double)
    doubt: Mapped[Doubt | None]
    pin_latitude: Mapped[float | None] = mapped_column(sa.Double)
    pin_longitude: Mapped[float | None] = mapped_column(sa.Double)
    pin_accuracy_meters: Mapped[float | None] = mapped_column(sa.Double)

    @property
    def pin(self) -> Pin | None:
        if self.pin_latitude is None or self.pin_longitude is None:
            return None
        return Pin(self.pin_latitude, self.pin_longitude, self.pin_accuracy_meters)

    @property
    def is_at_pin(self) -> bool:
        pinned = (self.pin_latitude, self.pin_longitude)
        return self.pin is not None and (self.latitude, self.longitude) == pinned

    @property
    def is_at_vague_pin(self) -> bool:
        return self.is_at_pin and (self.pin_accuracy_meters or 0) > NEAR_METERS
