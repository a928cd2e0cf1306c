"""Private links that staff make, copy and revoke: a rotation's calendar, a screen on a wall."""

from dataclasses import dataclass
from datetime import datetime

from service.core.installation import Transaction
from service.core.journal import private_links, tokens
from service.core.journal.records import town_record


@dataclass(frozen=True)
class StandingLink:
    holder: str
    handle: str
    made_at: datetime
    #: None if the secret key has changed since. It still opens, but cannot be worked out again.
    token: str | None


def listed(tx: Transaction, purpose: str) -> list[StandingLink]:
    found = []
    for link in private_links.live_links(tx, town_record(tx).id, purpose):
        token = tokens.derived(tx, link)
        shown = token if private_links.find_link(tx, purpose, token) else None
        found.append(
            StandingLink(link.holder, private_links.handle_of(link), link.created_at, shown)
        )
    return found


def make(tx: Transaction, purpose: str, holder: str) -> bool:
    """False if the holder has one already."""
    is_new = all(link.holder != holder for link in listed(tx, purpose))
    private_links.tokens_for(tx, town_record(tx).id, purpose, [holder])
    return is_new


def revoke(tx: Transaction, purpose: str, handle: str) -> str | None:
    """Returns its holder. A form that is sent again names a dead link, and spares its successor."""
    holder = next((link.holder for link in listed(tx, purpose) if link.handle == handle), None)
    if holder is not None:
        private_links.revoke(tx, town_record(tx).id, purpose, holder)
    return holder
