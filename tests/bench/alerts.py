"""How fast alerts go out, beside a bare thread pool that makes the same SDK calls.

docs/performance.md gives the method. Run it with `make bench`, on an idle machine.
"""

import http.client
import json
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from service.core.installation import Installation
from service.core.settings import read_settings
from service.places.addresses.importing import import_addresses
from service.places.drains.answers import spot_of_address
from service.places.drains.current import current_network
from service.places.drains.tracing import follow
from service.places.layers import import_layer
from tests.support.drain_networks import degrees, geojson, invent
from tests.support.fakes import FakeSendGrid, FakeTwilio
from tests.support.postgres import Postgres
from tests.support.processes import Server, clean_environment, create_token, run

PROVIDER_SECONDS, LATENCY_REPORTS, LATENCY_TARGET = 0.1, 100, 1.5
BURST_REPORTS, BURSTS, CLIENTS, BURST_TARGET = 300, 5, 4, 0.2
BODIES = ("fire", "police", "dpw", "select_board")
REPORT = json.dumps(
    {"description": "About 20 gal of diesel ran into the catch basin", "location": "12 Main St"}
)


def load_drains(environ):
    """20,000 pipes, with the report's address at a basin whose outfall is sure."""
    installation = Installation(read_settings({name: str(each) for name, each in environ.items()}))
    town = invent(20_000, 1)
    for name, features in town.layers.items():
        import_layer(installation, geojson(features), "the bench", name=name, kind="drain")
    with installation.reading() as tx:
        network = current_network(tx)
    points = (degrees(case.at)[::-1] for case in town.cases)
    at = next(each for each in points if follow(network, spot_of_address(*each)).is_sure)
    addresses = f"address,latitude,longitude\n12 Main St,{at[0]},{at[1]}"
    import_addresses(installation, addresses.encode(), "the bench")
    installation.database.engine.dispose()


class Bench:
    def __init__(self, stack, on_postgresql, with_drains=False):
        self.twilio = stack.enter_context(FakeTwilio(validate=False))
        self.sendgrid = stack.enter_context(FakeSendGrid(validate=False))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        environ = self.twilio.environ | self.sendgrid.environ | {"SPILLWIRE_DATA_DIR": folder}
        if on_postgresql:
            url = stack.enter_context(Postgres(durable=True)).new_database()
            environ |= {"DATABASE_URL": url, "SPILLWIRE_SECRET_KEY": "for the benchmark"}
        rows = (f"{b},{b},978-555-010{n},{b}@example.org,sms email" for n, b in enumerate(BODIES))
        (folder / "contacts.csv").write_text("name,body,phone,email,channels\n" + "\n".join(rows))
        run(environ, "import", "contacts", folder / "contacts.csv")
        if with_drains:
            load_drains(environ)
        self.token, self.local = create_token(environ), threading.local()
        self.server = stack.enter_context(Server(environ))
        if with_drains:
            self.server.wait_for_log("The drain network is ready.", 60)
        self.clients = stack.enter_context(ThreadPoolExecutor(CLIENTS))
        self.bare = stack.enter_context(
            subprocess.Popen(
                [sys.executable, "-m", "tests.bench.baseline"],
                env=clean_environment(environ),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        )
        # The baseline sends the very words that the service sent.
        self.seconds(self.service, 1)
        assert with_drains == ("Drains to" in self.twilio.texts[0].body)
        words = [("sms", each.to, "", each.body) for each in self.twilio.texts]
        words += [("email", each.to, each.subject, each.text) for each in self.sendgrid.emails]
        print(json.dumps(words), file=self.bare.stdin, flush=True)
        for side in (self.service, self.baseline):
            self.seconds(side, 20)

    def service(self, reports):
        began = time.monotonic()
        list(self.clients.map(self._post, range(reports)))
        return began

    def baseline(self, reports):
        print(reports, file=self.bare.stdin, flush=True)
        return float(self.bare.stdout.readline())

    def seconds(self, side, reports, delay=0):
        """From the start until the providers have answered the last message."""
        for fake in (self.twilio, self.sendgrid):
            fake.reset()
            fake.delay = delay
        began, each = side(reports), reports * len(BODIES)
        self.twilio.wait_for(lambda: len(self.twilio.texts) >= each, 120)
        self.sendgrid.wait_for(lambda: len(self.sendgrid.emails) >= each, 120)
        sent = self.twilio.texts + self.sendgrid.emails
        assert len(sent) == 2 * each, "Something was sent twice."
        ended = max(message.received_at for message in sent) + delay
        time.sleep(max(0, ended + 0.05 - time.monotonic()))
        return ended - began

    def _post(self, _number):
        if not hasattr(self.local, "connection"):
            self.local.connection = http.client.HTTPConnection("127.0.0.1", self.server.port)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        self.local.connection.request("POST", "/api/v1/releases", REPORT.encode(), headers)
        answer = self.local.connection.getresponse()
        assert answer.status == 201, answer.read()
        answer.read()

    def in_turns(self, times, reports, delay=0):
        """The two sides take turns, so that the machine's moods fall on both."""
        sides = (self.service, self.baseline)
        turns = [[self.seconds(side, reports, delay) for side in sides] for _ in range(times)]
        return zip(*turns, strict=True)


def main():
    with ExitStack() as stack:
        bench = Bench(stack, "--postgresql" in sys.argv, with_drains="--drains" in sys.argv)
        ours, bare = (
            1000 * statistics.quantiles(side, n=20)[-1]
            for side in bench.in_turns(LATENCY_REPORTS, 1, PROVIDER_SECONDS)
        )
        is_quick = ours / bare <= LATENCY_TARGET
        print(
            f"Latency p95: {ours:.0f} ms, baseline {bare:.0f} ms: {ours / bare:.2f}x "
            f"(at most {LATENCY_TARGET}x: {'met' if is_quick else 'MISSED'})"
        )
        ours, bare = (
            2 * len(BODIES) * BURST_REPORTS / statistics.median(side)
            for side in bench.in_turns(BURSTS, BURST_REPORTS)
        )
        keeps_up = ours / bare >= BURST_TARGET
        print(
            f"Burst: {ours:.0f} messages a second, baseline {bare:.0f}: {ours / bare:.2f}x "
            f"(at least {BURST_TARGET}x: {'met' if keeps_up else 'MISSED'})"
        )
    return 0 if is_quick and keeps_up else 1


if __name__ == "__main__":
    sys.exit(main())
