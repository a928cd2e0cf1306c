"""Choosing, for every node at once, the way out that takes the least guessing."""

import heapq
from collections.abc import Iterable, Sequence
from itertools import count

from service.places.drains.answers import Ending
from service.places.drains.facts import Role
from service.places.drains.graph import SAME_OUTFALL_FEET, Concern, Graph, Link
from service.places.drains.plan import Part

#: More in a row than this are no slip in drawing: the pipes do run that way, to a dead end.
_MOST_BACKWARDS = 3
_MOST_OUTFALLS = 6
#: At a fork, the branch to a mapped outfall is likelier than one that just stops.
_BARE_END_COST = 0.2


class Router:
    """Gives each node its `way`, `outfalls` and `is_sure`."""

    def __init__(self, graph: Graph, parts: Sequence[Part]) -> None:
        self._graph, self._nodes, self._parts = graph, graph.nodes, parts
        #: Each node after the one that it drains to.
        self.order: list[int] = []
        self._spread([index for index, node in enumerate(self._nodes) if node.ending], True)
        self._spread([self._stop(i) for i in graph.sinks() if self._is_dead_end(i)], False)
        for index in list(graph.leaving):
            if not self._nodes[index].outfalls and (looped := self._loop_below(index)) is not None:
                self._spread([self._stop(looped, "loop")], False)
        self._follow_forks()
        self._judge()

    def _is_dead_end(self, index: int) -> bool:
        """A basin with no pipe at all is not the end of one."""
        is_piped = any(link.part is not None or link.feet for link in self._graph.entering[index])
        return is_piped and not self._nodes[index].outfalls

    def _stop(self, index: int, why: str = "") -> int:
        node = self._nodes[index]
        is_bare = not why and node.role in (None, Role.UNKNOWN)
        node.ending = Ending.BARE_END if is_bare else Ending.DEAD_END
        node.concerns = (Concern(why or ("head_on" if is_bare else "dead_end")),)
        return index

    def _loop_below(self, index: int) -> int | None:
        seen = set()
        while index not in seen:
            seen.add(index)
            if index not in self._graph.leaving:
                return None
            index = self._graph.leaving[index][0].target
        return index

    def _spread(self, ends: Iterable[int], may_turn: bool) -> None:
        """Dijkstra's search, from the ends upstream: by the least cost, and then the least feet."""
        graph, nodes, turn = self._graph, self._nodes, count()
        queue: list[tuple[float, float, int, int, Link | None, int]] = [
            (_BARE_END_COST * (nodes[end].ending is Ending.BARE_END), 0, next(turn), end, None, 0)
            for end in ends
        ]
        heapq.heapify(queue)
        while queue:
            cost, feet, _, index, way, backwards = heapq.heappop(queue)
            node = nodes[index]
            if node.outfalls or (way and node.ending):
                continue
            if way and backwards:
                concerns = (*way.concerns, Concern("backwards"))
                way = Link(index, way.source, way.line[::-1], way.feet, 1, concerns, way.part)
            node.way, node.outfalls = way, nodes[way.target].outfalls if way else (index,)
            node.feet = feet
            self.order.append(index)
            for link in graph.entering.get(index, ()):
                if not nodes[link.source].outfalls:
                    far = feet + link.feet
                    heapq.heappush(queue, (cost + link.cost, far, next(turn), link.source, link, 0))
            for link in graph.leaving.get(index, ()) if may_turn else ():
                # Lengths of one drawn line, between its laterals, are one slip.
                run = backwards + (not (way and backwards and way.part == link.part))
                if not nodes[link.target].outfalls and (extra := self._cost_of_turning(link, run)):
                    far = feet + link.feet
                    heapq.heappush(queue, (cost + extra, far, next(turn), link.target, link, run))

    def _cost_of_turning(self, link: Link, run: int) -> float | None:
        if link.part is None or run > _MOST_BACKWARDS:
            return None
        if self._nodes[link.source].role is Role.HEADWALL:
            # It is as likely to be where the water comes in.
            return None if link.target in self._graph.leaving else 3
        return 0.5 if self._parts[link.part].runs_uphill else 1

    def _follow_forks(self) -> None:
        """Adds to each node's outfall the others that its flow can reach."""
        nodes, above = self._nodes, dict[int, list[int]]()
        for link in (*self._graph.links, *(node.way for node in nodes if node.way)):
            if nodes[link.source].way:
                above.setdefault(link.target, []).append(link.source)
        waiting = self.order[::-1]
        while waiting:
            below = waiting.pop()
            for index in above.get(below, ()):
                node = nodes[index]
                if node.outfalls is nodes[below].outfalls:
                    continue
                for outfall in nodes[below].outfalls:
                    at = nodes[outfall].at
                    if len(node.outfalls) < _MOST_OUTFALLS and all(
                        abs(nodes[known].at - at) > SAME_OUTFALL_FEET for known in node.outfalls
                    ):
                        node.outfalls += (outfall,)
                        waiting.append(index)

    def _judge(self) -> None:
        for index in self.order:
            node = self._nodes[index]
            if (way := node.way) and way.part is not None and self._parts[way.part].runs_uphill:
                # Levels are often mistyped, so they count only where no outfall bears the way out.
                is_borne_out = self._nodes[node.outfalls[0]].role is Role.OUTFALL
                way.concerns += () if is_borne_out else (Concern("uphill"),)
            is_clear_below = not way or (not way.concerns and self._nodes[way.target].is_sure)
            node.is_sure = is_clear_below and not node.concerns and len(node.outfalls) == 1
