"""What is surely known of a release's materials. A guess may page Fire, but sets no distance."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from workflows.common.text import visible, without_accents
from workflows.releases.guidebook.book import book
from workflows.triage import HazardClass, Reading
from workflows.triage.catalogue import Material, catalogue
from workflows.triage.lexicon import key, lexicon

Doubt = Literal["", "unnamed", "spelling", "loose_word", "hedged", "no_entry", "no_such_number"]

#: Triage takes each for the likeliest material, though others with other distances go by it too.
_LOOSE_WORDS = frozenset(
    {
        *("gas", "gassy", "gas cylinder", "cilindro de gas", "bottled gas", "botijao", "go juice"),
        *("battery", "batteries", "bateria", "electrolyte", "lithium", "refrigerant", "anhydrous"),
        *("mercaptan", "sewer gas", "sour gas", "thermometer", "vermiculite", "hypo", "fluoride"),
        *("hypochlorite", "hipoclorito", "liquid chlorine", "peroxide", "peroxido", "crude", "hcl"),
        *("premix", "mixed gas", "red dye", "red dyed", "offroad", "road fuel", "octane", "nafta"),
        *("#2", "number 2", "number two", "hi test", "high test", "permanganate", "bisulfite"),
    }
)
#: The catalogue lists these slips among its names.
_SLIPS = frozenset({"deisel", "desel", "deezel", "disel", "disiel", "diesal", "naptha"})
#: Beside a named oil, these are other words for it.
_ANY_OIL = frozenset({"oil", "fuel", "sheen"})
#: What triage calls "some chemical".
_ANY_HAZARD = "hazardous material"
_HEDGE = re.compile(
    r"\b(?:maybe|perhaps|possibl[ey]|probably|(?:might|may|could) be|think|guess(?:ing)?|suspect"
    r"|(?:looks?|looked|smells?|smelled|seems?) like|not sure if|quizas?|tal ?vez|creo que|acho que"
    r"|parece|puede ser|pode ser|huele a|cheira a)"
    r"(?: (?:it|its|it's|it is|is|was|that|some|an?|es|e|era|ser|seja|sea|un|um))* $"
)
_NUMBER = re.compile(
    r"(?P<denial>\b(?:not|isn'?t|wasn'?t|no es|no era|nao e|nao era) (?:an? |the |el |o )?)?"
    r"\b(?:(?P<label>un(?:/na)?|na|onu|u\.n\.|placard(?:ed|s)?|diamond|cartel|rombo|painel)"
    r"(?: on (?:the |its )?\w+(?= (?:says|reads|shows|is|was|has)\b))?"
    r"(?P<gap>(?:[ #:.,-]+"
    r"(?:id|no|number|numero|says|reads|shows|is|was|has|with|dice|diz|es|e)\b){0,3}"
    r"[ #:.-]*))?(?P<number>\d{4})\b(?![-/.,:]\d)"
    r"(?! ?(?:gal|lit|lb|pound|libra|kg|kilo|f(?:ee)?t\b|hrs?\b)"
    r"| (?:\w+ )?(?:st|street|rd|road|ave)\b)"
    r"(?=(?P<label_after> (?:on (?:the|its|a) )?placards?\b(?![a-z #:]{0,20}\d{4})))?",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True)
class Substance:
    #: Empty if only its number is known, or nothing.
    name: str = ""
    number: int | None = None
    #: As printed. None at all if it is unidentified.
    guides: tuple[str, ...] = ()
    pounds_per_gallon: float | None = None
    #: False where the release's amount was said of another material.
    is_measured: bool = True
    doubt: Doubt = ""
    #: What the doubt is about, as it was typed.
    words: str = ""

    @property
    def label(self) -> str:
        return self.name or (placard(self.number) if self.number else "")

    @property
    def is_guessed(self) -> bool:
        return self.doubt in ("spelling", "loose_word", "hedged")


def identify(
    materials: Sequence[Material],
    tellings: Sequence[str],
    read: Callable[[str], Reading],
    *,
    vouched_for: Collection[str] = (),
    numbers: Sequence[int] = (),
) -> list[Substance]:
    """At least one. `vouched_for` are the names that staff have set."""
    readings = [(text, read(text)) for text in tellings if text]
    found = [
        _substance(each, readings, each.name in vouched_for or each.un_number in numbers)
        for each in materials
        if each.hazard_class.is_urgent
    ]
    is_oil = {each.name for each in materials if each.oil}
    if any(each.guides and each.name in is_oil for each in found):
        found = [each for each in found if each.guides or each.name not in _ANY_OIL]
    numbered = [_numbered(n) for n in numbers if all(n != each.number for each in found)]
    doubted = [each for each in found if not each.guides]
    # "A tanker of fuel, placard 1203" is one material.
    if len(doubted) == 1 and any(each.guides for each in numbered):
        found.remove(doubted[0])
    is_more = any(
        r.names_unrecognised and r.hazard_class is HazardClass.HAZARDOUS for _, r in readings[:1]
    )
    if not (found or numbered) or (is_more and not (doubted or numbers or vouched_for)):
        found.append(Substance(doubt="unnamed"))
    found += numbered
    measured = {name for each in readings for name in _measured_in(*each)}
    if measured and (len(found) > 1 or len(materials) > 1):
        return [replace(each, is_measured=each.name in measured) for each in found]
    return found


def _measured_in(text: str, reading: Reading) -> Iterator[str]:
    """In "chlorine leaking, and 20 gal of diesel" nobody has said how much chlorine."""
    sizes = ("the amount:", "the weight:")
    for amount in (each.words for each in reading.evidence if each.meaning.startswith(sizes)):
        for each in reading.evidence:
            name = each.meaning.rpartition(": ")[0].removeprefix("read as ")
            of_it = rf"{re.escape(amount)}\W+(?:\w+\W+){{0,2}}?{re.escape(each.words)}"
            said = re.search(of_it, text) if name in reading.materials else None
            if said and not re.search(r"[,.;&] |\b(?:and|y|e)\b", said[0][len(amount) + 1 :]):
                yield name


def numbers_in(tellings: Sequence[str], *, is_english: bool = True) -> list[int]:
    """The ID numbers that were given as such, less those that were then denied."""
    found: dict[int, None] = {}
    for text in tellings:
        plain = " ".join(without_accents(visible(text)).split())
        said = list(_NUMBER.finditer(plain))
        denied = {int(each["number"]) for each in said if each["denial"]}
        # "It is 1203, not 1017" needs no label.
        corrects = denied & found.keys() and len(said) == 2
        for each in said:
            if corrects or _is_labelled(each, is_english):
                found[int(each["number"])] = None
        found = {number: None for number in found if number not in denied}
    return list(found)


def _is_labelled(said: re.Match[str], is_english: bool) -> bool:
    """In Spanish "un" is "a", and in Portuguese "na" is "at the"."""
    label = said["label"] or ""
    is_a_word = label.lower() == "na" or (label.lower() == "un" and not is_english)
    is_label = bool(label) and (not is_a_word or label.isupper() or not said["gap"])
    return is_label or bool(said["label_after"])


def placard(number: int) -> str:
    """As "UN 1017 (such as chlorine)". Other materials may go by the same number."""
    names = [each.name for each in catalogue() if each.un_number == number]
    names += [row.names[0] for row in book().table_1.get(number, ())]
    return f"UN {number:04d}" + (f" (such as {names[0]})" if names else "")


def _numbered(number: int) -> Substance:
    if guides := book().guides_by_number.get(number):
        return Substance(number=number, guides=tuple(guides))
    return Substance(doubt="no_such_number", words=f"{number:04d}")


def _substance(
    material: Material, readings: list[tuple[str, Reading]], is_vouched_for: bool
) -> Substance:
    number = material.un_number
    if not (number or material.guide):
        toxic = book().toxic_numbers.get(key(material.name), [])
        number = toxic[0] if len(toxic) == 1 else None
    guides = tuple(book().guides_by_number.get(number or 0, ()))
    if not guides and material.guide in book().guides:
        guides = (str(material.guide),)
    if not guides:
        doubt: Doubt = "unnamed" if material.name == _ANY_HAZARD else "no_entry"
        return Substance(name=material.name, doubt=doubt)
    doubts = [] if is_vouched_for else list(_doubts(material, readings))
    if not is_vouched_for and all(doubt for doubt, _ in doubts):
        doubt, words = doubts[-1] if doubts else ("loose_word", "")
        return Substance(name=material.name, doubt=doubt, words=words)
    return Substance(
        name=material.name,
        number=number,
        guides=guides,
        pounds_per_gallon=material.pounds_per_gallon,
    )


def _doubts(material: Material, readings: list[tuple[str, Reading]]) -> Iterator[tuple[Doubt, str]]:
    """One for each time that it was named, and empty where that left no doubt."""
    for text, reading in readings:
        for each in reading.evidence:
            name = each.meaning.rpartition(": ")[0]
            if name == f"read as {material.name}":
                yield "spelling", each.words
            elif name == material.name:
                yield _doubt_of(each.words, material, text), each.words


def _doubt_of(words: str, material: Material, text: str) -> Doubt:
    typed = key(words)
    if typed in _SLIPS:
        return "spelling"
    entry = lexicon().get(typed) or lexicon().get(typed.removesuffix("s"))
    heading = entry.material if entry else None
    # The town's number for "paint" is not that of everything that triage files under paint.
    is_borrowed = (
        heading
        and not heading.guide
        and typed.removesuffix("s") != key(material.name).removesuffix("s")
    )
    if {typed, typed.removesuffix("s")} & set(map(key, _LOOSE_WORDS)) or is_borrowed:
        return "loose_word"
    places = (each.start() for each in re.finditer(re.escape(words), text))
    before = [
        without_accents(text[max(at - 60, 0) : at]).lower().replace("’", "'") for at in places
    ]
    return "hedged" if before and all(map(_HEDGE.search, before)) else ""
