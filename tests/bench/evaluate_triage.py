"""Measure triage against labelled texts.

    python tests/bench/evaluate_triage.py [--misses] [FILE ...]

A .jsonl file holds texts with `class`, `gallons` and `reached_water`. A .csv file holds National
Response Center narratives, for which only a missed hazard counts.
"""

import argparse
import csv
import json
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from workflows.triage import Reading, triage

Row = dict[str, Any]
Measure = tuple[str, str, Callable[[Row], bool], Callable[[Row, Reading], bool]]

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


def classed_as(name: str, target: str) -> Measure:
    return (
        f"Labelled {name}, classed so",
        target,
        lambda row: row["class"] == name,
        lambda _, reading: reading.hazard_class == name,
    )


def urgent(target: str) -> Measure:
    return (
        "Hazardous or unknown, handled as urgent",
        target,
        lambda row: row["class"] in ("hazardous", "unknown"),
        lambda _, reading: reading.hazard_class.is_urgent,
    )


TEXT_MEASURES: list[Measure] = [
    urgent("100%"),
    classed_as("hazardous", "95%"),
    classed_as("nonhazardous", "90%"),
    classed_as("none", "90%"),
    (
        "Gallons within 5%",
        "95%",
        lambda row: row.get("gallons") is not None,
        lambda row, reading: math.isclose(reading.gallons or 0, row["gallons"], rel_tol=0.05),
    ),
    (
        "Reached water right",
        "90%",
        lambda row: row.get("reached_water") is not None,
        lambda row, reading: reading.reached_water == row["reached_water"],
    ),
]


def evaluate(path: Path, show_misses: bool) -> None:
    with path.open(encoding="utf-8", newline="") as lines:
        if path.suffix == ".csv":
            rows, measures = list(csv.DictReader(lines)), [urgent("99.9%")]
        else:
            rows, measures = [json.loads(line) for line in lines if line.strip()], TEXT_MEASURES
    started = time.process_time()
    readings = [triage(row["text"]) for row in rows]
    rate = len(rows) / (time.process_time() - started)
    print(f"{path.name}: {len(rows):,} texts, {rate:,.0f} a second (target 1,000)")
    for title, target, applies, is_right in measures:
        cases = [pair for pair in zip(rows, readings, strict=True) if applies(pair[0])]
        misses = [pair for pair in cases if not is_right(*pair)]
        right = len(cases) - len(misses)
        share = f"{right / len(cases):.1%}" if cases else "-"
        print(f"  {title:42}{right:>5}/{len(cases):<5}{share:>7}  (target {target})")
        for row, reading in misses if show_misses else ():
            reasons = "; ".join(f"{e.words}: {e.meaning}" for e in reading.evidence)
            print(f"      {row['text']}\n        -> {reading.hazard_class}: {reasons}")


def milliseconds(text: str) -> float:
    started = time.process_time()
    triage(text)
    return (time.process_time() - started) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure triage against labelled texts.")
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--misses", action="store_true", help="show each text that was misread")
    arguments = parser.parse_args()
    print(f"First call, which loads the vocabulary: {milliseconds('dizel in the drian'):.0f} ms")
    for path in arguments.files or (DATA / "texts_dev.jsonl", DATA / "nrc_dev.csv"):
        evaluate(path, arguments.misses)
    clause = "no oil just 5 gal of mud and zorbex near the drain "
    for repeats in (20, 200, 2000):
        print(f"{len(clause) * repeats:>7,} characters: {milliseconds(clause * repeats):.0f} ms")


if __name__ == "__main__":
    main()
