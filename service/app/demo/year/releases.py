"""The year's releases: when and how each is reported, and who answers the page."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime, time, timedelta
from functools import partial
from itertools import cycle
from random import Random
from typing import TypeVar

from service.app.demo import actors
from service.app.demo.invented import INVENTED
from service.app.demo.timeline import Timeline
from service.app.demo.year.aftermath import Aftermath, StoryEnding
from service.app.demo.year.spills import SPILLS, InventedSpill
from service.core.installation import Installation
from service.core.providers.sending import Channel
from service.releases.intake import Report
from service.releases.models import Release
from service.town.contacts import directory
from workflows.town.profile import Via

T = TypeVar("T")

_WAYS_IN = {
    Via.WEB: 6,
    Via.EMAIL: 1,
    Via.TEXT: 4,
    Via.PHONE: 6,
    Via.IN_PERSON: 1,
    Via.FAX: 1,
    Via.API: 1,
}
_ENDINGS = {
    StoryEnding.ON_TIME: 12,
    StoryEnding.LATE: 3,
    StoryEnding.ON_PAPER: 3,
    StoryEnding.WAIVED: 1,
}
#: Counted back from the year's last operator's release. Older ones would have been settled by now.
_NEVER_CONFIRMED = (-2, -5, -9)


def set_down(timeline: Timeline, random: Random) -> None:
    ways, endings = _deck(_WAYS_IN, random), _deck(_ENDINGS, random)
    year = [
        (_when(timeline, spill, month, random), spill, turn, next(ways), next(endings))
        for spill in SPILLS.values()
        for turn, month in enumerate(spill.months)
    ]
    operators = sorted(at for at, spill, *_ in year if spill.facility)
    for at, spill, turn, via, ending in year:
        if at in (operators[index] for index in _NEVER_CONFIRMED):
            via, ending = Via.PHONE, StoryEnding.MISSING
        aftermath = Aftermath(timeline, spill, ending, Random(random.random()))
        said = _report(spill, turn, via, random)
        timeline.at(at, partial(_happen, aftermath, said, seen_twice=turn == 0))


def _deck(counts: Mapping[T, int], random: Random) -> Iterator[T]:
    """Dealt and not drawn, so that the year is sure to have some of each."""
    cards = [card for card, count in counts.items() for _ in range(count)]
    random.shuffle(cards)
    return cycle(cards)


def _when(timeline: Timeline, spill: InventedSpill, month: int, random: Random) -> datetime:
    hour = random.choice((4, 5, 21, 22, 23)) if spill.at_night else random.randint(7, 16)
    day = timeline.on(month, random.randint(1, 28))
    return timeline.calendar.at(day, time(hour, random.randrange(60)))


def _report(spill: InventedSpill, turn: int, via: Via, random: Random) -> Report:
    facility = INVENTED.facilities.get(spill.facility)
    place = f"{random.randint(1, 40)} {random.choice(INVENTED.streets).name}"
    said = Report(
        via=via,
        description=spill.words,
        location=facility.address if facility and not spill.away else place,
        amount=spill.amounts[turn] if spill.amounts else "",
        reached_water=spill.water,
    )
    if not facility:
        return _by_passer_by(said, random)
    if via is Via.TEXT:
        amount = f" About {said.amount}." if said.amount else ""
        said = replace(said, description=f"{spill.words}{amount} At {said.location}.")
    return replace(
        said,
        facility_name=facility.name,
        facility_type=facility.type,
        reporter_name=facility.person,
        reporter_phone=facility.phone,
        wants_texts=True if via is Via.WEB else None,
        reporter_email=facility.email,
        reporter_responsible=True,
    )


def _by_passer_by(said: Report, random: Random) -> Report:
    person = random.choice(INVENTED.passers_by)
    return replace(
        said,
        via=Via.WEB if said.via in (Via.TEXT, Via.FAX) else said.via,
        reporter_name=person.name,
        reporter_phone=person.phone,
        reporter_responsible=False,
    )


def _happen(aftermath: Aftermath, said: Report, seen_twice: bool) -> None:
    timeline, spill = aftermath.timeline, aftermath.spill
    release_id = _take(aftermath, said)
    aftermath.follow(release_id)
    if spill.also_seen and seen_twice:
        again = Report(via=Via.WEB, description=spill.also_seen, location=said.location)
        again = _by_passer_by(again, aftermath.random)
        later = timeline.installation.clock.now() + timedelta(minutes=18)
        timeline.at(later, lambda: aftermath.link(release_id, _take(aftermath, again)))


def _take(aftermath: Aftermath, said: Report) -> int:
    installation = aftermath.timeline.installation
    release_id = actors.report(installation, said)
    assert release_id
    with installation.reading() as tx:
        release = tx.session.get_one(Release, release_id)
        if release.urgent_since:
            _answer(aftermath.timeline, release.reference, tx.now, aftermath.random)
    return release_id


def _answer(timeline: Timeline, reference: str, paged_at: datetime, random: Random) -> None:
    """Dispatchers are quick. Whoever is on call for the rest sometimes leaves it to a backup."""
    rule = timeline.installation.town.escalation
    for body in rule.must_acknowledge:
        dispatcher = body in rule.dispatchers
        step = 2 if random.random() < (0.04 if dispatcher else 0.25) else 1
        seconds = random.randint(25, 130) if dispatcher else random.randint(60, 280)
        wait = timedelta(minutes=rule.step_minutes * (step - 1), seconds=seconds)
        reply = partial(_acknowledge, timeline.installation, reference, body, step)
        timeline.at(paged_at + wait, reply)


def _acknowledge(installation: Installation, reference: str, body: str, step: int) -> None:
    """Whoever has that step just now, which may be a rotation."""
    with installation.reading() as tx:
        routes = directory.on_duty(tx, body)[step][0].every_route
    phone = next(route.address for route in routes if route.channel is not Channel.EMAIL)
    actors.send_text(installation, phone, f"ACK {reference}")
