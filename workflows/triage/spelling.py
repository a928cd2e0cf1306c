"""From a word as typed to a word of the lexicon: endings, and slips of the thumb."""

import re
from functools import cache, lru_cache
from itertools import pairwise

from rapidfuzz.distance import OSA

from workflows.triage.lexicon import LexiconEntry, Role, infinitives, lexicon
from workflows.triage.reading import HazardClass

_LONGEST_WORD = 24
_REMEMBERED = 4096
_VOWELS = frozenset("aeiouy")
# "drippin" and "lobstah" are spelled as they are said here.
_SPOKEN = (("in", "ing"), ("ah", "er"), ("ahs", "er"))
_ENDINGS: tuple[tuple[str, str], ...]
_ENDINGS = (("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e"), ("ly", ""))
_ENDINGS += (("ily", "y"), ("est", ""), ("est", "e"), ("ness", ""), ("ful", ""), ("ish", ""))
_ENDINGS += (("less", ""), ("able", ""), ("able", "e"), ("ment", ""), ("ward", ""), ("wards", ""))
_STRETCH = re.compile(r"(.)\1{2,}")
_KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm"
_SOUNDS = [
    (re.compile(spelling), sound)
    for spelling, sound in (
        ("wh", "w"),
        ("t?ch", "sh"),
        ("c(?=[eiy])|z", "s"),
        ("ck?|q", "k"),
        ("e$", ""),
        ("(?<=[aeiou])[aeiouy]", ""),
        ("(?<=.{3})[aeiouy]", "a"),
        ("y", "i"),
    )
]
_CONJUGATIONS = (
    (("ar",), "o a as e es an am en em amos aron aram ou ei aste aba aban ava avam"),
    (("ar",), "ando ado ada ados adas ara aria arse arlo arla andose"),
    (("er", "ir"), "o e es en em a i io eu iu emos imos ieron eram iram ia ian iam"),
    (("er", "ir"), "iendo endo indo ido ida idos idas erse irse erlo irlo iendose"),
)
_VERB_ENDINGS = [(e, kinds) for kinds, endings in _CONJUGATIONS for e in endings.split()]


@lru_cache(maxsize=_REMEMBERED)
def base_form(word: str) -> str | None:
    """The lexicon's form of a correctly spelled word."""
    known = lexicon()
    if word in known:
        return word
    for ending, stem_ending in (("s", ""), ("es", ""), ("ies", "y")):
        stem = word.removesuffix(ending) + stem_ending
        if word.endswith(ending) and len(stem) > 2 and stem in known:
            return stem
    for ending, stem_ending in _ENDINGS:
        if word.endswith(ending) and len(word) > len(ending) + 2:
            stem = word.removesuffix(ending) + stem_ending
            for form in (stem, stem[:-1]) if stem[-1] == stem[-2] else (stem,):
                # "painted" and "sanded" name no material.
                if form in known and not known[form].material:
                    return form
    return _infinitive(word) or _unprefixed(word)


def _unprefixed(word: str) -> str | None:
    """A word like "redone" is as ordinary as its stem."""
    for prefix in ("re", "un", "over", "mis"):
        stem = word.removeprefix(prefix)
        is_inflected = stem.endswith(("ed", "ing", "done", "en"))
        if stem != word and 3 < len(stem) < _LONGEST_WORD and is_inflected:
            base = base_form(stem)
            if base and lexicon()[base] == LexiconEntry(frozenset({Role.ORDINARY})):
                return base
    return None


def _infinitive(word: str) -> str | None:
    for ending, kinds in _VERB_ENDINGS:
        if word.endswith(ending) and len(word) > 3:
            for kind in kinds:
                if (verb := word.removesuffix(ending) + kind) in infinitives():
                    return verb
    return None


@lru_cache(maxsize=_REMEMBERED)
def correction(word: str) -> str | None:
    """The word probably meant. Of several, the most alarming."""
    if not 3 <= len(word) <= _LONGEST_WORD or not word.isalpha():
        return None
    # "Silted" names no material, but it is no slip for "spilled".
    if word.endswith("ed") and (stem := lexicon().get(word[:-2])) and stem.material:
        return None
    for shortened in (_STRETCH.sub(r"\1\1", word), _STRETCH.sub(r"\1", word)):
        if shortened != word and (base := base_form(shortened)) and _may_guess(base):
            return base
    for i, (a, b) in enumerate(pairwise(word[1:]), 1):
        swapped = word[:i] + b + a + word[i + 2 :]
        if swapped in lexicon() and Role.DRAIN in lexicon()[swapped].roles:
            return swapped
    for spoken, written in _SPOKEN:
        if word.endswith(spoken) and (base := base_form(word.removesuffix(spoken) + written)):
            return base
    for written in ("er", "ar", "or") if "ah" in word else ():
        if base := base_form(word.replace("ah", written)):
            return base
    is_clipped = word[-1] == "d" and word[-2] not in _VOWELS
    if is_clipped and (base := base_form(f"{word[:-1]}ed")) and _may_guess(base):
        return base
    # A doubled letter typed once is the commonest slip of all: "gras" is grass, not "grasa".
    doubled = (word[: i + 1] + word[i:] for i in range(1, len(word)))
    if meant := [base for form in doubled if (base := base_form(form)) and _may_guess(base)]:
        return min(meant, key=_alarm)
    index = _by_deletion()
    near = {pair for form in (word, *_deletions(word)) for pair in index.get(form, ())}
    meant = [base for form, base in near if _could_mean(word, form, base)]
    if not meant and len(word) > 5 and word.endswith("s") and word[-2] != "s":
        return correction(word[:-1])
    return min(meant, key=lambda base: (_alarm(base), base), default=None)


def _alarm(base: str) -> int:
    entry = _vocabulary()[base]
    if entry.material and entry.material.hazard_class.is_urgent:
        return 0 if entry.material.hazard_class is HazardClass.HAZARDOUS else 1
    if entry.roles & {Role.SPILL, Role.LEAK, Role.POUR, Role.WARNING, Role.SMELL}:
        return 1
    if entry.material:
        return 3
    return 4 if Role.ORDINARY in entry.roles else 2


def _may_guess(base: str) -> bool:
    """A guessed "not" or "coupon" could wave a hazard away, and jargon is typed with care."""
    return _vocabulary()[base].roles.isdisjoint({Role.NEGATOR, Role.ERRAND, Role.TRADE})


def _could_mean(word: str, form: str, base: str) -> bool:
    if word[0] != form[0] or not _may_guess(base):
        return False
    if _alarm(base) <= 1 and len(word) >= (6 if _vocabulary()[base].material else 7):
        has_room = len(word) >= 8 or _sound(word) == _sound(form)
        return OSA.distance(word, form) <= (2 if has_room else 1)
    # A guess that reassures is held to the commonest slips, lest a strange chemical pass for food.
    is_near = OSA.distance(word, form) <= (2 if len(word) >= 8 else 1)
    if is_near and (len(word) > 4 or word[:3] == form[:3]) and _sound(word) == _sound(form):
        return True
    if len(word) == len(form) >= 5 and _is_next_key(word, form):
        return True
    if len(word) == len(form) - 1:
        is_singular = form == f"{word}s"
        return (len(word) > 3 and not is_singular) or (
            _alarm(base) in (2, 4) and set(form) - set(word) <= _VOWELS
        )
    if len(word) == len(form) + 1:
        return any(word == form[: i + 1] + form[i:] for i in range(len(form)))
    changed = {letter for a, b in zip(word, form, strict=True) if a != b for letter in (a, b)}
    swapped = sorted(word) == sorted(form)
    return OSA.distance(word, form) == 1 and (swapped or (len(word) > 4 and changed <= _VOWELS))


def _is_next_key(word: str, form: str) -> bool:
    """Whether the thumb only hit the key beside the right one."""
    slips = [a + b for a, b in zip(word, form, strict=True) if a != b]
    return len(slips) == 1 and (slips[0] in _KEYBOARD or slips[0][::-1] in _KEYBOARD)


def _sound(word: str) -> str:
    """Alike for spellings that are said alike: "sause" and "sauce", "whent" and "went"."""
    for spelling, sound in _SOUNDS:
        word = spelling.sub(sound, word)
    return word


def _deletions(word: str) -> set[str]:
    return {word[:i] + word[i + 1 :] for i in range(len(word))}


@cache
def _vocabulary() -> dict[str, LexiconEntry]:
    """The lexicon, and long words that it has only within a hazard's name, like "transmission"."""
    parts = {
        word: LexiconEntry(material=entry.material)
        for phrase, entry in lexicon().items()
        if entry.material and entry.material.hazard_class is HazardClass.HAZARDOUS
        for word in phrase.split()
        if len(word) >= 8 and base_form(word) is None
    }
    return parts | lexicon()


@cache
def _by_deletion() -> dict[str, tuple[tuple[str, str], ...]]:
    """Words a slip apart share a deletion, so a larger lexicon takes no longer to search."""
    index: dict[str, tuple[tuple[str, str], ...]] = {}
    for base, entry in _vocabulary().items():
        if not base.isalpha() or len(base) < 3:
            continue
        forms = [base]
        if entry.roles & {Role.RELEASE, Role.MISHAP, Role.SMELL}:
            forms += [base.removesuffix("e") + ending for ending in ("ed", "ing")]
        if Role.MEASURE in entry.roles or entry.material:
            forms.append(f"{base}s")
        for form in forms:
            # Most deletions lead to one word, and sharing this halves the index's memory.
            own = ((form, base),)
            for deletion in (form, *_deletions(form)):
                index[deletion] = index.get(deletion, ()) + own
    return index
