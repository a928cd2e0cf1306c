"""Which facility a report is about. Pure: the register is handed in."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from workflows.common.obligations import State
from workflows.common.text import unmarked
from workflows.town.profile import FacilityType

#: Of 100. A name this like a facility's is taken for a slip, if other evidence points there too.
_MISSPELT = 88
_WORTH_OFFERING = 80
#: One spill with several reports stands as the best of them: one confirmation tells the story.
_BEST_FIRST = (State.MET, State.MET_LATE, State.OVERDUE, State.OPEN, State.WAIVED)

_LEGAL_FORMS = frozenset(
    {"inc", "incorporated", "llc", "llp", "lp", "ltd", "co", "company", "corp", "corporation"}
)
_SHORT_FORMS = {
    "street": "st",
    "road": "rd",
    "avenue": "ave",
    "av": "ave",
    "lane": "ln",
    "drive": "dr",
    "court": "ct",
    "place": "pl",
    "square": "sq",
    "terrace": "ter",
    "highway": "hwy",
    "boulevard": "blvd",
    "circle": "cir",
    "wharf": "whf",
    "mount": "mt",
    "north": "n",
    "south": "s",
    "east": "e",
    "west": "w",
}


class MatchReason(StrEnum):
    POSTER = "poster"
    PERSON = "person"
    NAME = "name"
    ADDRESS = "address"
    SIMILAR_NAME = "similar_name"


@dataclass(frozen=True, kw_only=True)
class Clues:
    """What a report says of its facility."""

    name: str = ""
    location: str = ""
    type: FacilityType | None = None
    responsible: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """One name and address of a facility. A merged one has several."""

    facility_id: int
    name_key: str
    address_key: str
    type: FacilityType | None = None
    #: The report came by its poster.
    by_poster: bool = False
    #: The reporter's phone or e-mail is one of its people's.
    by_person: bool = False


@dataclass(frozen=True)
class FacilityMatch:
    facility_id: int
    grounds: tuple[MatchReason, ...]


def clear_match(clues: Clues, candidates: Sequence[Candidate]) -> FacilityMatch | None:
    """None unless the evidence points to one facility and nothing points away from it."""
    grounds = _grounds(clues, candidates, _MISSPELT)

    def having(ground: MatchReason) -> set[int]:
        return {facility_id for facility_id, found in grounds.items() if ground in found}

    poster, person = having(MatchReason.POSTER), having(MatchReason.PERSON)
    here = having(MatchReason.ADDRESS)
    if name_key(clues.name):
        misspelt = having(MatchReason.SIMILAR_NAME) & (poster | person | here)
        likely = having(MatchReason.NAME) or misspelt
    else:
        # People also report what they pass on the road, or spill at home.
        is_elsewhere = address_key(clues.location) and not clues.responsible
        likely = (set() if is_elsewhere else person) or here
        likely -= {c.facility_id for c in candidates if _differ(clues.type, c.type)}
    if here:
        likely &= here
    for telling in (poster, person):
        likely = likely & telling or likely
    if len(likely) != 1:
        return None
    (only,) = likely
    return FacilityMatch(only, grounds[only])


def near_matches(clues: Clues, candidates: Sequence[Candidate]) -> list[FacilityMatch]:
    """For staff to choose among, the likeliest first."""
    found = [FacilityMatch(*each) for each in _grounds(clues, candidates, _WORTH_OFFERING).items()]
    return sorted(found, key=lambda m: (-len(m.grounds), list(MatchReason).index(m.grounds[0])))


def standing_of_spill(states: Iterable[State]) -> State:
    return min(states, key=_BEST_FIRST.index)


def _grounds(
    clues: Clues, candidates: Sequence[Candidate], likeness: int
) -> dict[int, tuple[MatchReason, ...]]:
    name, address = name_key(clues.name), address_key(clues.location)
    found: dict[int, set[MatchReason]] = {}
    for each in candidates:
        holds = {
            MatchReason.POSTER: each.by_poster,
            MatchReason.PERSON: each.by_person and clues.responsible is not False,
            MatchReason.NAME: name and name == each.name_key,
            MatchReason.ADDRESS: address and address == each.address_key,
            MatchReason.SIMILAR_NAME: name and _is_like(name, each.name_key, likeness),
        }
        found.setdefault(each.facility_id, set()).update(g for g in holds if holds[g])
    for grounds in found.values():
        if MatchReason.NAME in grounds:
            grounds.discard(MatchReason.SIMILAR_NAME)
    return {key: tuple(g for g in MatchReason if g in some) for key, some in found.items() if some}


def _is_like(one: str, other: str, likeness: int) -> bool:
    if one == other:
        return False
    from rapidfuzz import fuzz

    # "Harbor" is worth offering for "Harbor Fuel", but is no slip of the thumb.
    score = fuzz.ratio if likeness >= _MISSPELT else fuzz.token_set_ratio
    return bool(score(one, other) >= likeness)


def _differ(one: FacilityType | None, other: FacilityType | None) -> bool:
    """A flat above a shop has the shop's address."""
    return bool(one and other) and (one, other).count(FacilityType.RESIDENTIAL) == 1


def name_key(name: str) -> str:
    """The same for "The Harbor Fuel Co., Inc." and "harbor fuel"."""
    words = _words(name.replace("&", " and "))
    if len(words) > 1 and words[0] == "the":
        del words[0]
    while len(words) > 1 and words[-1] in _LEGAL_FORMS | {"and"}:
        words.pop()
    return " ".join(words)


def address_key(address: str) -> str:
    """Number and street, without the town. Empty if it has no number: a street is no address."""
    words = [_SHORT_FORMS.get(word, word) for word in _words(address.partition(",")[0])]
    return " ".join(words) if len(words) > 1 and words[0][0].isdigit() else ""


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", unmarked(text)).casefold()
    plain = re.sub(r"[\u0300-\u036f.'\u2019]", "", letters)
    return re.findall(r"[^\W_]+", plain)
