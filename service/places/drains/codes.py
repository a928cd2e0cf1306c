"""What the types that nobody has explained stand for, judged by where their features lie."""

from collections import Counter, defaultdict

from service.places.drains.facts import Role
from service.places.drains.graph import OUTLETS, Graph, Link, length_of
from service.places.drains.plan import Part, Plan

#: Pipes stop at fewer of the basins and manholes than this, however badly they are drawn.
_OUTLET_SHARE = 0.3
#: A line winds if it is this many times as long as the way between its ends.
_WINDING = 1.001
_BOXES = (Role.BASIN, Role.INTAKE, Role.MANHOLE, Role.DRY_WELL)


def judge_points(graph: Graph) -> None:
    """A type is an outlet if lines often stop at it, and start at it less often."""
    members = defaultdict(list)
    for index, node in enumerate(graph.nodes):
        if node.role is Role.UNKNOWN and node.code:
            members[node.code].append(index)
    roles, structures = {}, sum(node.role is not None for node in graph.nodes)
    for code, indexes in members.items():
        piped = [index for index in indexes if index in graph.entering or index in graph.leaving]
        stops = sum(index not in graph.leaving for index in piped)
        # A type that most of the points have may stand for basins and outlets alike.
        least = len(piped) * 0.6 if len(indexes) > structures / 2 else 0
        if len(piped) > 1 and stops <= _OUTLET_SHARE * len(piped):
            roles[code] = Role.BASIN
        elif len(piped) > 1 and stops > max(least, sum(map(graph.is_head, piped))):
            roles[code] = Role.HEADWALL
    # Where no outlet can be told apart, any of the points may be one.
    if Role.HEADWALL in roles.values() or any(node.role in OUTLETS for node in graph.nodes):
        for code, role in roles.items():
            for index in members[code]:
                graph.nodes[index].role = role


class CodedLines:
    """Of the lines with no known type, the numbers of the `ditches` and of the `doubtful` ones."""

    def __init__(self, plan: Plan, graph: Graph) -> None:
        self._parts, self._graph = plan.parts, graph
        coded = {number: part for number, part in enumerate(plan.parts) if part.facts.code}
        inside, beyond = self._walk() if coded else (Counter(), Counter())
        kinds = defaultdict(list)
        for part in coded.values():
            kinds[part.facts.code].append(part)
        open_codes = {
            code
            for code, parts in kinds.items()
            if 3 * beyond[code] > inside[code]
            or (len(parts) < len(plan.parts) / 2 and self._look_like_ditches(parts))
        }
        # Unless the ditches have a type of their own, one type may stand for both.
        ditch_codes = open_codes | {said.code for said, _ in plan.channels}
        pipe_codes = {
            code
            for code, parts in kinds.items()
            if ditch_codes and code not in ditch_codes and inside[code] > len(parts) / 2
        }
        self.doubtful = {
            number
            for number, part in coded.items()
            if part.facts.code not in pipe_codes and not self._is_built_in(part)
        }
        self.ditches = {number for number, part in coded.items() if part.facts.code in open_codes}
        # Where most lines are plainly pipes, a doubtful one that winds is a ditch.
        if len(self.doubtful) < len(plan.parts) / 3:
            self.ditches |= {number for number in self.doubtful if _winds(coded[number])}

    def _look_like_ditches(self, parts: list[Part]) -> bool:
        """Many of them wind, and many start at no structure that a pipe would."""
        loose = sum(self._graph.nodes[part.source].role in (None, *OUTLETS) for part in parts)
        return min(loose, sum(map(_winds, parts))) > len(parts) / 3

    def _walk(self) -> tuple[Counter[str], Counter[str]]:
        """By type, the lines that the structures drain by, and those that go on from an outlet."""
        graph, inside, beyond = self._graph, set[int](), set[int]()
        waiting = [k for i, links in graph.leaving.items() if self._is_start(i) for k in links]
        seen = set(map(id, waiting))
        for link in waiting:
            role = graph.nodes[link.target].role
            inside |= set() if link.part is None else {link.part}
            for below in graph.leaving.get(link.target, ()):
                is_alike = self._code(below) == self._code(link)
                if role in OUTLETS and not is_alike and below.part is not None:
                    beyond.add(below.part)
                elif role not in OUTLETS and (role or is_alike) and id(below) not in seen:
                    seen.add(id(below))
                    waiting.append(below)
        counts = [Counter(self._parts[n].facts.code for n in each) for each in (inside, beyond)]
        return counts[0], counts[1]

    def _code(self, link: Link) -> str:
        return "" if link.part is None else self._parts[link.part].facts.code

    def _is_start(self, index: int) -> bool:
        node = self._graph.nodes[index]
        is_first = self._graph.is_head(index) and node.role not in (None, *OUTLETS)
        return is_first or (node.role in _BOXES and not node.code)

    def _is_built_in(self, part: Part) -> bool:
        """A ditch may end at a basin, but does not start at one, or end at a manhole."""
        source, target = (self._graph.nodes[index] for index in (part.source, part.target))
        starts = source.role in _BOXES or self._is_start(part.source)
        return starts or target.role in (Role.MANHOLE, Role.OUTFALL)


def _winds(part: Part) -> bool:
    return length_of(part.line) > _WINDING * abs(part.line[-1] - part.line[0])
