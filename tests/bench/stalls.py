"""How long a text waits on PostgreSQL when another process stalls, or the database restarts.

docs/performance.md gives the method. Run it with `make bench BENCH=stalls`, on an idle machine.
"""

import itertools
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg

from tests.bench.storm import Line, verdict
from tests.support import stalling as stalls
from tests.support.postgres import Postgres, find_postgres

TARGET_SECONDS = 5
STALLS = {
    "Frozen between statements": stalls.idle,
    "Frozen with a statement half sent": stalls.half_sent,
    "Frozen with a large result unread": stalls.not_reading,
    "In a statement of a minute": stalls.slow_statement,
    "At work without end": stalls.endless,
}
_numbers = itertools.count()


def measure(line, case):
    began = time.monotonic()
    line.report(next(_numbers))
    took = time.monotonic() - began
    is_met = took <= TARGET_SECONDS and not any("NOT saved" in text for *_, text in line.replies)
    line.replies.clear()
    print(f"{case}: saved after {took:.1f} s (at most {TARGET_SECONDS} s: {verdict(is_met)})")
    return is_met


def main():
    if not find_postgres():
        print("Stalls are not measured: PostgreSQL is not installed.")
        return 0
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres(durable=True))
        line = Line(stack, postgres)
        with psycopg.connect(line.environ["DATABASE_URL"]) as connection:
            connection.execute("CREATE TABLE halves (name text)")
        met = [measure(line, "Nothing stalled")]
        for case, how in STALLS.items():
            with stalls.stalling(line.environ, how) as other:
                other.stall()
                met.append(measure(line, case))
        postgres.stop()
        with ThreadPoolExecutor(1) as pool:
            waited = pool.submit(measure, line, "The database stopped for a second")
            time.sleep(1)
            postgres.start()
        met.append(waited.result())
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
