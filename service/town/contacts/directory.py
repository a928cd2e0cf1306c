"""Who would be told for a body right now, and by which channels."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.records import town_record
from service.core.obligations.timers import set_timer
from service.core.outbox import refused_channels
from service.core.outbox.blocked_addresses import fault_at, has_stopped
from service.core.outbox.models import Audience
from service.core.outbox.queue import Route
from service.core.providers.sending import Channel
from service.town.contacts.duty_hours import parse_hours
from service.town.contacts.models import Absence, Contact, StoredRotation
from workflows.town.rota import Away, Cover, Member, Rota
from workflows.town.rotations import Rotation

#: The timer by which other features learn that there may be someone new to tell.
CONTACTS_CHANGED = "contacts_changed"
#: The timer by which those who come on call are told. Its key says that a change has set it.
HAND_OVER, AFTER_A_CHANGE = "hand_over", "changed"
_QUIETEST_FIRST = (Channel.EMAIL, Channel.SMS, Channel.VOICE)
#: One statement, since every report waits for it.
_IN_USE = (
    sa.select(Contact, StoredRotation)
    .outerjoin(
        StoredRotation, (StoredRotation.body == Contact.body) & StoredRotation.ended_at.is_(None)
    )
    .where(Contact.retired_at.is_(None))
    .order_by(Contact.step, Contact.id)
)


@dataclass(frozen=True)
class ContactOnDuty:
    name: str
    body: str
    step: int
    #: The channels by which they asked to be alerted.
    routes: tuple[Route, ...]
    #: Other channels for which they have an address, to try if those fail.
    spare: tuple[Route, ...]
    #: The contact in whose place they are told.
    standing_in_for: str = ""
    cover: Cover = Cover.ON_DUTY
    #: It is their turn in a rotation.
    is_on_call: bool = False

    @property
    def every_route(self) -> tuple[Route, ...]:
        return self.routes + self.spare


@dataclass(frozen=True)
class Roster:
    #: Those in use, by id, in order of step.
    contacts: dict[int, Contact]
    rota: Rota


def on_duty(tx: Transaction, body: str) -> dict[int, list[ContactOnDuty]]:
    """The body's steps in order, leaving out any in which nobody can be reached."""
    return tx.once(_steps, body)


def _steps(tx: Transaction, body: str) -> dict[int, list[ContactOnDuty]]:
    steps: dict[int, list[ContactOnDuty]] = {}
    everyone = roster(tx, body)
    for duty in everyone.rota.duties(body, tx.now):
        post, told = everyone.contacts[duty.post.id], everyone.contacts[duty.told.id]
        absent = "" if told is post else post.name
        step, routes = duty.post.step, routes_to(tx, told, body)
        person = ContactOnDuty(told.name, body, step, *routes, absent, duty.cover, duty.is_on_call)
        steps.setdefault(step, []).append(person)
    return steps


def first_step(tx: Transaction, body: str) -> list[ContactOnDuty]:
    return next(iter(on_duty(tx, body).values()), [])


def alert_routes(tx: Transaction, bodies: Iterable[str]) -> list[Route]:
    """Every channel of every first-step contact."""
    people = (person for body in bodies for person in first_step(tx, body))
    return merged(route for person in people for route in person.routes)


def letter_routes(tx: Transaction, bodies: Iterable[str]) -> list[Route]:
    """For what can wait: one route each, by e-mail, or else by text, or else by a call."""
    return merged(route for body in bodies for route in _letter_routes(tx, body))


def _letter_routes(tx: Transaction, body: str) -> list[Route]:
    routes = [quietest_first(person.routes)[0] for person in first_step(tx, body)]
    if any(route.channel is Channel.EMAIL for route in routes):
        return routes
    # An office's mailbox is open all night, and paperwork is no reason to ring the night line.
    offices = [
        each for each in roster(tx, body).contacts.values() if each.body == body and each.hours
    ]
    mailboxes = (route for each in offices for route in routes_to(tx, each, body)[0])
    return [route for route in mailboxes if route.channel is Channel.EMAIL][:1] or routes


def quietest_first(routes: Iterable[Route]) -> list[Route]:
    return sorted(routes, key=lambda route: _QUIETEST_FIRST.index(route.channel))


def is_working(tx: Transaction, route: Route) -> bool:
    """As far as is known, of both its channel and its address."""
    is_dead_end = fault_at(tx, route.channel, route.address)
    return refused_channels.works(tx, route.channel) and not is_dead_end


def channels_relied_on(tx: Transaction) -> set[Channel]:
    return {Channel(name) for each in tx.once(_load)[0].values() for name in each.channels}


def unreachable(tx: Transaction, bodies: Iterable[str]) -> list[str]:
    return [body for body in bodies if not on_duty(tx, body)]


def is_cut_off(tx: Transaction, body: str) -> bool:
    """It has people on duty, but the last message to each of their addresses failed for good."""
    people = [person for step in on_duty(tx, body).values() for person in step]
    routes = (route for person in people for route in person.every_route)
    return bool(people) and all(fault_at(tx, route.channel, route.address) for route in routes)


def merged(routes: Iterable[Route]) -> list[Route]:
    """People who share a mailbox or a phone get one message, which serves all of their bodies."""
    found: dict[tuple[Channel, str], Route] = {}
    for route in routes:
        first = found.setdefault((route.channel, route.address), route)
        if first is not route:
            bodies = tuple(dict.fromkeys(first.bodies + route.bodies))
            found[route.channel, route.address] = replace(first, bodies=bodies)
    return list(found.values())


def announce_change(tx: Transaction) -> None:
    """Call this after any change to contacts."""
    tx.forget()
    set_timer(tx, town_record(tx).id, CONTACTS_CHANGED, tx.now)
    set_timer(tx, town_record(tx).id, HAND_OVER, tx.now, AFTER_A_CHANGE)


def roster(tx: Transaction, body: str) -> Roster:
    """The body's own contacts, and everyone who stands in for anybody."""
    contacts, members, rotations = tx.once(_load)
    stand_ins = {away.stand_in for member in members.values() for away in member.absences}
    concerned = {
        key: member if routes_to(tx, contacts[key], body)[0] else replace(member, reachable=False)
        for key, member in members.items()
        if member.body == body or key in stand_ins
    }
    return Roster(contacts, Rota(concerned, tx.town.zone, rotations))


def routes_to(
    tx: Transaction, contact: Contact, body: str
) -> tuple[tuple[Route, ...], tuple[Route, ...]]:
    """The routes by which a contact is alerted for a body, and the spare ones."""
    addresses = {
        Channel.SMS: contact.phone,
        Channel.EMAIL: contact.email,
        Channel.VOICE: contact.phone,
    }
    usable = tuple(
        Route(channel, address, contact.name, Audience.OFFICE, (body,))
        for channel, address in addresses.items()
        if address and not has_stopped(tx, channel, address)
    )
    asked = tuple(route for route in usable if route.channel in contact.channels)
    # After a STOP, someone who must be woken is reached in every other way.
    stopped = Channel.SMS in contact.channels and has_stopped(tx, Channel.SMS, contact.phone)
    if stopped and (not asked or tx.town.answered_for([body])):
        asked = usable
    if any(route.channel in refused_channels.standing(tx) for route in asked):
        asked += _in_place_of_refused(tx, asked, usable, body)
    return asked, tuple(route for route in usable if route not in asked)


def _in_place_of_refused(
    tx: Transaction, asked: tuple[Route, ...], usable: tuple[Route, ...], body: str
) -> tuple[Route, ...]:
    """One more route, unless one that they asked for will do. An e-mail wakes nobody."""
    working = [route for route in usable if refused_channels.works(tx, route.channel)]
    if tx.town.answered_for([body]):
        working = [route for route in working if route.channel is not Channel.EMAIL] or working
    return () if set(working) & set(asked) else tuple(working[:1])


def _load(tx: Transaction) -> tuple[dict[int, Contact], dict[int, Member], tuple[Rotation, ...]]:
    rows = tx.session.execute(_IN_USE).all()
    contacts = {contact.id: contact for contact, _ in rows}
    rotations = tuple(each.rule(tx.town.zone) for each in {row[1] for row in rows} if each)
    away: dict[int, list[Away]] = {key: [] for key in contacts}
    for row in tx.session.scalars(sa.select(Absence).where(Absence.last_on >= tx.today)):
        away.get(row.contact_id, []).append(Away(row.first_on, row.last_on, row.stand_in_id))
    members = {
        key: Member(key, contact.body, contact.step, parse_hours(contact.hours), tuple(away[key]))
        for key, contact in contacts.items()
    }
    return contacts, members, rotations


def with_address(tx: Transaction, address: str) -> list[ContactOnDuty]:
    """Each contact who has it, on duty or not, with every way of reaching them."""
    query = sa.select(Contact).where(
        Contact.retired_at.is_(None), sa.or_(Contact.phone == address, Contact.email == address)
    )
    return [
        ContactOnDuty(each.name, each.body, each.step, *routes_to(tx, each, each.body))
        for each in tx.session.scalars(query.order_by(Contact.id)).all()
    ]
