"""What the outbox hands to a provider, and the one vocabulary in which providers answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum


class Channel(StrEnum):
    SMS = "sms"
    VOICE = "voice"
    EMAIL = "email"


class Fault(StrEnum):
    #: The provider is busy or down, or its answer was lost. Try again soon.
    TEMPORARY = "temporary"
    #: The town's account or settings are wrong. Keep trying, and tell the administrator.
    TECHNICAL = "technical"
    #: This message will never reach this address.
    PERMANENT = "permanent"
    #: The number has texted STOP.
    OPTED_OUT = "opted_out"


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


class SendError(Exception):
    """The detail is shown to staff and logged, so it never holds an address or a secret."""

    def __init__(self, fault: Fault, detail: str) -> None:
        super().__init__(detail)
        self.fault = fault


#: Hands one message over and returns the provider's id for it, or raises `SendError`.
Sender = Callable[[Outgoing], str]
Senders = Mapping[Channel, Sender]
