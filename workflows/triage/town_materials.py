"""A town's own names for materials, laid over what the built-in lexicon made of a text.

They match only as spelled: among thousands of chemicals, a guess at a typo would often be wrong.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from workflows.triage.catalogue import Material
from workflows.triage.lexicon import key
from workflows.triage.phrases import Phrase
from workflows.triage.reading import HazardClass

#: No longer name is looked for, which keeps the work linear in a text's length.
MOST_WORDS = 12
ALARM = {HazardClass.NONHAZARDOUS: 0, HazardClass.UNKNOWN: 1, HazardClass.HAZARDOUS: 2}
_key = lru_cache(maxsize=4096)(key)


class Supplement:
    def __init__(self, materials: Mapping[str, Material]) -> None:
        """`materials` is by the `lexicon.key` of each name."""
        self._materials = materials
        names = (name.split()[:MOST_WORDS] for name in materials)
        self._openings = {" ".join(words[:n]) for words in names for n in range(1, len(words))}

    def laid_over(self, phrases: list[Phrase]) -> list[Phrase]:
        result = []
        at = 0
        while at < len(phrases):
            phrase, at = self._longest(phrases, at)
            result.append(phrase)
        for earlier, later in pairwise(result):
            earlier.following, later.previous = later, earlier
        if result:
            result[-1].following = None
        return result

    def _longest(self, phrases: list[Phrase], at: int) -> tuple[Phrase, int]:
        best = phrases[at], at + 1
        for end, name in _names_from(phrases, at):
            material = self._materials.get(name) or self._materials.get(name.removesuffix("s"))
            if material and not any(_outranks(p, material) for p in phrases[at:end]):
                best = _joined(phrases[at:end], name, material), end
            if name not in self._openings:
                break
        return best


def names_in(phrases: list[Phrase]) -> set[str]:
    """All that a `Supplement` could look up in them."""
    names = {name for at in range(len(phrases)) for _, name in _names_from(phrases, at)}
    return names | {name.removesuffix("s") for name in names}


def _names_from(phrases: list[Phrase], at: int) -> Iterator[tuple[int, str]]:
    first, name = phrases[at], ""
    for end, last in enumerate(phrases[at : at + MOST_WORDS], at + 1):
        # "Oil, gas" lists two materials, whatever "oil gas" may be.
        if last.sentence != first.sentence or (last.material and last.clause != first.clause):
            break
        name = f"{name} {_key(last.typed)}".lstrip()
        yield end, name


def _outranks(phrase: Phrase, material: Material) -> bool:
    """A town's name never hides a word that is more alarming."""
    known = phrase.material
    return known is not None and ALARM[known.hazard_class] > ALARM[material.hazard_class]


def _joined(run: list[Phrase], name: str, material: Material) -> Phrase:
    is_known_word = len(run) == 1 and run[0].material and not run[0].misspelled
    return replace(
        run[0],
        typed=" ".join(phrase.typed for phrase in run),
        key=name,
        roles=run[0].roles if is_known_word else frozenset(),
        material=material,
        misspelled=False,
    )
