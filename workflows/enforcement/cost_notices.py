"""Which work each notice of costs covers, and which bill each later step belongs to."""

from dataclasses import dataclass, field

from workflows.common.event_log import Event, Log, LoggedEvent
from workflows.enforcement import events

#: In the order in which they are taken within a day, each with the steps that it answers.
_ANSWERS: dict[type[Event], tuple[type[Event], ...]] = {
    events.TownWorkCompleted: (),
    events.CostNoticeSent: (),
    events.CostNoticeReceived: (events.CostNoticeSent,),
    events.ProtestFiled: (events.CostNoticeSent, events.CostNoticeReceived),
    events.ProtestDecided: (events.ProtestFiled,),
    events.CourtAppealFiled: (events.ProtestDecided,),
    events.CourtDecided: (events.CourtAppealFiled,),
    events.DueDateSet: (),
}


@dataclass
class Batch:
    works: list[LoggedEvent[events.TownWorkCompleted]] = field(default_factory=list)
    steps: list[LoggedEvent[Event]] = field(default_factory=list)

    def awaits(self, step: LoggedEvent[Event]) -> bool:
        """It has the step that this one answers, and had no answer before this one's day."""
        kind = type(step.event)
        return any(isinstance(each.event, _ANSWERS[kind]) for each in self.steps) and not any(
            isinstance(each.event, kind) and each.on < step.on and _overlap(each.event, step.event)
            for each in self.steps
        )


def _overlap(one: Event, other: Event) -> bool:
    """The violator's receipt is not the owner's."""
    whom = {getattr(each, "to", events.Whom.BOTH) for each in (one, other)}
    return whom != {events.Whom.VIOLATOR, events.Whom.OWNER}


def batches_of(log: Log) -> list[Batch]:
    """A step that names no work goes to the latest bill that awaits it, or else the latest."""
    stages = list(_ANSWERS)
    entries = sorted(log.all(*stages), key=lambda each: (each.on, stages.index(type(each.event))))
    works = {each.number: each for each in log.all(events.TownWorkCompleted)}
    batches = [Batch()]
    batch_of: dict[int, Batch] = {}
    for entry in entries:
        if not isinstance(entry.event, events.AboutCosts):
            # Work that is done once the costs have been notified needs a notice of its own.
            last = batches[-1]
            if last.steps and last.works and last.works[-1].on < entry.on:
                batches.append(Batch())
            batches[-1].works.append(works[entry.number])
            batch_of[entry.number] = batches[-1]
        elif named := batch_of.get(entry.event.work or 0):
            named.steps.append(entry)
        else:
            waiting = (each for each in reversed(batches) if each.awaits(entry))
            next(waiting, batches[-1]).steps.append(entry)
    return [each for each in batches if each.works or each.steps]
