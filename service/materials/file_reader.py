"""A file of materials, read and checked."""

import re
from dataclasses import dataclass, replace

from service import limits
from service.core.errors import Refusal
from service.materials import cells
from service.toolkit.spreadsheets.import_plans import quoted
from service.toolkit.spreadsheets.reading import Column, Table
from workflows.triage.lexicon import key
from workflows.triage.reading import HazardClass

COLUMNS = (
    Column(
        "name",
        (
            *("material", "material name", "name of material", "substance", "hazardous substance"),
            *("chemical", "chemical name", "product", "product name", "proper shipping name"),
        ),
        required=True,
    ),
    Column("class", ("hazard class", "classification", "hazardous")),
    Column("aliases", ("alias", "synonyms", "other names", "also known as", "aka")),
    Column("UN number", ("un", "un no", "un id", "un/na", "un/na number", "id number", "id no")),
    Column("guide", ("guide number", "guide no", "erg", "erg guide", "erg guide number")),
    Column(
        "reportable quantity",
        (
            *("rq", "rq pounds", "rq lb", "rq lbs", "reportable pounds", "reportable quantity lbs"),
            *("federal rq", "federal reportable quantity"),
        ),
    ),
    Column(
        "reportable kilograms",
        ("rq kg", "rq kilograms", "reportable quantity kg", "reportable quantity kilograms"),
    ),
    Column(
        "state reportable quantity",
        (
            *("state rq", "state rq pounds", "state rq lb", "state rq lbs", "state pounds"),
            *("state reportable pounds", "state reportable quantity lbs", "state quantity"),
            *("dep rq", "dep rq pounds", "dep rq lbs", "massdep rq", "massdep rq pounds"),
        ),
    ),
    Column("density", ("pounds per gallon", "lb/gal", "lbs/gal", "density lb/gal")),
)

# Appendix A to 49 CFR 172.101 marks its footnotes so.
_FOOTNOTE = re.compile(r"[\s¢@#*†‡]+$")
# A comma between digits is part of a name, as in 2,4-D.
_LISTING_COMMA = re.compile(r"(?<!\d),|,(?!\d)")
# Appendix A measures these in curies, so a figure in pounds would advise too few calls.
_NOT_WEIGHED = "radionuclides"


@dataclass(frozen=True)
class ListedMaterial:
    """What a town says of one material. None is "not stated"."""

    key: str
    name: str
    hazard_class: HazardClass | None
    aliases: list[str]
    un_number: int | None
    guide: int | None
    reportable_pounds: float | None
    pounds_per_gallon: float | None
    state_pounds: float | None

    def over(self, other: "ListedMaterial") -> "ListedMaterial":
        """Its own facts, and the other's where it has none."""
        # A guide belongs to its UN number.
        is_same_number = not self.un_number or self.un_number == other.un_number
        return replace(
            self,
            hazard_class=self.hazard_class or other.hazard_class,
            aliases=sorted({*self.aliases, *other.aliases}),
            un_number=self.un_number or other.un_number,
            guide=self.guide or (other.guide if is_same_number or not other.un_number else None),
            reportable_pounds=self.reportable_pounds or other.reportable_pounds,
            pounds_per_gallon=self.pounds_per_gallon or other.pounds_per_gallon,
            state_pounds=self.state_pounds or other.state_pounds,
        )


@dataclass(frozen=True)
class MaterialFile:
    materials: list[ListedMaterial]
    #: Names whose rows give different guides. The first row's is kept.
    several_guides: list[str]


def read_materials(table: Table) -> MaterialFile:
    table.refuse_over(limits.MATERIAL_ROWS, "materials")
    found: dict[str, tuple[int, ListedMaterial]] = {}
    several_guides = []
    for row in table.rows:
        with table.problems.in_row(row.number):
            listed = _listed(row.cells)
            first_row, first = found.setdefault(listed.key, (row.number, listed))
            found[listed.key] = first_row, _repeated(first, first_row, listed)
            if first.guide and listed.guide and first.guide != listed.guide:
                several_guides.append(first.name)
    table.problems.refuse_if_any()
    materials = [listed for _, listed in found.values()]
    return MaterialFile(materials, list(dict.fromkeys(several_guides)))


def _listed(typed: dict[str, str]) -> ListedMaterial:
    name = _name(typed["name"])
    pounds = cells.reportable_pounds(
        typed.get("reportable quantity", ""), typed.get("reportable kilograms", "")
    )
    state_pounds = cells.reportable_pounds(typed.get("state reportable quantity", ""), "")
    is_weighed = key(name) != _NOT_WEIGHED
    return ListedMaterial(
        key=key(name),
        name=name,
        hazard_class=cells.hazard_class(typed.get("class", "")),
        aliases=_aliases(typed.get("aliases", "")),
        un_number=cells.un_number(typed.get("UN number", "")),
        guide=cells.guide(typed.get("guide", "")),
        reportable_pounds=pounds if is_weighed else None,
        pounds_per_gallon=cells.density(typed.get("density", "")),
        state_pounds=state_pounds if is_weighed else None,
    )


def _name(typed: str) -> str:
    name = _FOOTNOTE.sub("", typed[: limits.SHORT_TEXT_CHARACTERS + 1]).strip()
    if not typed:
        raise Refusal("materials.no_name")
    if len(typed) > limits.SHORT_TEXT_CHARACTERS:
        raise Refusal("materials.long_name", typed=quoted(typed))
    if not any(map(str.isalpha, key(name))):
        raise Refusal("materials.no_letters", typed=quoted(typed))
    return name


def _aliases(typed: str) -> list[str]:
    parts = re.split("[;|]", typed) if re.search("[;|]", typed) else _LISTING_COMMA.split(typed)
    aliases = {_name(part.strip()) for part in parts if not cells.is_blank(part)}
    if len(aliases) > limits.ALIASES_PER_MATERIAL:
        raise Refusal("materials.many_aliases", count=len(aliases))
    return sorted(aliases)


def _repeated(first: ListedMaterial, row: int, again: ListedMaterial) -> ListedMaterial:
    """Published lists repeat a name for each of its numbers."""
    if first.hazard_class and again.hazard_class and first.hazard_class is not again.hazard_class:
        name = quoted(again.name)
        raise Refusal("materials.two_classes", name=name, row=row, first=first, again=again)
    return replace(
        first.over(again),
        reportable_pounds=least(first.reportable_pounds, again.reportable_pounds),
        state_pounds=least(first.state_pounds, again.state_pounds),
    )


def least(*quantities: float | None) -> float | None:
    return min(filter(None, quantities), default=None)
