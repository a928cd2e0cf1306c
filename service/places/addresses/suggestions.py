"""Addresses that begin as someone has begun to type."""

import re

from service.places.addresses.gazetteer import Gazetteer, Street
from service.places.addresses.spelling import LONG_KINDS, split_address, street_key

MOST = 8
_LONGEST_TYPED = 80


def suggest(gazetteer: Gazetteer, typed: str) -> list[str]:
    if len(typed) > _LONGEST_TYPED:
        return []
    number, name = split_address(typed)
    if not (key := street_key(name)):
        return []
    streets = [each for each in gazetteer.streets.values() if _begins(each, key, name)]
    streets.sort(key=lambda street: -len(street.points))
    if not number:
        return [street.name for street in streets[:MOST]]
    number = number.casefold()
    exact = [point for street in streets for point in street.by_number.get(number, ())]
    akin = [point for street in streets for point in street.by_house.get(number, ())]
    return list(dict.fromkeys(point.address for point in exact + akin))[:MOST]


def _begins(street: Street, key: str, typed: str) -> bool:
    """Half a word, like "Stre", has no short form yet, so the long ones are tried too."""
    letters = _letters(typed)
    spellings = (_letters(street.name), street.stem + LONG_KINDS.get(street.kind, street.kind))
    return "".join(street.words).startswith(key) or any(s.startswith(letters) for s in spellings)


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())
