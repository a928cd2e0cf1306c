"""Which report a sender is talking about, and where that conversation stands."""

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
    #: The text is late, and the number has written since.
    is_overtaken: bool = False
    #: The open question had not left when the text was sent.
    is_unasked: bool = False

    @property
    def holder(self) -> Correspondent | None:
        return holder_of(self.release, self.text.sender)

    @property
    def is_reporter(self) -> bool:
        return is_reporter(self.release, self.text.sender)

    @property
    def actor(self) -> str:
        return "the reporter" if self.is_reporter else "the person responsible"

    def conversation(self) -> Conversation:
        """Makes this the report that the number is talking about."""
        row, at = self.tx.session.get(Conversation, self.text.sender), self.text.at(self.tx)
        if not row or row.release_id != self.release.id or self.is_overtaken:
            row = begin(self.tx, self.text, self.release)
        elif self.now.phase is Phase.QUIET and row.last_at < at:
            row.waiting_for = None
        row.last_at = at
        return row


def begin(tx: Transaction, text: IncomingText, release: Release) -> Conversation:
    """An overtaken text gets one that is not stored, and so leaves the real one where it is."""
    row = Conversation(sender=text.sender)
    if not is_overtaken(tx, text):
        row = tx.session.get(Conversation, text.sender) or row
        tx.session.add(row)
    row.release_id, row.last_at, row.asked_at = release.id, text.at(tx), None
    row.waiting_for, row.asked, row.statement = None, [], {}
    return row


def is_overtaken(tx: Transaction, text: IncomingText) -> bool:
    row = tx.session.get(Conversation, text.sender) if text.sent_at else None
    return bool(row and row.last_at > text.at(tx))


def holder_of(release: Release, sender: str) -> Correspondent | None:
    return next((row for row in release.correspondents if row.address == sender), None)


def is_reporter(release: Release, sender: str) -> bool:
    return sender in (release.reporter_phone, release.reporter_email)


def is_responsible(release: Release, sender: str) -> bool:
    """Whether the confirmation and the site's record are this number's to write."""
    if not release.party_name:
        return is_reporter(release, sender) and release.someone_responsible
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


def texts_around(tx: Transaction, text: IncomingText, within: timedelta) -> list[InboundText]:
    """The sender's others, oldest first. Only a late text has any after it."""
    query = sa.select(InboundText).where(
        InboundText.sender == text.sender,
        ~InboundText.is_doubted,
        InboundText.at > text.at(tx) - within,
        InboundText.at < text.at(tx) + within,
    )
    newest = query.order_by(InboundText.at.desc(), InboundText.id.desc()).limit(10)
    return list(reversed(tx.session.scalars(newest).all()))


def turn_of(tx: Transaction, text: IncomingText, reply: Reply) -> Turn | None:
    """None if the number has no report in mind."""
    if not (theirs := releases_of(tx, text.sender)):
        return None
    row, at = tx.session.get(Conversation, text.sender), text.at(tx)
    # Where the conversation stands now says nothing of where it stood then.
    overtaken = is_overtaken(tx, text)
    row = None if overtaken else row
    heard_at = _last_contacts(tx, text, theirs)
    silence = {each.id: abs(at - heard_at[each.id]) for each in theirs}
    by_reference = {release.reference: release for release in theirs}
    target = "" if reply.command is Command.CHANGE else reply.target
    quoted = [by_reference[each] for each in named_by(target, list(by_reference))]
    recent = [each for each in theirs if silence[each.id] < _REMEMBERED_FOR]
    # A message about another report does not break into a conversation.
    held = row.release_id if row and at - _talked_at(row, at) < TALKING_FOR else None
    recent.sort(key=lambda each: (each.id != held, heard_at[each.id] > at, silence[each.id]))
    if cues.means_the_first(text.body):
        recent = sorted(recent[:2], key=lambda each: each.id)[:1]
    replied_to = [each for each in theirs if text.about and each.id == text.about.id]
    named = quoted or replied_to
    meant = named or [each for each in recent if _is_described(tx, text, each)] or recent
    if not meant:
        return None
    release = meant[0]
    row = row if row and row.release_id == release.id else None
    asked_for = _REMEMBERED_FOR if replied_to else TALKING_FOR
    phase = _phase(holder_of(release, text.sender), row, at, silence[release.id], asked_for)
    is_unasked = bool(row and row.asked_at and row.asked_at > at)
    if row and is_unasked and phase in (Phase.ASKING, Phase.WRITING):
        phase = Phase.OPEN
        if row.asked[-1:] == [row.waiting_for]:
            row.asked = row.asked[:-1]  # So it is still put as often as any other.
    began = _beginnings(release)
    unwritten = abs(at - _as_of(at, [*began, *([_talked_at(row, at)] if row else [])]))
    age = abs(at - _as_of(at, [*began, release.urgent_since or release.received_at]))
    window = alert_bundling.WINDOW
    own = [each for each in texts_around(tx, text, window) if each.record_id == release.id]
    nearest = sorted(own, key=lambda each: (abs(at - each.at), -each.id))[:1]
    alert = alert_of(tx, release)
    situation = Situation(
        phase=Phase.OPEN if named and phase is Phase.QUIET else phase,
        spill=spill_of(release),
        question=Question(row.waiting_for or "") if row and phase is Phase.ASKING else None,
        # An e-mail's thread says which spill is meant, for as long as anyone remembers it.
        is_stale=unwritten > _REMEMBERED_FOR
        if replied_to
        else unwritten > TALKING_FOR or age > _ATTENDED_FOR,
        is_paging=age < window and bool(alert and not alert.ended_at),
        is_mid_answer=phase in CONFIRMING.values() and unwritten < asked_for,
        is_quoted=bool(quoted),
        is_repeat=any(each.outcome == "report" and each.body == text.body for each in own),
        is_next_part=text.via is Via.TEXT
        and any(
            cues.is_part_of_one_text(text.body, each.body, abs(at - each.at)) for each in nearest
        ),
        is_their_text=release.via is text.via and is_reporter(release, text.sender),
        wants_prevention=bool(release.confirmations) and lacks_prevention(tx, release),
        today=at.astimezone(tx.town.zone).date()
        if release.terms.confirmation.is_from_release
        else None,
    )
    return Turn(tx, text, reply, release, situation, overtaken, is_unasked)


def lacks_prevention(tx: Transaction, release: Release) -> bool:
    return not release.prevention and bool(live_obligation(tx, release, RETENTION))


def _as_of(at: datetime, instants: list[datetime]) -> datetime:
    """The last that had come by then, or else the first after it."""
    return max((each for each in instants if each <= at), default=min(instants))


def _beginnings(release: Release) -> list[datetime]:
    """A report that was picked up late began for its sender before it did for us."""
    may_be_late = release.via in (Via.TEXT, Via.EMAIL)
    return [release.received_at, *([release.notified_at] if may_be_late else [])]


def _talked_at(row: Conversation, at: datetime) -> datetime:
    return _as_of(at, [row.last_at, row.asked_at or row.last_at])


def _last_contacts(
    tx: Transaction, text: IncomingText, theirs: list[Release]
) -> dict[int, datetime]:
    """When either of us had last written of each report."""
    sender, at = text.sender, {release.id: _beginnings(release) for release in theirs}
    sent = sa.select(Message.record_id, Message.created_at).where(
        Message.record_id.in_(at),
        Message.address == sender,
        Message.audience.in_((Audience.REPORTER, Audience.TYPED)),
    )
    for release_id, instant in tx.session.execute(sent):
        at[release_id].append(instant)
    if (row := tx.session.get(Conversation, sender)) and row.release_id in at:
        at[row.release_id].append(_talked_at(row, text.at(tx)))
    return {release_id: _as_of(text.at(tx), instants) for release_id, instants in at.items()}


def _is_described(tx: Transaction, text: IncomingText, release: Release) -> bool:
    """Among several reports, a text that names this one's hazard or place is about this one."""
    read, spill = reader(tx), spill_of(release)
    reading = read(text.body)
    is_named = set(reading.materials) & set(spill.materials) or (reading.place and spill.location)
    is_other = updates.is_elsewhere(reading.place or "", spill, read)
    return bool(is_named) and updates.is_among(reading, spill, read) and not is_other


def _phase(
    holder: Correspondent | None,
    row: Conversation | None,
    at: datetime,
    silence: timedelta,
    asked_for: timedelta,
) -> Phase:
    if holder and holder.unproven:
        return Phase.TYPED
    if row and row.waiting_for in CONFIRMING:
        return CONFIRMING[row.waiting_for]
    if row and row.waiting_for and at - _talked_at(row, at) < asked_for:
        return Phase.ASKING
    return Phase.OPEN if silence < TALKING_FOR else Phase.QUIET
