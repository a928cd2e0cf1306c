"""How much was released, in US gallons."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from workflows.triage.coordinates import without_locations
from workflows.triage.numbers import ARTICLES, count_before, number_before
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
    "bottles container containers keg kegs tub tubs pot pots carton cartons jar jars "
    "latas bidones baldes cubetas tambores barriles"
)
_SINGULAR = _words("gallon galon gal quart qt pint liter litre litro")
_DENIALS = _words("not wasnt isnt werent nao")
_CORRECTING = _words("meant mean sorry actually correction oops typo its was only")
_GATHERED = _words(
    "pumped put collected caught shoveled shovelled scooped vacuumed swept transferred placed "
    "recovered stored packed filled used"
)
_TANKS = _words("tank tanks tanker truck capacity ust usts ast asts cart carts toter bin trash")
_HOLDS = _words("holds hold holding held capacity carrying")
_NOT_LOST = _words("left remain remains remaining recovered per aboard onboard")
_SLOW = _words("leak leaks leaking leaky drip drips dripping seeping weeping")


@dataclass(frozen=True)
class Amount:
    gallons: float
    words: str
    #: A container's size or a figure withdrawn, which counts only if the text gives nothing better.
    is_fallback: bool = False
    has_unit: bool = True


def gallons_in(text: str) -> float | None:
    """A range gives its top. A bare number gives None: it could count drums."""
    amount = amount_in(text, tokenize(without_locations(text)))
    return amount.gallons if amount else None


def amount_in(text: str, tokens: list[Token]) -> Amount | None:
    sentences = [list(sentence) for _, sentence in groupby(tokens, lambda token: token.sentence)]
    amounts = [amount for sentence in sentences for amount in _amounts(text, sentence)]
    amounts = amounts or [each for sentence in sentences for each in _corrections(text, sentence)]
    # The largest, because too low a figure could excuse a call to the state.
    return max(amounts, key=lambda amount: (not amount.is_fallback, amount.gallons), default=None)


def _amounts(text: str, tokens: list[Token]) -> Iterator[Amount]:
    sentence = [_respelled(token.word) for token in tokens]
    offset = 0
    for _, clause in groupby(tokens, lambda token: token.clause):
        words = sentence[offset : offset + len(list(clause))]
        for at, unit in enumerate(words):
            if unit in _UNITS and (found := _quantity(words, at)):
                count, start, is_fallback = found
                times, first = _times(sentence, offset + start, offset + at)
                typed = text[tokens[first].start : tokens[offset + at].end]
                if gallons := round(times * count * _UNITS[unit], 4):
                    yield Amount(gallons, typed, is_fallback and times == 1)
        offset += len(words)


def _quantity(words: list[str], at: int) -> tuple[float, int, bool] | None:
    """How many of the unit at `at` were lost, where that count begins, and whether it is weak."""
    unit = words[at]
    if not (number := count_before(words, at) or _implied(words, at)):
        return None
    count, start = number
    earlier, later = words[max(0, start - 3) : start], words[at + 1 : at + 6]
    if _is_no_amount(words[start:at], unit, earlier, later):
        return None
    if later[:3] == ["and", "a", "half"]:
        count += 0.5
    head = next((word for word in later[:2] if word in _PORTABLE | _TANKS | {"of"}), "")
    is_size = head in _PORTABLE | _TANKS and (not unit.endswith("s") or head == later[0])
    if (is_size or unit in _VESSELS) and _was_gathered_into(words[max(0, start - 7) : start]):
        return None
    if is_size:
        share = count_before(words, start)
        is_part = share is not None and share[0] < 1
        is_emptied = not {"emptied", "whole", "entire", "full"}.isdisjoint(earlier + later)
        keeps_some = head in _TANKS or not _SLOW.isdisjoint(earlier + later)
        if keeps_some and not (is_part or is_emptied):
            return None
        if share and (is_part or head.endswith("s")):
            count, start = count * share[0], share[1]
    is_held = not _HOLDS.isdisjoint(earlier[-1:])
    return count, start, is_size or is_held or unit in _VESSELS or _is_withdrawn(earlier)


def _times(words: list[str], start: int, unit: int) -> tuple[float, int]:
    """As in "3 x 5 gal", "5 gal x 3" and "3 cans, 5 gal each", and where the whole begins."""
    later = words[unit + 1 : unit + 4]
    if words[start - 1 : start] == ["x"] and (count := number_before(words, start - 1)):
        return count
    if "x" in later[:-1] and (count := number_before([later[later.index("x") + 1]], 1)):
        return count[0], start
    is_each = not {"each", "apiece", "ea", "cada"}.isdisjoint(later)
    for at in range(start - 1, max(0, start - (8 if is_each else 3)), -1):
        is_several = words[at] in _PORTABLE and words[at].endswith("s")
        if is_several and (is_each or words[at + 1] in ("de", "of")):
            return count_before(words, at) or (1, start)
    return 1, start


def _corrections(text: str, tokens: list[Token]) -> Iterator[Amount]:
    """As in "meant 20 not 200" and "20, not 200 gallons"."""
    words = [token.word for token in tokens]
    for at, (word, denied) in enumerate(pairwise(words)):
        if word not in _DENIALS or not denied[0].isdigit():
            continue
        rest, meant = words[at + 2 : at + 4], number_before(words, at)
        unit = next((each for each in rest[:1] if each in _UNITS), "")
        # Any other word after the figure shows that it was a house's number, or a count.
        is_bare = not set(rest) - {"sorry"} and not _CORRECTING.isdisjoint(words[:8])
        if meant and meant[0] and (unit or is_bare):
            typed = text[tokens[meant[1]].start : tokens[at - 1].end]
            yield Amount(round(meant[0] * _UNITS.get(unit, 1), 4), typed, has_unit=False)


def _was_gathered_into(earlier: list[str]) -> bool:
    """As in "pumped into a 55 gallon drum", which says nothing of how much was lost."""
    near = earlier[-3:]
    is_inside = not {"into", "in", "to"}.isdisjoint(near) and not _GATHERED.isdisjoint(earlier)
    return is_inside or "into" in near[-2:] or not {"filled", "used"}.isdisjoint(near[-2:])


def _respelled(word: str) -> str:
    if word in _UNITS or word[0] not in "glq" or base_form(word):
        return word
    meant = correction(word)
    return f"{meant}{'s' * word.endswith('s')}" if meant in _SINGULAR else word


def _implied(words: list[str], at: int) -> tuple[float, int] | None:
    """A hurried text drops the article from "a gallon of paint"."""
    following = words[at + 1 : at + 2]
    is_singular = words[at] in _SINGULAR and (words[at] != "gal" or following == ["of"])
    opens = at == 0 or words[at - 1] in ("the", "my", "our", "his", "her", "spilled", "dropped")
    return (1, at) if is_singular and opens and following != ["tank"] else None


def _was_held(earlier: list[str], later: list[str]) -> bool:
    """A pail "holding 4 gal of brine" gives an amount; a tank that "holds 275" does not."""
    return earlier[-1] in ("holding", "held") and later[:1] == ["of"] and "tank" not in earlier


def _is_withdrawn(earlier: list[str]) -> bool:
    """As in "thought it was 30 gallons"."""
    return earlier == ["thought", "it", "was"] or earlier[-1:] in (["thought"], ["no"])


def _is_no_amount(number: list[str], unit: str, earlier: list[str], later: list[str]) -> bool:
    if not _DENIALS.isdisjoint(earlier[-1:]) or earlier[-2:] == ["instead", "of"]:
        return True
    if "$" in earlier or (not _HOLDS.isdisjoint(earlier[-2:]) and not _was_held(earlier, later)):
        return True
    if not _NOT_LOST.isdisjoint(later[:2]) or later[:2] in (["a", "minute"], ["an", "hour"]):
        return True
    # "12 G St" is an address.
    if len(unit) == 1 and (number[0] in ARTICLES or later[:1] in (["st"], ["street"])):
        return True
    # "A drum is leaking" counts drums, not what came out of them.
    return unit in _VESSELS and bool(later) and later[0] not in ("of", "de", "spilled", "lost")
