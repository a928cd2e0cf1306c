"""What the outbox hands to a provider, and the one vocabulary in which providers answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol


class Channel(StrEnum):
    SMS = "sms"
    VOICE = "voice"
    EMAIL = "email"


class Fault(StrEnum):
    #: The provider is busy or down, or its answer was lost. Try again soon.
    TEMPORARY = "temporary"
    #: The town's account or settings are wrong. Keep trying, and tell the administrator.
    TECHNICAL = "technical"
    #: This message was turned down, and the address is not to blame. Tell the administrator.
    REJECTED = "rejected"
    #: Nothing will reach this address.
    PERMANENT = "permanent"
    #: The number has texted STOP.
    OPTED_OUT = "opted_out"


#: The header, and its value, by which an e-mail of ours is known if it comes back.
LOOP_HEADER, LOOP_MARK = "X-Loop", "Spillwire"
#: How the id of an e-mail begins if the town's own relay took it. No receipt will come.
RELAYED = "smtp:"
#: And if the relay took it because SendGrid did not.
FELL_BACK = f"{RELAYED}fallback:"
#: How the detail begins when the fault is Spillwire's own.
UNFORESEEN = "an unforeseen"


@dataclass(frozen=True)
class File:
    filename: str
    content_type: str
    content: bytes


@dataclass(frozen=True)
class Outgoing:
    id: int
    channel: Channel
    address: str
    subject: str
    text: str
    urgent: bool = False
    files: tuple[File, ...] = ()
    #: Of an e-mail, if replies are taken.
    reply_to: str = ""
    #: It answers an e-mail that came in, and that one's Message-ID if it had any.
    is_answer: bool = False
    in_reply_to: str = ""
    #: SendGrid took this e-mail once, and did not get it through.
    by_relay: bool = False

    @property
    def headers(self) -> dict[str, str]:
        """Those that keep an e-mail in its thread, and keep machines from answering it."""
        threading = ("In-Reply-To", "References") if self.in_reply_to else ()
        return {
            "Auto-Submitted": "auto-replied" if self.is_answer else "auto-generated",
            "X-Auto-Response-Suppress": "All",
            LOOP_HEADER: LOOP_MARK,
        } | dict.fromkeys(threading, self.in_reply_to)


class SendError(Exception):
    """The detail is shown to staff and logged, so it never holds an address or a secret."""

    def __init__(self, fault: Fault, detail: str, wait_seconds: int = 0) -> None:
        super().__init__(detail)
        self.fault = fault
        #: How long the provider asked to be left alone.
        self.wait_seconds = wait_seconds


class Fate(StrEnum):
    """The values are those of the outbox's statuses."""

    PENDING = "sent"
    DELIVERED = "delivered"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class News:
    """What a provider says of a message that it took, by webhook or when asked."""

    fate: Fate
    #: For staff to read, so it holds no address.
    detail: str
    #: While it is pending, a fault means that it is held up and the provider is still trying.
    fault: Fault | None = None


#: Hands one message over and returns the provider's id for it, or raises `SendError`.
Sender = Callable[[Outgoing], str]
Senders = Mapping[Channel, Sender]


class Carrier(Protocol):
    """Answers for texts and calls that were handed over. Each method may raise `SendError`."""

    def ask_after(self, channel: Channel, provider_id: str) -> News: ...

    def hang_up(self, provider_id: str) -> News: ...
