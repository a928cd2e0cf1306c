"""From stored features to a network. Importing this loads shapely and NumPy."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
import shapely
from shapely.geometry.base import BaseGeometry

from service.places.drains.facts import Facts, Role
from service.places.drains.joining import Joiner
from service.places.drains.network import Network
from service.places.drains.plan import Plan
from service.places.drains.reading import SHAPES, LayerReader
from service.places.drains.routing import Router

#: Its layer's name, its own, its facts as JSON, and its shape.
Stored = tuple[str, str, str, bytes]


def build_network(stored: Sequence[Stored]) -> Network:
    # The answers must not depend on the order in which the files were imported.
    stored = sorted(stored, key=lambda each: (each[3], each[2], each[1]))
    geometries = list(shapely.from_wkb([wkb for *_, wkb in stored]))
    facts = _facts_of(stored, geometries)
    joined = Joiner(plan := Plan(facts, geometries))
    if joined.coded.ditches:
        for feature in {plan.parts[number].feature for number in joined.coded.ditches}:
            facts[feature] = msgspec.structs.replace(facts[feature], role=Role.CHANNEL)
        joined = Joiner(plan := Plan(facts, geometries))
    order = Router(joined.graph, plan.parts).order
    pipes = []
    for link in joined.graph.links:
        if link.part is not None:
            back = plan.nodes[link.target].way
            is_turned = back and (back.part, back.target) == (link.part, link.source)
            pipes.append(back if back and is_turned else link)
    return Network(plan.flat, plan.nodes, pipes, joined.entries, order)


def _facts_of(stored: Sequence[Stored], geometries: list[BaseGeometry]) -> list[Facts]:
    """A feature that was kept with a name alone has its type there, if anywhere."""
    decode = msgspec.json.Decoder(Facts).decode
    facts, unread = {}, defaultdict(list)
    for number, (layer, _, kept, _) in enumerate(stored):
        if kept:
            facts[number] = decode(kept)
        else:
            unread[layer, SHAPES[shapely.get_dimensions(geometries[number])]].append(number)
    for (layer, shape), numbers in unread.items():
        names = [stored[number][1] for number in numbers]
        field = "TYPE" if len(set(names)) <= len(names) / 2 else "NAME"
        features = [
            ({field: name} if name else {}, geometries[number])
            for name, number in zip(names, numbers, strict=True)
        ]
        facts.update(zip(numbers, LayerReader(layer, shape, features, {}, {}).facts(), strict=True))
    return [facts[number] for number in range(len(stored))]
