"""How much of the network reaches an outfall, and what DPW could mend."""

from collections import Counter
from dataclasses import dataclass

from service.core.glossary import say
from service.core.installation import Installation
from service.places.drains.answers import Ending
from service.places.drains.current import current_network
from service.places.drains.facts import Role
from service.places.drains.graph import Concern
from service.places.drains.network import Network

PAGE = "/staff/drains"
#: Those that stop a trace come before those that only make it unsure.
_STOPPING = ("dead_end", "loop", "head_on", "no_way_out")
_MENDABLE = (
    *_STOPPING,
    *("no_lateral", "gap", "backwards", "near_miss", "unmarked", "goes_on", "disused"),
)
_LINES_SHOWN = 20


@dataclass(frozen=True)
class MapFault:
    kind: str
    name: str
    latitude: float
    longitude: float
    #: Of a gap. Zero for the rest.
    feet: float
    #: How many drain through it.
    basins: int

    @property
    def what(self) -> str:
        return say(f"drain_faults.{self.kind}")

    @property
    def is_dead_end(self) -> bool:
        return self.kind in _STOPPING


@dataclass(frozen=True)
class NetworkReport:
    pipes: int
    basins: int
    #: Of the basins, those that are only judged to be.
    guessed: int
    reaching: int
    sure: int
    #: The worst first.
    faults: list[MapFault]

    @property
    def summary(self) -> str:
        key = "no_pipes" if not self.pipes else "reach" if self.basins else "no_basins"
        return say(f"drain_report.{key}", report=self)


def report_on(network: Network) -> NetworkReport:
    nodes = network.nodes
    basins = [index for index in network.entries if nodes[index].role in (Role.BASIN, Role.UNKNOWN)]
    through, faults = Counter(basins), []
    for index in reversed(network.order):
        if way := nodes[index].way:
            through[way.target] += through[index]
    entries = set(network.entries)
    for index, node in enumerate(nodes):
        concerns = [*node.concerns, *(node.way.concerns if node.way else ())]
        if index in entries:
            concerns = [Concern("no_way_out")] if through[index] and not node.outfalls else []
        # A drawn line is listed once, at its last length.
        if (way := node.way) and (next_way := nodes[way.target].way):
            concerns = [] if way.part is not None and way.part == next_way.part else concerns
        faults += [
            MapFault(kind, node.name, *network.flat.degrees(node.at), feet, through[index])
            for kind, feet in concerns
            if kind in _MENDABLE and network.pipes
        ]
    faults.sort(key=lambda each: (not each.is_dead_end, -each.basins, each.latitude))
    ends = [nodes[nodes[index].outfalls[0]] for index in basins if nodes[index].outfalls]
    return NetworkReport(
        pipes=len({pipe.part for pipe in network.pipes}),
        basins=len(basins),
        guessed=sum(bool(nodes[i].code) or nodes[i].role is Role.UNKNOWN for i in basins),
        reaching=sum(end.ending is not Ending.DEAD_END for end in ends),
        sure=sum(nodes[index].is_sure for index in basins),
        faults=faults,
    )


def report_lines(installation: Installation) -> list[str]:
    """On all the drain layers together. Call it outside any transaction."""
    with installation.reading() as tx:
        network = current_network(tx)
    if network is None:
        return []
    report = report_on(network)
    lines = [report.summary]
    if report.faults:
        lines.append(say("drain_report.to_mend", count=len(report.faults)))
        lines += [say("drain_report.place", fault=each) for each in report.faults[:_LINES_SHOWN]]
    if rest := report.faults[_LINES_SHOWN:]:
        lines.append(say("drain_report.more", count=len(rest), url=installation.url(PAGE)))
    return lines
