"""A drain layer's rows, and an account of what each field and type was taken for."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import msgspec
import shapely

from service.core.errors import Refusal
from service.core.glossary import say
from service.places.drains import words
from service.places.drains.facts import ROLES, Role
from service.places.drains.fields import FIELD_USES
from service.places.drains.reading import SHAPES, LayerReader
from service.places.map_files.features import Feature
from service.places.shapes.storing import row_of
from service.toolkit.spreadsheets.import_plans import quoted
from service.toolkit.staging.batches import Row

__all__ = ["FIELD_USES", "ROLES", "DrainFile", "FieldUse", "Told", "TypeValue", "read_drains"]

_VALUES_SHOWN = 40

#: What an import was told, under "types" and "fields".
Told = dict[str, dict[str, str]]


@dataclass(frozen=True)
class TypeValue:
    #: By which `types` can say otherwise.
    key: str
    member: str
    shape: str
    #: Both blank for the features that have no type.
    field: str
    value: str
    count: int
    taken_for: Role


@dataclass(frozen=True)
class FieldUse:
    member: str
    use: str
    field: str


@dataclass
class DrainFile:
    rows: list[Row] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    values: list[TypeValue] = field(default_factory=list)
    fields: list[FieldUse] = field(default_factory=list)
    told: Told = field(default_factory=dict)


def read_drains(
    features: Sequence[Feature],
    layer_name: str,
    *,
    types: Mapping[str, str] | None = None,
    fields: Mapping[str, str] | None = None,
    earlier: Told | None = None,
) -> DrainFile:
    """A key of `types` is a value, which may follow "line:" or "MEMBER:line:".

    What the layer was told `earlier` holds where nothing else is said of it now.
    """
    new = {key.strip().casefold(): _role(role) for key, role in (types or {}).items()}
    old = {
        key: Role(role)
        for key, role in (earlier or {}).get("types", {}).items()
        if not any(f":{key}".endswith(f":{each}") and _is_alike(role, new[each]) for each in new)
    }
    told = old | new
    headings = _headings(features, fields or {}, (earlier or {}).get("fields", {}))
    groups = defaultdict(list)
    for feature in features:
        if feature.geometry is not None:
            shape = SHAPES[shapely.get_dimensions(feature.geometry)]
            groups[feature.member, shape].append((feature, feature.geometry))
    is_one_layer = len({member for member, _ in groups}) == 1
    read, roles, unused = DrainFile(), Counter[Role](), set(told)
    for (member, shape), group in groups.items():
        scope = f"{member}:{shape}:" if member else f"{shape}:"
        meant = _meant_for(told, shape, scope.casefold())
        has_own_name = words.role_of_file(member, shape) or not is_one_layer
        reader = LayerReader(
            member if has_own_name else layer_name,
            shape,
            [(feature.fields, geometry) for feature, geometry in group],
            {value: told[key] for key, value in meant.items()},
            headings,
        )
        for (feature, geometry), facts in zip(group, reader.facts(), strict=True):
            roles[facts.role] += 1
            kept = msgspec.json.encode(facts).decode()
            read.rows.append(row_of(geometry, name=feature.name or facts.name, drain=kept))
        found = {typed.value.casefold() for typed in reader.types} | {
            feature.fields.get(each, "").casefold()
            for each in (*reader.uses["status"], *reader.uses["system"])
            for feature, _ in group
        }
        unused -= {key for key, value in meant.items() if value in found}
        _account(read, reader, member, shape, scope)
    read.warnings += [
        say("drain_import.unused", key=quoted(key)) for key in sorted(unused & {*new})
    ]
    if said := [f"{key}={told[key]}" for key in old if key not in unused and key not in new]:
        read.warnings.append(say("drain_import.kept", said=[*map(quoted, said)]))
    choices = {"types": {key: role.value for key, role in told.items()}, "fields": headings}
    read.told = {name: each for name, each in choices.items() if each}
    for role in (Role.SANITARY, Role.DISUSED):
        if roles[role]:
            read.warnings.append(say(f"drain_import.{role}", count=roles[role]))
    return read


def _role(told: str) -> Role:
    try:
        return Role(words.plain(told).replace(" ", "_"))
    except ValueError:
        if role := words.role_of(told, "point") or words.role_of(told, "line"):
            return role
        raise Refusal("drain_import.bad_role", role=quoted(told), roles=list(Role)) from None


def _is_alike(one: str, other: Role) -> bool:
    """A 2 may be a basin among the points and a pipe among the lines."""
    return any(one in roles and other in roles for roles in ROLES.values())


def _headings(
    features: Sequence[Feature], told: Mapping[str, str], earlier: Mapping[str, str]
) -> dict[str, str]:
    present = sorted({name for feature in features for name in feature.fields})
    headings = {use: name for use, name in earlier.items() if name in present}
    headings |= {use.strip().casefold(): name.strip().upper() for use, name in told.items()}
    headings = {use: name for use, name in headings.items() if name}
    for use, name in headings.items():
        if use not in FIELD_USES:
            raise Refusal("drain_import.bad_use", use=quoted(use), uses=FIELD_USES)
        if name not in present:
            raise Refusal("drain_import.no_field", name=quoted(name), names=present)
    return headings


def _meant_for(told: Mapping[str, Role], shape: str, scope: str) -> dict[str, str]:
    """The value in each key that bears on these features, the narrowest key last."""
    return {
        key: key.removeprefix(prefix)
        for prefix in ("", f"{shape}:", scope)
        for key, role in told.items()
        if key.startswith(prefix) and role in ROLES[shape]
    }


def _account(read: DrainFile, reader: LayerReader, member: str, shape: str, scope: str) -> None:
    read.fields += [FieldUse(member, use, each[0]) for use, each in reader.uses.items() if each]
    counted = Counter(reader.types).most_common(_VALUES_SHOWN)
    read.values += [
        TypeValue(scope + typed.value, member, shape, typed.field, typed.value, count, typed.role)
        for typed, count in counted
    ]
    if codes := [typed for typed, _ in counted if typed.is_code and shape != "area"]:
        read.warnings.append(
            say(
                f"drain_import.{shape}_codes",
                field=quoted(codes[0].field),
                codes=[quoted(typed.value) for typed in codes],
                channels=[quoted(typed.value) for typed in codes if typed.role is Role.CHANNEL],
            )
        )
