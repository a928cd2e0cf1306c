"""How fast drains import and trace, and how often a trace is right on damaged networks.

docs/reference/drains.md gives the method. Run `make bench BENCH=drains` on an idle machine.
"""

import argparse
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from service.core import migrations
from service.core.installation import Installation
from service.core.settings import Settings
from service.places.drains.answers import Spot
from service.places.drains.current import current_network
from service.places.drains.report import report_lines
from service.places.drains.tracing import downstream, follow, upstream
from service.places.layers import import_layer
from tests.support.drain_networks import SCHEMES, Score, degrees, geojson, invent

MOST_MILLISECONDS, MOST_TIMES_AS_LONG, DAMAGE = 50, 12, 0.02


@contextmanager
def loaded(town):
    """An installation, and the seconds that its import took, with the report."""
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(Settings(data_dir=Path(folder), public_url="http://127.0.0.1"))
        migrations.migrate(installation.database, installation.town)
        files = {name: geojson(features) for name, features in town.layers.items()}
        began = time.perf_counter()
        for name, content in files.items():
            import_layer(installation, content, "the bench", name=name, kind="drain")
        report_lines(installation)
        yield installation, time.perf_counter() - began
        installation.database.engine.dispose()


def spot(at):
    return Spot(*degrees(at)[::-1])


def slowest_ms(installation, ask, points):
    took = []
    for at in points:
        began = time.perf_counter()
        with installation.reading() as tx:
            ask(tx, spot(at))
        took.append(1000 * (time.perf_counter() - began))
    return max(took[1:])


def speed(pipes):
    with loaded(invent(100, 0)):
        pass
    with loaded(invent(pipes // 10, 1, damage=DAMAGE)) as (_, small):
        pass
    town = invent(pipes, 1, damage=DAMAGE)
    with loaded(town) as (installation, large):
        cases = town.cases[:: len(town.cases) // 300]
        down = slowest_ms(installation, downstream, [case.at for case in cases])
        up = slowest_ms(installation, upstream, [case.outfall for case in cases[:50]])
    print(f"Import of {pipes // 10:,} pipes: {small:.1f} s; of {pipes:,}: {large:.1f} s")
    print(f"  {large / small:.1f} times as long (at most {MOST_TIMES_AS_LONG})")
    print(f"Slowest trace: {down:.1f} ms down, {up:.1f} ms up (under {MOST_MILLISECONDS})")
    return large <= MOST_TIMES_AS_LONG * small and max(down, up) < MOST_MILLISECONDS


def accuracy(pipes, seed):
    scores = defaultdict(Score)
    for number, scheme in enumerate(SCHEMES):
        town = invent(pipes, seed + number, damage=DAMAGE, scheme=scheme, ids=number % 2)
        with loaded(town) as (installation, _), installation.reading() as tx:
            network = current_network(tx)
        for case in town.cases:
            kind = "missing pipe" if "missing_pipe" in case.damage else "other damage"
            scores[kind if case.damage else "clear"].count(case, follow(network, spot(case.at)))
    for kind, score in sorted(scores.items()):
        print(
            f"{kind}: {score.cases:,} basins, {score.right / score.cases:.1%} right, "
            f"{score.sure / score.cases:.1%} sure, {score.wrong_and_sure} wrong and sure"
        )
    wrong = sum(each.wrong_and_sure for each in scores.values())
    clear = scores["clear"]
    return clear.right >= 0.95 * clear.cases and wrong <= clear.cases / 150


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pipes", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    sys.exit(0 if all([speed(given.pipes), accuracy(given.pipes // 4, given.seed)]) else 1)


if __name__ == "__main__":
    main()
