"""From a file's bytes to sound features in longitude and latitude, or a refusal."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ParamSpec, TypeVar

from service import limits
from service.core.errors import Refusal
from service.places.map_files.contents import Layer, chosen, layers_in
from service.places.map_files.features import Fields, check_count, refusal_of
from service.places.map_files.placing import Placed, place
from service.toolkit.limited_process import LimitedProcess, TooCostly
from service.toolkit.spreadsheets.import_plans import quoted
from workflows.town.profile import Town

P = ParamSpec("P")
T = TypeVar("T")

_READER = LimitedProcess(
    lambda: (limits.MAP_MEMORY_BYTES, limits.MAP_SECONDS, 2 * limits.MAP_SECONDS)
)
_SAMPLED_FEATURES = 2_000
_SAMPLES = 3


@dataclass(frozen=True)
class Survey:
    """What there is to choose among, which can be told even of a file that is refused."""

    #: The file's layers that have shapes.
    members: list[str]
    #: A few values of each field, in the layers that would be read.
    samples: dict[str, list[str]]


def under_a_cap(work: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
    """`work` reads the file, and does all else whose cost the file decides."""
    try:
        return _READER.run(work, *arguments, **options)
    except TooCostly:
        raise Refusal("maps.too_costly") from None


def read_map(
    town: Town, content: bytes, *, crs: str | None = None, member: str | None = None
) -> Placed:
    """All of its layers together, or those that `member` names. Call it `under_a_cap`."""
    return read_layers(town, chosen(layers_in(content), member), crs)


def read_layers(
    town: Town,
    layers: Sequence[Layer],
    crs: str | None,
    *,
    wanted: Collection[str] | None = None,
    may_be_far: bool = False,
) -> Placed:
    """`crs` overrules the file. Without `wanted`, every field is kept."""
    read = Placed()
    for layer in layers:
        if (rows := layer.rows(wanted)).fields:
            check_count(len(read.features) + len(rows.fields))
            place(read, town, layer.name, rows, crs, may_be_far=may_be_far)
    if not read.features:
        raise refusal_of(read.left_out) if read.left_out else Refusal("maps.no_features")
    return read


def survey_of(layers: Sequence[Layer], sampled: Iterable[Layer]) -> Survey:
    samples: dict[str, list[str]] = {}
    for layer in sampled:
        for record in layer.rows(first=_SAMPLED_FEATURES).fields:
            for name, value in record.items():
                if len(seen := samples.setdefault(name, [])) < _SAMPLES and value not in seen:
                    seen.append(value)
    return Survey(list(dict.fromkeys(each.name for each in layers if each.has_shapes)), samples)


def take_fields(records: Sequence[Fields], theirs: Mapping[str, str]) -> None:
    """Put under each of our names the file's field that was chosen for it. A blank chooses none."""
    for record in records:
        taken = {ours: record.get(name.strip().upper()) for ours, name in theirs.items()}
        for ours, value in taken.items():
            if value:
                record[ours] = value
            else:
                record.pop(ours, None)


def check_fields(records: Sequence[Fields], headings: Iterable[str]) -> None:
    for heading in filter(None, headings):
        if not any(heading.strip().upper() in record for record in records):
            raise Refusal("maps.no_such_field", field="fields", name=quoted(heading))
