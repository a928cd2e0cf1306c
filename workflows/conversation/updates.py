"""What later words say of a spill that is on record: the same for a text, a page or a form."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from workflows.common.text import visible
from workflows.conversation import cues
from workflows.releases.duties import is_raised
from workflows.triage import HazardClass, Reading, gallons_in, pounds_in
from workflows.triage.catalogue import Material

#: A first figure under this, in gallons or pounds, is no worse than anyone had assumed.
_SMALL = 10
_TERSE_WORDS = 2
#: Names that people use for any oil or fuel.
_LOOSE_NAMES = frozenset({"oil", "fuel", "sheen"})
_FIGURE = r"\d+(?:,\d{3})*(?:\.\d+)?"
_DENIAL = cues.phrases(r"(?:not|wasn'?t|isn'?t|instead of|rather than) ([^,.;!]{1,40})")
_DENIED_FIGURE = cues.phrases(rf"(?:not|wasn'?t|isn'?t|instead of|rather than) ({_FIGURE})")
#: "Eran 25, no 15". Without its verb, "no" may be "number", or Portuguese for "at the".
_NO_FOR_NOT = re.compile(
    rf"(\b(?:era[mn]?|son|s[aã]o|fueron|foram|es) (?:el )?{_FIGURE}(?: \w+)?,? (?:[ye] )?)"
    r"n(?:o|[aã]o) (?:el )?(?=\d)",
    re.IGNORECASE,
)
_ON_TOP = cues.phrases(rf"another {_FIGURE}|{_FIGURE}(?: gal\w*| pounds| lbs?)? more|additional")
_FILLER = cues.phrases(
    r"it|its|it's|is|was|the|a|of|at|on|in|by|near|behind|outside|off|address|location|place|sorry"
    r"|about|around|maybe|roughly|only|just|now|total|i think|here|and|https?://\S+"
)
_UNITS = cues.phrases(r"gal\w*|lit(?:er|re)s?|l|pounds?|lbs?|quarts?|qts?|drums?|barrels?")
_STREET_KINDS = cues.phrases(r"st|street|rd|road|ave|avenue|ln|lane")


class Weight(StrEnum):
    """How loudly later words are passed on to those who were told."""

    #: By e-mail alone.
    ASIDE = "aside"
    #: By text too, while the report is fresh.
    NEWS = "news"
    #: By text at any age. If the alert is over, everyone is paged again.
    WORSE = "worse"


@dataclass(frozen=True)
class Reader:
    """Triage, with the town's list of materials."""

    #: Takes the text and `is_report`.
    triage: Callable[..., Reading]
    materials: Mapping[str, Material]

    def __call__(self, text: str) -> Reading:
        """Reads words as those of someone who is already telling us of a spill."""
        reading, is_terse = self.triage(text), len(text.split()) <= _TERSE_WORDS
        if is_terse and reading.is_unreadable:
            # A name, a place or a typo.
            return replace(reading, hazard_class=HazardClass.NONE, names_unrecognised=False)
        if reading.hazard_class is HazardClass.NONE and (
            is_terse or cues.adds(text) or cues.corrects(text)
        ):
            # "Mud", or "paint in it too", would report nothing on its own.
            as_report = self.triage(text, is_report=True)
            return as_report if as_report.materials else reading
        return reading

    def class_of(self, name: str) -> HazardClass:
        return self.materials[name].hazard_class if name in self.materials else HazardClass.UNKNOWN

    def is_oil(self, name: str) -> bool:
        return name in self.materials and bool(self.materials[name].oil)

    def hazards(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in names if self.class_of(name).is_urgent)


@dataclass(frozen=True, kw_only=True)
class Spill:
    """The current value of each fact."""

    hazard_class: HazardClass = HazardClass.UNKNOWN
    materials: tuple[str, ...] = ()
    #: In words. `gallons` and `pounds` are read from them.
    amount: str = ""
    gallons: float | None = None
    pounds: float | None = None
    location: str = ""
    reached_water: bool | None = None

    def with_amount(self, words: str) -> "Spill":
        return replace(self, amount=words, gallons=gallons_in(words), pounds=pounds_in(words))


def how_much(amount: str, gallons: float | None, pounds: float | None) -> str:
    """The reporter's words for the amount, unless the figure on record is another."""
    if not (gallons or pounds) or (gallons_in(amount), pounds_in(amount)) == (gallons, pounds):
        return amount
    return _in_words(gallons, "gallons") if gallons else _in_words(pounds or 0, "pounds")


def after(text: str, spill: Spill, read: Reader) -> Spill:
    """The facts once these words are taken in. They can raise the class, and never lower it."""
    whole, text = read(text), cues.without_handling(visible(text)).strip()
    text = _NO_FOR_NOT.sub(r"\1not ", text)
    reading = read(text)
    # Until a hazard is on record, "used bleach on it" may be the first that we hear of one.
    named = reading if _is_identified(spill, read) else whole
    if amount := _amount(text, reading, spill):
        spill = spill.with_amount(amount)
    may_deny = spill.reached_water is None or cues.corrects(text)
    is_denied = whole.reached_water is False and may_deny and cues.denies(text)
    return replace(
        spill,
        hazard_class=_class(text, named, spill, read),
        materials=_materials(text, named, spill, read),
        location=_place(text, reading, spill, read) or spill.location,
        reached_water=False if is_denied else whole.reached_water or spill.reached_water,
    )


def retold(account: str, earlier: list[str], spill: Spill, read: Reader) -> Spill:
    """The facts after the whole story is told over. `earlier` ends with the one edited.

    What an earlier telling said counts for nothing here, since it may have been corrected.
    """
    new, olds = read(account), [read(each) for each in earlier]

    def is_fresh(fact: str) -> bool:
        return getattr(new, fact) not in (None, *(getattr(old, fact) for old in olds))

    for fact in ("gallons", "pounds"):
        figure, is_edit = getattr(new, fact), getattr(olds[-1], fact)
        if is_fresh(fact) and (is_edit or figure > (getattr(spill, fact) or 0)):
            spill = spill.with_amount(_in_words(figure, fact))
    if is_fresh("reached_water"):
        spill = replace(spill, reached_water=new.reached_water)
    told = {name for old in olds for name in old.materials}
    if added := [name for name in new.materials if name not in told]:
        gone = set(olds[-1].materials) - set(new.materials)
        kept = (name for name in spill.materials if name not in gone)
        spill = replace(spill, materials=tuple(dict.fromkeys([*added, *kept])))
    doubts = ("names_unrecognised", "has_warning", "is_danger")
    is_named = read.hazards(added) or any(is_fresh(each) and getattr(new, each) for each in doubts)
    if is_named and is_raised(spill.hazard_class, new.hazard_class):
        spill = replace(spill, hazard_class=new.hazard_class)
    return spill


def weigh(text: str, old: Spill, new: Spill, read: Reader) -> Weight:
    reading = read(text)
    if _is_worse(old, new, read) or cues.is_ongoing(text) or reading.is_danger:
        return Weight.WORSE
    is_news = new != old or tells_of_release(text, read) or cues.calls_off(text)
    return Weight.NEWS if is_news else Weight.ASIDE


def tells_of_release(text: str, read: Reader) -> bool:
    is_named = read(cues.without_handling(text)).hazard_class is not HazardClass.NONE
    return is_named and not cues.is_all_clear(text)


def _is_worse(old: Spill, new: Spill, read: Reader) -> bool:
    """A higher class, a new hazard, a larger amount, or water reached."""
    return (
        is_raised(old.hazard_class, new.hazard_class)
        or bool(_other_hazards(new.materials, old, read))
        or _has_grown(old.gallons, new.gallons)
        or _has_grown(old.pounds, new.pounds)
        or bool(new.reached_water and not old.reached_water)
    )


def is_another(text: str, spill: Spill, read: Reader, *, is_stale: bool, is_answer: bool) -> bool:
    """Whether a text with a sign of a release tells of a different one.

    `is_stale`: hours have passed, so it takes a reason to join the old report.
    `is_answer`: we asked what was done, and the answer may well name a cleaner.
    """
    reading = read(text if is_stale else cues.without_handling(text))
    corrects = cues.corrects(text) or bool(_denied(text, spill, read))
    is_away = is_elsewhere(reading.place or "", spill, read)
    is_other = _is_identified(spill, read) and not is_among(reading, spill, read)
    if cues.says_another(text):
        return True
    if is_stale:
        is_known = cues.looks_back(text) or is_only_amount(text)
        return is_away or not (corrects or (is_known and not is_other))
    if corrects and not cues.adds(text):
        return False
    if is_away:
        is_account = is_answer and (cues.is_all_clear(text) or cues.speaks_of_prevention(text))
        return not is_account and (is_other or not cues.moves(text))
    return is_other and not (is_answer or cues.adds(text) or cues.is_all_clear(text))


def is_among(reading: Reading, spill: Spill, read: Reader) -> bool:
    """It names no hazard, or one that is on record."""
    named = read.hazards(reading.materials)
    is_narrowed = _LOOSE_NAMES & set(spill.materials) and any(map(read.is_oil, named))
    return not named or bool(is_narrowed) or _other_hazards(named, spill, read) != named


def is_elsewhere(place: str, spill: Spill, read: Reader) -> bool:
    """Another street, or another number."""
    if not (place and _has_place(spill, read)):
        return False
    new, old = (set(re.findall(r"\d+", each)) for each in (place, spill.location))
    is_other_number = bool(new and old and not new & old)
    return is_other_number or not _names_in(place) & _names_in(spill.location)


def denies_a_figure(text: str) -> bool:
    return bool(_DENIED_FIGURE.search(text) or _NO_FOR_NOT.search(text))


def is_only_amount(text: str) -> bool:
    rest = _UNITS.sub(" ", re.sub(_FIGURE, " ", _FILLER.sub(" ", visible(text))))
    return bool(gallons_in(text) or pounds_in(text)) and not re.search(r"\w", rest)


def _amount(text: str, reading: Reading, spill: Spill) -> str:
    """A larger figure always counts. A smaller one may be what was mopped up, so it needs a cue."""
    gallons, pounds = reading.gallons, reading.pounds
    old = spill.gallons or spill.pounds
    denied = _DENIED_FIGURE.search(text)
    denies_old = denied is not None and _figures(denied[1]) == [old]
    if not (gallons or pounds) or (denied and not _UNITS.search(re.sub(r"\d", " ", text))):
        # "Meant 20 not 200" has no unit.
        figures = _figures(_DENIED_FIGURE.sub(" ", text))
        is_meant = denies_old or (cues.corrects(text) and not denied and len(text.split()) <= 4)
        if not (old and is_meant and len(figures) == 1 and not reading.place):
            return ""
        return _in_words(figures[0], "gallons" if spill.gallons else "pounds")
    new, old = (gallons, spill.gallons) if gallons else (pounds, spill.pounds)
    assert new
    if old and _ON_TOP.search(text):
        new += old
    is_meant = denies_old or cues.corrects(text) or is_only_amount(text)
    is_meant = is_meant or bool(re.search(r"\b(?:only|just)\b", text, re.IGNORECASE))
    if new == old or (old and new < old and not is_meant):
        return ""
    return _in_words(new, "gallons" if gallons else "pounds")


def _materials(text: str, reading: Reading, spill: Spill, read: Reader) -> tuple[str, ...]:
    """A hazard leaves the record only if it is denied by name, or corrected to another hazard."""
    gone = _denied(text, spill, read)
    named = [name for name in reading.materials if name not in gone]
    new_hazards = _other_hazards(named, spill, read)
    if new_hazards and cues.corrects(text) and not cues.adds(text):
        gone = set(spill.materials) - set(named)
    if gone and named:
        return tuple(dict.fromkeys([*named, *(m for m in spill.materials if m not in gone)]))
    is_harmless = not read.hazards((*spill.materials, *named))
    if named and is_harmless and cues.corrects(text) and not cues.adds(text):
        return tuple(named)
    return (*new_hazards, *spill.materials) or (() if cues.is_all_clear(text) else tuple(named))


def _denied(text: str, spill: Spill, read: Reader) -> set[str]:
    """The materials on record that are denied by name."""
    spans = (" ".join(found[1].split()[:2]) for found in _DENIAL.finditer(visible(text)))
    return {
        name
        for span in spans
        if not _FILLER.match(span) and not re.match(r"(?:only|all|much|sure)\b", span, re.I)
        for name in read(f"spilled {span}").materials
        if name in spill.materials
    }


def _class(text: str, reading: Reading, spill: Spill, read: Reader) -> HazardClass:
    found = reading.hazard_class
    if reading.is_danger and not (found.is_urgent or spill.hazard_class.is_urgent):
        return HazardClass.UNKNOWN
    if found is HazardClass.HAZARDOUS:
        # Staff may have lowered the class with that very material before them.
        is_named = set(read.hazards(reading.materials)) - set(spill.materials)
        is_shown = bool(is_named) or not cues.is_all_clear(text)
    elif found is HazardClass.UNKNOWN and not cues.is_all_clear(text):
        # "Dead fish" is a new doubt beside mud. "About 5 gallons" is unknown only on its own.
        together = read(f"{spill.materials[0]} spilled. {text}") if spill.materials else None
        is_doubt = reading.names_unrecognised or reading.is_danger
        is_shown = is_doubt or bool(together and together.hazard_class.is_urgent)
    else:
        is_shown = False
    return found if is_shown and is_raised(spill.hazard_class, found) else spill.hazard_class


def _place(text: str, reading: Reading, spill: Spill, read: Reader) -> str:
    """An address alone, or a correction, moves the spill. "It is now down Broadway" does not."""
    number = re.match(r"\d+", spill.location)
    denied = _DENIED_FIGURE.search(text)
    if number and denied and denied[1] == number[0] and not reading.place:
        figures = re.findall(r"\d+", _DENIED_FIGURE.sub(" ", text))
        return figures[0] + spill.location[number.end() :] if len(figures) == 1 else ""
    place = (read(_DENIAL.sub(" ", text)).place if _DENIAL.search(text) else reading.place) or ""
    if not (place and _has_place(spill, read)):
        return place
    is_alone = not re.search(r"\w", _FILLER.sub(" ", _DENIAL.sub(" ", text).replace(place, " ")))
    is_meant = is_alone or (cues.corrects(text) and not cues.adds(text))
    is_vaguer = bool(number) and not re.search(r"\d", place)
    # "By the church" adds to "12 Main St", unless they say that it was wrong.
    is_better = not is_vaguer or (cues.corrects(text) and is_elsewhere(place, spill, read))
    return place if is_meant and is_better else ""


def _has_place(spill: Spill, read: Reader) -> bool:
    """Whatever answered "Where?" is kept as the place, but only until a real one comes."""
    words = spill.location
    return bool(words and (read(words).place or read(f"at {words}").place))


def _other_hazards(names: Iterable[str], spill: Spill, read: Reader) -> tuple[str, ...]:
    """Beside diesel, "the oil" or "the stuff" is no second hazard."""
    new = tuple(name for name in read.hazards(names) if name not in spill.materials)
    if not _is_identified(spill, read):
        return new
    named = (name for name in new if read.class_of(name) is HazardClass.HAZARDOUS)
    loose = _LOOSE_NAMES if any(map(read.is_oil, spill.materials)) else ()
    return tuple(name for name in named if name not in loose)


def _is_identified(spill: Spill, read: Reader) -> bool:
    return HazardClass.HAZARDOUS in map(read.class_of, spill.materials)


def _has_grown(old: float | None, new: float | None) -> bool:
    return bool(new and (new > old if old else new >= _SMALL))


def _figures(text: str) -> list[float]:
    found = (float(each.replace(",", "")) for each in re.findall(_FIGURE, text))
    return [figure for figure in found if 0 < figure < 1e9]


def _in_words(figure: float, units: str) -> str:
    digits = f"{figure:,.{1 if figure >= 10 else 2 if figure >= 1 else 4}f}".rstrip("0").rstrip(".")
    return f"{digits} {units.removesuffix('s') if digits == '1' else units}"


def _names_in(place: str) -> set[str]:
    return set(re.findall(r"[^\W\d]+", _STREET_KINDS.sub(" ", _FILLER.sub(" ", place.lower()))))


def beneath(now: Spill, told: Spill, newer: frozenset[str]) -> Spill:
    """What earlier words leave of the facts, when those named in `newer` were given after them."""
    if newer & {"amount", "gallons", "pounds"}:
        told = replace(told, amount=now.amount, gallons=now.gallons, pounds=now.pounds)
    if "materials" in newer:
        told = replace(told, materials=tuple(dict.fromkeys((*now.materials, *told.materials))))
    return replace(told, **{x: getattr(now, x) for x in newer & {"location", "reached_water"}})
