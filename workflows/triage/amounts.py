"""How much was released, in US gallons."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from workflows.triage.numbers import ARTICLES, count_before
from workflows.triage.points import without_locations
from workflows.triage.spelling import base_form, correction
from workflows.triage.tokens import Token, tokenize


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


_LITRE = 0.264172
_UNITS = {
    name: gallons
    for names, gallons in (
        ("gallon gallons gal gals galon galons gallns gallones galones galao galoes gl g", 1),
        ("quart quarts qt qts", 1 / 4),
        ("pint pints", 1 / 8),
        ("cup cups", 1 / 16),
        ("ounce ounces oz", 1 / 128),
        ("liter liters litre litres litro litros ltr ltrs l", _LITRE),
        ("ml", _LITRE / 1000),
        # The oil trade's barrel, and the common steel drum.
        ("barrel barrels bbl bbls barril barriles", 42),
        ("drum drums tambor tambores", 55),
    )
    for name in names.split()
}
_VESSELS = _words("barrel barrels drum drums barril barriles tambor tambores cup cups")
_PORTABLE = _words(
    "bucket buckets pail pails jug jugs can cans drum drums barrel barrels tote totes bottle "
    "bottles container containers keg kegs tub tubs pot pots carton cartons jar jars"
)
_SINGULAR = _words("gallon galon gal quart qt pint liter litre litro")
_WITHDRAWN = _words("not wasnt isnt werent no nao thought instead")
_TANKS = _words("tank tanks tanker truck capacity")
_HOLDS = _words("holds hold holding held capacity carrying")
_NOT_LOST = _words("left remain remains remaining recovered per aboard onboard")
_SLOW = _words("leak leaks leaking leaky drip drips dripping seeping weeping")


@dataclass(frozen=True)
class Amount:
    gallons: float
    words: str
    #: A container's size or a figure withdrawn, which counts only if the text gives nothing better.
    is_fallback: bool = False


def gallons_in(text: str) -> float | None:
    """A range gives its top. A number with no unit gives None: it could count drums."""
    amount = amount_in(text, tokenize(without_locations(text)))
    return amount.gallons if amount else None


def amount_in(text: str, tokens: list[Token]) -> Amount | None:
    clauses = (list(clause) for _, clause in groupby(tokens, lambda token: token.clause))
    amounts = [amount for clause in clauses for amount in _amounts(text, clause)]
    # The largest, because too low a figure could excuse a call to the state.
    return max(amounts, key=lambda amount: (not amount.is_fallback, amount.gallons), default=None)


def _amounts(text: str, tokens: list[Token]) -> Iterator[Amount]:
    words = [_respelled(token.word) for token in tokens]
    for at, unit in enumerate(words):
        if unit not in _UNITS or not (number := count_before(words, at) or _implied(words, at)):
            continue
        count, start = number
        earlier, later = words[max(0, start - 3) : start], words[at + 1 : at + 6]
        if _is_no_amount(words[start:at], unit, earlier, later):
            continue
        if later[:3] == ["and", "a", "half"]:
            count += 0.5
        head = next((word for word in later[:2] if word in _PORTABLE | _TANKS | {"of"}), "")
        is_size = head in _PORTABLE | _TANKS and not unit.endswith("s")
        if is_size:
            share = count_before(words, start)
            is_part = share is not None and share[0] < 1
            emptied = not {"emptied", "whole", "entire", "full"}.isdisjoint(earlier + later)
            if (head in _TANKS or not _SLOW.isdisjoint(earlier + later)) and not (
                is_part or emptied
            ):
                continue
            if share and (is_part or head.endswith("s")):
                count, start = count * share[0], share[1]
        typed = text[tokens[start].start : tokens[at].end]
        if gallons := round(count * _UNITS[unit], 4):
            is_held = not _HOLDS.isdisjoint(earlier[-1:])
            is_weak = is_size or is_held or unit in _VESSELS or _is_withdrawn(earlier)
            yield Amount(gallons, typed, is_weak)


def _respelled(word: str) -> str:
    if word in _UNITS or word[0] not in "glq" or base_form(word):
        return word
    meant = correction(word)
    return f"{meant}{'s' * word.endswith('s')}" if meant in _SINGULAR else word


def _implied(words: list[str], at: int) -> tuple[float, int] | None:
    """A hurried text drops the article from "a gallon of paint"."""
    is_singular = words[at] in _SINGULAR and (
        words[at] != "gal" or words[at + 1 : at + 2] == ["of"]
    )
    opens = at == 0 or words[at - 1] in ("the", "my", "our", "his", "her", "spilled", "dropped")
    return (1, at) if is_singular and opens and words[at + 1 : at + 2] != ["tank"] else None


def _was_held(earlier: list[str], later: list[str]) -> bool:
    """A pail "holding 4 gal of brine" gives an amount; a tank that "holds 275" does not."""
    return earlier[-1] in ("holding", "held") and later[:1] == ["of"] and "tank" not in earlier


def _is_withdrawn(earlier: list[str]) -> bool:
    """As in "it wasn't 30 gallons" and "thought it was 30 gallons"."""
    return earlier == ["thought", "it", "was"] or not _WITHDRAWN.isdisjoint(earlier[-1:])


def _is_no_amount(number: list[str], unit: str, earlier: list[str], later: list[str]) -> bool:
    if "$" in earlier or (not _HOLDS.isdisjoint(earlier[-2:]) and not _was_held(earlier, later)):
        return True
    if not _NOT_LOST.isdisjoint(later[:2]) or later[:2] in (["a", "minute"], ["an", "hour"]):
        return True
    # "12 G St" is an address.
    if len(unit) == 1 and (number[0] in ARTICLES or later[:1] in (["st"], ["street"])):
        return True
    # "A drum is leaking" counts drums, not what came out of them.
    return unit in _VESSELS and bool(later) and later[0] not in ("of", "de", "spilled", "lost")
