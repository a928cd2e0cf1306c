"""Whether an old log of 10,000 rows loads in a minute, delays no report and slows no page.

Run it with `make bench BENCH=history`, on an idle machine. The log is invented.
"""

import argparse
import statistics
import sys
import time
from contextlib import ExitStack
from datetime import date, timedelta
from random import Random

from tests.bench.imports import Bench, facilities
from tests.support import land
from tests.support.fuzzing import as_csv
from tests.support.processes import run

ROWS, MOST_SECONDS, MOST_PAGE_MILLISECONDS = 10_000, 60, 500
PAGES = ("/staff", "/staff/releases", "/staff/releases?q=diesel", "/staff/releases?q=pavement+hose")
_MATERIALS = ("Diesel", "#2 fuel oil", "Gasoline", "Hydraulic oil", "Sewage", "Unknown", "")
_SENTENCES = (
    "A hose failed during a delivery and about {} gallons ran onto the pavement.",
    "The crew put down pads and speedy dry near pole {}.",
    "The caller saw a sheen that was {} feet long by the outfall.",
    "A contractor removed {} bags of soil on the next day.",
)


def log(rows):
    random = Random(0)

    def row(number):
        day = date(2005, 1, 1) + timedelta(days=random.randrange(7_000))
        sentences = random.choices(_SENTENCES, k=400 if number % 200 == 0 else random.randint(1, 8))
        return [
            *(f"{number:07}", f"{day:%m/%d/%Y}", f"{random.randrange(50)} Sample{number % 90} St"),
            *(random.choice(_MATERIALS), random.randrange(60), "Gallons", f"Firm {number % 700}"),
            " ".join(each.format(random.randrange(2, 900)) for each in sentences),
            f"Caller {number}",
        ]

    headings = "Spill Number,Date,Address,Material,Quantity,Units,Facility,Narrative,Caller"
    return as_csv([headings.split(","), *map(row, range(1, rows + 1))])


def addresses():
    """A small town's: the log names 80 streets that are here and 10 that are not."""
    rows = (
        [f"{number} Sample{street} St", land.LATITUDE + street / 4e3, land.LONGITUDE + number / 4e3]
        for street in range(80)
        for number in range(1, 50)
    )
    return as_csv([["address", "latitude", "longitude"], *rows])


def time_pages(bench):
    for path in PAGES:
        times = []
        for _ in range(5):
            began = time.perf_counter()
            assert bench.staff.get(path).status_code == 200
            times.append(1000 * (time.perf_counter() - began))
        bench.verdicts.append((median := statistics.median(times)) <= MOST_PAGE_MILLISECONDS)
        print(f"{path:44}{median:5.0f} ms (at most {MOST_PAGE_MILLISECONDS})")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--rows", type=int, default=ROWS)
    options, _ = parser.parse_known_args()
    with ExitStack() as stack:
        bench = Bench(stack, options.postgresql)
        for kind, content in (("addresses", addresses()), ("facilities", facilities(range(500)))):
            (file := bench.folder / kind).write_bytes(content)
            run(bench.environ, "import", kind, file, timeout=600)
        content, began = log(options.rows), time.perf_counter()
        bench.command(f"An old log of {options.rows:,} rows", "releases", content)
        bench.verdicts.append(time.perf_counter() - began <= MOST_SECONDS * options.rows / ROWS)
        time_pages(bench)
        bench.command("The same again", "releases", content)
        withdrawal = "import", "withdraw", "1", "--reason", "A benchmark"
        bench.during("Its withdrawal", lambda: run(bench.environ, *withdrawal, timeout=600))
    sys.exit(not all(bench.verdicts))


if __name__ == "__main__":
    main()
