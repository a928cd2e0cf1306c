"""How much of a solid was released, in pounds."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from workflows.triage.numbers import count_before
from workflows.triage.tokens import Token, tokenize

_KILOGRAM = 2.20462
_UNITS = {
    name: pounds
    for names, pounds in (
        ("pound pounds lb lbs libra libras", 1),
        ("kg kgs kilo kilos kilogram kilograms kilogramos quilo quilos", _KILOGRAM),
        ("gram grams gramos gramas", _KILOGRAM / 1000),
        ("ton tons", 2000),
        ("tonne tonnes tonelada toneladas", 1000 * _KILOGRAM),
    )
    for name in names.split()
}
_PACKS = frozenset(
    {"bag", "sack", "box", "bucket", "pail", "tub", "drum", "tote", "bale", "crate", "case"}
    | {"block", "pallet", "cylinder", "tank", "boxe", "saco", "bolsa", "caja", "caixa"}
)
# A "one ton dump" and a "10 ton roller" are rated, not spilled.
_RATED = frozenset(
    {"truck", "dump", "pickup", "trailer", "crane", "roller", "excavator", "jack", "boat", "van"}
    | {"left", "remaining", "recovered", "per", "pressure", "psi"}
)


@dataclass(frozen=True)
class WeightFound:
    pounds: float
    words: str


def pounds_in(text: str) -> float | None:
    """A range gives its top, and bags of a stated weight are multiplied out."""
    weight = weight_in(text, tokenize(text))
    return weight.pounds if weight else None


def weight_in(text: str, tokens: list[Token]) -> WeightFound | None:
    sentences = (list(sentence) for _, sentence in groupby(tokens, lambda token: token.sentence))
    weights = (weight for sentence in sentences for weight in _weights(text, sentence))
    return max(weights, key=lambda weight: weight.pounds, default=None)


def _weights(text: str, tokens: list[Token]) -> Iterator[WeightFound]:
    words = [token.word for token in tokens]
    for at, unit in enumerate(words):
        if unit not in _UNITS or not (number := count_before(words, at)):
            continue
        count, start = number
        later = words[at + 1 : at + 4]
        # "A ton of mud" only means a lot.
        if (later and later[0] in _RATED) or words[start : at + 1] == ["a", "ton"]:
            continue
        if later == ["and", "a", "half"]:
            count += 0.5
        packs, start = _packs(words, start, later)
        if pounds := round(packs * count * _UNITS[unit], 4):
            yield WeightFound(pounds, text[tokens[start].start : tokens[at].end])


def _packs(words: list[str], start: int, later: list[str]) -> tuple[float, int]:
    """How many there were of the weight that begins at `start`, and where that count begins."""
    if later and later[0].removesuffix("s") in _PACKS:
        share = count_before(words, start - (words[start - 1 : start] == ["x"]))
        if share and (share[0] < 1 or later[0].endswith("s")):
            return share
    # "Six bags of lime, 50 lb each" and "3 sacos de 25 kg".
    is_each = not {"each", "apiece", "ea", "cada"}.isdisjoint(later[:2])
    for at in range(start - 1, max(0, start - (8 if is_each else 3)), -1):
        is_pack = words[at].endswith("s") and words[at][:-1] in _PACKS
        if is_pack and (is_each or words[at + 1] in ("de", "of", "at")):
            return count_before(words, at) or (1, start)
    return 1, start
