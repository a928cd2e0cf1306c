"""Fitting words and addresses to what Twilio takes. One character over, and it sends nothing."""

from service import limits

LONGEST_TWIML = 4000
#: Enough for a link, a number to call or "Press 1", which is how messages end.
_ENDING = 200


def cut(text: str, most: int = limits.TEXT_MESSAGE_CHARACTERS) -> str:
    """What is too long loses its middle."""
    if len(text) <= most:
        return text
    return f"{text[: most - _ENDING - 3]}...{text[-_ENDING:]}"


def with_retries(url: str) -> str:
    """Otherwise Twilio never repeats a webhook that timed out or met a 5xx."""
    return f"{url}#rc=3&rp=ct,rt,5xx"
