"""The scenes, and the clock's buttons. Each moves time forward only."""

from calendar import FRIDAY
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

from service.app.demo import actors
from service.app.demo.invented import INVENTED
from service.app.demo.progress import Story
from service.app.demo.worker import DemoWorker
from service.core.installation import Installation
from service.core.obligations.ledger import business_calendar
from service.releases.lookup import live_obligation
from service.releases.models import Release
from workflows.common.calendar import ONE_DAY
from workflows.releases.duties import CONFIRMATION

_STATE_WAS_CALLED = "Called MassDEP about {}, RTN 3-0012345"


def overdue(worker: DemoWorker) -> Story:
    installation = worker.installation
    story = _report_at(worker, "overdue", time(10, 15))
    actors.acknowledge(worker, story.release_id)
    with installation.reading() as tx:
        owed = live_obligation(tx, tx.session.get_one(Release, story.release_id), CONFIRMATION)
        assert owed
        due_at = owed.due_at
    worker.tick()
    alerts_end = worker.bookmark()
    worker.run_until(due_at)
    worker.run_until(next_business_morning(installation))
    return replace(story, began_after=alerts_end, new_after=alerts_end)


def gasoline(worker: DemoWorker) -> Story:
    """Police have answered and the state has been called. Fire is left to the visitor."""
    installation = worker.installation
    story = _report_at(worker, "gasoline", time(3), any_day=True)
    with installation.reading() as tx:
        reference = tx.session.get_one(Release, story.release_id).reference
    police = next(each.phone for each in INVENTED.contacts if each.body == "police")
    for phone, text in ((police, "ACK {}"), (story.phone, _STATE_WAS_CALLED)):
        worker.run_until(installation.clock.now() + timedelta(minutes=1))
        actors.send_text(installation, phone, text.format(reference))
    return story


def next_business_morning(installation: Installation) -> datetime:
    """Late enough that the day's notices and reminders have both gone."""
    town = installation.town
    return _next(installation, max(town.routine_notice.send_at, town.confirmation.remind_at))


def _report_at(worker: DemoWorker, name: str, at: time, **which_day: Any) -> Story:
    worker.run_until(_next(worker.installation, at, **which_day))
    before = worker.bookmark()
    release_id = actors.report(worker.installation, INVENTED.reports[name])
    return Story(name, release_id, before, before, INVENTED.reports[name].reporter_phone)


def _next(
    installation: Installation, local_time: time, any_day: bool = False, weekday: int | None = None
) -> datetime:
    with installation.reading() as tx:
        calendar, now = business_calendar(tx), tx.now

    def suits(day: date) -> bool:
        return (
            calendar.at(day, local_time) > now
            and weekday in (None, day.weekday())
            and (any_day or calendar.is_business_day(day))
        )

    day = calendar.local_date(now)
    while not suits(day):
        day += ONE_DAY
    return calendar.at(day, local_time)


SCENES: dict[str, Callable[[DemoWorker], Story]] = {
    "fryer_oil": lambda worker: _report_at(worker, "fryer_oil", time(23), any_day=True),
    "mud": lambda worker: _report_at(worker, "mud", time(14, 30), weekday=FRIDAY),
    "overdue": overdue,
    "gasoline": gasoline,
}
JUMPS: dict[str, Callable[[Installation], datetime]] = {
    "minutes": lambda installation: installation.clock.now() + timedelta(minutes=5),
    "hour": lambda installation: installation.clock.now() + timedelta(hours=1),
    "morning": next_business_morning,
    "week": lambda installation: installation.clock.now() + timedelta(weeks=1),
}
