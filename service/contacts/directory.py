"""Who would be told for a body right now, and by which channels."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import sqlalchemy as sa

from service.contacts.models import Contact
from service.journal.records import town_record
from service.obligations.timers import set_timer
from service.outbox.dead_ends import has_stopped
from service.outbox.models import Audience
from service.outbox.queue import Route
from service.providers.sending import Channel
from service.site import Transaction

#: The timer by which other features learn that there may be someone new to tell.
CONTACTS_CHANGED = "contacts_changed"


@dataclass(frozen=True)
class OnDuty:
    name: str
    body: str
    step: int
    #: The channels by which they asked to be alerted.
    routes: tuple[Route, ...]
    #: Other channels for which they have an address, to try if those fail.
    spare: tuple[Route, ...]


def on_duty(tx: Transaction, body: str) -> dict[int, list[OnDuty]]:
    """The body's steps in order, leaving out any in which nobody can be reached."""
    steps: dict[int, list[OnDuty]] = {}
    for person in tx.once(_load):
        if person.body == body and person.routes:
            steps.setdefault(person.step, []).append(person)
    return steps


def first_step(tx: Transaction, body: str) -> list[OnDuty]:
    return next(iter(on_duty(tx, body).values()), [])


def alert_routes(tx: Transaction, bodies: Iterable[str]) -> list[Route]:
    """Every channel of every first-step contact."""
    return merged(
        route for body in bodies for person in first_step(tx, body) for route in person.routes
    )


def letter_routes(tx: Transaction, bodies: Iterable[str]) -> list[Route]:
    """For what can wait: one route each, by e-mail, or else by text, or else by a call."""
    order = (Channel.EMAIL, Channel.SMS, Channel.VOICE)
    return merged(
        min(person.routes, key=lambda route: order.index(route.channel))
        for body in bodies
        for person in first_step(tx, body)
    )


def unreachable(tx: Transaction, bodies: Iterable[str]) -> list[str]:
    return [body for body in bodies if not on_duty(tx, body)]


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
    tx.session.flush()
    tx.forget(_load)
    set_timer(tx, town_record(tx).id, CONTACTS_CHANGED, tx.now)


def _load(tx: Transaction) -> list[OnDuty]:
    return [_on_duty(tx, contact) for contact in tx.session.scalars(_ACTIVE).all()]


def _on_duty(tx: Transaction, contact: Contact) -> OnDuty:
    addresses = {
        Channel.SMS: contact.phone,
        Channel.EMAIL: contact.email,
        Channel.VOICE: contact.phone,
    }
    usable = tuple(
        Route(channel, address, contact.name, Audience.OFFICE, (contact.body,))
        for channel, address in addresses.items()
        if address and not has_stopped(tx, channel, address)
    )
    asked = tuple(route for route in usable if route.channel in contact.channels)
    # After a STOP, someone who must be woken is reached in every other way.
    stopped = Channel.SMS in contact.channels and has_stopped(tx, Channel.SMS, contact.phone)
    if stopped and (not asked or tx.town.answered_for([contact.body])):
        asked = usable
    spare = tuple(route for route in usable if route not in asked)
    return OnDuty(contact.name, contact.body, contact.step, asked, spare)


_ACTIVE = sa.select(Contact).where(Contact.retired_at.is_(None)).order_by(Contact.step, Contact.id)
