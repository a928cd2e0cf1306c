"""Who has come by a reporter's private link, and what they may see and do."""

from dataclasses import dataclass

from flask import abort, redirect, url_for

from service.core.glossary import say
from service.core.installation import Transaction
from service.releases import reporter_messages, responsible_party
from service.releases.bystanders import for_party
from service.releases.link_holders import LETTER, link_or_404
from service.releases.models import Correspondent, Release


@dataclass(frozen=True)
class Visit:
    token: str
    release: Release
    #: The address to which this link was sent, if it was sent.
    holder: Correspondent | None
    is_party: bool

    @property
    def actor(self) -> str:
        return "the person responsible" if self.is_party else "the reporter"

    @property
    def is_responsible(self) -> bool:
        """Whether the confirmation and the site's record are this visitor's to write."""
        release = self.release
        return self.is_party or (not release.party_name and release.someone_responsible)


def open_link(tx: Transaction, token: str, *, disowned_too: bool = False) -> Visit:
    link = link_or_404(tx, reporter_messages.LINK_PURPOSE, token)
    release = tx.session.get_one(Release, link.record_id)
    holder = next((row for row in release.correspondents if row.address == link.holder), None)
    if holder and holder.disowned_at and not disowned_too:
        abort(redirect(url_for("private.not_me", token=token), 303))
    return Visit(token, release, holder, link.holder == LETTER or bool(holder and holder.of_party))


def use_link(tx: Transaction, token: str, *, as_responsible: bool = False) -> Visit:
    """For a POST, which shows that a person holds the address."""
    visit = open_link(tx, token)
    if as_responsible and not visit.is_responsible:
        abort(403, say("release_refusals.only_the_responsible"))
    if visit.holder:
        responsible_party.heard_from(tx, visit.release, visit.holder)
    return visit


def as_seen(tx: Transaction, visit: Visit) -> Release:
    """Only for showing: a party whom staff named does not learn who reported them."""
    return for_party(tx, visit.release) if visit.is_party else visit.release
