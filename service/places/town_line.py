"""Whether a place may be beyond the town, judged without a map of its boundary."""

from collections.abc import Sequence

from rapidfuzz.distance import OSA

from service.places.addresses.gazetteer import Gazetteer
from service.places.addresses.spelling import BREAK, KINDS, words_of
from workflows.common.places import Doubt

#: From the nearest address. Woods and water within a town are seldom farther.
OUTSIDE_METERS = 1_000
#: Between these two, a pin is in town only if there are addresses on all sides of it.
BEYOND_THE_HOUSES_METERS = 200
AT_A_HOUSE_METERS = 30
_SURROUNDINGS_METERS = 500

_LINE = frozenset({"line", "border", "boundary"})
_DIRECTIONS = frozenset({"to", "toward", "towards", "from"})


def doubt_of_pin(
    gazetteer: Gazetteer, at: complex, meters_to_address: float, accuracy_meters: float
) -> Doubt | None:
    if meters_to_address - accuracy_meters > OUTSIDE_METERS:
        return Doubt.OUTSIDE_TOWN
    if meters_to_address <= AT_A_HOUSE_METERS:
        return None
    is_near_houses = meters_to_address <= BEYOND_THE_HOUSES_METERS
    if is_near_houses and gazetteer.surrounds(at, _SURROUNDINGS_METERS):
        return None
    return Doubt.NEAR_TOWN_LINE


def doubt_of_words(words: Sequence[str], town_name: str, neighbors: Sequence[str]) -> Doubt | None:
    named = [each for neighbor in neighbors for each in _namings(words, neighbor)]
    if not named:
        return None
    if Doubt.OUTSIDE_TOWN in named and not _namings(words, town_name):
        return Doubt.OUTSIDE_TOWN
    return Doubt.NEAR_TOWN_LINE


def _namings(words: Sequence[str], town_name: str) -> list[Doubt]:
    spelled = words_of(town_name)
    name, length = "".join(spelled), len(spelled)
    typos = 2 if len(name) >= 10 else 1 if len(name) >= 7 else 0
    found = []
    for start, word in enumerate(words):
        typed = "".join(words[start : start + length]) if word[0] == name[:1] else ""
        if not typed or OSA.distance(typed, name, score_cutoff=typos) > typos:
            continue
        before = words[start - 1] if start else BREAK
        after = [*words[start + length : start + length + 2], BREAK]
        if not _LINE.isdisjoint(after) or before == "near":
            found.append(Doubt.NEAR_TOWN_LINE)
        elif after[0] not in KINDS and after[0] != "county" and before not in _DIRECTIONS:
            found.append(Doubt.OUTSIDE_TOWN)
    return found
