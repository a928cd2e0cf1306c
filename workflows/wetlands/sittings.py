"""What became of a sitting that was set: it stands, another has its place, or it is off."""

from workflows.common.event_log import Event, Log, LoggedEvent
from workflows.wetlands import events

SittingEntry = LoggedEvent[events.Sitting]
HELD = (events.HearingOpened, events.HearingContinued, events.HearingClosed)
_ENDS = (events.ApplicationWithdrawn, events.HearingClosed)


def order_of(entry: LoggedEvent[Event]) -> tuple[object, ...]:
    return entry.on, entry.number


def cancellation_of(log: Log, sitting: SittingEntry) -> LoggedEvent[events.HearingCancelled] | None:
    """A hearing that is set for the same day afresh is not cancelled."""
    for each in log.all(events.HearingCancelled):
        if each.event.date == sitting.event.date and order_of(each) > order_of(sitting):
            return each
    return None


def in_place_of(log: Log, sitting: SittingEntry) -> SittingEntry | None:
    """Where those who were told of it, voided or not, should go or should have gone."""
    is_review = isinstance(sitting.event, events.ReviewNoticed)
    held: tuple[type[Event], ...] = (events.ReviewHeard,) if is_review else HELD
    current: SittingEntry | None = None
    if sitting in log.entries:
        current, later = sitting, log.entries[log.entries.index(sitting) + 1 :]
    else:
        earlier = [each for each in log.all(*held) if each.on < sitting.on]
        later = log.entries[log.entries.index(earlier[-1]) + 1 :] if earlier else log.entries
    kinds = (events.ReviewNoticed,) if is_review else _of_the_hearing(sitting)
    setting: dict[int, SittingEntry] = {each.number: each for each in log.all(*kinds)}
    for entry in later:
        if current and isinstance(entry.event, held) and entry.on >= current.event.date:
            break
        if entry.number in setting:
            current = setting[entry.number]
        elif current and isinstance(entry.event, events.HearingContinued) and not is_review:
            current = LoggedEvent(entry.number, entry.event)
        elif current and _calls_off(entry, current):
            current = None
    return current


def _of_the_hearing(sitting: SittingEntry) -> tuple[type[events.Sitting], ...]:
    """A continuance tells nothing of when a first sitting was, if that is no longer on file."""
    return events.HearingScheduled, type(sitting.event)


def _calls_off(entry: LoggedEvent[Event], sitting: SittingEntry) -> bool:
    if isinstance(entry.event, events.HearingCancelled):
        return entry.event.date == sitting.event.date
    return isinstance(entry.event, _ENDS) and entry.on < sitting.event.date
