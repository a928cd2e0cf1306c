"""Which report a number is talking about, and where that conversation stands."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.outbox.models import Audience, Message
from service.materials.reading import reader
from service.releases import alert_bundling
from service.releases.inbound_sms.models import Conversation, InboundText
from service.releases.inbound_sms.replies import IncomingText
from service.releases.lookup import live_obligation
from service.releases.models import Correspondent, Release
from service.releases.notices import alert_of
from service.releases.updates import spill_of
from workflows.conversation import cues, updates
from workflows.conversation.keywords import Command, Reply, named_by
from workflows.conversation.machine import Phase, Situation
from workflows.conversation.questions import Question
from workflows.releases.duties import RETENTION
from workflows.town.profile import Via

#: For this long after either of us wrote, plain words are about the same report.
TALKING_FOR = timedelta(hours=6)
#: For this long, words that refer to it are, and an unfinished confirmation waits.
_REMEMBERED_FOR = timedelta(days=14)
#: After this, a responder no longer has the alert in mind.
_ATTENDED_FOR = timedelta(days=1)

#: What `Conversation.waiting_for` holds during a written confirmation.
ACTIONS, PREVENTION, SIGNATURE = "actions_taken", "prevention", "signed_by"
CONFIRMING = {ACTIONS: Phase.WRITING, PREVENTION: Phase.WRITING, SIGNATURE: Phase.SIGNING}


@dataclass(frozen=True)
class Turn:
    """One text, in the conversation about one report."""

    tx: Transaction
    text: IncomingText
    reply: Reply
    release: Release
    now: Situation

    @property
    def holder(self) -> Correspondent | None:
        return holder_of(self.release, self.text.sender)

    @property
    def is_reporter(self) -> bool:
        return self.release.reporter_phone == self.text.sender

    @property
    def actor(self) -> str:
        return "the reporter" if self.is_reporter else "the person responsible"

    def conversation(self) -> Conversation:
        """Makes this the report that the number is talking about."""
        row = self.tx.session.get(Conversation, self.text.sender)
        if not row or row.release_id != self.release.id:
            row = begin(self.tx, self.text.sender, self.release)
        elif self.now.phase is Phase.QUIET and row.last_at < self.tx.now:
            row.waiting_for = None
        row.last_at = self.tx.now
        return row


def begin(tx: Transaction, sender: str, release: Release) -> Conversation:
    row = tx.session.get(Conversation, sender) or Conversation(sender=sender)
    row.release_id, row.last_at = release.id, tx.now
    row.waiting_for, row.asked, row.statement = None, [], {}
    tx.session.add(row)
    return row


def holder_of(release: Release, sender: str) -> Correspondent | None:
    return next((row for row in release.correspondents if row.address == sender), None)


def is_responsible(release: Release, sender: str) -> bool:
    """Whether the confirmation and the site's record are this number's to write."""
    if not release.party_name:
        return release.reporter_phone == sender and release.someone_responsible
    holder = holder_of(release, sender)
    return bool(holder and holder.of_party and not holder.muted)


def releases_of(tx: Transaction, sender: str, target: str = "") -> list[Release]:
    """Those that the number reported or was named for, newest first."""
    written_to = sa.select(Correspondent.release_id).filter_by(address=sender)
    # Its owner said "wrong number", or staff have named another party in their place.
    is_replaced = Correspondent.of_party & Correspondent.muted
    is_gone = Correspondent.disowned_at.is_not(None) | is_replaced
    talked_of = sa.select(Conversation.release_id).filter_by(sender=sender)
    query = sa.select(Release).where(
        Release.id.in_(written_to.union(talked_of)), Release.id.not_in(written_to.where(is_gone))
    )
    newest = tx.session.scalars(query.order_by(Release.id.desc()).limit(50))
    found = {release.reference: release for release in newest}
    return [found[each] for each in (named_by(target, list(found)) if target else found)]


def last_texts(tx: Transaction, sender: str, within: timedelta) -> list[InboundText]:
    query = sa.select(InboundText).where(
        InboundText.sender == sender, InboundText.at > tx.now - within
    )
    return list(reversed(tx.session.scalars(query.order_by(InboundText.id.desc()).limit(10)).all()))


def turn_of(tx: Transaction, text: IncomingText, reply: Reply) -> Turn | None:
    """None if the number has no report in mind."""
    if not (theirs := releases_of(tx, text.sender)):
        return None
    row = tx.session.get(Conversation, text.sender)
    heard_at = _last_contacts(tx, text.sender, theirs)
    by_reference = {release.reference: release for release in theirs}
    target = "" if reply.command is Command.CHANGE else reply.target
    quoted = [by_reference[each] for each in named_by(target, list(by_reference))]
    recent = [each for each in theirs if tx.now - heard_at[each.id] < _REMEMBERED_FOR]
    # A message about another report does not break into a conversation.
    held = row.release_id if row and tx.now - row.last_at < TALKING_FOR else None
    recent.sort(key=lambda each: (each.id == held, heard_at[each.id]), reverse=True)
    if cues.means_the_first(text.body):
        recent = sorted(recent[:2], key=lambda each: each.id)[:1]
    meant = quoted or [each for each in recent if _is_described(tx, text, each)] or recent
    if not meant:
        return None
    release = meant[0]
    row = row if row and row.release_id == release.id else None
    phase = _phase(tx, holder_of(release, text.sender), row, heard_at[release.id])
    written_at = max(release.received_at, row.last_at if row else release.received_at)
    age = tx.now - (release.urgent_since or release.received_at)
    window = alert_bundling.WINDOW
    own = [each for each in last_texts(tx, text.sender, window) if each.record_id == release.id]
    alert = alert_of(tx, release)
    situation = Situation(
        phase=Phase.OPEN if quoted and phase is Phase.QUIET else phase,
        spill=spill_of(release),
        question=Question(row.waiting_for or "") if row and phase is Phase.ASKING else None,
        is_stale=tx.now - written_at > TALKING_FOR or age > _ATTENDED_FOR,
        is_paging=age < window and bool(alert and not alert.ended_at),
        is_mid_answer=phase in CONFIRMING.values() and tx.now - written_at < TALKING_FOR,
        is_quoted=bool(quoted),
        is_repeat=any(each.outcome == "report" and each.body == text.body for each in own),
        is_next_part=any(
            cues.is_part_of_one_text(text.body, each.body, tx.now - each.at) for each in own[-1:]
        ),
        is_their_text=release.via is Via.TEXT and release.reporter_phone == text.sender,
        wants_prevention=bool(release.confirmations) and lacks_prevention(tx, release),
        today=tx.today if release.terms.confirmation.is_from_release else None,
    )
    return Turn(tx, text, reply, release, situation)


def lacks_prevention(tx: Transaction, release: Release) -> bool:
    return not release.prevention and bool(live_obligation(tx, release, RETENTION))


def _last_contacts(tx: Transaction, sender: str, theirs: list[Release]) -> dict[int, datetime]:
    """When either of us last wrote of each report."""
    at = {release.id: release.received_at for release in theirs}
    sent = sa.select(Message.record_id, Message.created_at).where(
        Message.record_id.in_(at),
        Message.address == sender,
        Message.audience.in_((Audience.REPORTER, Audience.TYPED)),
    )
    talked = sa.select(Conversation.release_id, Conversation.last_at).filter_by(sender=sender)
    for release_id, instant in (*tx.session.execute(sent), *tx.session.execute(talked)):
        at[release_id] = max(instant, at.get(release_id, instant))
    return at


def _is_described(tx: Transaction, text: IncomingText, release: Release) -> bool:
    """Among several reports, a text that names this one's hazard or place is about this one."""
    read, spill = reader(tx), spill_of(release)
    reading = read(text.body)
    is_named = set(reading.materials) & set(spill.materials) or (reading.place and spill.location)
    is_other = updates.is_elsewhere(reading.place or "", spill, read)
    return bool(is_named) and updates.is_among(reading, spill, read) and not is_other


def _phase(
    tx: Transaction, holder: Correspondent | None, row: Conversation | None, heard_at: datetime
) -> Phase:
    if holder and holder.unproven:
        return Phase.TYPED
    if row and row.waiting_for in CONFIRMING:
        return CONFIRMING[row.waiting_for]
    if row and row.waiting_for and tx.now - row.last_at < TALKING_FOR:
        return Phase.ASKING
    return Phase.OPEN if tx.now - heard_at < TALKING_FOR else Phase.QUIET
