"""Finding a known address in typed words. A wrong match sends a truck astray; none does not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import OSA

from service.places.addresses.gazetteer import Gazetteer, KnownAddress, Street, nearest
from service.places.addresses.spelling import (
    BREAK,
    KINDS,
    LONG_KINDS,
    houses_in,
    split_address,
    street_key,
    tidy_number,
)
from service.places.models import PlaceBasis

_LONGEST_NAME = 5
#: Points of one address that lie farther apart than this do not say where it is.
_ONE_SITE_METERS = 150
_CORNER_METERS = 80
#: Before a known name, these make it another street's: East Main St is not Main St.
_QUALIFIERS = frozenset({"n", "s", "e", "w", "old", "new", "mt", "little", "great"})
_JOINERS = frozenset(
    {BREAK, "at", "on", "in", "by", "near", "off", "of", "and", "behind", "outside", "next"}
    | {"opposite", "across", "rear", "unit", "apt", "suite", "the", "to", "from", "en", "na"}
)
_NOT_A_HOUSE = frozenset(
    {"unit", "apt", "suite", "ste", "route", "rt", "rte", "pole", "slip", "lot", "exit", "floor"}
)


@dataclass(frozen=True)
class AddressMatch:
    address: str
    street: Street
    basis: PlaceBasis
    point: KnownAddress | None = None


@dataclass(frozen=True)
class _Mention:
    start: int
    end: int
    street: Street
    typos: int = 0


def match(gazetteer: Gazetteer, words: Sequence[str]) -> AddressMatch | None:
    mentions = list(_mentions(gazetteer, words))
    found = [
        _house(words, mention)
        or AddressMatch(mention.street.name, mention.street, PlaceBasis.STREET)
        for mention in mentions
        if not any(_beats(other, mention) for other in mentions)
        and not _is_part_of_another_name(gazetteer, words, mention)
    ]
    houses = {each.address: each for each in found if each.basis is PlaceBasis.ADDRESS}
    match list((houses or {each.address: each for each in found}).values()):
        case [only]:
            return only
        case [one, other] if not houses:
            return _corner(one.street, other.street)
    return None


def _mentions(gazetteer: Gazetteer, words: Sequence[str]) -> Iterator[_Mention]:
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1):
            if (last := words[end - 1]) == BREAK:
                break
            typed = "".join(words[start:end])
            if street := gazetteer.streets.get(typed):
                yield _Mention(start, end, street)
                continue
            kind = last if last in KINDS and end - start > 1 else ""
            stem = typed.removesuffix(kind)
            if _JOINERS.isdisjoint(words[start:end]):
                for street in gazetteer.by_kind_and_initial.get((kind, stem[0]), ()):
                    if _is_qualified_alike(words[start], street) and (
                        typos := _typos(stem, street)
                    ):
                        yield _Mention(start, end, street, typos)
            # "12 Granite" will do, but not "2 high tides".
            if not kind and _JOINERS.issuperset(words[end : end + 1]):
                for street in gazetteer.by_stem.get(typed, ()):
                    if _house(words, mention := _Mention(start, end, street, typos=1)):
                        yield mention


def _is_qualified_alike(first_word: str, street: Street) -> bool:
    """W Wharf Rd is one letter from Wharf Rd, and no slip for it."""
    return first_word == street.words[0] or _QUALIFIERS.isdisjoint((first_word, street.words[0]))


def _typos(typed: str, street: Street) -> int:
    """How many slips make the one the other; 0 if too many. Short names differ by a letter."""
    stem = street.stem
    typos = OSA.distance(typed, stem, score_cutoff=2)
    length = max(len(typed), len(stem)) - (0 if street.kind else 3)
    swapped = length == 4 and sorted(typed) == sorted(stem)
    allowed = 2 if length >= 9 else 1 if length >= 5 or swapped else 0
    return typos if typos <= allowed else 0


def _beats(one: _Mention, other: _Mention) -> bool:
    """Of two that overlap, the longer and then the closer. In a tie, each beats the other."""
    if one.end <= other.start or other.end <= one.start:
        return False
    if one.street is other.street:
        return (one.typos, one.start, one.end) < (other.typos, other.start, other.end)
    return (one.start - one.end, one.typos) <= (other.start - other.end, other.typos)


def _is_part_of_another_name(gazetteer: Gazetteer, words: Sequence[str], mention: _Mention) -> bool:
    earlier, before = [BREAK, BREAK, *words[: mention.start]][-2:]
    after = words[mention.end] if mention.end < len(words) else BREAK
    if after in ("ct", "ext") or (after in KINDS and mention.street.kind in ("", "wharf", "pt")):
        return True
    if before in _JOINERS or before[0].isdigit():
        return False
    if len(before) == 1 and before not in _QUALIFIERS:
        return False
    return before in _QUALIFIERS or before in gazetteer.first_words or earlier[0].isdigit()


def _house(words: Sequence[str], mention: _Mention) -> AddressMatch | None:
    before = [BREAK, BREAK, BREAK, *words[: mention.start]][-4:]
    if before[-1] == BREAK and before[-3] == BREAK:
        before.pop()
    letter = before.pop() if len(before[-1]) == 1 and before[-1].isalpha() else ""
    if not before[-1][0].isdigit() or before[-2] in _NOT_A_HOUSE:
        return None
    street, number = mention.street, tidy_number(before[-1] + letter).casefold()
    house = next(iter(houses_in(number)), "")
    points = (
        street.by_number.get(number) or street.by_number.get(house) or street.by_house.get(house)
    )
    if not points:
        return None
    first = points[0]
    one_site = all(abs(point.at - first.at) <= _ONE_SITE_METERS for point in points)
    one_number = all(point.number == first.number for point in points)
    address = first.address if one_number else f"{house} {street.name}"
    return AddressMatch(address, street, PlaceBasis.ADDRESS, first if one_site else None)


def _corner(one: Street, other: Street) -> AddressMatch | None:
    gaps = ((point, nearest(other.points, point.at)[1]) for point in one.points)
    close = sorted((each for each in gaps if each[1] <= _CORNER_METERS), key=lambda each: each[1])
    if not close:
        return None
    point = close[0][0]
    # Streets that run side by side, or meet twice, have no one corner.
    once = all(abs(each.at - point.at) <= 2 * _ONE_SITE_METERS for each, _ in close)
    address = f"{one.name} at {other.name}"
    return AddressMatch(address, one, PlaceBasis.CORNER, point if once else None)


MOST = 8
_LONGEST_TYPED = 80


def suggest(gazetteer: Gazetteer, typed: str) -> list[str]:
    if len(typed) > _LONGEST_TYPED:
        return []
    number, name = split_address(typed)
    if not (key := street_key(name)):
        return []
    streets = [each for each in gazetteer.streets.values() if _begins(each, key, name)]
    streets.sort(key=lambda street: -len(street.listed))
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
