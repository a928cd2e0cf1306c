"""The events of SendGrid's webhook, in the outbox's vocabulary."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from service.core.providers.sending import Fate, Fault, News

#: Opens and clicks are left out, since mail scanners fake them.
_KINDS = {
    "processed": News(Fate.PENDING, "processed"),
    "deferred": News(
        Fate.PENDING,
        "the receiving server deferred it, and SendGrid is still trying",
        Fault.TEMPORARY,
    ),
    "delivered": News(Fate.DELIVERED, "delivered"),
    "bounce": News(Fate.FAILED, "the address bounced", Fault.PERMANENT),
    "dropped": News(
        Fate.FAILED, "SendGrid dropped it, after an earlier bounce or complaint", Fault.PERMANENT
    ),
    "spamreport": News(Fate.DELIVERED, "it was marked as spam, so SendGrid will drop later e-mail"),
    "unsubscribe": News(Fate.DELIVERED, "they unsubscribed, so SendGrid will drop later e-mail"),
}
_BLOCKED = News(Fate.FAILED, "the receiving server blocked it", Fault.REJECTED)
#: The reasons for a drop that have nothing to do with the address.
_DROPS = {
    "Recipient List over Package Quota": News(
        Fate.FAILED, "SendGrid dropped it: the account's quota is used up", Fault.TECHNICAL
    ),
    "Spam Content": News(Fate.FAILED, "SendGrid dropped it as spam", Fault.REJECTED),
    "Invalid SMTPAPI header": News(Fate.FAILED, "SendGrid dropped it as malformed", Fault.REJECTED),
}


@dataclass(frozen=True)
class SendGridEvent:
    id: str
    news: News
    address: str
    at: datetime | None
    #: A bounce that comes after "delivered" may have neither of these.
    message_id: int | None
    provider_id: str | None
    #: From now on SendGrid takes e-mail for this address and drops it.
    suppresses: bool


def read_event(said: Any) -> SendGridEvent | None:
    """None for whatever says nothing of delivery."""
    if not isinstance(said, dict) or (kind := str(said.get("event"))) not in _KINDS:
        return None
    news = _KINDS[kind]
    if kind == "bounce" and said.get("type") == "blocked":
        news = _BLOCKED
    if kind == "dropped":
        news = _DROPS.get(str(said.get("reason")), news)
    outbox_id = str(said.get("outbox_id"))
    return SendGridEvent(
        id=_word(said.get("sg_event_id"), 100),
        news=news,
        address=_word(said.get("email"), 320),
        at=_instant(said.get("timestamp")),
        message_id=int(outbox_id[:12]) if outbox_id.isdecimal() else None,
        # It begins with the X-Message-Id that the send was answered with.
        provider_id=_word(said.get("sg_message_id"), 200).partition(".")[0] or None,
        suppresses=kind in ("spamreport", "unsubscribe"),
    )


def _word(value: object, most: int) -> str:
    return value[:most] if isinstance(value, str) and value.isprintable() else ""


def _instant(value: object) -> datetime | None:
    if isinstance(value, int) and 0 < value < 2**33:
        return datetime.fromtimestamp(value, UTC)
    return None
