"""From a layer's fields to the facts about each pipe and structure."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from service.places.drains import words
from service.places.drains.facts import Facts, Role
from service.places.drains.fields import Columns, bare
from workflows.common.places import on_plane

Fields = Mapping[str, str]

SHAPES = ("point", "line", "area")
_OTHERWISE = {"point": Role.UNKNOWN, "line": Role.PIPE, "area": Role.IGNORE}
#: Pipes are laid straight from one structure to the next. Ditches and streams wind.
_WINDING_VERTICES, _STRAIGHT_VERTICES = 5, 3
#: A share of the features, or of their variance, that is no accident.
_MANY = 0.2
_WITH = re.compile(r"with\b.*|forwards?|(as )?digiti[sz]ed|ft|from to|downstream|normal|1")
_AGAINST = re.compile(r"against\b.*|backwards?|reversed?|opposite|tf|to from|upstream|2")
_YES, _NO = ("1", "y", "yes", "t", "true"), ("0", "n", "no", "f", "false")
_COMPASS = {"n": 1j, "s": -1j, "e": 1, "w": -1}
#: Stand-ins for "not surveyed", such as -9999, are beyond this.
_INVERT_FEET = (-200, 9_000)


class Typed(NamedTuple):
    role: Role
    #: Where its type was looked for, and what stood there. Blank if nowhere.
    field: str
    value: str
    #: Nobody has said what the value means.
    is_code: bool


class LayerReader:
    """Reads the features of one shape in one layer."""

    def __init__(
        self,
        name: str,
        shape: str,
        features: Sequence[tuple[Fields, BaseGeometry]],
        told: Mapping[str, Role],
        fields: Mapping[str, str],
    ) -> None:
        """`told` is by type in lower case, where "" stands for the features that have none."""
        self._name, self._shape, self._features, self._told = name, shape, features, told
        self._of_file = words.role_of_file(name, shape)
        self._file_system = words.system_of(name) if not words.is_storm(name) else None
        self._columns = Columns((row for row, _ in features), shape, self._of_file)
        given = {use: [field] for use, field in fields.items() if field in self._columns.values}
        self.uses = self._columns.choose() | given
        if shape == "line" and not self.uses["type"]:
            self.uses["type"] = self._telling_the_winding_apart()
        # A file may be named for its outfalls, and hold all the structures.
        if self._of_file is Role.OUTFALL and any(
            self._columns.share(field, _is_basin) > _MANY for field in self.uses["type"]
        ):
            self._of_file = None
        self._disused = {field: self._disused_values(field) for field in self.uses["status"]}
        self._systems = {field: self._system_values(field) for field in self.uses["system"]}
        self.types = [self._type_of(row) for row, _ in features]
        if shape == "line":
            self._find_channels()

    def facts(self) -> Iterator[Facts]:
        is_untyped = not (self.uses["type"] or self._of_file or "" in self._told)
        for (row, geometry), typed in zip(self._features, self.types, strict=True):
            role = self._in_service(row, typed)
            code = typed.value if typed.is_code and role is typed.role else ""
            if role is _OTHERWISE[self._shape] and is_untyped and not self._role_by_name(row):
                code = self._name
            name = self._first(row, "name")
            if self._shape != "line":
                ids = {id_of(row[field]) for field in self.uses.get("id", ()) if field in row}
                yield Facts(role, name, code, tuple(sorted(ids - {""})))
                continue
            yield Facts(
                role,
                name,
                code,
                from_id=id_of(self._first(row, "from")),
                to_id=id_of(self._first(row, "to")),
                direction=self._direction(row, geometry),
                up_invert=_invert(self._first(row, "up_invert")),
                down_invert=_invert(self._first(row, "down_invert")),
            )

    def _first(self, row: Fields, use: str) -> str:
        return next((row[field] for field in self.uses.get(use, ()) if field in row), "")

    def _role_by_name(self, row: Fields) -> Role | None:
        return words.role_of_name(self._first(row, "name"), self._shape)

    def _type_of(self, row: Fields) -> Typed:
        given = [(field, row[field]) for field in self.uses["type"] if field in row]
        for field, value in given or [("", "")]:
            if role := self._told.get(value.casefold()):
                return Typed(role, field, value, False)
        for field, value in given:
            if field in self._columns.linings and words.is_lining(value):
                return Typed(Role.CHANNEL, field, value, False)
            if role := words.role_of(value, self._shape):
                # A list of outfalls says how each is built: as a pipe, a headwall or a manhole.
                if self._of_file is Role.OUTFALL and role is not Role.INTAKE:
                    role = Role.OUTFALL
                return Typed(role, field, value, False)
        field, value = given[0] if given else ("", "")
        role = self._of_file or self._role_by_name(row)
        is_known = words.says_nothing(value) or words.system_of(value) or words.is_disused(value)
        # A file of pipes often holds the ditches too.
        is_code = not is_known and role in (None, Role.PIPE)
        return Typed(role or _OTHERWISE[self._shape], field, value, is_code)

    def _telling_the_winding_apart(self) -> list[str]:
        """Whatever it is called, such a field is likely to tell ditches from pipes."""
        counts = shapely.get_num_coordinates([line for _, line in self._features])
        bent, explained = np.minimum(counts, _WINDING_VERTICES), {}
        for field in self._columns.few_valued() if bent.var() else ():
            values = [row.get(field, "") for row, _ in self._features]
            _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
            share = (np.bincount(groups, bent) / sizes)[groups].var() / bent.var()
            # Each further value explains a little by chance.
            explained[field] = share - 2 * len(sizes) / len(values)
        best = max(explained, key=explained.__getitem__, default="")
        return [best] if best and explained[best] > _MANY else []

    def _find_channels(self) -> None:
        vertices = defaultdict(list)
        counts = shapely.get_num_coordinates([line for _, line in self._features]).tolist()
        for typed, count in zip(self.types, counts, strict=True):
            vertices[typed].append(count)
        usual = {typed: median(each) for typed, each in vertices.items()}
        if min(usual.values()) <= _STRAIGHT_VERTICES:
            self.types = [
                typed._replace(role=Role.CHANNEL)
                if typed.is_code and usual[typed] >= _WINDING_VERTICES
                else typed
                for typed in self.types
            ]

    def _in_service(self, row: Fields, typed: Typed) -> Role:
        """Its role, unless it is out of use or belongs to the sewers."""
        if typed.role in (Role.IGNORE, Role.SANITARY) or self._shape == "area":
            return typed.role
        is_told = typed.value.casefold() in self._told
        said = [self._systems[field].get(row.get(field, "")) for field in self._systems]
        system = next(filter(None, said), None)
        if not (system or is_told):
            system = words.system_of(typed.value) or self._file_system
        if system is Role.SANITARY:
            return system
        is_out = any(row.get(field) in values for field, values in self._disused.items())
        if is_out or (not is_told and words.is_disused(typed.value)):
            return Role.IGNORE if typed.role is Role.CHANNEL else Role.DISUSED
        return system if system and typed.role is Role.PIPE else typed.role

    def _disused_values(self, field: str) -> set[str]:
        name, values = bare(field), self._columns.values[field]
        flags = _YES if re.search("ABAN|RETIRED|INACTIVE", name) else _NO
        flagged = {v for v in values if v.casefold() in flags and not re.search("STAT|LIFE", name)}
        # A flag that nobody keeps up is left at its default.
        if self._columns.share(field, flagged.__contains__) > 0.5:
            flagged = set()
        told = {v for v in values if self._told.get(v.casefold()) is Role.DISUSED}
        return flagged | told | set(filter(words.is_disused, values))

    def _system_values(self, field: str) -> dict[str, Role | None]:
        values = self._columns.values[field]
        # Where nothing else is called storm, "sewer" means storm sewer.
        sewer = Role.SANITARY if any(map(words.is_storm, values)) else None
        found = {v: sewer if words.plain(v) == "sewer" else words.system_of(v) for v in values}
        told = {value: self._told.get(value.casefold()) for value in values}
        return found | {
            v: role for v, role in told.items() if role in (Role.SANITARY, Role.COMBINED)
        }

    def _direction(self, row: Fields, line: BaseGeometry) -> int:
        if not (field := next((each for each in self.uses["direction"] if each in row), "")):
            return 0
        value, values = words.plain(row[field]), self._columns.values[field]
        if bare(field).startswith("REVERSE"):
            return -1 if value in _YES else 0
        if row[field] == "-1":
            return -1
        if value.isdigit() and not ("DI" in field and _are_esri_codes(values)):
            return 0
        if _WITH.fullmatch(value) or _AGAINST.fullmatch(value):
            return 1 if _WITH.fullmatch(value) else -1
        letters = re.sub(r"(n)orth|(s)outh|(e)ast|(w)est| ", lambda m: m[0][0].strip(), value)
        if not re.fullmatch("[nsew]{1,3}", letters):
            return 0
        (x, y), (to_x, to_y) = shapely.get_coordinates(line)[[0, -1]].tolist()
        drawn = on_plane(to_y, to_x, y) - on_plane(y, x, y)
        turn = drawn * complex(sum(_COMPASS[letter] for letter in letters)).conjugate()
        return int(math.copysign(1, turn.real)) if abs(turn.real) > abs(turn) / 2 else 0


def _is_basin(value: str) -> bool:
    return words.role_of(value, "point") is Role.BASIN


def _are_esri_codes(values: Counter[str]) -> bool:
    """ArcGIS has 1 for with and 2 for against. Other numbers may be bearings."""
    return set(values) <= {"-1", "0", "1", "2", "3"} and values["1"] >= values["2"]


def id_of(value: str) -> str:
    """So that "MH-012" is "mh12"."""
    found = re.sub(r"(?<![0-9])0+(?=[0-9])", "", re.sub(r"[\W_]+", "", value.casefold()))
    return "" if found in ("0", "unk", "unknown", "none", "na") else found


def _invert(text: str) -> float | None:
    try:
        level = float(text)
    except ValueError:
        return None
    return level if level and _INVERT_FEET[0] < level < _INVERT_FEET[1] else None
