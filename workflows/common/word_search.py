"""Finding the few of some dozens of things that a person means by the words that they type."""

import re
from collections.abc import Mapping
from difflib import get_close_matches

#: They would match nearly everything, or nothing.
_IDLE = re.compile(
    "an|and|are|as|at|be|been|by|do|for|from|got|has|have|he|her|his|in|is|it|its|of|on|or|our|she|"
    "that|the|their|them|they|to|was|we|were|with|add|enter|record"
)
_ENDING = re.compile(r"(?<=\w{3})(ing|ed|es|e|(?<!s)s)$")
#: The start of a word is enough, from this many letters.
_SHORTEST_START = 3
_TYPO_LIKENESS = 0.8


def best_matches(typed: str, words_of: Mapping[str, str]) -> list[str]:
    """The keys that have the most of the typed words. One that has them earlier comes first."""
    stems = {key: _stems(words) for key, words in words_of.items()}
    known = sorted({stem for its in stems.values() for stem in its})
    meanings = [_meanings(stem, known) for stem in dict.fromkeys(_stems(typed))]
    places = {
        key: [min(map(its.index, found)) for each in meanings if (found := each.intersection(its))]
        for key, its in stems.items()
    }
    most = max(map(len, places.values()), default=0)
    best = [key for key, found in places.items() if found and len(found) == most]
    return sorted(best, key=lambda key: sum(places[key]))


def _stems(text: str) -> list[str]:
    words = re.findall(r"[^\W\d_]{2,}", text.casefold())
    return [_ENDING.sub("", word) for word in words if not _IDLE.fullmatch(word)]


def _meanings(stem: str, known: list[str]) -> set[str]:
    """The word itself, or else those that it begins, or else what it may be a slip for."""
    if stem in known:
        return {stem}
    begun = [each for each in known if len(stem) >= _SHORTEST_START and each.startswith(stem)]
    return set(begun or get_close_matches(stem, known, cutoff=_TYPO_LIKENESS))
