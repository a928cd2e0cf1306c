"""Connecting what the map leaves apart, and deciding where the flow leaves the pipes."""

from collections import defaultdict

from service.places.drains.answers import Ending
from service.places.drains.codes import CodedLines, judge_points
from service.places.drains.facts import Role
from service.places.drains.graph import OUTLETS, Concern, Graph, Link, Node, length_of
from service.places.drains.plan import STRUCTURE_FEET, TOUCHING_FEET, Plan, Shapes, points_of

#: The widest gap that is bridged to the side of a pipe. To a pipe's loose start, twice as wide.
GAP_FEET = 15
#: A basin with no pipe is taken to drain to one this near: across a street, but not a block.
LATERAL_FEET = 75
#: A bare end is unsure with another pipe this near.
NEAR_MISS_FEET = 50
#: Or this near, to an unconnected outfall, or if it ends a lone lateral whose main may be missing.
_FAR_MISS_FEET = 150
_ENTRIES = (Role.BASIN, Role.INTAKE, Role.DRY_WELL, Role.UNKNOWN)
#: A pipe that stops at one of these has not come out.
_CLOSED = (Role.BASIN, Role.INTAKE, Role.MANHOLE)
#: How many nodes back a pipe's own tributaries are looked for.
_OWN_NODES = 100
#: To prefer one way to another, where neither is a guess.
_SECOND_CHOICE = 0.3


class Joiner:
    """Leaves `graph`, and `entries`: a node of its own for each place where a spill can get in."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._nodes = plan, plan.nodes
        self._joins: list[Link] = []
        self._join_what_is_named()
        self._join_along_pipes()
        self.graph = self._graph()
        judge_points(self.graph)
        self.coded = CodedLines(plan, self.graph)
        self._mark_outlets()
        self._join_loose_ends()
        self._join_loose_basins()
        self.graph = self._graph()
        self._mark_doubtful_pipes()
        self.entries = self._add_entries()

    def _graph(self) -> Graph:
        """An abandoned pipe is kept only where the flow has no other way."""
        links = [*self._plan.pipes(), *self._joins]
        served = {link.source for link in links if not self._is_disused(link.part)}
        served |= {index for index, node in enumerate(self._nodes) if node.role in OUTLETS}
        reached = {link.target for link in links if not self._is_disused(link.part)}
        old = Graph(self._nodes, [link for link in links if self._is_disused(link.part)])
        graph = Graph(self._nodes, [link for link in links if not self._is_disused(link.part)])
        reached |= {index for index, node in enumerate(self._nodes) if node.role is Role.BASIN}
        stuck = sorted(reached - served)
        while stuck:
            for link in old.leaving.pop(stuck.pop(), ()):
                graph.add(link)
                stuck += [] if link.target in served else [link.target]
        return graph

    def _is_disused(self, part: int | None) -> bool:
        return part is not None and self._plan.parts[part].facts.role is Role.DISUSED

    def _join(self, source: int, target: int, cost: float = 0, doubt: str = "") -> None:
        line = self._nodes[source].at, self._nodes[target].at
        feet = abs(line[1] - line[0])
        concerns = (Concern(doubt, feet),) if doubt else ()
        cost += (0.4 + feet / GAP_FEET) if doubt else 0
        self._joins.append(Link(source, target, line, feet, cost, concerns))

    def _join_what_is_named(self) -> None:
        for source, target in self._plan.named_joins:
            is_wide = abs(self._nodes[source].at - self._nodes[target].at) > GAP_FEET
            self._join(source, target, doubt="gap" if is_wide else "")

    def _join_along_pipes(self) -> None:
        """A structure or a pipe's end that lies on a pipe joins it. Pipes that cross do not."""
        plan, graph = self._plan, self._graph()
        touching = defaultdict(list)
        for index, part, feet in plan.pipe_shapes.near([n.at for n in self._nodes], STRUCTURE_FEET):
            is_own = index in (plan.parts[part].source, plan.parts[part].target)
            is_on = feet <= TOUCHING_FEET or self._nodes[index].role
            if is_on and not is_own and not self._is_disused(part):
                touching[index].append((feet, part))
        for index, found in touching.items():
            node, nearest = self._nodes[index], min(found)[0]
            parts = [part for feet, part in found if feet <= nearest + TOUCHING_FEET / 2]
            is_entered, is_left = index in graph.entering, index in graph.leaving
            if not (is_entered or is_left):
                for part in parts:
                    plan.cut(part, node.at, index)
            elif node.role not in OUTLETS and not (is_entered and is_left and node.role is None):
                for other in {plan.cut(part, node.at) for part in parts}:
                    # With a pipe of its own, it may only lie over the other, or branch off it.
                    self._join(index, other, _SECOND_CHOICE * is_left)
                    if is_left:
                        self._join(other, index, _SECOND_CHOICE)

    def _mark_outlets(self) -> None:
        for index, node in enumerate(self._nodes):
            goes_on = index in self.graph.leaving
            passes = goes_on and index in self.graph.entering
            is_piped_on = any(
                link.part is not None and link.part not in self.coded.doubtful
                for link in self.graph.leaving.get(index, ())
            )
            if node.role in OUTLETS and node.code and passes and is_piped_on:
                node.concerns = (Concern("may_leave"),)
            elif node.role in OUTLETS:
                node.ending = Ending.BARE_END if node.code else Ending.OUTFALL
                node.concerns = (Concern("goes_on"),) if passes else ()
            elif node.role is Role.DRY_WELL and index in self.graph.entering and not goes_on:
                node.ending = Ending.OUTFALL

    def _join_loose_ends(self) -> None:
        """Where a pipe stops at no outlet, it runs into open water, or across a gap, or is bare."""
        plan, graph, nodes = self._plan, self.graph, self._nodes
        sinks = [index for index in graph.sinks() if not nodes[index].ending]
        marked = sum(nodes[index].ending is Ending.OUTFALL for index in graph.sinks())
        apart = [
            index
            for index, node in enumerate(nodes)
            if node.role and index not in graph.entering and index not in graph.leaving
        ]
        at = [nodes[index].at for index in sinks]
        bare = []
        for index, waters, pipes, sewers, structures in zip(
            sinks,
            plan.channel_shapes.around(at, GAP_FEET),
            plan.pipe_shapes.around(at, _FAR_MISS_FEET),
            plan.sewer_shapes.around(at, STRUCTURE_FEET),
            Shapes(points_of([nodes[index].at for index in apart])).around(at, _FAR_MISS_FEET),
            strict=True,
        ):
            node, own = nodes[index], self._parts_above(index)
            others = [(feet, part) for feet, part in pipes if part not in own]
            outlets = [
                (feet, apart[n]) for feet, n in structures if nodes[apart[n]].role in OUTLETS
            ]
            if self._ends_in_water(node, waters, outlets):
                continue
            water_feet = waters[0][0] if waters and node.role not in _CLOSED else NEAR_MISS_FEET
            if self._bridge(index, [each for each in others if each[0] < water_feet], outlets):
                continue
            if node.role in _CLOSED or len({link.source for link in graph.entering[index]}) > 1:
                self._try_backwards(index, own)
                continue
            node.ending, last = Ending.BARE_END, graph.entering[index][0]
            is_lateral = len(own) == 1 and last.feet < NEAR_MISS_FEET and not (waters or node.role)
            misses = [each for each in others if is_lateral or each[0] <= NEAR_MISS_FEET]
            misses += [*outlets, *sewers, *(each for each in structures if each[0] <= GAP_FEET)]
            if misses:
                node.concerns = (Concern("near_miss", min(misses)[0]),)
            elif len(graph.leaving[last.source]) > 1:
                # A stub off a main is more often a lateral that was drawn from the main outwards.
                node.concerns = (Concern("fork"),)
            elif not waters:
                bare.append(node)
        if marked >= 3 * len(bare):
            for node in bare:
                node.concerns = (Concern("unmarked"),)

    def _ends_in_water(
        self, node: Node, waters: list[tuple[float, int]], outlets: list[tuple[float, int]]
    ) -> bool:
        touched = [self._plan.channels[n] for feet, n in waters if feet <= STRUCTURE_FEET]
        # A ditch that ends at a basin feeds it.
        if not touched or (node.role in _CLOSED and not self._starts_a_ditch(node)):
            return False
        node.ending = Ending.OPEN_WATER
        if outlets and outlets[0][0] <= GAP_FEET:
            outlet = self._nodes[outlets[0][1]]
            node.role, node.name, node.ending = outlet.role, outlet.name, outlet.ending
        elif node.role in _CLOSED:
            node.concerns = (Concern("dead_end"),)
        elif all(said.code for said, _ in touched):
            node.concerns = (Concern("guessed_channel"),)
        return True

    def _try_backwards(self, index: int, own: set[int | None]) -> None:
        """The way on from a dead end may be a pipe that is both backwards and short."""
        links = self.graph.entering[index]
        for part in (self._plan.parts[link.part] for link in links if link.part is not None):
            head = self._nodes[part.source]
            if head.role or not self.graph.is_head(part.source):
                continue
            (found,) = self._plan.pipe_shapes.around([head.at], GAP_FEET)
            found = [(feet, n) for feet, n in found if n not in own and not self._is_disused(n)]
            concerns: tuple[Concern, ...] = (Concern("backwards"),)
            if found:
                target, cost = self._plan.cut(found[0][1], head.at), 2
                concerns += (Concern("gap", found[0][0]),) if found[0][0] > TOUCHING_FEET else ()
            elif self._starts_a_ditch(head) or (
                len(links) == 1 and self._nodes[index].role is Role.BASIN and len(own) == 1
            ):
                target, cost = len(self._nodes), 3
                self._nodes.append(Node(head.at, ending=Ending.BARE_END))
            else:
                continue
            line = (*part.line[::-1], self._nodes[target].at)
            self._joins.append(Link(index, target, line, length_of(line), cost, concerns))

    def _starts_a_ditch(self, node: Node) -> bool:
        (near,) = self._plan.channel_shapes.around([node.at], STRUCTURE_FEET)
        return any(abs(self._plan.channels[n][1] - node.at) <= STRUCTURE_FEET for _, n in near)

    def _parts_above(self, index: int) -> set[int | None]:
        seen, parts = [index], set()
        for each in seen:
            for link in self.graph.entering.get(each, ()):
                parts.add(link.part)
                if len(seen) < _OWN_NODES and link.source not in seen:
                    seen.append(link.source)
        return parts

    def _bridge(
        self, index: int, pipes: list[tuple[float, int]], outlets: list[tuple[float, int]]
    ) -> bool:
        at = self._nodes[index].at
        choices = [(self._gap_to(part, at, feet), part) for feet, part in pipes]
        gap, part = min(choices, default=(NEAR_MISS_FEET, 0))
        if outlets and outlets[0][0] / 2 <= min(gap, GAP_FEET):
            self._join(index, outlets[0][1], doubt="gap")
        elif gap <= GAP_FEET:
            self._join(index, self._landing(part, at), doubt="gap")
        else:
            return False
        return True

    def _gap_to(self, number: int, at: complex, feet: float) -> float:
        """How wide the gap counts as. Some pipes are near, and are not where the flow goes on."""
        part, nodes = self._plan.parts[number], self._nodes
        to_start, to_end = abs(part.line[0] - at), abs(part.line[-1] - at)
        is_twin = part.target not in self.graph.leaving and to_end <= min(to_start, 2 * GAP_FEET)
        is_culvert = nodes[part.source].role in (Role.INTAKE, *OUTLETS) and to_start < feet + 1
        if self._is_disused(number) or is_culvert or (is_twin and not nodes[part.target].role):
            return NEAR_MISS_FEET
        return min(feet, to_start / 2) if self._is_loose_start(part.source) else feet

    def _is_loose_start(self, index: int) -> bool:
        return self.graph.is_head(index) and self._nodes[index].role in (None, Role.MANHOLE)

    def _landing(self, number: int, at: complex) -> int:
        part = self._plan.parts[number]
        if self._is_loose_start(part.source) and abs(part.line[0] - at) <= 2 * GAP_FEET:
            return part.source
        return self._plan.cut(number, at)

    def _join_loose_basins(self) -> None:
        graph, parts = self.graph, self._plan.parts
        loose = [
            index
            for index, node in enumerate(self._nodes)
            if node.role in (Role.BASIN, Role.UNKNOWN)
            and index not in graph.entering
            and index not in graph.leaving
        ]
        around = self._plan.pipe_shapes.around([self._nodes[i].at for i in loose], LATERAL_FEET)
        for index, found in zip(loose, around, strict=True):
            node = self._nodes[index]
            choices = [
                (min(feet, abs(parts[n].line[0] - node.at) / 2), n)
                if self._is_loose_start(parts[n].source)
                else (feet, n)
                for feet, n in found
                if not self._is_disused(n)
            ]
            if choices and (node.role is Role.BASIN or min(choices)[0] <= GAP_FEET):
                self._join(index, self._landing(min(choices)[1], node.at), doubt="no_lateral")

    def _mark_doubtful_pipes(self) -> None:
        plan, graph = self._plan, self.graph
        for links in graph.leaving.values():
            pipes = [(k, plan.parts[k.part].facts) for k in links if k.part is not None]
            levels = [said.up_invert for _, said in pipes if said.up_invert is not None]
            for link, said in pipes:
                # At a fork, a spill takes the lower pipe. The higher is an overflow.
                if said.up_invert is not None and said.up_invert > min(levels):
                    link.cost += _SECOND_CHOICE
                if link.part in self.coded.doubtful:
                    link.concerns += (Concern("code"),)
        passed = [
            index
            for index in graph.leaving
            if index in graph.entering and self._nodes[index].role in (None, Role.UNKNOWN)
        ]
        starts = Shapes(points_of([start for _, start in plan.channels]))
        for number, _, _ in starts.near([self._nodes[i].at for i in passed], TOUCHING_FEET):
            self._nodes[passed[number]].concerns = (Concern("may_leave"),)

    def _add_entries(self) -> list[int]:
        graph, entries, seen = self.graph, [], set()
        for structure in self._plan.structures:
            index, said = structure.node, structure.facts
            host = self._nodes[index]
            role = host.role if said.role is Role.UNKNOWN else said.role
            is_mouth = role is Role.HEADWALL and graph.is_head(index)
            is_doubtful = role in (Role.UNKNOWN, Role.INTAKE) and index not in graph.leaving
            if index in seen or not (is_mouth or (role in _ENTRIES and not is_doubtful)):
                continue
            seen.add(index)
            entry = len(self._nodes)
            entries.append(entry)
            self._nodes.append(Node(structure.at, Role.INTAKE if is_mouth else role, said.name))
            self._nodes[entry].code = said.code
            # The flow stops at a headwall that it reaches, and not at one where it starts.
            for link in graph.leaving[index] if is_mouth else [Link(index, index, (host.at,), 0)]:
                graph.add(Link(entry, link.target, link.line, link.feet, link.cost, link.concerns))
        return entries
