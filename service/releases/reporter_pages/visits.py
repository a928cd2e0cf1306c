"""Who has opened a reporter's private link, and what they may do there."""

from dataclasses import dataclass
from typing import Any

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.private_links import find_link
from service.core.obligations.ledger import obligations_of
from service.releases import (
    reporter_messages,
    responsible_party,
    texting_consent,
)
from service.releases.link_holders import LETTER, link_or_404
from service.releases.lookup import first_due, live_among
from service.releases.models import Correspondent, Release
from service.releases.witness_privacy import (
    PARTY,
    REPORTER,
    AccusedView,
    NamelessView,
    WholeView,
    view_for,
)
from service.toolkit.web import current_installation
from service.toolkit.web.forms import form_page
from service.toolkit.web.languages import follow_record
from workflows.releases.duties import CONFIRMATION, RETENTION

blueprint = Blueprint("private", __name__, url_prefix="/r/<token>")


@dataclass(frozen=True)
class Visit:
    token: str
    release: Release
    #: The address to which this link was sent, if it was sent.
    holder: Correspondent | None
    is_party: bool
    #: The link's own word for its holder.
    held_by: str
    view: WholeView

    @property
    def is_accused(self) -> bool:
        return isinstance(self.view, AccusedView)

    @property
    def is_nameless(self) -> bool:
        return isinstance(self.view, NamelessView)

    @property
    def actor(self) -> str:
        return PARTY if self.is_party else REPORTER

    @property
    def is_offered_texts(self) -> bool:
        release = self.release
        is_disowned = any(
            row.disowned_at for row in release.correspondents if row.address == release.call_only
        )
        may_offer = texting_consent.may_offer(release, release.reporter_phone)
        return may_offer and not (self.is_party or is_disowned)

    @property
    def is_responsible(self) -> bool:
        """Whether the confirmation and the site's record are this visitor's to write."""
        release = self.release
        return self.is_party or (not release.party_name and release.someone_responsible)


@blueprint.before_request
def _follow_before_checking() -> None:
    """A posted form is checked, and its errors worded, before its link is opened."""
    if request.method == "POST":
        token = (request.view_args or {})["token"]
        with current_installation().reading() as tx:
            if link := find_link(tx, reporter_messages.LINK_PURPOSE, token):
                release = tx.session.get_one(Release, link.record_id)
                follow_record(reporter_messages.language_for(release, link.holder))


def open_link(tx: Transaction, token: str, *, disowned_too: bool = False) -> Visit:
    link = link_or_404(tx, reporter_messages.LINK_PURPOSE, token)
    release = tx.session.get_one(Release, link.record_id)
    language = reporter_messages.language_for(release, link.holder)
    follow_record(language, offer=url_for("private.language", token=token))
    holder = next((row for row in release.correspondents if row.address == link.holder), None)
    if holder and holder.disowned_at and not disowned_too:
        abort(redirect(url_for("private.not_me", token=token), 303))
    is_party = link.holder == LETTER or bool(holder and holder.of_party)
    return Visit(token, release, holder, is_party, link.holder, view_for(tx, release, link.holder))


def use_link(tx: Transaction, token: str, *, as_responsible: bool = False) -> Visit:
    """For a POST, which shows that a person holds the address."""
    visit = open_link(tx, token)
    if as_responsible and not visit.is_responsible:
        abort(403, say("release_refusals.only_the_responsible"))
    if visit.holder:
        responsible_party.heard_from(tx, visit.release, visit.holder)
    return visit


def show(tx: Transaction, visit: Visit, page: str, **more: Any) -> ResponseReturnValue:
    release = visit.view.release
    obligations = obligations_of(tx, release.id)
    owed = live_among(obligations, CONFIRMATION)
    return form_page(
        f"pages/reporter/{page}.html",
        more.pop("form", None),
        visit=visit,
        release=release,
        now=tx.now,
        confirmation=owed and first_due(tx, visit.release, owed),
        retention=live_among(obligations, RETENTION),
        **more,
    )


def back(token: str, done: str) -> ResponseReturnValue:
    return redirect(url_for(".status", token=token, done=done), 303)
