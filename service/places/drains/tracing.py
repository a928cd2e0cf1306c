"""Asking the town's drains. Only `sure_outfall` may be called under the writer's lock."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Installation, Transaction
from service.places.drains import words
from service.places.drains.answers import (
    Basin,
    Catchment,
    Downstream,
    Ending,
    Finding,
    LatLon,
    Line,
    Outfall,
    Resource,
    Spot,
    Upstream,
    spot_of,
    spot_of_pin,
)
from service.places.drains.current import if_ready, network_at_hand
from service.places.drains.facts import Role
from service.places.drains.graph import SAME_OUTFALL_FEET, Concern, Node
from service.places.drains.network import REACH_FEET, VAGUE_FEET, Network
from service.places.models import Place
from service.places.shapes import measuring
from workflows.common.places import Pin
from workflows.triage import point_in

log = logging.getLogger(__name__)

_BASINS_SHOWN, _OUTFALLS_SHOWN = 4, 4
#: What is this near to an outfall is said to lie there.
_RESOURCE_FEET = 200
#: A sheen drifts, so outfalls are looked for this far around it. One is sure only if it is close.
_SHEEN_FEET, AT_OUTFALL_FEET = 1_000, 250


def downstream(tx: Transaction, spot: Spot | None) -> Downstream:
    answer = follow(network_at_hand(tx), spot)
    if not answer.outfall:
        return answer
    # A profile with no State Plane system cannot measure to them, and can still trace.
    with suppress(Refusal):
        at = measuring.point(answer.outfall.latitude, answer.outfall.longitude)
        check = measuring.resources_near(tx, at, _RESOURCE_FEET)
        found: dict[str, Resource] = {}
        for hit in check.hits:
            name = hit.name or hit.layer
            found.setdefault(name, Resource(name, hit.layer, hit.feet))
        answer = replace(answer, resources=(*found.values(),), has_resource_layers=check.is_covered)
    return answer


def follow(network: Network | Finding, spot: Spot | None) -> Downstream:
    """`downstream`, without what lies at the outfall."""
    if isinstance(network, Finding):
        return Downstream(network, _worded([Concern(network)]))
    if spot is None:
        return Downstream(Finding.NO_POINT, _worded([Concern("no_point")]))
    start = network.start(spot)
    near = [(feet, network.nodes[index]) for feet, index in start.entries]
    near.sort(key=lambda each: each[1] is not start.node)
    basins = tuple(_basin(network, node, feet) for feet, node in near[:_BASINS_SHOWN])
    if start.node is None and not near:
        return Downstream(Finding.NOTHING_NEAR, _worded([Concern("nothing_near", REACH_FEET)]))
    if start.node is None:
        why = "soaks_away" if near[0][1].role is Role.DRY_WELL else "no_way_out"
        return Downstream(Finding.NO_WAY_OUT, _worded([Concern(why), *start.concerns]), basins)
    links = list(network.path_from(start.node))
    outfall, *others = (outfall_at(network, index) for index in start.outfalls)
    ends = start.node.at, network.nodes[start.outfalls[0]].at
    points = dict.fromkeys((ends[0], *(at for link in links for at in link.line), ends[1]))
    return Downstream(
        Finding.TRACED,
        _worded([*start.concerns, *network.concerns_below(start.node)]),
        basins,
        tuple(map(network.flat.degrees, points)),
        outfall,
        sum(link.feet for link in links),
        tuple(others[:_OUTFALLS_SHOWN]),
    )


def upstream(tx: Transaction, spot: Spot | None) -> Upstream:
    if isinstance(network := network_at_hand(tx), Finding):
        return Upstream(network, _worded([Concern(network)]))
    if spot is None:
        return Upstream(Finding.NO_POINT, _worded([Concern("no_point")]))
    near: list[tuple[float, int]] = []
    at = network.flat.at(spot.latitude, spot.longitude)
    for feet, index in network.outfalls_near(at, _SHEEN_FEET):
        is_rival = not near or feet <= 2 * (near[0][0] + spot.within_feet) + VAGUE_FEET / 2
        is_new = not any(network.is_one_place(index, known) for _, known in near)
        if is_rival and is_new and network.nodes[index].ending is not Ending.DEAD_END:
            near.append((feet, index))
    if not near:
        return Upstream(Finding.NOTHING_NEAR, _worded([Concern("no_outfall_near", _SHEEN_FEET)]))
    concerns = [Concern("vague", spot.within_feet)] if spot.within_feet > VAGUE_FEET else []
    concerns += [Concern("several")] if near[1:] else []
    concerns += [Concern("far_outfall", near[0][0])] if near[0][0] > AT_OUTFALL_FEET else []
    catchments = [_catchment(network, index, feet) for feet, index in near[:_OUTFALLS_SHOWN]]
    concerns += [Concern("unsure_basins")] * sum(not b.is_sure for b in catchments[0].basins)
    return Upstream(Finding.TRACED, _worded(concerns), tuple(catchments))


def drains_to(tx: Transaction, spot: Spot, outfall: Outfall) -> bool | None:
    """True if it surely does, None if it may, and False if the map shows no way."""
    if isinstance(network := network_at_hand(tx), Finding):
        return False
    start, at = network.start(spot), network.flat.at(outfall.latitude, outfall.longitude)
    ends = [index for _, index in network.outfalls_near(at, 1)]
    if any(network.is_one_place(end, index) for end in ends for index in start.outfalls):
        return start.is_sure or None
    return False


def pipes_within(tx: Transaction, south_west: LatLon, north_east: LatLon) -> list[Line]:
    if isinstance(network := network_at_hand(tx), Finding):
        return []
    found = network.pipe_grid.within(network.flat.at(*south_west), network.flat.at(*north_east))
    return [tuple(map(network.flat.degrees, network.pipes[n].line)) for n in sorted(found)]


def look_ahead(installation: Installation, *texts: str, pin: Pin | None = None) -> None:
    """Call it before a report's transaction, so that the first alert can name the pin's outfall.

    Coordinates in the texts stand for the pin, as they do in the report. It never raises.
    """
    if not (ready := if_ready(installation)):
        return
    try:
        point = next(filter(None, map(point_in, texts)), None)
        if pin := Pin(*point) if point else pin:
            ready.work_out(spot_of_pin(pin.latitude, pin.longitude, pin.accuracy_meters))
    except Exception:
        log.exception("A pin could not be traced. The alert goes out without its outfall.")


def sure_outfall(tx: Transaction, place: Place | None) -> str:
    """Only what was worked out beforehand. Blank if that is nothing, or unsure, or has no name."""
    ready, spot = if_ready(tx.installation), spot_of(place)
    if not (ready and spot) or (index := ready.recall(spot)) is None:
        return ""
    outfall = outfall_at(ready.network, index)
    return outfall.name if outfall.is_named else ""


def outfall_at(network: Network, index: int) -> Outfall:
    node = network.nodes[index]
    assert node.ending
    kind = node.role if node.ending is Ending.OUTFALL else node.ending
    is_whole = words.plain(node.name).split()[:1] not in (["of"], ["hw"], ["fes"], ["out"])
    if node.ending is Ending.OUTFALL and is_whole and words.role_of(node.name, "point"):
        name = node.name
    else:
        name = say(f"drain_outfalls.{kind}", label=node.name)
    return Outfall(name, *network.flat.degrees(node.at), node.ending, node.name)


def _catchment(network: Network, outfall: int, feet: float) -> Catchment:
    nodes = network.nodes
    here = [index for _, index in network.outfalls_near(nodes[outfall].at, SAME_OUTFALL_FEET)]

    def above(numbers: dict[int, list[int]]) -> list[int]:
        return sorted({number for index in here for number in numbers.get(index, ())})

    entries = [nodes[index] for index in above(network.entries_above)]
    pipes = [network.pipes[number] for number in above(network.pipes_above)]
    basins = [
        # Past a fork, its way out is to another outfall, and says nothing of how far this one is.
        _basin(network, n, n.feet if n.outfalls[0] in here else abs(n.at - nodes[outfall].at))
        for n in entries
    ]
    points = [nodes[outfall].at, *(n.at for n in entries), *(a for p in pipes for a in p.line)]
    east, north = [at.real for at in points], [at.imag for at in points]
    reach, degrees = complex(REACH_FEET, REACH_FEET), network.flat.degrees
    corners = complex(min(east), min(north)) - reach, complex(max(east), max(north)) + reach
    return Catchment(
        outfall_at(network, outfall),
        feet,
        tuple(sorted(basins, key=lambda basin: basin.feet)),
        tuple(tuple(map(degrees, pipe.line)) for pipe in pipes),
        (degrees(corners[0]), degrees(corners[1])),
    )


def _basin(network: Network, node: Node, feet: float) -> Basin:
    name = say("drain_outfalls.coded", label=node.name, code=node.code) if node.code else node.name
    return Basin(name, *network.flat.degrees(node.at), feet, node.is_sure)


def _worded(concerns: Iterable[Concern]) -> tuple[str, ...]:
    """Each kind once, with how many there are and the widest."""
    kinds: dict[str, list[float]] = {}
    for concern in concerns:
        kinds.setdefault(concern.kind, []).append(concern.feet)
    return tuple(_sentence(kind, feet) for kind, feet in kinds.items())


def _sentence(kind: str, feet: Sequence[float]) -> str:
    return say(f"drain_doubts.{kind}", count=len(feet), feet=max(2, round(max(feet))))
