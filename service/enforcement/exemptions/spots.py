"""Where a record is, in a form that can be compared with another's."""

from service.core.installation import Transaction
from service.places.addresses.gazetteer import current_gazetteer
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
from workflows.enforcement.exemptions import Spot

_CHARACTERS_READ = 300


def spot_of(tx: Transaction, record_id: int, words: str) -> Spot:
    return spot_at(tx, place_of(tx, record_id), words)


def spot_at(tx: Transaction, place: Place | None, words: str) -> Spot:
    words = words[:_CHARACTERS_READ]
    if not place:
        # A permit may be older than the address list.
        gazetteer = tx.once(current_gazetteer)
        if not (found := gazetteer and match(gazetteer, words_of(words))):
            return _as_written(words)
        point = (found.point.latitude, found.point.longitude) if found.point else None
        is_exact = found.basis is PlaceBasis.ADDRESS
        return _as_written(found.address if is_exact else found.street.name, point)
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
