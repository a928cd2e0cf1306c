"""Scenes set down for their times, and played in order with the worker running between them."""

import heapq
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from itertools import count

from service.app.demo.worker import DemoWorker
from service.core.installation import Transaction
from service.core.obligations.ledger import business_calendar

Scene = Callable[[], object]
Action = Callable[[Transaction], object]


class Timeline:
    """It runs from now to `present`. A scene may set down later ones as it plays."""

    def __init__(self, worker: DemoWorker, present: datetime) -> None:
        self.worker, self.installation, self.present = worker, worker.installation, present
        with self.installation.reading() as tx:
            self.start, self.calendar = tx.now, business_calendar(tx)
        self._scenes: list[tuple[datetime, int, Scene]] = []
        self._order = count()

    def at(self, instant: datetime, scene: Scene) -> None:
        heapq.heappush(self._scenes, (instant, next(self._order), scene))

    def act(self, instant: datetime, action: Action) -> None:
        """A scene that is one action, in a transaction of its own."""

        def scene() -> None:
            with self.installation.writing() as tx:
                action(tx)

        self.at(instant, scene)

    def play(self, until: datetime) -> None:
        while self._scenes and self._scenes[0][0] <= until:
            instant, _, scene = heapq.heappop(self._scenes)
            self.worker.run_until(instant)
            scene()
        self.worker.run_until(until)
        self.worker.tick()

    def business_days(self, days: int, since: datetime, at: time) -> datetime:
        return self.calendar.at(self.calendar.add(self.calendar.local_date(since), days), at)

    def on(self, month: int, day: int) -> date:
        """The first such date after the start, so that snow falls in winter whatever today is."""
        first = self.calendar.local_date(self.start) + timedelta(days=1)
        found = date(first.year, month, day)
        return found if found >= first else found.replace(year=first.year + 1)
