"""Measure triage against labelled texts.

    python -m tests.bench.evaluate_triage [--misses] [--only] [FILE ...]

A .jsonl file holds texts with `class`, `gallons` and `reached_water`. If all are `none` they are
residents' requests, and only a page counts. If all are `hazardous` or `unknown` they are spill
logs, and only a miss counts, as in a .csv file of National Response Center narratives. The files
named are scored after the development sets and tests/bench/data/*.jsonl, or with --only instead.
"""

import argparse
import csv
import json
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workflows.triage import Reading, triage

Row = dict[str, Any]

HERE = Path(__file__).resolve().parent
DEVELOPMENT = HERE.parents[2] / "shared" / "data"
TEXTS_A_SECOND = 1000
#: How much dearer a character may be in a text a hundred times as long. Quadratic work gives 100.
MOST_GROWTH = 3


@dataclass(frozen=True)
class Measure:
    title: str
    target: float
    applies: Callable[[Row], bool]
    counts: Callable[[Row, Reading], bool]
    #: It counts faults, so its target is a ceiling.
    is_fault: bool = False


def missed_hazards(target: float, title: str = "Hazardous or unknown, but missed") -> Measure:
    return Measure(
        title,
        target,
        lambda row: row["class"] in ("hazardous", "unknown"),
        lambda _, reading: not reading.hazard_class.is_urgent,
        is_fault=True,
    )


def classed_so(title: str, label: str, target: float) -> Measure:
    return Measure(
        title,
        target,
        lambda row: row["class"] == label,
        lambda _, reading: reading.hazard_class == label,
    )


NARRATIVE_MEASURES = [missed_hazards(0.001)]
LOG_MEASURES = [missed_hazards(0.002, "Spills missed")]
REQUEST_MEASURES = [
    Measure(
        "Requests that would page",
        0.05,
        lambda _: True,
        lambda _, reading: reading.hazard_class.is_urgent,
        is_fault=True,
    ),
    classed_so("Non-reports, classed none", "none", 0.9),
]
TEXT_MEASURES = [
    missed_hazards(0),
    classed_so("Hazardous, classed so", "hazardous", 0.95),
    classed_so("Nonhazardous, classed so", "nonhazardous", 0.9),
    classed_so("Non-reports, classed none", "none", 0.9),
    Measure(
        "Gallons within 5%",
        0.95,
        lambda row: row.get("gallons") is not None,
        lambda row, reading: math.isclose(reading.gallons or 0, row["gallons"], rel_tol=0.05),
    ),
    Measure(
        "Reached water right",
        0.9,
        lambda row: row.get("reached_water") is not None,
        lambda row, reading: reading.reached_water == row["reached_water"],
    ),
]


def measures_for(labels: set[str]) -> list[Measure]:
    if labels == {"none"}:
        return REQUEST_MEASURES
    return LOG_MEASURES if labels <= {"hazardous", "unknown"} else TEXT_MEASURES


def print_line(title: str, figure: str, target: str, is_met: bool) -> None:
    print(f"  {title:35}{figure:>20}  {target:16}{'met' if is_met else 'MISSED'}")


def evaluate(path: Path, show_misses: bool) -> None:
    with path.open(encoding="utf-8", newline="") as lines:
        if path.suffix == ".csv":
            rows, measures = list(csv.DictReader(lines)), NARRATIVE_MEASURES
        else:
            rows = [json.loads(line) for line in lines if line.strip()]
            measures = measures_for({row["class"] for row in rows})
    print(f"{path.name}: {len(rows):,} texts")
    if not rows:
        return
    started = time.process_time()
    readings = [triage(row["text"]) for row in rows]
    rate = len(rows) / (time.process_time() - started)
    for measure in measures:
        score(measure, list(zip(rows, readings, strict=True)), show_misses)
    print_line(
        "Texts a second", f"{rate:,.0f}", f"at least {TEXTS_A_SECOND:,}", rate >= TEXTS_A_SECOND
    )


def score(measure: Measure, results: list[tuple[Row, Reading]], show_misses: bool) -> None:
    cases = [(row, reading) for row, reading in results if measure.applies(row)]
    if not cases:
        print(f"  {measure.title:35}{'none labelled':>20}")
        return
    count = sum(measure.counts(*case) for case in cases)
    share = count / len(cases)
    print_line(
        measure.title,
        f"{count}/{len(cases)} {share:6.1%}",
        f"at {'most' if measure.is_fault else 'least'} {measure.target * 100:g}%",
        share <= measure.target if measure.is_fault else share >= measure.target,
    )
    for row, reading in cases if show_misses else ():
        if measure.counts(row, reading) == measure.is_fault:
            reasons = "; ".join(f"{e.words}: {e.meaning}" for e in reading.evidence)
            print(f"      {row['text']}\n        -> {reading.hazard_class}: {reasons}")


def milliseconds(text: str) -> float:
    started = time.process_time()
    triage(text)
    return (time.process_time() - started) * 1000


def measure_growth() -> None:
    print("Length:")
    clause = "no oil just 5 gal of mud and zorbex near the drain "
    costs = []
    for repeats in (20, 200, 2000):
        taken = min(milliseconds(clause * repeats) for _ in range(3))
        costs.append(taken / repeats)
        print(f"  {len(clause) * repeats:>7,} characters: {taken:.0f} ms")
    growth = costs[-1] / costs[0]
    print_line(
        "Cost a character, long to short",
        f"{growth:.1f}",
        f"at most {MOST_GROWTH}",
        growth <= MOST_GROWTH,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure triage against labelled texts.")
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--misses", action="store_true", help="show each text that was misread")
    parser.add_argument("--only", action="store_true", help="score only the files named")
    arguments = parser.parse_args()
    for path in arguments.files:
        if not path.is_file():
            parser.error(f"{path} is not a file")
    print(f"First call, which loads the vocabulary: {milliseconds('dizel in the drian'):.0f} ms")
    usual = [DEVELOPMENT / "texts_dev.jsonl", DEVELOPMENT / "nrc_dev.csv"]
    usual += sorted((HERE / "data").glob("*.jsonl"))
    for path in arguments.files if arguments.only else usual + arguments.files:
        if path.is_file():
            evaluate(path, arguments.misses)
        else:
            print(f"{path.name}: not in {path.parent}, so not scored")
    if not arguments.only:
        measure_growth()


if __name__ == "__main__":
    main()
