"""Plays a plan on the real product, moving the clock from each thing that is due to the next."""

import logging
import time
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from unittest.mock import patch

from service.core.outbox import pacing
from tests.soak.almanac import MINUTE, ZONE, day_of
from tests.soak.installation import Service
from tests.soak.people import People, Refused
from tests.soak.plan import PROVIDER_OF
from tests.soak.providers import UnreliableSendGrid, UnreliableTwilio
from tests.support.town import SetClock

#: Between this long after an outage begins and this long before it ends, the clock does not stop
#: for each of its retries. They would be most of the soak's cost.
_EDGE_OF_OUTAGE = 2 * MINUTE


@dataclass
class Run:
    arrivals: list = field(default_factory=list)
    #: What people were refused, what the product logged as an error, and malformed requests.
    complaints: list = field(default_factory=list)
    faults: Counter = field(default_factory=Counter)
    #: By (year, month).
    cpu_seconds: Counter = field(default_factory=Counter)


def play(plan, environ):
    """`environ` says where the data is kept."""
    clock, run = SetClock(plan.start), Run()
    errors = logging.Handler(logging.ERROR)
    errors.emit = lambda record: run.complaints.append(f"logged: {errors.format(record)}")
    logging.getLogger().addHandler(errors)
    try:
        with (
            UnreliableTwilio(clock) as twilio,
            UnreliableSendGrid(clock) as sendgrid,
            # The fake has no queue, for calls as for texts.
            patch.object(pacing, "_SECONDS_A_CALL", 0),
        ):
            settings = environ | twilio.environ | sendgrid.environ
            with closing(Service(settings, clock)) as installation:
                _Driver(plan, run, installation, twilio, sendgrid).play()
    finally:
        logging.getLogger().removeHandler(errors)
    for fake in (twilio, sendgrid):
        run.complaints += fake.violations
        run.faults += fake.faults
    return run


class _Driver:
    def __init__(self, plan, run, installation, twilio, sendgrid):
        self.plan, self.run, self.installation = plan, run, installation
        self.clock = installation.clock
        self.fakes = {"twilio": twilio, "sendgrid": sendgrid}
        self.people = People(installation, twilio, sendgrid)

    def play(self):
        changes, acts = self._changes(), self._acts()
        stops = {each.start: each for each in self.plan.downtimes}
        moments = sorted({*changes, *acts, *stops, self.plan.end})
        for moment in (each for each in moments if each <= self.plan.end):
            began = time.process_time()
            self._pass_time(moment)
            self._live(changes[moment], acts[moment], stops.get(moment))
            day = day_of(min(moment, self.plan.end - MINUTE))
            self.run.cpu_seconds[day.year, day.month] += time.process_time() - began

    def _changes(self):
        changes = defaultdict(list)
        for outage in self.plan.outages:
            set_outage = partial(setattr, self.fakes[outage.provider], "outage")
            changes[outage.start].append(partial(set_outage, outage))
            changes[outage.end].append(partial(set_outage, None))
        for downtime in self.plan.downtimes:
            changes[downtime.end].append(self.installation.restart)
        return changes

    def _acts(self):
        acts, people = defaultdict(list), self.people
        for snow_day in self.plan.snow_days:
            acts[snow_day.entered_at].append(partial(people.enter, snow_day))
        for report in self.plan.reports:
            its = [(report.at, partial(people.report, report))]
            its += [(a.at, partial(people.answer, report, b)) for b, a in report.answers.items()]
            if report.failure:
                its.append((report.failure.at, partial(people.fail, report)))
            its.append((max(moment for moment, _ in its), partial(people.forget, report)))
            if report.settled:
                its.append((report.settled.at, partial(people.settle, report)))
            if report.closed_at:
                its.append((report.closed_at, partial(people.close, report)))
            for moment, act in its:
                acts[moment].append(act)
        return acts

    def _live(self, changes, acts, downtime):
        """One instant: faults begin and end, then the worker goes, then people, then it again."""
        for change in changes:
            change()
        if acts:
            self._work()
        for act in acts:
            try:
                act()
            except Refused as why:
                when = f"{self.clock.now().astimezone(ZONE):%a %F %T %Z}"
                self.run.complaints.append(f"refused: {act.func.__name__} at {when}: {why}")
        if downtime and downtime.crash:
            self._crash(sends=downtime.crash == "after_sending")
        elif downtime:
            self.installation.stop_worker()
        else:
            self._work()

    def _crash(self, *, sends):
        for fake in self.fakes.values():
            fake.is_unheard = True
        self.run.faults["held in a crash"] += self.installation.kill_worker(sends=sends)
        for fake in self.fakes.values():
            fake.is_unheard = False
        self._collect()

    def _pass_time(self, end):
        while (due_at := self._next_due()) and due_at < end:
            assert due_at > self.clock.now(), "The worker left undone something that was due."
            self.clock.instant = due_at
            self._tick()
        self.clock.instant = end

    def _work(self):
        if (due_at := self._next_due()) and due_at <= self.clock.now():
            self._tick()

    def _tick(self):
        self.installation.worker.tick()
        self._collect()

    def _collect(self):
        for fake in self.fakes.values():
            for arrival, sent in fake.collect():
                self.run.arrivals.append(arrival)
                self.people.receive(arrival, sent)

    def _next_due(self):
        if not self.installation.worker:
            return None
        timer_at, messages_at = self.installation.next_due()
        moments = [timer_at]
        for channel, due_at in messages_at.items():
            outage = self.fakes[PROVIDER_OF[channel]].outage
            if due_at and outage and self.clock.now() > outage.start + _EDGE_OF_OUTAGE:
                due_at = max(due_at, outage.end - _EDGE_OF_OUTAGE)
            moments.append(due_at)
        return min(filter(None, moments), default=None)
