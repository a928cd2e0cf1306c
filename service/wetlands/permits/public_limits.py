"""How much the public can send to the Commission."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from service import limits
from service.core.errors import Refusal
from service.core.installation import Installation
from service.core.journal.disk_space import has_room
from service.enforcement.event_log.attachments import FIELD
from service.enforcement.event_log.storage import Paper
from service.limits import MEGABYTE
from service.town.accounts import throttle
from service.town.accounts.throttle import Allowance
from workflows.common.addresses import network_of

_DAY = timedelta(days=1)


def for_filing(address: str) -> list[Allowance]:
    network = f"wetlands filings {network_of(address)}"
    return [
        Allowance(network, limits.WETLANDS_FILINGS_PER_NETWORK_PER_HOUR, timedelta(hours=1)),
        Allowance("wetlands filings", limits.WETLANDS_FILINGS_PER_DAY, _DAY),
    ]


def for_link(token: str) -> list[Allowance]:
    """Its own, so that no stranger can keep a holder from asking for renewal in time."""
    return [Allowance(f"wetlands link {token.lower()}", limits.SENDINGS_PER_LINK_PER_DAY, _DAY)]


@contextmanager
def spending(
    installation: Installation, allowances: list[Allowance], address: str, papers: Sequence[Paper]
) -> Iterator[None]:
    """Only what is kept counts."""
    with throttle.unless_refused(installation, allowances) as tries:
        tries.extend(_spend_room(installation, address, papers))
        yield


def _spend_room(installation: Installation, address: str, papers: Sequence[Paper]) -> list[int]:
    """Each megabyte is one try, and there must be room for all of them."""
    if not (megabytes := math.ceil(sum(len(each.content) for each in papers) / MEGABYTE)):
        return []
    if not has_room(installation, megabytes * MEGABYTE):
        raise Refusal.worded(installation.renderer.phrase("no_room", "plans"), field=FIELD)
    caps = {
        f"wetlands uploads {network_of(address)}": limits.PLAN_BYTES_PER_NETWORK_PER_DAY,
        "wetlands uploads": limits.PLAN_BYTES_PER_DAY,
    }
    room = [
        Allowance(name, max(1, cap // MEGABYTE - megabytes + 1), _DAY) for name, cap in caps.items()
    ]
    try:
        return throttle.begin(installation, room * megabytes)
    except throttle.Throttled as error:
        raise Refusal("throttle.no_more_files", field=FIELD) from error
