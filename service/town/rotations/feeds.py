"""A rotation's calendar, at private addresses: for all of its turns, or for one person's."""

from collections.abc import Iterator
from datetime import time, timedelta

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import private_links
from service.toolkit.calendars import CalendarEvent, as_ical
from service.town import standing_links
from service.town.contacts.models import StoredRotation
from service.town.contacts.schedules import Schedule, schedule_of
from service.town.rotations.changes import journal
from service.town.standing_links import StandingLink
from workflows.town.rotations import first_showing

_PURPOSE = "rotation"
#: In place of a contact's id.
EVERYONE = 0
_AHEAD = timedelta(weeks=26)


def addresses(tx: Transaction, row: StoredRotation) -> dict[int, StandingLink]:
    """By whose turns each shows."""
    links = ((_read(link.holder), link) for link in standing_links.listed(tx, _PURPOSE))
    return {whose: link for (rotation_id, whose), link in links if rotation_id == row.id}


def make_address(tx: Transaction, schedule: Schedule, whose: str, actor: str) -> None:
    names = {str(EVERYONE): ""} | {str(each.id): each.name for each in schedule.eligible}
    if whose not in names:
        raise Refusal("rotations.not_of_the_body")
    if standing_links.make(tx, _PURPOSE, f"{schedule.row.id}/{whose}"):
        journal(tx, schedule.row, "rotation_feed_made", actor, name=names[whose])


def revoke_address(tx: Transaction, schedule: Schedule, handle: str, actor: str) -> None:
    for whose, link in addresses(tx, schedule.row).items():
        if link.handle == handle:
            standing_links.revoke(tx, _PURPOSE, handle)
            name = schedule.name(whose) if whose else ""
            journal(tx, schedule.row, "rotation_feed_revoked", actor, name=name)


def calendar_at(tx: Transaction, token: str) -> bytes | None:
    """It is copied to other companies' servers, so it has names and no phone numbers."""
    if not (link := private_links.find_link(tx, _PURPOSE, token)):
        return None
    rotation_id, whose = _read(link.holder)
    schedule = schedule_of(tx, tx.session.get_one(StoredRotation, rotation_id))
    # A calendar whose address fails keeps showing the old turns. An empty one clears them.
    events = () if schedule.row.ended_at else _events(tx, schedule, whose)
    return as_ical(tx, "Rotations", tx.phrase("rotations", "title", row=schedule.row), events)


def _events(tx: Transaction, schedule: Schedule, whose: int) -> Iterator[CalendarEvent]:
    url = tx.url(f"/staff/rotations/{schedule.row.id}")
    today = first_showing(tx.today, time(), tx.town.zone)
    for stint in schedule.rota.stints(schedule.rule, today, tx.now + _AHEAD):
        if stint.end > tx.now and whose in (EVERYONE, stint.told and stint.told.id):
            summary, note = (
                tx.phrase("rotations", key, schedule=schedule, stint=stint)
                for key in ("event", "note")
            )
            key = f"rotation/{schedule.row.id}/{whose}/{stint.end.timestamp():.0f}"
            yield CalendarEvent(key, stint.start, stint.end, summary, note, url)


def _read(holder: str) -> tuple[int, int]:
    rotation_id, whose = holder.split("/")
    return int(rotation_id), int(whose)
