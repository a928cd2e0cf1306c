"""What both file formats are read into, and how a feature's faults are told."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from shapely.geometry.base import BaseGeometry

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.toolkit.spreadsheets.import_plans import quoted

#: Where the state's layers and most towns' keep what a feature is called, best first.
NAME_FIELDS = (
    *("NAME", "LABEL", "TOWN", "IT_VALDESC", "WETLAND_TY", "DESCRIPTION"),
    *("FACILITYID", "ASSET_ID", "TYPE", "ID"),
)
_FAULTS_SHOWN = 10
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff\u200b\ufeff]")

#: By field name in capitals. Blank fields are left out.
Fields = dict[str, str]


@dataclass
class Feature:
    #: From 1, in the file's order.
    number: int
    fields: Fields
    geometry: BaseGeometry | None
    #: Why its geometry could not be read.
    fault: str = ""
    #: The shapefile that it is in.
    member: str = ""

    @property
    def name(self) -> str:
        return next((self.fields[key] for key in NAME_FIELDS if key in self.fields), "")

    def blamed(self, cause: str) -> str:
        called = self.fields.get("LOC_ID") or self.name
        names = {"called": called and quoted(called), "member": self.member and quoted(self.member)}
        return say("maps.feature", number=self.number, cause=cause, **names)


@dataclass
class Collection:
    features: list[Feature]
    #: The coordinate system as the file states it.
    system: str | None
    #: A shapefile's name in its archive.
    member: str = ""
    #: The rows of the assessors' table that came with it.
    assessed: list[Fields] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def fields_of(properties: Mapping[str, object], wanted: frozenset[str]) -> Fields:
    named = ((key.strip().upper(), value) for key, value in properties.items())
    return {name: text for name, value in named if name in wanted and (text := text_of(value))}


def text_of(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, str | int | float):
        return ""
    text = " ".join(_UNPRINTABLE.sub(" ", str(value)).split())
    return "" if text.upper() in ("NULL", "<NULL>") else text[: limits.SHORT_TEXT_CHARACTERS]


def check_count(count: int, things: str = "features") -> None:
    if count > limits.MAP_FEATURES:
        raise Refusal("maps.too_many", count=count, things=things)


def refuse_any(faults: list[str]) -> None:
    if faults:
        shown, rest = faults[:_FAULTS_SHOWN], faults[_FAULTS_SHOWN:]
        more = [say("maps.more_faults", count=len(rest))] if rest else []
        raise Refusal.worded("\n".join([*shown, *more, say("maps.nothing_changed")]))
