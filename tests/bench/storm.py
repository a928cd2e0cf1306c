"""When Fire hears, through a Twilio that drains one queue at three segments a second.

docs/performance.md gives the method. Run it with `make bench`, on an idle machine.
"""

import math
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from xml.etree import ElementTree

import requests

from service.core.installation import Installation
from service.core.journal.records import town_record
from service.core.outbox import queue
from service.core.outbox.models import Audience
from service.core.outbox.queue import Draft, Route, Words
from service.core.providers.sending import Channel
from service.core.settings import read_settings
from tests.support.fakes import FakeSendGrid, FakeTwilio
from tests.support.postgres import Postgres
from tests.support.processes import Server, run

RATE, PROVIDER_SECONDS = 3, 0.1
SPILLS, STORM_TARGET = 10, 3
REMINDERS, REMINDERS_TARGET_SECONDS = 300, 5
BODIES = ("fire", "fire_chief", "police", "dpw", "select_board")
FIRE = "+19785550101"


class Line:
    """A fresh server, and the one queue that its texts and its webhook's replies both join."""

    def __init__(self, stack, postgres):
        self.twilio = stack.enter_context(FakeTwilio(validate=False))
        self.twilio.delay = PROVIDER_SECONDS
        sendgrid = stack.enter_context(FakeSendGrid(validate=False))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.environ = self.twilio.environ | sendgrid.environ | {"SPILLWIRE_DATA_DIR": str(folder)}
        del self.environ["TWILIO_SEGMENTS_PER_SECOND"]
        if postgres:
            url = postgres.new_database()
            self.environ |= {"DATABASE_URL": url, "SPILLWIRE_SECRET_KEY": "for the benchmark"}
        rows = (f"{b},{b},978-555-010{n},{b}@example.org" for n, b in enumerate(BODIES, 1))
        (folder / "contacts.csv").write_text("name,body,phone,email\n" + "\n".join(rows))
        run(self.environ, "import", "contacts", folder / "contacts.csv")
        self.server, self.replies = stack.enter_context(Server(self.environ)), []

    def report(self, number):
        url = f"http://127.0.0.1:{self.server.port}/webhooks/twilio/sms"
        words = f"About 20 gal of diesel ran into the catch basin at {number + 1} Main St"
        sender = f"+197855502{number:02d}"
        form = {"MessageSid": f"SM{uuid.uuid4().hex}", "From": sender, "Body": words}
        signature = {"X-Twilio-Signature": self.twilio.sign(url, form)}
        answer = requests.post(url, form, headers=signature, timeout=15)
        for reply in ElementTree.fromstring(answer.content).iter("Message"):
            self.replies.append((time.monotonic(), sender, reply.text))

    def fire_hears(self, alerts):
        """When the last of Fire's texts has left the queue, and the seconds that they need."""
        self.twilio.wait_for(lambda: sum(t.to == FIRE for t in self.twilio.texts) >= alerts, 120)
        queued = [(text.received_at, text.to, text.body) for text in self.twilio.texts]
        clear_at = heard_at = needed = 0
        for at, to, body in sorted(queued + self.replies):
            seconds = (1 if len(body) <= 160 else math.ceil(len(body) / 153)) / RATE
            clear_at = max(clear_at, at) + seconds
            if to == FIRE:
                heard_at, needed = clear_at, needed + seconds
        return heard_at, needed

    def queue_reminders(self):
        """Ranked as notices, which outrank paperwork and go at any hour."""
        installation = Installation(read_settings(self.environ))
        words = Words("The written confirmation of your spill report is due today. " * 5)
        routes = (
            Route(Channel.SMS, f"+1978556{number:04d}", "a resident", Audience.REPORTER)
            for number in range(REMINDERS)
        )
        with installation.writing() as tx:
            queue.enqueue(tx, town_record(tx).id, "reminder", (Draft(to, words) for to in routes))
        installation.database.engine.dispose()


def storm(line):
    began = time.monotonic()
    with ThreadPoolExecutor(SPILLS) as senders:
        list(senders.map(line.report, range(SPILLS)))
    heard_at, needed = line.fire_hears(SPILLS)
    took = heard_at - began
    is_met = took <= STORM_TARGET * needed
    print(
        f"Storm of {SPILLS}: Fire has all after {took:.1f} s, and its own texts need "
        f"{needed:.1f} s: {took / needed:.2f}x (at most {STORM_TARGET}x: {verdict(is_met)})"
    )
    return is_met


def behind_reminders(line):
    line.queue_reminders()
    line.twilio.wait_for(lambda: len(line.twilio.texts) >= 8, 60)
    began = time.monotonic()
    line.report(0)
    took = line.fire_hears(1)[0] - began
    is_met = took <= REMINDERS_TARGET_SECONDS
    print(
        f"Behind {REMINDERS} reminders: Fire has the alert after {took:.1f} s "
        f"(at most {REMINDERS_TARGET_SECONDS} s: {verdict(is_met)})"
    )
    return is_met


def verdict(is_met):
    return "met" if is_met else "MISSED"


def main():
    met = []
    for measure in (storm, behind_reminders):
        with ExitStack() as stack:
            postgres = "--postgresql" in sys.argv and stack.enter_context(Postgres(durable=True))
            met.append(measure(Line(stack, postgres)))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
