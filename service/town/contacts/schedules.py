"""A rotation as it stands. Its page, its texts, its calendar and the doctor all ask here."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.providers.sending import Channel
from service.town.contacts import directory
from service.town.contacts.duty_hours import show_hours
from service.town.contacts.models import Contact, StoredRotation
from workflows.town.rota import Rota, Stint, Why
from workflows.town.rotations import Rotation

#: How far ahead a fault in the cover is warned of.
HORIZON = timedelta(weeks=2)


@dataclass(frozen=True)
class Schedule:
    row: StoredRotation
    rule: Rotation
    rota: Rota
    #: Retired ones too.
    contacts: dict[int, Contact]
    now: datetime

    @property
    def current(self) -> Stint:
        return self.ahead(timedelta())[0]

    @property
    def order(self) -> tuple[int, ...]:
        """Beginning with the member whose turn it is."""
        return self.rule.order_from(self.rule.turn_at(self.now))

    @property
    def next_hand_over_at(self) -> datetime:
        return self.rule.end_of(self.rule.turn_at(self.now))

    @property
    def eligible(self) -> list[Contact]:
        return [each for key, each in self.contacts.items() if not self.is_gone(key)]

    def ahead(self, length: timedelta) -> list[Stint]:
        return self.rota.stints(self.rule, self.now, self.now + length)

    def name(self, contact_id: int) -> str:
        return self.contacts[contact_id].name

    def is_gone(self, contact_id: int) -> bool:
        contact = self.contacts[contact_id]
        return bool(contact.retired_at) or contact.body != self.row.body

    def hours(self, stint: Stint) -> str:
        return show_hours(stint.hours)


def schedule_of(tx: Transaction, row: StoredRotation) -> Schedule:
    rota = directory.roster(tx, row.body).rota
    return Schedule(row, row.rule(tx.town.zone), rota, tx.once(_everyone), tx.now)


def schedules(tx: Transaction, body: str | None = None) -> list[Schedule]:
    """Of the rotations that are running."""
    return [schedule_of(tx, row) for row in tx.once(_running) if body in (None, row.body)]


def warnings_of(tx: Transaction, schedule: Schedule) -> list[str]:
    """Each member who has left or cannot be woken, and each turn that cannot be kept."""

    def warn(key: str, **context: object) -> str:
        return tx.phrase("rotation_warnings", key, schedule=schedule, **context)

    body, found = schedule.row.body, []
    must_answer = body in tx.town.escalation.must_acknowledge
    for key in dict.fromkeys(schedule.order):
        contact = schedule.contacts[key]
        channels = {route.channel for route in directory.routes_to(tx, contact, body)[0]}
        if schedule.is_gone(key):
            found.append(warn("gone", contact=contact))
        elif channels == {Channel.EMAIL} and must_answer:
            found.append(warn("email_only", contact=contact))
    for stint in schedule.ahead(HORIZON):
        is_told_of = stint.why is Why.GONE and stint.due in schedule.order
        if not stint.told or (stint.is_unplanned and not is_told_of):
            found.append(warn("falls" if stint.told else "nobody", stint=stint))
        duties = schedule.rota.duties(body, stint.start)
        if must_answer and duties[1:] and all(duty.told is stint.told for duty in duties):
            found.append(warn("alone", stint=stint))
    return found


def _running(tx: Transaction) -> list[StoredRotation]:
    query = sa.select(StoredRotation).filter_by(ended_at=None).order_by(StoredRotation.step)
    return list(tx.session.scalars(query.order_by(StoredRotation.id)))


def _everyone(tx: Transaction) -> dict[int, Contact]:
    query = sa.select(Contact).order_by(Contact.step, Contact.id)
    return {contact.id: contact for contact in tx.session.scalars(query)}
