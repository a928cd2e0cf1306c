"""The three scenes, and the clock's buttons. Each moves time forward only."""

from calendar import FRIDAY
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from service.app.demo import actors
from service.app.demo.invented import INVENTED
from service.app.demo.progress import Story, bookmark
from service.app.demo.worker import DemoWorker
from service.core.installation import Installation
from service.core.obligations.ledger import business_calendar
from service.releases.lookup import live_obligation
from service.releases.models import Release
from workflows.common.calendar import ONE_DAY
from workflows.releases.duties import CONFIRMATION


def fryer_oil(worker: DemoWorker) -> Story:
    return _report_at(worker, "fryer_oil", _next(worker.installation, time(23), business_day=False))


def mud(worker: DemoWorker) -> Story:
    return _report_at(worker, "mud", _next(worker.installation, time(14, 30), weekday=FRIDAY))


def overdue(worker: DemoWorker) -> Story:
    installation = worker.installation
    story = _report_at(worker, "overdue", _next(installation, time(10, 15)))
    actors.acknowledge(worker, story.release_id)
    with installation.reading() as tx:
        owed = live_obligation(tx, tx.session.get_one(Release, story.release_id), CONFIRMATION)
        assert owed
        due_at = owed.due_at
    worker.tick()
    alerts_end = bookmark(installation)
    worker.run_until(due_at)
    worker.run_until(next_business_morning(installation))
    return replace(story, began_after=alerts_end, new_after=alerts_end)


def next_business_morning(installation: Installation) -> datetime:
    """Late enough that the day's notices and reminders have both gone."""
    return _next(
        installation,
        max(installation.town.routine_notice.send_at, installation.town.confirmation.remind_at),
    )


def _report_at(worker: DemoWorker, name: str, at: datetime) -> Story:
    worker.run_until(at)
    before = bookmark(worker.installation)
    release_id = actors.report(worker.installation, INVENTED.reports[name])
    return Story(name, release_id, before, before, INVENTED.reports[name].reporter_phone)


def _next(
    installation: Installation,
    local_time: time,
    *,
    business_day: bool = True,
    weekday: int | None = None,
) -> datetime:
    with installation.reading() as tx:
        calendar, now = business_calendar(tx), tx.now

    def suits(day: date) -> bool:
        return (
            calendar.at(day, local_time) > now
            and weekday in (None, day.weekday())
            and (calendar.is_business_day(day) or not business_day)
        )

    day = calendar.local_date(now)
    while not suits(day):
        day += ONE_DAY
    return calendar.at(day, local_time)


SCENES: dict[str, Callable[[DemoWorker], Story]] = {
    "fryer_oil": fryer_oil,
    "mud": mud,
    "overdue": overdue,
}
JUMPS: dict[str, Callable[[Installation], datetime]] = {
    "minutes": lambda installation: installation.clock.now() + timedelta(minutes=5),
    "hour": lambda installation: installation.clock.now() + timedelta(hours=1),
    "morning": next_business_morning,
    "week": lambda installation: installation.clock.now() + timedelta(weeks=1),
}
