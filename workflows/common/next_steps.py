"""What can be entered next in a case or a filing."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field

from workflows.common.event_log import Event


@dataclass(frozen=True)
class Step:
    """An event that a page offers to enter."""

    type: type[Event]
    #: Answers with which its form opens.
    given: dict[str, object] = field(default_factory=dict)


def grouped(
    types: Iterable[type[Event]], groups: Mapping[str, tuple[type[Event], ...]], rest: str
) -> dict[str, list[type[Event]]]:
    """Those that are in no group go under `rest`. An empty group is left out."""
    found: dict[str, list[type[Event]]] = {name: [] for name in (*groups, rest)}
    for each in types:
        found[next((name for name, its in groups.items() if each in its), rest)].append(each)
    return {name: its for name, its in found.items() if its}


def first_of_each(steps: Iterable[Step], allowed: Container[str]) -> list[Step]:
    """In their order, with each allowed type of event once."""
    found: dict[type[Event], Step] = {}
    for step in steps:
        if step.type.name() in allowed:
            found.setdefault(step.type, step)
    return list(found.values())
