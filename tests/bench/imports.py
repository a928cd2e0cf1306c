"""Whether reports are taken at once during each import at its limit, and during a snow day.

docs/performance.md gives the method. Run it with `make bench BENCH=imports`, on an idle machine.
"""

import argparse
import re
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from service import limits
from tests.support import land
from tests.support.fakes import FakeSendGrid, FakeTwilio
from tests.support.fuzzing import as_workbook
from tests.support.postgres import Postgres
from tests.support.processes import Server, run
from tests.support.town import MUD, Town

OPEN_RELEASES, BETWEEN_SECONDS, MOST_MILLISECONDS = 1_000, 0.25, 1_000
REPORT = {
    "description": "About 20 gal of diesel and some zorbex 7 ran into the catch basin",
    "location": f"12 Sample7 St, {land.LATITUDE}, {land.LONGITUDE}",
    "facility": {"name": "Firm 7"},
}
_SIDE, _STEP = 500, 0.0001


def _phone(number):
    return f"978-{200 + number // 100}-01{number % 100:02}"


def _table(header, rows):
    return "\n".join([header, *rows]).encode()


def contacts(domain):
    """Ten to a step, so that no alert goes to them all."""
    rows = (
        f"Aide {n},health,{_phone(n)},a{n}@{domain},{1 + n % limits.LAST_STEP}"
        for n in range(limits.CONTACT_ROWS)
    )
    return _table("name,body,phone,email,step", rows)


def facilities(numbers, domain="example.org"):
    rows = (f"Firm {n},commercial,{n} Quay St,Al {n},{_phone(n)},f{n}@{domain}" for n in numbers)
    return _table("name,type,address,contact,phone,email", rows)


def changed_facilities():
    """As many changes as a file may make, and new facilities in all its other rows."""
    first = limits.FACILITY_ROWS - limits.FACILITY_CHANGES
    return facilities(range(first, first + limits.FACILITY_ROWS), "example.net")


def _corner(number):
    row, column = divmod(number, _SIDE)
    west, south = land.LONGITUDE - _STEP * _SIDE / 2, land.LATITUDE - _STEP * _SIDE / 2
    return round(west + column * _STEP, 6), round(south + row * _STEP, 6)


def addresses():
    rows = ([n % 50, f"Sample{n // 50} St", *_corner(5 * n)] for n in range(limits.ADDRESS_ROWS))
    return as_workbook([["number", "street", "longitude", "latitude"], *rows])


def materials():
    aliases = range(limits.ALIASES_PER_MATERIAL)
    rows = (
        f"Zorbex {n},128,{';'.join(f'zx{n} blend{each}' for each in aliases)}"
        for n in range(limits.MATERIAL_ROWS)
    )
    return _table("name,guide,aliases", rows)


def squares():
    def square(number):
        x, y = _corner(number)
        ring = [[x + i * _STEP, y + j * _STEP] for i, j in ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))]
        said = {"LOC_ID": f"F_{number}", "OWNER1": f"OWNER {number}", "NAME": f"Pool {number}"}
        return land.feature({"type": "Polygon", "coordinates": [ring]}, CITY="ROCKPORT", **said)

    return land.collection([square(number) for number in range(limits.MAP_FEATURES)])


class Bench:
    """A town with open releases behind a real server, with a member of staff signed in."""

    def __init__(self, stack, on_postgresql):
        self.stack, self.verdicts = stack, []
        fakes = [stack.enter_context(fake(validate=False)) for fake in (FakeTwilio, FakeSendGrid)]
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.environ = (
            fakes[0].environ | fakes[1].environ | {"SPILLWIRE_DATA_DIR": str(self.folder)}
        )
        if on_postgresql:
            url = stack.enter_context(Postgres(durable=True)).new_database()
            self.environ |= {"DATABASE_URL": url, "SPILLWIRE_SECRET_KEY": "to bench"}
        with closing(Town(self.environ, *fakes)) as town:
            town.clock.instant = datetime.now(UTC)
            self.token, self.cookie = town.token, town.staff().client.get_cookie("spillwire").value
            calendar = town.installation.town.calendar()
        days = (calendar.local_date(datetime.now(UTC)) + timedelta(days=n) for n in range(1, 9))
        self.snow_day = next(filter(calendar.is_business_day, days)).isoformat()
        self.pool = stack.enter_context(ThreadPoolExecutor(1))
        self.start()

    def start(self):
        self.server = self.stack.enter_context(Server(self.environ))
        self.script = self.stack.enter_context(self.server.client(self.token))
        self.staff = self.stack.enter_context(self.server.client())
        self.staff.cookies.set("spillwire", self.cookie, domain="127.0.0.1")

    def report(self, body=REPORT):
        began = time.perf_counter()
        answer = self.script.post("/api/v1/releases", json=body)
        assert answer.status_code == 201, answer.text
        return 1000 * (time.perf_counter() - began)

    def during(self, name, work, *arguments):
        """The report that follows the work counts too."""
        began, waits = time.perf_counter(), []
        working = self.pool.submit(work, *arguments)
        while wait([working], timeout=BETWEEN_SECONDS).not_done:
            waits.append(self.report())
        working.result()
        self.judge(name, time.perf_counter() - began, [*waits, self.report()])

    def judge(self, name, seconds, waits):
        self.verdicts.append(is_met := max(waits) <= MOST_MILLISECONDS)
        print(
            f"{name:44}{seconds:5.0f} s{len(waits):5} reports, the slowest {max(waits):5.0f} ms "
            f"(at most {MOST_MILLISECONDS}: {'met' if is_met else 'MISSED'})",
            flush=True,
        )

    def command(self, name, kind, content, *options):
        (file := self.folder / kind).write_bytes(content)
        self.during(name, lambda: run(self.environ, "import", kind, file, *options, timeout=1800))

    def post(self, page, path, files=None, **fields):
        hidden = re.findall(r'name="(csrf_token|seen)"[^>]*value="([^"]*)"', page.text)
        answer = self.staff.post(path, data=dict(hidden) | fields, files=files, timeout=600)
        assert answer.status_code == 200, answer.text
        return answer

    def upload(self, kind, content):
        page, file = self.staff.get(f"/staff/imports?kind={kind}"), {"file": ("a.csv", content)}
        preview = self.post(page, "/staff/imports", file, kind=kind, replace="no")
        assert "is imported" in self.post(preview, preview.url).text

    def calendar(self, path, expected):
        page = self.staff.get("/staff/calendar")
        answer = self.post(page, f"/staff/calendar{path}", day=self.snow_day, reason="Snow")
        if expected not in answer.text:
            print("The page answered before all was recounted, and left the rest to the worker.")


def snow_day(bench):
    for _ in range(OPEN_RELEASES):
        bench.report({"description": MUD, "reporter": {"email": "pat@example.org"}})
    bench.during(f"A snow day, {OPEN_RELEASES:,} open", bench.calendar, "", "are recounted")
    bench.during("The snow day removed", bench.calendar, "/remove", "The closure is removed")


def roster(bench):
    bench.command("Contacts, new", "contacts", contacts("example.org"))
    bench.during("Contacts, changed, by upload", bench.upload, "contacts", contacts("example.net"))


def lists(bench):
    bench.command("Facilities, new", "facilities", facilities(range(limits.FACILITY_ROWS)))
    changed = changed_facilities()
    bench.during("Facilities, new and changed, by upload", bench.upload, "facilities", changed)
    bench.command("Addresses, from a workbook", "addresses", addresses())
    bench.command("Materials, with all their aliases", "materials", materials())


def maps(bench):
    content = squares()
    bench.command("Parcels", "parcels", content)
    bench.command("A layer", "layer", content, "--kind", "resource")


PARTS = {"snow": snow_day, "lists": lists, "maps": maps, "contacts": roster}


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options, _ = parser.parse_known_args()
    with ExitStack() as stack:
        bench = Bench(stack, options.postgresql)
        for name in options.only:
            PARTS[name](bench)
        bench.server.stop()
        for line in re.findall(r"The writer's lock was held.*", bench.server.log):
            print(line)
        bench.start()
        bench.judge("The first report after a restart", 0, [bench.report()])
    return 0 if all(bench.verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
