"""A town's list joined to the built-in catalogue, which it can add to but never weaken."""

from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum, auto
from functools import cache

from service.materials.file_reader import ListedMaterial, least
from workflows.triage.catalogue import Material, catalogue
from workflows.triage.lexicon import Role, key, lexicon
from workflows.triage.reading import HazardClass
from workflows.triage.spelling import base_form
from workflows.triage.town_materials import ALARM

#: In the federal lists and in daily speech, whether or not triage has a use for them.
_EVERYDAY = frozenset(
    {
        *("air", "compressed", "oxygen", "nitrogen", "helium", "neon", "carbon", "charcoal"),
        *("hay", "straw", "cotton", "wool", "fiber", "fibre", "rags", "rubber", "wet", "damp"),
        *("meal", "scrap", "cake", "krill", "castor", "matches", "lighters", "safety", "devices"),
        *("lead", "copper", "silver", "nickel", "zinc", "iron", "aluminum"),
    }
)
#: The most words in any built-in name.
_LONGEST_BUILT_IN = 5


class Unused(StrEnum):
    """Why a listed name is not looked for."""

    EVERYDAY = auto()
    BUILT_IN_HAZARD = auto()


@cache
def built_in_by_name() -> dict[str, Material]:
    return {material.name: material for material in catalogue()}


def named(name: str, listed: ListedMaterial | None) -> Material | None:
    """`listed` is what the town's list has under that name's key."""
    built_in, material = built_in_by_name().get(name), _material(listed) if listed else None
    is_fuller = material and material.name == name and _is_at_least(material, built_in)
    return material if is_fuller else built_in


def by_key(names: Iterable[tuple[str, ListedMaterial]]) -> dict[str, Material]:
    """What each name or alias stands for, if it adds anything to the built-in ones."""
    found: dict[str, Material] = {}
    for name, each in names:
        material = _material(each)
        if _adds(name, each, material) and _is_at_least(material, found.get(name)):
            found[name] = material
    return found


def owners_of_names(listed: Iterable[ListedMaterial]) -> dict[str, str]:
    """The key of the material that each name leads to: of those that share it, the gravest."""
    claims: dict[str, list[tuple[ListedMaterial, Material]]] = {}
    for each in listed:
        claim = each, _material(each)
        for name in {each.key, *map(key, each.aliases)}:
            claims.setdefault(name, []).append(claim)

    def owner(name: str, rivals: list[tuple[ListedMaterial, Material]]) -> str:
        if len(rivals) == 1:
            return rivals[0][0].key
        return max((_adds(name, a, b), ALARM[b.hazard_class], a.key) for a, b in rivals)[-1]

    return {name: owner(name, rivals) for name, rivals in claims.items()}


def _adds(name: str, listed: ListedMaterial, material: Material) -> bool:
    built_in = _built_in(name)
    is_known = built_in and built_in.name == material.name and _is_hazard(built_in)
    return not (is_known or unused(name, listed))


def unused(name: str, listed: ListedMaterial) -> Unused | None:
    """`name` is the key of the material's name or of an alias."""
    hazard_class = listed.hazard_class or HazardClass.HAZARDOUS
    inside = _built_ins_within(name)
    if any(ALARM[each.hazard_class] > ALARM[hazard_class] for each in inside):
        return Unused.BUILT_IN_HAZARD
    if any(map(_is_hazard, inside)):
        return None
    words = name.split()
    if not inside and (_has_a_part(name) or all(map(_has_a_part, words))):
        return Unused.EVERYDAY
    if listed.hazard_class is None and (name in lexicon() or all(map(_is_everyday, words))):
        return Unused.EVERYDAY
    return None


def _material(listed: ListedMaterial) -> Material:
    hazard_class = listed.hazard_class or HazardClass.HAZARDOUS
    same = _built_in(listed.key)
    if same and (_is_hazard(same) or ALARM[same.hazard_class] > ALARM[hazard_class]):
        fuller = _with_facts(same, listed)
        # Facts given for one alias, such as one brand, are not facts of the whole heading.
        keeps_name = fuller == same or listed.key == key(same.name) or not _is_hazard(same)
        return fuller if keeps_name else replace(fuller, name=listed.name)
    if same and unused(listed.key, listed) and not listed.aliases:
        return same
    family = "suspect" if hazard_class is HazardClass.UNKNOWN else "listed"
    material = Material(listed.name, hazard_class, family, tuple(listed.aliases))
    if hazard_class is HazardClass.HAZARDOUS:
        # "Gas" alone is gasoline, but in a chemical's name it is a gas.
        words = [word for word in listed.key.split() if word != "gas"]
        for part in _built_ins_within(" ".join(words)):
            if part.is_sewage or part.is_sheen:
                return part
            if part.oil and not material.oil:
                weight = listed.pounds_per_gallon or part.pounds_per_gallon
                material = replace(material, family=part.family, pounds_per_gallon=weight)
    return _with_facts(material, listed)


def _with_facts(material: Material, listed: ListedMaterial) -> Material:
    """Blanks are filled, and a reportable quantity can only fall."""
    if material.is_sewage or material.is_sheen:
        return material
    numbered = material if material.un_number or material.guide else listed
    return replace(
        material,
        un_number=numbered.un_number,
        guide=numbered.guide,
        reportable_pounds=least(material.reportable_pounds, listed.reportable_pounds),
        state_pounds=listed.state_pounds,
        pounds_per_gallon=material.pounds_per_gallon or listed.pounds_per_gallon,
    )


def _built_in(name: str) -> Material | None:
    entry = lexicon().get(name) or lexicon().get(name.removesuffix("s"))
    return entry.material if entry else None


def _built_ins_within(name: str) -> list[Material]:
    """The longest match wins, as in a report: "fish blood" holds no blood."""
    words = name.split()
    found = []
    while words:
        size = next(
            (n for n in range(_LONGEST_BUILT_IN, 1, -1) if " ".join(words[:n]) in lexicon()), 1
        )
        if material := _built_in(" ".join(words[:size])):
            found.append(material)
        words = words[size:]
    return found


def _has_a_part(phrase: str) -> bool:
    """Triage needs words such as "not", "drain" and "spilled" for what they say."""
    entry = lexicon().get(base_form(phrase) or phrase)
    return entry is not None and not entry.material and Role.ORDINARY not in entry.roles


def _is_everyday(word: str) -> bool:
    return word in _EVERYDAY or base_form(word) is not None


def _is_hazard(material: Material) -> bool:
    return material.hazard_class is HazardClass.HAZARDOUS


def _is_at_least(material: Material, other: Material | None) -> bool:
    return other is None or ALARM[material.hazard_class] >= ALARM[other.hazard_class]
