"""How a party is written to."""

from collections.abc import Iterable

from service.core.installation import Transaction
from service.core.outbox.blocked_addresses import fault_at
from service.core.outbox.models import Audience
from service.core.outbox.queue import Route
from service.core.providers.sending import Channel, Fault
from service.enforcement.parties.models import Party
from workflows.common.addresses import is_textable


def routes_to(tx: Transaction, parties: Iterable[Party], *, every_way: bool = False) -> list[Route]:
    """By e-mail, or else by text. Parties who share an address get one message."""
    found: dict[str, Route] = {}
    for party in parties:
        mobile = party.phone if party.phone and is_textable(party.phone) else ""
        routes = [
            Route(channel, address, party.name, Audience.REPORTER)
            for channel, address in ((Channel.EMAIL, party.email), (Channel.SMS, mobile))
            if address and fault_at(tx, channel, address) not in (Fault.OPTED_OUT, Fault.PERMANENT)
        ]
        for route in routes if every_way else routes[:1]:
            found.setdefault(route.address, route)
    return list(found.values())
