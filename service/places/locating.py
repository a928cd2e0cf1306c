"""Placing a record, from what was typed and from the phone's pin."""

from service import limits
from service.core.installation import Transaction
from service.core.obligations.timers import set_timer
from service.places import town_line
from service.places.addresses.gazetteer import Gazetteer, current_gazetteer, nearest
from service.places.addresses.matching import AddressMatch, match
from service.places.addresses.spelling import words_of
from service.places.models import NEAR_METERS, Place, PlaceBasis
from service.places.shapes.measuring import has_resources
from workflows.common.places import Doubt, Pin, is_on_earth
from workflows.town.profile import Town

__all__ = ["PLACED", "Place", "locate", "look_up", "place_of"]

#: The timer by which a place is checked against the resource areas, once the alert is on its way.
PLACED = "placed"


def place_of(tx: Transaction, record_id: int) -> Place | None:
    return tx.once(_load, record_id)


def _load(tx: Transaction, record_id: int) -> Place | None:
    return tx.session.get(Place, record_id)


def locate(tx: Transaction, record_id: int, words: str, pin: Pin | None = None) -> Place | None:
    """Call again when the words change. None where there is nothing to add to them."""
    earlier = place_of(tx, record_id)
    if not (pin and is_on_earth(pin.latitude, pin.longitude)):
        pin = earlier.pin if earlier else None
    place = _work_out(tx.town, current_gazetteer(tx), words.strip(), pin)
    if earlier:
        tx.session.delete(earlier)
        tx.session.flush()
    if place:
        place.record_id = record_id
        tx.session.add(place)
    if earlier or place:
        tx.forget()
    if (earlier or (place and place.latitude is not None)) and has_resources(tx):
        set_timer(tx, record_id, PLACED, tx.now)
    return place


def look_up(tx: Transaction, words: str) -> Place | None:
    """What `locate` would make of the words. Nothing is kept."""
    return _work_out(tx.town, current_gazetteer(tx), words.strip(), None)


def _work_out(town: Town, gazetteer: Gazetteer | None, typed: str, pin: Pin | None) -> Place | None:
    words = words_of(typed[: limits.PLACE_CHARACTERS_READ])
    if len(typed) > limits.PLACE_CHARACTERS_READ:
        # The cut may have fallen inside a name.
        words = words[:-1]
    doubt = town_line.doubt_of_words(words, town.name, town.neighbors)
    if not (pin or doubt or (gazetteer and typed)):
        return None
    place = Place(address="", street="", doubt=doubt)
    if pin:
        place.pin_latitude, place.pin_longitude = pin.latitude, pin.longitude
        place.pin_accuracy_meters = pin.accuracy_meters
    # The next town has a Main St too.
    if doubt is Doubt.OUTSIDE_TOWN:
        return place
    found = match(gazetteer, words) if gazetteer else None
    if found:
        place.address, place.street, place.basis = found.address, found.street.name, found.basis
        if found.point:
            place.latitude, place.longitude = found.point.latitude, found.point.longitude
    elif pin:
        place.latitude, place.longitude = pin.latitude, pin.longitude
    if gazetteer and pin:
        _weigh_pin(place, gazetteer, pin, found)
    elif gazetteer and not found:
        place.doubt = doubt or Doubt.UNMATCHED
    return place


def _weigh_pin(place: Place, gazetteer: Gazetteer, pin: Pin, found: AddressMatch | None) -> None:
    """Where the two disagree the words stand: people report from the office, or from home."""
    at, accuracy = gazetteer.at(pin.latitude, pin.longitude), pin.accuracy_meters or 0
    point, meters = gazetteer.nearest_to(at)
    place.doubt = town_line.doubt_of_pin(gazetteer, at, meters, accuracy) or place.doubt
    if accuracy > NEAR_METERS:
        place.doubt = place.doubt or (None if found else Doubt.UNMATCHED)
        return
    if found:
        point, meters = nearest([found.point] if found.point else found.street.points, at)
    if meters > NEAR_METERS:
        return
    place.latitude, place.longitude = pin.latitude, pin.longitude
    if not found or found.basis is PlaceBasis.STREET:
        place.address, place.street, place.basis = point.address, point.street, PlaceBasis.NEAREST
