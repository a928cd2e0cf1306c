"""Whether an abutter list is quick, and right, among a city's worth of parcels.

docs/performance.md gives the method. Run it with `make bench BENCH=abutters`, on an idle machine.
"""

import argparse
import math
import random
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import shapely

from tests.support import land
from tests.support.fakes import FakeSendGrid, FakeTwilio
from tests.support.postgres import Postgres
from tests.support.processes import Server, create_token, run

PARCELS, REQUESTS, FEET, MOST_MILLISECONDS = 50_000, 200, 300, 200
_WIDTH, _DEPTH, _STREET, _LOTS_IN_A_BLOCK = 70, 100, 45, 8
#: Spillwire measures to the hundredth of a foot.
_ROUNDING = 0.006


def invent(count, dice):
    """Outlines in feet, by LOC_ID. Neighbors share their corners, as in a real town."""

    @cache
    def corner(x, y):
        return x + dice.uniform(-12, 12), y + dice.uniform(-12, 12)

    side = math.ceil(math.sqrt(count))
    outlines = {}
    for number in range(count):
        row, column = divmod(number, side)
        x = (column - side) * _WIDTH + column // _LOTS_IN_A_BLOCK * _STREET
        y = (row - side) * _DEPTH + row // 2 * _STREET
        steps = ((0, 0), (1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1))
        corners = [corner(x + i * _WIDTH / 2, y + j * _DEPTH / 2) for i, j in steps]
        outlines[land.loc_id(column, row)] = shapely.Polygon(corners)
    return outlines


def as_geojson(outlines):
    features = []
    for number, (loc_id, outline) in enumerate(outlines.items()):
        geometry = land.polygon(*outline.exterior.coords[:-1])
        said = {"LOC_ID": loc_id, "CITY": "ROCKPORT", "SITE_ADDR": f"{number} SAMPLE ST"}
        mail = {"OWN_ADDR": f"PO BOX {number}", "OWN_CITY": "ROCKPORT", "OWN_STATE": "MA"}
        for unit in range(1 if number % 50 else 6):
            features.append(land.feature(geometry, **said, **mail, OWNER1=f"OWNER {number}-{unit}"))
    return land.collection(features)


def load(environ, token, file):
    """Seconds for the import, and milliseconds for the slowest report made meanwhile."""
    with Server(environ) as server, server.client(token) as client, ThreadPoolExecutor() as pool:
        report = {"description": "A cup of paint on the pavement", "location": "1 Sample St"}
        _post(client, "releases", report)
        began, waits = time.perf_counter(), []
        importing = pool.submit(run, environ, "import", "parcels", file, timeout=600)
        while wait([importing], timeout=0.5).not_done:
            waits.append(_post(client, "releases", report)[0])
        importing.result()
        return time.perf_counter() - began, max(waits, default=0)


def file_for(client, number, loc_ids):
    applicant = {"name": f"Applicant {number}", "address": f"{number} Sample St"}
    filing = {"kind": "permit", "description": f"Deck {number}", "applicant": applicant}
    took, answer = _post(client, "permits", filing | {"parcels": loc_ids})
    return took, {abutter["loc_id"] for abutter in answer["abutters"]}


def is_right(outlines, loc_ids, listed):
    installation = shapely.union_all([outlines[loc_id] for loc_id in loc_ids])
    distances = shapely.distance(installation, list(outlines.values()))
    feet = {key: each for key, each in zip(outlines, distances, strict=True) if key not in loc_ids}
    surely = {key for key, each in feet.items() if each <= FEET}
    return surely <= listed <= {key for key, each in feet.items() if each <= FEET + _ROUNDING}


def _post(client, path, body):
    began = time.perf_counter()
    answer = client.post(f"/api/v1/{path}", json=body)
    took = 1000 * (time.perf_counter() - began)
    assert answer.ok, f"/{path} answered {answer.status_code}: {answer.text}"
    return took, answer.json()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--parcels", type=int, default=PARCELS)
    options, _ = parser.parse_known_args()
    dice = random.Random(336)
    print(f"Inventing {options.parcels:,} parcels...", flush=True)
    outlines = invent(options.parcels, dice)
    ids = list(outlines)
    starts = [dice.randrange(len(ids) - 1) for _ in range(1 + REQUESTS)]
    sites = [ids[start : start + (1 if n % 5 else 2)] for n, start in enumerate(starts, 1)]
    with ExitStack() as stack:
        twilio, mail = (stack.enter_context(f(validate=False)) for f in (FakeTwilio, FakeSendGrid))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        environ = twilio.environ | mail.environ | {"SPILLWIRE_DATA_DIR": folder / "data"}
        if options.postgresql:
            url = stack.enter_context(Postgres(durable=True)).new_database()
            environ |= {"DATABASE_URL": url, "SPILLWIRE_SECRET_KEY": "to bench"}
        token = create_token(environ)
        (file := folder / "parcels.geojson").write_bytes(as_geojson(outlines))
        seconds, slowest = load(environ, token, file)
        print(f"Imported in {seconds:.0f} s; the slowest report meanwhile took {slowest:.0f} ms")
        with Server(environ) as server, server.client(token) as client:
            answers = [
                file_for(client, number, installation)
                for number, installation in enumerate(sites, 1)
            ]
    (first, *times), lists = zip(*answers, strict=True)
    wrong = [s for s, listed in zip(sites, lists, strict=True) if not is_right(outlines, s, listed)]
    p95 = statistics.quantiles(times, n=20)[-1]
    print(
        f"The first list after a start: {first:.0f} ms\n"
        f"{REQUESTS} lists of about {statistics.median(map(len, lists)):.0f} parcels: "
        f"median {statistics.median(times):.0f} ms, p95 {p95:.0f} ms "
        f"(under {MOST_MILLISECONDS} ms: {'met' if p95 < MOST_MILLISECONDS else 'MISSED'})\n"
        f"Lists that differ from brute force: {len(wrong)} {wrong[:3] or ''}"
    )
    return 0 if p95 < MOST_MILLISECONDS and not wrong else 1


if __name__ == "__main__":
    sys.exit(main())
