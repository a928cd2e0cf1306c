"""A text or the words of an e-mail, and what came of it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from service.core.installation import Transaction
from service.core.journal.models import Record
from service.core.languages import as_text_message
from service.toolkit.photos.intake import fetch_later, keep_uploads
from workflows.common.text import one_line
from workflows.town.profile import Via

#: The outcome of other business.
NO_REPORT = "no_report"

_CARD_TYPES = ("text/vcard", "text/x-vcard", "text/x-vlocation", "text/directory")
_by_mail = ContextVar("by_mail", default=False)


@dataclass(frozen=True)
class IncomingText:
    sid: str
    sender: str
    body: str
    photos: tuple[str, ...] = ()
    #: vCards, which is how an iPhone shares a location.
    cards: tuple[str, ...] = ()
    #: STOP, START or HELP, if Twilio says that it took the text for one of the town's own keywords.
    keyword: str = ""
    #: Given only for a text that no webhook saved, and that is picked up late.
    sent_at: datetime | None = None
    via: Via = Via.TEXT
    #: The rest comes only with an e-mail.
    sender_name: str = ""
    uploads: tuple[bytes, ...] = field(default=(), repr=False)
    #: It brings a file that only a person can read.
    has_documents: bool = False
    #: The record of the message that it replies to.
    about: Record | None = None

    def at(self, tx: Transaction) -> datetime:
        """What a text means is judged as of this time."""
        return self.sent_at or tx.now

    @property
    def has_media(self) -> bool:
        return bool(self.photo_count or self.cards)

    @property
    def photo_count(self) -> int:
        return len(self.photos) + len(self.uploads)

    def keep_photos(self, tx: Transaction, record_id: int, actor: str) -> None:
        fetch_later(tx, record_id, self.photos, actor, sender=self.sender)
        if self.uploads:
            keep_uploads(tx, record_id, self.uploads, actor, sender=self.sender)


@dataclass(frozen=True)
class Answer:
    outcome: str
    #: What to say, the most pressing first. No part is split between messages.
    parts: tuple[str, ...] = ()
    record_id: int | None = None
    question: str = ""
    #: It gives a reference or confirms an act, so it is never held back.
    vital: bool = False
    #: It waits on the board for a person.
    is_listed: bool = False
    #: Twilio may have blocked the number, and says so only of a text that the outbox sends.
    tests_line: bool = False
    #: It says that there will be no more texts.
    is_last: bool = False


def sort_media(types: Mapping[str, str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The photos and the cards, from the content type of each URL."""
    cards = tuple(url for url in types if types[url].lower().startswith(_CARD_TYPES))
    return tuple(url for url in types if url not in cards), cards


def sms_part(tx: Transaction, folder: str, name: str, /, **context: Any) -> str:
    words = tx.render(f"messages/{folder}/{name}.txt", by_mail=is_for_mail(), **context)
    return one_line(words) if is_for_mail() else as_text_message(words)


def is_for_mail() -> bool:
    return _by_mail.get()


@contextmanager
def worded_for_mail() -> Iterator[None]:
    """Replies keep every accent, and their templates say "e-mail" for "text"."""
    before = _by_mail.set(True)
    try:
        yield
    finally:
        _by_mail.reset(before)
