"""Whether the desk stays quick, and its exports small, as the years of releases pile up.

docs/performance.md gives the method. Run it with `make bench BENCH=desk`, on an idle machine.
"""

import re
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.bench import history
from tests.support.fakes import FakeSendGrid, FakeTwilio
from tests.support.postgres import Postgres
from tests.support.processes import Server
from tests.support.town import Town

SIZES = (10_000, 100_000)
WARM_UP, REQUESTS = 5, 100
MOST_MILLISECONDS, MOST_GROWTH, MOST_MEGABYTES = 150, 1.5, 350
_TODAY = datetime.now(UTC).date()
_A_MONTH = f"from={_TODAY - timedelta(days=395)}&to={_TODAY - timedelta(days=365)}"
#: name: (path, what the answer must hold)
PAGES = {
    "Board": ("/staff", "{reference}"),
    "Search, common word": ("/staff/releases?q=diesel", "1,000+"),
    "Search, rare word": (f"/staff/releases?q={history.RARE_WORD}", "newest"),
    "Search, no hit": ("/staff/releases?q=zeppelin", "No release matches"),
    "Search, open": ("/staff/releases?state=open", "{reference}"),
    "Search, word, month, class": (f"/staff/releases?q=oil&class=hazardous&{_A_MONTH}", "newest"),
    "Search, facility": ("/staff/releases?facility=7", "Older"),
    "A release's page": ("/staff/releases/{reference}", "{reference}"),
    "List API": ("/api/v1/releases", "{reference}"),
}


class Desk:
    """A seeded town behind a real server, with a member of staff signed in."""

    def __init__(self, stack, size, postgres):
        providers = [
            stack.enter_context(fake(validate=False)) for fake in (FakeTwilio, FakeSendGrid)
        ]
        environ = providers[0].environ | providers[1].environ
        environ["SPILLWIRE_DATA_DIR"] = stack.enter_context(tempfile.TemporaryDirectory())
        if postgres:
            environ |= {"DATABASE_URL": postgres.new_database(), "SPILLWIRE_SECRET_KEY": "to bench"}
        print(f"Seeding {size:,} releases...", flush=True)
        with closing(Town(environ, *providers)) as town:
            self.reference = history.seed(town, size)
            assert town.rows("SELECT count(*) FROM releases") == [(size,)]
            cookie = town.staff().client.get_cookie("spillwire").value
        self.server = stack.enter_context(Server(environ))
        self.staff = stack.enter_context(self.server.client())
        self.staff.headers["Cookie"] = f"spillwire={cookie}"
        self.script = stack.enter_context(self.server.client(town.token))

    def milliseconds(self, path, expected):
        client = self.script if path.startswith("/api") else self.staff
        began = time.perf_counter()
        answer = client.get(path.format(reference=self.reference), allow_redirects=False)
        took = time.perf_counter() - began
        assert answer.status_code == 200, f"{path} answered {answer.status_code}."
        assert expected.format(reference=self.reference) in answer.text, f"{path} is wrong."
        return 1000 * took

    def download(self, path):
        """Seconds to the first byte and to the last, and the size."""
        began = time.perf_counter()
        with self.staff.get(path, stream=True, allow_redirects=False, timeout=1800) as answer:
            assert answer.status_code == 200, f"{path} answered {answer.status_code}."
            size = len(answer.raw.read(1))
            first = time.perf_counter() - began
            while chunk := answer.raw.read(1 << 16):
                size += len(chunk)
        return first, time.perf_counter() - began, size

    def peak_megabytes(self):
        status = Path(f"/proc/{self.server.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / 1e6


def pages_are_quick(desks):
    print(f"{'p95':28}{SIZES[0]:>10,}{SIZES[1]:>10,}")
    verdicts = []
    for name, page in PAGES.items():
        # The sizes take turns, so that the machine's moods fall on both.
        turns = [[desk.milliseconds(*page) for desk in desks] for _ in range(WARM_UP + REQUESTS)]
        small, large = (
            statistics.quantiles(side, n=20)[-1] for side in zip(*turns[WARM_UP:], strict=True)
        )
        verdicts.append(max(small, large) <= MOST_MILLISECONDS and large / small <= MOST_GROWTH)
        print(
            f"{name:28}{small:7.0f} ms{large:7.0f} ms  {large / small:.2f}x "
            f"(at most {MOST_MILLISECONDS} ms and {MOST_GROWTH}x: {_said(verdicts[-1])})",
            flush=True,
        )
    return all(verdicts)


def exports_are_small(desk):
    for kind in ("csv", "xlsx"):
        first, whole, size = desk.download(f"/staff/exports/releases.{kind}")
        peak = desk.peak_megabytes()
        print(
            f"{kind.upper()} of {SIZES[1]:,}: first byte in {1000 * first:.0f} ms, "
            f"{size / 1e6:.0f} MB in {whole:.0f} s; the server's peak is {peak:.0f} MB "
            f"(under {MOST_MEGABYTES} MB: {_said(peak < MOST_MEGABYTES)})",
            flush=True,
        )
    return peak < MOST_MEGABYTES


def _said(is_met):
    return "met" if is_met else "MISSED"


def main():
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres()) if "--postgresql" in sys.argv else None
        desks = [Desk(stack, size, postgres) for size in SIZES]
        verdicts = pages_are_quick(desks), exports_are_small(desks[-1])
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
