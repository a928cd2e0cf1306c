"""Each body's contacts, with whatever would go wrong in an alert. The page has the words."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.outbox.blocked_addresses import all_blocked
from service.core.outbox.models import BlockedAddress
from service.core.providers.sending import Channel
from service.town.contacts import directory
from service.town.contacts.changes import absences_not_over
from service.town.contacts.models import Absence, Contact
from service.town.contacts.schedules import HORIZON, Schedule, schedules, warnings_of
from workflows.common.calendar import ONE_DAY


@dataclass(frozen=True)
class AbsenceReview:
    absence: Absence
    stand_in: Contact | None
    #: The first day on which nobody can be told in their place.
    uncovered_on: date | None


@dataclass(frozen=True)
class ContactReview:
    contact: Contact
    #: The channels by which an alert would go, which a STOP can change.
    channels: list[Channel]
    #: Those of them whose provider is not set up.
    not_set_up: list[Channel]
    dead_ends: list[BlockedAddress]
    absences: list[AbsenceReview]


@dataclass(frozen=True)
class BodyReview:
    body: str
    steps: dict[int, list[ContactReview]]
    nobody: bool
    #: Steps, up to the last, in which nobody can be reached.
    empty_steps: list[int]
    #: These two are only for a body that must acknowledge.
    no_second_step: bool
    email_only_steps: list[int]
    #: By step.
    rotations: dict[int, Schedule]
    rotation_warnings: list[str]


def review_bodies(tx: Transaction) -> list[BodyReview]:
    """Required bodies first. A body that the profile has dropped shows while it has contacts."""
    in_use = tx.session.scalars(sa.select(Contact.body).where(Contact.retired_at.is_(None)))
    bodies = dict.fromkeys((*tx.town.required_bodies, *tx.town.bodies, *sorted(in_use)))
    return [_review_body(tx, body) for body in bodies]


def _review_body(tx: Transaction, body: str) -> BodyReview:
    steps: dict[int, list[ContactReview]] = {}
    for contact in directory.roster(tx, body).contacts.values():
        if contact.body == body:
            steps.setdefault(contact.step, []).append(review_contact(tx, contact))
    rotations = {each.row.step: each for each in schedules(tx, body)}
    steps = {step: steps.get(step, []) for step in sorted({*steps, *rotations})}
    reached: dict[int, set[Channel]] = {}
    for person in (person for people in steps.values() for person in people if person.channels):
        turns = (step for step, each in rotations.items() if person.contact.id in each.order)
        for step in (person.contact.step, *turns):
            reached.setdefault(step, set()).update(person.channels)
    must_answer = body in tx.town.escalation.must_acknowledge
    return BodyReview(
        body,
        steps,
        nobody=not reached,
        empty_steps=[step for step in range(1, max(steps, default=0) + 1) if step not in reached],
        no_second_step=must_answer and len(reached) == 1,
        email_only_steps=[
            step for step in sorted(reached) if must_answer and reached[step] == {Channel.EMAIL}
        ],
        rotations=rotations,
        rotation_warnings=rotation_warnings(tx, body),
    )


def rotation_warnings(tx: Transaction, body: str | None = None) -> list[str]:
    return [said for each in schedules(tx, body) for said in warnings_of(tx, each)]


def turns_left_by(tx: Transaction, leaving: Iterable[Contact]) -> list[str]:
    """What retiring them does to the rotations."""
    return [
        tx.phrase("rotation_warnings", "leaving", schedule=schedule, contact=contact)
        for contact in leaving
        for schedule in schedules(tx)
        if contact.id in schedule.order
        or any(swap.taker == contact.id and swap.end > tx.now for swap in schedule.rule.swaps)
    ]


def review_contact(tx: Transaction, contact: Contact) -> ContactReview:
    channels = [route.channel for route in directory.routes_to(tx, contact, contact.body)[0]]
    return ContactReview(
        contact,
        channels,
        not_set_up=[channel for channel in channels if channel not in tx.installation.channels],
        dead_ends=[
            end for end in all_blocked(tx).values() if end.address in (contact.phone, contact.email)
        ],
        absences=[
            AbsenceReview(
                absence, tx.find(Contact, absence.stand_in_id), _uncovered_on(tx, contact, absence)
            )
            for absence in tx.once(absences_not_over)
            if absence.contact_id == contact.id
        ],
    )


def _uncovered_on(tx: Transaction, contact: Contact, absence: Absence) -> date | None:
    rota = directory.roster(tx, contact.body).rota
    first_on = max(absence.first_on, tx.today)
    # Who stands in can change only where somebody's absence begins or ends.
    turns = {
        day
        for member in rota.members.values()
        for away in member.absences
        for day in (away.first_on, away.last_on + ONE_DAY)
        if first_on < day <= absence.last_on
    }
    for day in sorted({first_on, *turns}):
        told = rota.present_for(rota.members[absence.contact_id], day)
        if not (told and told.reachable):
            return day
    return None


def gaps(tx: Transaction) -> dict[str, list[tuple[datetime, datetime]]]:
    """For the required bodies that have contacts. One that is covered throughout is left out."""
    return {body: found for body in tx.town.required_bodies if (found := gaps_of(tx, body))}


def gaps_of(tx: Transaction, body: str) -> list[tuple[datetime, datetime]]:
    """A body with no contacts has none: that has a warning of its own."""
    rota = directory.roster(tx, body).rota
    if not any(member.body == body for member in rota.members.values()):
        return []
    return rota.gaps(body, tx.now, tx.now + HORIZON)
