"""A text, and what came of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from service.core.installation import Transaction
from workflows.common.text import one_line, to_gsm

#: The outcome of other business.
NO_REPORT = "no_report"

_CARD_TYPES = ("text/vcard", "text/x-vcard", "text/x-vlocation", "text/directory")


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

    def at(self, tx: Transaction) -> datetime:
        """What a text means is judged as of this time."""
        return self.sent_at or tx.now

    @property
    def has_media(self) -> bool:
        return bool(self.photos or self.cards)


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
    return to_gsm(one_line(tx.render(f"messages/{folder}/{name}.txt", **context)))
