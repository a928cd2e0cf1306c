"""python -m tests.soak: plays a seeded year, prints the counts, and fails on any difference."""

import argparse
import sys
import tempfile
import time
from collections import Counter
from datetime import date

from tests.soak.almanac import HOUR, day_of
from tests.soak.comparing import compare
from tests.soak.driver import play
from tests.soak.oracle import predict
from tests.soak.planner import MOST_REPORTS, make_plan

_OUTCOMES = ("on time", "delayed", "repeated", "overtaken", "unchecked", "wrong")
_MOST_SHOWN = 60


def main():
    options = _options()
    plan = make_plan(options.seed, options.reports, options.start, options.days)
    _show_plan(plan)
    with tempfile.TemporaryDirectory(prefix="soak-") as folder:
        run = play(plan, {"SPILLWIRE_DATA_DIR": folder})
    verdict = compare(predict(plan), run.arrivals)
    print(f"Faults met: {_listed(run.faults)}\n")
    _show_tally(verdict.tally)
    _show_cost(plan, run)
    differences = run.complaints + verdict.differences
    print(f"\n{len(differences)} differences", *differences[: options.show], sep="\n")
    return 1 if differences else 0


def _options():
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description=__doc__)
    parser.add_argument("--reports", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--days", type=int, default=366)
    parser.add_argument("--start", type=date.fromisoformat, default=date(2027, 6, 1))
    parser.add_argument("--show", type=int, default=_MOST_SHOWN, help="differences to print")
    options = parser.parse_args()
    if options.days < 7:
        parser.error("--days must be at least 7, for a deadline to pass.")
    # Any denser, and the daily cap on messages to typed addresses would hold some back.
    if not 0 < options.reports <= min(MOST_REPORTS, 25 * options.days):
        parser.error(f"--reports must be from 1 to {MOST_REPORTS}, and at most 25 a day.")
    return options


def _listed(counts):
    return ", ".join(f"{name} {count}" for name, count in sorted(counts.items(), key=str))


def _show_plan(plan):
    reports, downtimes = plan.reports, plan.downtimes
    down = sum((each.end - each.start for each in downtimes), 0 * HOUR) / HOUR
    long = sum(each.end - each.start > HOUR / 60 for each in plan.outages)
    print(
        f"{len(reports)} reports from {day_of(plan.start)} until {day_of(plan.end)}, "
        f"{sum(each.urgent for each in reports)} urgent",
        f"Ways in: {_listed(Counter(each.way for each in reports))}",
        f"Confirmed or waived: {_listed(Counter(r.settled.way for r in reports if r.settled))}",
        f"Failure receipts: {_listed(Counter(r.failure.what for r in reports if r.failure))}",
        f"{len(plan.outages)} outages, {long} of over a minute; {len(plan.snow_days)} snow days",
        f"{len(downtimes)} restarts, {sum(bool(each.crash) for each in downtimes)} after a crash; "
        f"down for {down:.0f} hours",
        sep="\n",
        flush=True,
    )


def _show_tally(tally):
    print(f"{'':14}", *(f"{outcome:>10}" for outcome in _OUTCOMES))
    for kind, counts in [*sorted(tally.items()), ("all", sum(tally.values(), Counter()))]:
        print(f"{kind:14}", *(f"{counts[outcome]:10}" for outcome in _OUTCOMES))


def _show_cost(plan, run):
    reports = Counter(day_of(each.at).timetuple()[:2] for each in plan.reports)
    each = {
        f"{year}-{month:02}": round(1000 * run.cpu_seconds[year, month] / count)
        for (year, month), count in reports.items()
    }
    print(f"\nCPU: {time.process_time():.0f} s. Milliseconds a report: {_listed(each)}")


if __name__ == "__main__":
    sys.exit(main())
