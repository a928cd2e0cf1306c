"""Who may be written to about a filing, and the private link of each.

Anyone can type any address into the public form. So a receipt holds nothing that was typed, and
such an address has a spill reporter's send limits until the filing is marked complete or
something is sent through its link. What is known of an address is read from the journal.
"""

from dataclasses import dataclass, replace

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries, private_links
from service.core.journal.models import Link
from service.core.outbox import queue
from service.core.outbox.models import Audience, Message, Rank
from service.core.outbox.queue import Draft, Route
from service.enforcement.event_log import storage
from service.enforcement.event_log.reminders import routes_to
from service.enforcement.parties.models import Party
from service.releases.reporter_messages import may_write
from service.wetlands.permits.models import PermitFile
from workflows.wetlands.events import ApplicationComplete

LINK_PURPOSE = "applicant"
#: How the journal names those who act through the public form or a private link.
APPLICANT, OWNER = "the applicant", "the owner"
_HEARD, _MUTED = "applicant_heard_from", "applicant_muted"
_REVOKED, _RENEWED = "applicant_link_revoked", "applicant_link_sent"
RECEIPT = "application_receipt"


@dataclass(frozen=True)
class Holder:
    #: Empty for whoever has the link that was shown in the browser on filing.
    address: str
    role: str
    link: Link | None
    is_unproven: bool
    is_muted: bool
    is_revoked: bool

    @property
    def handle(self) -> str:
        """Names the link on a staff page without giving it away."""
        return private_links.handle_of(self.link) if self.link else ""


def routes_for(tx: Transaction, file: PermitFile) -> list[Route]:
    """One way to the applicant and one to the owner, of those that are open now."""
    known = {each.address: each for each in holders_of(tx, file)}
    routes = []
    for route in routes_to(tx, _people(file)):
        holder = known[route.address]
        if holder.is_muted or holder.is_revoked:
            continue
        if not holder.is_unproven:
            routes.append(route)
        elif may_write(tx, route.address):
            routes.append(replace(route, audience=Audience.TYPED))
    return routes


def private_path(tx: Transaction, file: PermitFile, address: str = "") -> str:
    return f"/wetlands/r/{private_links.tokens_for(tx, file.id, LINK_PURPOSE, [address])[address]}"


def private_url(tx: Transaction, file: PermitFile, address: str) -> str:
    """It makes the link if there is none, so it needs a writing transaction."""
    return tx.url(private_path(tx, file, address))


def holders_of(tx: Transaction, file: PermitFile) -> list[Holder]:
    """An address that has been corrected away is not among them, and its link opens nothing."""
    live = {each.holder: each for each in private_links.live_links(tx, file.id, LINK_PURPOSE)}
    typed: set[str] = set()
    muted: set[str] = set()
    revoked: set[str] = set()
    for line in entries.read(tx, file.id, "application_filed", _HEARD, _MUTED, _REVOKED, _RENEWED):
        address = line.details.get("address", "")
        if line.kind == "application_filed" and line.actor == APPLICANT:
            typed = {line.details[k] for k in ("applicant_email", "applicant_phone", "owner_email")}
        elif line.kind == _MUTED:
            muted.add(address)
        elif line.kind == _REVOKED:
            revoked.add(address)
        elif line.kind == _HEARD:
            typed.discard(address)
        elif line.kind == _RENEWED:
            muted.discard(address)
            revoked.discard(address)
    if typed and storage.log_of(tx, file).first(ApplicationComplete):
        typed = set()
    roles = dict.fromkeys(filter(None, (file.applicant_email, file.applicant_phone)), APPLICANT)
    if file.owner_email:
        roles.setdefault(file.owner_email, OWNER)
    if "" in live:
        roles[""] = APPLICANT
    return [
        Holder(key, role, live.get(key), bool(key) and key in typed, key in muted, key in revoked)
        for key, role in roles.items()
    ]


def behind(tx: Transaction, token: str) -> tuple[PermitFile, Holder] | None:
    if not (link := private_links.find_link(tx, LINK_PURPOSE, token)):
        return None
    file = tx.session.get_one(PermitFile, link.record_id)
    holders = (each for each in holders_of(tx, file) if each.address == link.holder)
    return next(((file, each) for each in holders), None)


def send_receipt(tx: Transaction, file: PermitFile) -> None:
    routes = routes_for(tx, file)
    _write(tx, file, routes, RECEIPT)
    if {r.address for r in routes} != {r.address for r in routes_to(tx, _people(file))}:
        entries.append(tx, file.id, "application_receipt_withheld", entries.SYSTEM)


def note_heard_from(tx: Transaction, file: PermitFile, holder: Holder) -> None:
    """Opening a link proves nothing, since mail scanners open them all."""
    if holder.is_unproven:
        entries.append(tx, file.id, _HEARD, holder.role, address=holder.address)


def mute(tx: Transaction, file: PermitFile, holder: Holder) -> None:
    if holder.address and not holder.is_muted:
        _take_back_unsent(tx, file, holder.address)
        entries.append(tx, file.id, _MUTED, holder.role, address=holder.address)


def revoke(tx: Transaction, file: PermitFile, handle: str, reason: str, actor: str) -> None:
    """Its address hears no more, or the next message would bring it a new link."""
    link = private_links.by_handle(tx, [file.id], handle)
    if not link or link.purpose != LINK_PURPOSE:
        raise Refusal("filing_refusals.other_link")
    if not link.revoked_at:
        _take_back_unsent(tx, file, link.holder)
        private_links.revoke(tx, file.id, LINK_PURPOSE, link.holder)
        entries.append(tx, file.id, _REVOKED, actor, address=link.holder, reason=reason)


def send_fresh(tx: Transaction, file: PermitFile, address: str, actor: str) -> None:
    """The old link stops working. No send limit applies, since only staff can cause it."""
    routes = [r for r in routes_to(tx, _people(file), every_way=True) if r.address == address]
    if not routes:
        raise Refusal("filing_refusals.unreachable")
    _take_back_unsent(tx, file, address)
    private_links.revoke(tx, file.id, LINK_PURPOSE, address)
    entries.append(tx, file.id, _RENEWED, actor, address=address)
    _write(tx, file, routes, "applicant_link", round=str(file.record.journal_length))


def _people(file: PermitFile) -> list[Party]:
    """Never stored: the addresses belong to the filing, not to the party."""
    holder = Party(name=file.applicant.name, email=file.applicant_email, phone=file.applicant_phone)
    holder.call_only = file.wants_texts is False
    owners = [Party(name=file.owner.name, email=file.owner_email, phone="")] if file.owner else []
    return [holder, *owners]


def _write(
    tx: Transaction, file: PermitFile, routes: list[Route], name: str, round: str = ""
) -> None:
    drafts = []
    for route in routes:
        link = private_url(tx, file, route.address)
        to_owner = route.address not in (file.applicant_email, file.applicant_phone)
        words = queue.compose(tx, name, route.channel, file=file, link=link, to_owner=to_owner)
        is_awaited = route.audience is Audience.TYPED or name != RECEIPT
        drafts.append(Draft(route, words, rank=Rank.REPLY if is_awaited else Rank.PAPERWORK))
    queue.enqueue(tx, file.id, name, drafts, round=round)


def _take_back_unsent(tx: Transaction, file: PermitFile, address: str) -> None:
    """The same address may be an office's, whose messages must still go."""
    theirs = Message.audience.in_((Audience.REPORTER, Audience.TYPED))
    queue.cancel(tx, file.id, Message.address == address, theirs)
