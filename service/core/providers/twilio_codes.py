"""Twilio's error codes and statuses, in the outbox's vocabulary."""

from service.core.providers.sending import Fate, Fault, News

_RESTRICTED = (
    "the Twilio account reaches only verified numbers, as it is a trial or its Primary Customer "
    "Profile is not approved"
)
_CODES = {
    10001: (Fault.TECHNICAL, "the Twilio account is suspended or out of funds"),
    10004: (Fault.TEMPORARY, "the account has too many calls at once"),
    10005: (Fault.TECHNICAL, "calls are disabled for the Twilio account"),
    20003: (Fault.TECHNICAL, "Twilio refused the account's credentials"),
    20005: (Fault.TECHNICAL, "the Twilio account is suspended or out of funds"),
    20404: (Fault.TECHNICAL, "Twilio does not know this account"),
    20429: (Fault.TEMPORARY, "Twilio is throttling the account"),
    21210: (Fault.TECHNICAL, "the town's number is not verified for calls"),
    21211: (Fault.PERMANENT, "the number is not valid"),
    21212: (Fault.TECHNICAL, "the town's number is not valid"),
    21214: (Fault.PERMANENT, "the number cannot be reached"),
    21215: (Fault.REJECTED, "the account may not call this region"),
    21216: (
        Fault.REJECTED,
        "Twilio blocked the call, as it does every call if the account has no approved Primary "
        "Customer Profile",
    ),
    21219: (Fault.TECHNICAL, _RESTRICTED),
    # Anyone can type a foreign number, and that must not leave the health check failing.
    21408: (Fault.REJECTED, "the account may not text this region"),
    21606: (Fault.TECHNICAL, "the town's number cannot send texts"),
    21608: (Fault.TECHNICAL, _RESTRICTED),
    21609: (Fault.TECHNICAL, "Twilio cannot send receipts to the site's public address"),
    21610: (Fault.OPTED_OUT, "the number has replied STOP"),
    21611: (Fault.TEMPORARY, "Twilio's queue is full"),
    21614: (Fault.PERMANENT, "the number is not a mobile"),
    21659: (Fault.TECHNICAL, "the town's number is not a Twilio number"),
    30001: (Fault.TEMPORARY, "Twilio's queue is full"),
    30002: (Fault.TECHNICAL, "the Twilio account is suspended or out of funds"),
    30003: (Fault.TEMPORARY, "the phone is off or out of range"),
    30004: (Fault.PERMANENT, "the number blocks these texts"),
    30005: (Fault.PERMANENT, "the number is unknown"),
    30006: (Fault.PERMANENT, "the number is a landline"),
    30007: (Fault.REJECTED, "the carrier filtered the text"),
    30008: (Fault.TEMPORARY, "the carrier failed without saying why"),
    30022: (Fault.TEMPORARY, "texts went faster than the carrier allows"),
    # It lasts until midnight Pacific time, so trying again in a minute is no use.
    30023: (Fault.REJECTED, "the town has reached this carrier's limit of texts for the day"),
    30032: (Fault.TECHNICAL, "the town's toll-free number is not verified"),
    30033: (Fault.TECHNICAL, "the town's texting campaign is suspended"),
    30034: (Fault.TECHNICAL, "the town's number is not registered for texting (10DLC)"),
    30035: (Fault.TECHNICAL, "the town's number is still being registered for texting"),
    30036: (Fault.REJECTED, "the text expired in Twilio's queue"),
}
# A call that has ended without a key has reached nobody that we know of.
_CALL_ENDINGS = {
    "completed": News(
        Fate.FAILED,
        "the call ended and nobody pressed 1; it may have been voicemail",
        Fault.TEMPORARY,
    ),
    "busy": News(Fate.FAILED, "the line was busy", Fault.TEMPORARY),
    "no-answer": News(Fate.FAILED, "nobody answered", Fault.TEMPORARY),
    "canceled": News(Fate.CANCELLED, "the call was cancelled"),
    "failed": News(Fate.FAILED, "the call could not be connected", Fault.PERMANENT),
}


def explain(code: int | None, http_status: int = 400) -> tuple[Fault, str]:
    """Twilio warns that its codes may change, so an unknown one is judged by its HTTP status.

    It never condemns an address: a new fault in the account would condemn every contact's.
    """
    if code in _CODES:
        fault, meaning = _CODES[code]
        return fault, f"{meaning} (Twilio {code})"
    # The SDK gives the HTTP status as the code of an answer that has none.
    is_coded = code and code != http_status
    detail = f"Twilio reported error {code}" if is_coded else f"Twilio answered HTTP {http_status}"
    if http_status in (408, 429) or http_status >= 500:
        return Fault.TEMPORARY, detail
    # The codes from 21000 on are about one request, which a stranger's number may have spoiled.
    is_one_request = http_status == 400 or (code or 0) >= 21000
    return (Fault.REJECTED if is_one_request else Fault.TECHNICAL), detail


def news_of_text(status: str, code: int | None) -> News:
    if status in ("undelivered", "failed", "canceled"):
        fault, detail = explain(code) if code else (Fault.TEMPORARY, status)
        return News(Fate.FAILED, detail, fault)
    return News(Fate.DELIVERED if status in ("delivered", "read") else Fate.PENDING, status)


def news_of_call(status: str, code: int | None = None) -> News:
    if status == "failed" and code:
        return news_of_text(status, code)
    return _CALL_ENDINGS.get(status, News(Fate.PENDING, status))


# The outbox keeps a failure's detail and not its code, so these are known by their details.

#: The phone rang.
RANG = tuple(_CALL_ENDINGS[status].detail for status in ("completed", "busy", "no-answer"))
#: For everyone at once, these point to the sender.
UNEXPLAINED = (explain(30008)[1], _CALL_ENDINGS["failed"].detail)
#: These blame the town's number, but also come when it cannot reach one kind of number.
DEPENDS_ON_THE_NUMBER = (explain(21606)[1], explain(21659)[1])
TOO_MANY_CALLS = explain(10004)[1]
DAILY_CAP = explain(30023)[1]
#: Carriers also say this of a phone that is off, or is moving to another carrier.
UNKNOWN_NUMBER = explain(30005)[1]
