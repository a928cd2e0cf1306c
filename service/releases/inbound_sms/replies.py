"""A text, and what came of it."""

from dataclasses import dataclass
from typing import Any

from service.core.installation import Transaction
from workflows.common.text import one_line, to_gsm

#: The outcome of other business.
NO_REPORT = "no_report"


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


def sms_part(tx: Transaction, folder: str, name: str, /, **context: Any) -> str:
    return to_gsm(one_line(tx.render(f"messages/{folder}/{name}.txt", **context)))
