"""The log. No line of ours names a secret, a private link or a person's address.

Libraries and exceptions promise no such thing, so the talkative ones are quieted, and whatever is
still written passes through `Scrubber`.
"""

import logging
import re
import sys
import threading
import traceback
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote, unquote

_LEVELS = {
    "service": logging.INFO,
    "apscheduler": logging.ERROR,
    "waitress.queue": logging.ERROR,
    # These name the URL that they asked for, and Twilio's the number and the words.
    "urllib3": logging.ERROR,
    "twilio": logging.ERROR,
    "python_http_client": logging.ERROR,
}
_SECRET_SETTING = re.compile(
    r"(SPILLWIRE|TWILIO|SENDGRID)_\w*(TOKEN|API_KEY|SECRET)\w*|(PG|SMTP_)PASSWORD"
)
_URL_PASSWORD = re.compile(r"://[^:/]*:(.*)@|\bpassword=([^&]*)", re.DOTALL)
#: Hiding anything shorter would garble the log, and so give it away.
_SHORTEST_SECRET = 6

_PRIVATE = {
    r"(?<=/[pr]/)\w{8,}": "[link]",
    r"\b([a-z2-7]{20}|[A-Z2-7]{20}|(sw_|ME)?[0-9a-f]{32,})\b": "[token]",
    r"(?<=://)[^\s/]+(?=@)": "[login]",
    r"(?<=[\w/])\?\w+=[^\s'\"]*": "?[query]",
    r"(?<![\w.+-])[\w.+-]+(@|%40)[\w-]+\.[\w.-]+": "[e-mail]",
    r"(\+|%2[Bb])\d{8,15}": "[phone]",
    r"(?<!\d)(1[ .-]?)?\(?[2-9]\d\d\)?[ .-]?\d{3}[ .-]?\d{4}(?!\d)": "[phone]",
    r"\+\d[\d ().-]{6,18}\d": "[phone]",
}
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_LONGEST_MESSAGE = 2_000


class Scrubber(logging.Formatter):
    def __init__(self, environ: Mapping[str, str]) -> None:
        super().__init__()
        found = {each for each in _secrets(environ) if len(each) >= _SHORTEST_SECRET}
        self._secrets = sorted(found, key=len, reverse=True)

    def without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text

    def scrub(self, text: str) -> str:
        """On one line, so that nothing that a stranger sent can pass for a line of ours."""
        text = self.without_secrets(text)[: 2 * _LONGEST_MESSAGE]
        for pattern, instead in _PRIVATE.items():
            text = re.sub(pattern, instead, text)
        return _CONTROL.sub(" ", text)[:_LONGEST_MESSAGE]

    def format(self, record: logging.LogRecord) -> str:
        lines = [f"{self.formatTime(record)} {record.levelname} {self.scrub(record.getMessage())}"]
        if record.exc_info and record.exc_info[1]:
            lines += self._traceback(record.exc_info[1])
        return "\n".join(lines)

    def _traceback(self, error: BaseException) -> Iterator[str]:
        for count, each in enumerate(reversed(list(_causes(error)))):
            yield "Which led to:" if count else "Traceback (most recent call last):"
            yield from (frame.rstrip() for frame in traceback.format_tb(each.__traceback__))
            yield f"{type(each).__name__}: {self.scrub(said_by(each))}"


def configure(environ: Mapping[str, str]) -> Scrubber:
    handler, scrubber = logging.StreamHandler(), Scrubber(environ)
    handler.setFormatter(scrubber)
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    for name, level in _LEVELS.items():
        logging.getLogger(name).setLevel(level)
    # Each of these would write to standard error by itself.
    logging.raiseExceptions = False
    logging.captureWarnings(True)
    threading.excepthook = sys.unraisablehook = _log_uncaught
    return scrubber


def said_by(error: BaseException) -> str:
    """Of a database's complaint only the first line: the rest quotes the row and the statement."""
    error = getattr(error, "orig", None) or error
    return getattr(getattr(error, "diag", None), "message_primary", None) or str(error)


def _log_uncaught(failure: Any) -> None:
    if not isinstance(failure.exc_value, SystemExit):
        logging.getLogger(__name__).error("A fault was not caught.", exc_info=failure.exc_value)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _secrets(environ: Mapping[str, str]) -> Iterator[str]:
    values = [value for name, value in environ.items() if _SECRET_SETTING.fullmatch(name)]
    for found in _URL_PASSWORD.finditer(environ.get("DATABASE_URL", "")):
        values.append(found[1] or found[2] or "")
    if url := environ.get("SPILLWIRE_HEARTBEAT_URL", "").strip():
        values += [url, url.partition("://")[2].partition("/")[2]]
    for value in values:
        # A key that was pasted across two lines is quoted with its line break escaped.
        yield from (value.strip(), quote(value), unquote(value), *value.split())
