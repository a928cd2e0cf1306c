"""Invented drain networks whose true outfalls are known, drawn as badly as one likes.

A town is a grid of street corners. Trees of pipes grow back from outfalls, so where each basin
drains is settled before anything is drawn. Nothing here uses the tracer.
"""

import cmath
import json
import math
from dataclasses import dataclass, field
from itertools import pairwise
from random import Random

LATITUDE, LONGITUDE, BLOCK_FEET = 42.65, -70.63, 220
#: Those that change the way that a basin's flow is drawn, and so may make it unsure.
DAMAGE = ("gap", "backwards", "missing_pipe", "missing_lateral", "lateral_backwards", "off_line")
#: How towns name their fields and types: field, basin, manhole, outfall; field, pipe, ditch.
SCHEMES = {
    "words": ("STRUC_TYPE", "Catchbasin", "Manhole", "Headwall", "LINETYPE", "Pipe", "Ditch"),
    "odd_fields": ("WHAT", "Curb Inlet", "Junction Box", "Outlet", "DESC1", "Storm Pipe", "Swale"),
    "initials": ("FEATURE", "CB", "DMH", "OF", "CLASS", "Main", "Open Channel"),
    "codes": ("TYPE", 7, 1, 4, "TYPE", 3, 6),
    "file_names": (None,) * 7,
}


def degrees(at):
    """Longitude first."""
    east = at.real / (365_000 * math.cos(math.radians(LATITUDE)))
    return [LONGITUDE + east, LATITUDE + at.imag / 364_400]


def feet_between(at, latitude, longitude):
    east = (longitude - LONGITUDE) * 365_000 * math.cos(math.radians(LATITUDE))
    return abs(at - complex(east, (latitude - LATITUDE) * 364_400))


def feature(*points, **fields):
    """A point or a line, from feet east and north, as complex numbers."""
    drawn = [degrees(complex(at)) for at in points]
    shape = ("LineString", drawn) if drawn[1:] else ("Point", drawn[0])
    geometry = {"type": shape[0], "coordinates": shape[1]}
    return {"type": "Feature", "properties": fields, "geometry": geometry}


def geojson(features):
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


@dataclass
class Case:
    at: complex
    outfall: complex
    #: What was done to the pipes between the two.
    damage: frozenset


@dataclass
class Invented:
    #: By the layer's name.
    layers: dict = field(default_factory=dict)
    cases: list = field(default_factory=list)


def invent(pipes, seed, *, damage=0.0, scheme="words", ids=False):
    """About that many pipes. Each kind of damage strikes that share of what it can strike."""
    return _Drawing(pipes, Random(seed), damage, scheme, ids).town


class _Drawing:
    def __init__(self, pipes, random, damage, scheme, ids):
        self.random, self.rate, self.scheme, self.ids = random, damage, SCHEMES[scheme], ids
        self.town, side = Invented(), max(3, round(math.sqrt(pipes / 2.6)))
        self.at = {
            complex(x, y): complex(x, y) * BLOCK_FEET + self.off(0, 25)
            for x in range(side)
            for y in range(side)
        }
        self.number = {corner: n for n, corner in enumerate(self.at, 1)}
        roots = random.sample(list(self.at), max(1, len(self.at) // 30))
        below, frontier = dict.fromkeys(roots), list(roots)
        while frontier:
            n = random.randrange(len(frontier))
            frontier[n], frontier[-1] = frontier[-1], frontier[n]
            corner = frontier.pop()
            for other in (corner + step for step in (1, -1, 1j, -1j)):
                if other in self.at and other not in below:
                    below[other] = corner
                    frontier.append(other)
        outfall, harm = {}, {}
        for corner, lower in below.items():
            if lower is None:
                outfall[corner], harm[corner] = self.way_out(corner), frozenset()
            else:
                outfall[corner] = outfall[lower]
                harm[corner] = harm[lower] | self.main(corner, lower, outfall[lower], harm[lower])
            self.point("manhole", self.at[corner], f"S{self.number[corner]}")
            self.clutter(corner)

    def off(self, least, most):
        return cmath.rect(self.random.uniform(least, most), self.random.uniform(0, math.tau))

    def strikes(self):
        return self.random.random() < self.rate

    def add(self, layer, points, name, value, fields):
        fields |= {name: value} if name else {}
        # Words that a careless reader would take for types.
        fields["COMMENTS"] = self.random.choice(["", "near outfall", "ditch", "inlet clogged"])
        fields["DRAINS_TO"] = self.random.choice(["Stream", "Outfall", "Pond"])
        self.town.layers.setdefault(layer, []).append(feature(*points, **fields))

    def point(self, kind, at, name):
        value = self.scheme[1 + ("basin", "manhole", "outfall").index(kind)]
        own = {"basin": "swInlet", "manhole": "swManhole", "outfall": "swDischargePoint"}[kind]
        layer = "structures" if self.scheme[0] else own
        self.add(layer, [at], self.scheme[0], value, {"FACILITYID": name})

    def line(self, points, kind="pipe", **fields):
        """Nothing is snapped exactly."""
        own = "swGravityMain" if kind == "pipe" else "Ditches"
        layer, value = "lines" if self.scheme[4] else own, self.scheme[5 + (kind != "pipe")]
        self.add(layer, [at + self.off(0, 0.3) for at in points], self.scheme[4], value, fields)

    def way_out(self, corner):
        end = self.at[corner] + 70 + 70j
        self.line([self.at[corner], end])
        if self.random.random() < 0.8:
            self.point("outfall", end, f"OUT{self.number[corner]}")
        if self.random.random() < 0.5:
            self.line([end + n * (8 + 8j) + (n % 2) * 5 for n in range(8)], "ditch")
        return end

    def main(self, corner, lower, outfall, harm_below):
        start, end = self.at[corner], self.at[lower]
        along = (end - start) / abs(end - start)
        harm = frozenset(each for each in DAMAGE[:2] if self.strikes())
        if self.strikes() and self.random.random() < 0.3:
            harm = frozenset({"missing_pipe"})
        short = self.random.uniform(3, 12) * ("gap" in harm)
        points = [start, (start + end) / 2, end - along * short]
        fields = {}
        if self.ids and self.random.random() < 0.7:
            stale = self.random.randrange(len(self.at)) if self.random.random() < 0.05 else 0
            fields = {
                "FROMMH": f"S{self.number[corner]}",
                "TOMH": f"S{stale or self.number[lower]}",
            }
        if "missing_pipe" not in harm:
            drawn = points[::-1] if "backwards" in harm else points
            for piece in pairwise(drawn) if not fields and self.random.random() < 0.1 else [drawn]:
                self.line(piece, **fields)
            if self.random.random() < 0.02:
                self.line(drawn, **fields)
        for share, side in ((0, 1j), (0.35, -1j)):
            if self.random.random() < 0.8:
                tap = start + (end - start) * share
                own = self.basin(tap, along * (side if share else side + 0.8))
                self.town.cases.append(Case(own[0], outfall, harm_below | harm | own[1]))
        return harm

    def basin(self, tap, outwards):
        at = tap + outwards * self.random.uniform(12, 25)
        harm = next((each for each in DAMAGE[3:] if self.strikes()), None)
        if harm != "missing_lateral":
            self.line([tap, at] if harm == "lateral_backwards" else [at, tap])
        at += self.off(3, 8) if harm == "off_line" else 0
        self.point("basin", at, f"B{len(self.town.cases)}")
        return at, frozenset({harm} - {None})

    def clutter(self, corner):
        """Lines that carry none of the flow."""
        at, luck = self.at[corner], self.random.random()
        other = self.at.get(corner + 1 - 1j)
        if luck < 0.02 and other:
            self.line([at, other], STATUS="Abandoned")
        elif luck < 0.06 and other:
            self.line([at, other], WATERTYPE="Sanitary")
        elif luck < 0.08:
            self.line([at + 110 - 60j, at + 110 + 60j])
        elif luck < 0.09:
            layer = "lines" if self.scheme[4] else "swGravityMain"
            self.town.layers[layer].append(feature(at, at))


@dataclass
class Score:
    cases: int = 0
    right: int = 0
    sure: int = 0
    wrong_and_sure: int = 0

    def count(self, case, answer):
        found = answer.outfall
        is_right = bool(found) and feet_between(case.outfall, found.latitude, found.longitude) < 10
        self.cases += 1
        self.right += is_right
        self.sure += answer.is_sure
        self.wrong_and_sure += answer.is_sure and not is_right
