"""What every format is read into, and how a feature's faults are told."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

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


@dataclass(slots=True)
class Feature:
    #: From 1, in its layer's order.
    number: int
    fields: Fields
    #: Valid, flat and in longitude and latitude, unless the feature was left out.
    geometry: BaseGeometry
    #: The layer of the file that it is in. Blank if the file is one bare layer.
    member: str = ""

    @property
    def name(self) -> str:
        return next((self.fields[key] for key in NAME_FIELDS if key in self.fields), "")


@dataclass(frozen=True)
class Fault:
    feature: Feature
    cause: str

    def __str__(self) -> str:
        called, member = self.feature.fields.get("LOC_ID") or self.feature.name, self.feature.member
        names = {"called": called and quoted(called), "member": member and quoted(member)}
        return say("maps.feature", number=self.feature.number, cause=self.cause, **names)


def text_of(value: object) -> str:
    if isinstance(value, float):
        value = int(value) if value.is_integer() else "" if value != value else value
    if not isinstance(value, str | int | float):
        return ""
    text = " ".join(_UNPRINTABLE.sub(" ", str(value)).split())
    return "" if text.upper() in ("NULL", "<NULL>") else text[: limits.SHORT_TEXT_CHARACTERS]


def check_count(count: int) -> None:
    if count > limits.MAP_FEATURES:
        raise Refusal("maps.too_many")


def told(faults: Sequence[Fault], most: int) -> list[str]:
    more = [say("maps.more_faults", count=len(faults) - most)] if faults[most:] else []
    return [*map(str, faults[:most]), *more]


def refusal_of(faults: Sequence[Fault], field: str | None = None) -> Refusal:
    lines = [*told(faults, _FAULTS_SHOWN), say("maps.nothing_changed")]
    return Refusal.worded("\n".join(lines), field)
