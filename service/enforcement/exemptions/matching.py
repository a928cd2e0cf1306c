"""What is on file at a report's place and time. Worked out for each page, and never at intake."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta

import sqlalchemy as sa

from service.core.installation import Transaction
from service.enforcement.exemptions.models import Exemption
from service.places.addresses.cache import current_gazetteer
from service.places.addresses.matching import match
from service.places.addresses.spelling import (
    split_address,
    street_key,
    tidy_number,
    tidy_street,
    words_of,
)
from service.places.locating import place_of
from service.places.models import Place, PlaceBasis
from workflows.common.places import Doubt
from workflows.enforcement import exemptions
from workflows.enforcement.exemptions import ExemptionKind, ExemptionNearness, Spot

_CHARACTERS_READ = 300


@dataclass(frozen=True)
class ExemptionMatch:
    exemption: Exemption
    nearness: ExemptionNearness
    #: How many of the days asked about fall within its own.
    days_covered: int


def matches_for(
    tx: Transaction, record_id: int, words: str, days: Collection[date]
) -> list[ExemptionMatch]:
    """The strongest first. Denied and failed ones are among them: they show what was known."""
    earliest = min(days) - timedelta(days=exemptions.DAYS_AFTER)
    query = (
        sa.select(Exemption, Place)
        .outerjoin(Place, Place.record_id == Exemption.id)
        .where(Exemption.first_on <= max(days) + timedelta(days=exemptions.DAYS_BEFORE))
        .where(sa.or_(Exemption.last_on.is_(None), Exemption.last_on >= earliest))
        .order_by(Exemption.id)
    )
    if not (candidates := tx.session.execute(query).all()):
        return []
    here, found = _spot(tx, place_of(tx, record_id), words), []
    for exemption, place in candidates:
        if exemption.kind is ExemptionKind.EMERGENCY:
            near = None if exemption.withdrawn_at else ExemptionNearness.TOWN_WIDE
        else:
            near = exemptions.nearness(here, _spot(tx, place, exemption.location))
        if near and exemptions.is_about_then(exemption.first_on, exemption.last_on, days):
            covered = exemptions.days_covered(exemption.first_on, exemption.last_on, days)
            found.append(ExemptionMatch(exemption, near, len(covered)))
    return sorted(
        found, key=lambda each: (list(ExemptionNearness).index(each.nearness), -each.days_covered)
    )


def _spot(tx: Transaction, place: Place | None, words: str) -> Spot:
    words = words[:_CHARACTERS_READ]
    if not place:
        # A permit may be older than the address list.
        gazetteer = tx.once(current_gazetteer)
        if not (found := gazetteer and match(gazetteer, words_of(words))):
            return _as_written(words)
        point = (found.point.latitude, found.point.longitude) if found.point else None
        return _as_written(
            found.address if found.basis is PlaceBasis.ADDRESS else found.street.name, point
        )
    if place.doubt is Doubt.OUTSIDE_TOWN:
        return Spot()
    point = None
    if place.latitude is not None and place.longitude is not None and not place.is_at_vague_pin:
        point = place.latitude, place.longitude
    written = _as_written(place.address if place.basis is PlaceBasis.ADDRESS else words, point)
    if place.street and street_key(place.street) != written.street:
        return Spot("", street_key(place.street), point)
    return written


def _as_written(address: str, point: tuple[float, float] | None = None) -> Spot:
    number, street = split_address(address)
    return Spot(tidy_number(number), street_key(tidy_street(street)), point)
