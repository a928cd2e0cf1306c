"""From an e-mail to the words and photos that a text would have had. It needs no transaction."""

import hashlib
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial

from service import limits
from service.core.journal.tokens import without_tokens
from service.core.settings import Settings
from service.releases.inbound_mail.models import Enclosed, Particulars
from service.releases.inbound_mail.origins import Origin, is_ours
from service.releases.inbound_sms.languages import parse_reply
from service.releases.inbound_sms.replies import IncomingText
from service.toolkit.photos.safe_copies import is_picture, shorter_side
from workflows.conversation.keywords import Command
from workflows.mail import own_words
from workflows.mail.machines import without_levels
from workflows.mail.mime import Enclosure, Mail, text_from
from workflows.town.profile import Via
from workflows.triage import HazardClass, point_in, triage

#: SendGrid tries for three days. A stamp that is older still comes from a wrong clock.
_LATE_AFTER, _LATEST = timedelta(minutes=5), timedelta(days=4)
#: A picture among the words that is smaller than this, both ways, is a logo or a banner.
_LOGO_BYTES, _LOGO_PIXELS = 300 * 1024, 240
_MOST_MEASURED = 30
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")
_CARD = b"BEGIN:VCARD"


@dataclass(frozen=True)
class Letter:
    """An e-mail that has been read, and is ready to be acted on."""

    text: IncomingText
    origin: Origin
    particulars: Particulars
    message_id: str | None
    #: With digests in place of our tokens, so that a copy of the database opens nothing.
    original: bytes = field(repr=False)
    without_files: bytes = field(repr=False)


def letter_from(mail: Mail, origin: Origin, settings: Settings, now: datetime) -> Letter:
    enclosures = mail.enclosures
    files = {n: each for n, each in enumerate(enclosures) if not _is_logo(each, n)}
    cards = [each for each in files.values() if each.content.startswith(_CARD)]
    photos = [each.content for each in files.values() if is_picture(each.content)]
    words = "\n".join((_words(mail, origin, settings), *map(_place_on, cards))).strip()
    at, found = mail.arrived_at, _MESSAGE_ID.search(mail.header("Message-ID"))
    text = IncomingText(
        _identity(mail, origin, enclosures),
        origin.address,
        words,
        sent_at=at if at and _LATE_AFTER < now - at < _LATEST else None,
        via=Via.EMAIL,
        sender_name=_short(mail.sender_name) if mail.sender == origin.address else "",
        uploads=tuple(photos[: limits.PHOTO_TRIES_PER_RELEASE]),
        has_documents=len(files) > len(photos) + len(cards),
    )
    particulars = Particulars(
        subject=_short(mail.header("Subject")),
        sender=without_tokens(mail.sender),
        sender_name=_short(mail.sender_name),
        proof=origin.proof,
        is_automatic=origin.is_automatic,
        whole_text=without_tokens(mail.text)[: limits.LONG_TEXT_CHARACTERS],
        files=tuple(_listed(*each) for each in files.items())[: limits.FORM_PARTS],
    )
    original = mail.rewritten(without_tokens)
    bare = mail.rewritten(without_tokens, with_files=False) if enclosures else original
    return Letter(text, origin, particulars, found[0] if found else None, original, bare)


def _words(mail: Mail, origin: Origin, settings: Settings) -> str:
    subject, name = mail.header("Subject"), mail.sender_name
    is_answer = bool(origin.answered_id) or origin.has_our_subject
    is_reply = is_answer or own_words.is_reply(subject)
    is_forward = mail.encloses or own_words.is_forward(subject, mail.text)
    if is_forward or not (is_reply or origin.is_automatic):
        words = own_words.with_forwarded(mail.text, name, partial(is_ours, settings))
    elif is_reply:
        words = own_words.own_words(mail.text, name)
    else:
        words = without_levels(own_words.machine_words(mail.text))
    if origin.our_text and is_ours(settings, words):
        words = own_words.without_copy(without_tokens(words), origin.our_text)
    is_quoted = origin.has_our_subject or (is_answer and own_words.is_reply(subject))
    topic = "" if is_quoted else own_words.bare_subject(subject)
    # "STATUS" is a command under the subject "My report". "Re: Diesel spill" only names a thread.
    is_command = parse_reply(words[:500]).command not in (None, Command.SPILL)
    if is_command and (is_reply or triage(topic).hazard_class is HazardClass.NONE):
        return words
    return own_words.joined(topic, words)


def _is_logo(enclosure: Enclosure, number: int) -> bool:
    shown, content = enclosure.shown, enclosure.content
    if not (shown and is_picture(content)) or len(content) > _LOGO_BYTES:
        return False
    if shown.is_in_signature or number >= _MOST_MEASURED:
        return True
    side = shown.side or shorter_side(content)
    return side is not None and side < _LOGO_PIXELS


def _place_on(card: Enclosure) -> str:
    """An iPhone shares a location as a card."""
    point = point_in(text_from(card.content[: limits.HEADER_BYTES], None))
    return f"{point[0]:.6f}, {point[1]:.6f}" if point else ""


def _identity(mail: Mail, origin: Origin, enclosures: list[Enclosure]) -> str:
    """The same for each delivery. What it says counts too: a machine may reuse a Message-ID."""
    name = mail.header("Message-ID") or mail.header("Date") or mail.header("Received")
    said = (name, mail.sender, origin.address, mail.header("Subject"), mail.text)
    digest = hashlib.sha256("\0".join(said).encode())
    for each in enclosures:
        digest.update(each.content)
    return f"mail-{digest.hexdigest()[:32]}"


def _listed(number: int, file: Enclosure) -> Enclosed:
    may_be_scan = file.content.startswith(b"%PDF-") or is_picture(file.content)
    return Enclosed(number, _short(file.name), len(file.content), may_be_scan)


def _short(words: str) -> str:
    return without_tokens(words)[: limits.SHORT_TEXT_CHARACTERS]
