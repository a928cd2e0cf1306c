"""How a facility's people reach Spillwire: its poster, and the e-mailed link to its records."""

import hashlib
from datetime import datetime, timedelta

import sqlalchemy as sa

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import private_links
from service.core.journal.models import Link
from service.core.languages import ENGLISH, languages
from service.core.outbox import queue
from service.core.outbox.models import Audience, Message
from service.core.providers.sending import Channel
from service.drawings.codes import qr_code
from service.drawings.shapes import Drawing
from service.releases.pdfs import ReleasePaper
from service.releases.retention.record_keepers import language_at
from service.toolkit.web.languages import CHOICE
from service.town.accounts import throttle
from service.town.facilities.changes import OPERATOR_LINK, end_link, note
from service.town.facilities.lookup import facility_record, live_facilities
from service.town.facilities.models import Facility, FacilityPerson

LIFE = timedelta(days=limits.OPERATOR_LINK_DAYS)
#: A second press within this time sends nothing more.
_REPEAT = timedelta(minutes=2)
_ASKED, _SENT_BY_STAFF = "asked", "staff"
_PUBLIC = "the public page"


def facilities_of(tx: Transaction, email: str) -> list[Facility]:
    theirs = sa.select(FacilityPerson.facility_id).filter_by(email=email)
    return list(tx.session.scalars(live_facilities().where(Facility.id.in_(theirs))))


def ask(tx: Transaction, email: str, visitor: str, language: str = "") -> None:
    """Anyone can type any address, so this is limited, and says nothing of what it did."""
    name = f"operator links {throttle.for_network(visitor).name}"
    share = throttle.Allowance(name, limits.OPERATOR_LINKS_PER_NETWORK_PER_DAY, timedelta(days=1))
    today = tx.session.execute(
        sa.select(Message.record_id, Message.address).where(
            Message.audience == Audience.REPORTER,
            Message.created_at > tx.now - timedelta(days=1),
            Message.cause == OPERATOR_LINK,
            Message.round.startswith(_ASKED),
        )
    ).all()
    for facility in facilities_of(tx, email)[: max(limits.OPERATOR_LINKS_PER_DAY - len(today), 0)]:
        asked = sum(row == (facility.record_id, email) for row in today)
        if asked < limits.OPERATOR_LINKS_PER_ADDRESS_PER_DAY:
            try:
                throttle.spend(tx, [share])
            except throttle.Throttled:
                return
            _send(tx, facility, email, _PUBLIC, _ASKED, language)


def send(tx: Transaction, person: FacilityPerson, actor: str) -> None:
    if not person.email:
        raise Refusal("facility_pages.no_email")
    _send(tx, person.facility, person.email, actor, _SENT_BY_STAFF)


def revoke(tx: Transaction, person: FacilityPerson, actor: str) -> None:
    if person.email in live_links(tx, person.facility):
        end_link(tx, person.facility, person.email)
        note(tx, person.facility, "operator_link_revoked", actor, email=person.email)


def live_links(tx: Transaction, facility: Facility) -> dict[str, datetime]:
    """When each address's link expires."""
    query = sa.select(Link).filter_by(
        record_id=facility.record_id, purpose=OPERATOR_LINK, revoked_at=None
    )
    ends = {link.holder: link.created_at + LIFE for link in tx.session.scalars(query)}
    return {email: end for email, end in ends.items() if end > tx.now}


def opened_by(tx: Transaction, token: str) -> tuple[Facility, datetime, str] | None:
    """Its facility, expiry and holder, while that is still one of that facility's people."""
    link = private_links.find_link(tx, OPERATOR_LINK, token)
    if not link or link.created_at + LIFE <= tx.now:
        return None
    for facility in facilities_of(tx, link.holder):
        if facility.record_id == link.record_id:
            return facility, link.created_at + LIFE, link.holder
    return None


def _send(
    tx: Transaction, facility: Facility, email: str, actor: str, origin: str, language: str = ""
) -> None:
    record_id = facility_record(tx, facility).id
    expires_at = live_links(tx, facility).get(email)
    # A young link is sent again, so that a stranger's asking does not break the one in use.
    if not expires_at or expires_at - tx.now < LIFE / 2:
        end_link(tx, facility, email)
        expires_at = tx.now + LIFE
    token = private_links.tokens_for(tx, record_id, OPERATOR_LINK, [email])[email]
    mark = f"{origin}:{hashlib.sha256(token.encode()).hexdigest()[:8]}"
    just_sent = sa.select(Message.id).where(
        Message.address == email,
        Message.created_at > tx.now - _REPEAT,
        Message.round.startswith(mark),
    )
    if tx.session.scalar(just_sent.limit(1)):
        return
    note(tx, facility, "operator_link_queued", actor, email=email)
    queue.send(
        tx,
        record_id,
        OPERATOR_LINK,
        [queue.Route(Channel.EMAIL, email, "the operator", Audience.REPORTER)],
        round=f"{mark}:{tx.now.isoformat()}",
        language=language or language_at(tx, email),
        facility=facility,
        reference=facility_record(tx, facility).reference,
        link=tx.url(f"/operator/r/{token}"),
        expires_at=expires_at,
        asked=origin == _ASKED,
    )


def poster(tx: Transaction, facility: Facility) -> ReleasePaper:
    if facility.retired_at:
        raise Refusal("facility_pages.no_poster", name=facility.name)
    link = tx.url(f"/at/{facility.poster_code}")
    context = {
        "facility": facility,
        "link": link,
        "codes": {code: _poster_code(tx, link, code) for code in languages()},
        "number": tx.installation.settings.twilio_from_number,
    }
    return ReleasePaper("poster", f"poster-{facility.id}.pdf", context)


def _poster_code(tx: Transaction, link: str, language: str) -> Drawing:
    """The English one leaves the language to the phone."""
    link += "" if language == ENGLISH else f"?{CHOICE}={language}"
    return qr_code(link, tx.phrase("poster", "code", link=link))
