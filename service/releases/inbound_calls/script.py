"""What Twilio is to do next on a call, as TwiML. It needs no database."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Any
from urllib.parse import urlencode

from twilio.twiml.voice_response import Gather, VoiceResponse

from service import limits
from service.core.installation import Installation
from service.core.languages import ENGLISH, language_of, languages, speaking
from service.core.providers.twilio_limits import with_retries
from workflows.common.text import one_line

PATH = "/webhooks/twilio/voice"
UNRECORDED_KEY = "9"
#: A voice would read these as quantities: 911, a phone number and a reference.
_SPELLED = re.compile(r"\b(?:911|(?:1-)?\d{3}-\d{3}-\d{4}|[A-Z]-\d{4}-\d{4,})\b")


class Step(StrEnum):
    """What a request from Twilio brings. Each but the first and last is the end of its path."""

    RING = "ring"
    CHOICE = "choice"
    CALL_BACK = "call-back"
    DIALED = "dialed"
    REPORT = "report"
    ALERT = "alert"
    RECORDED = "recorded"
    ANSWER = "answer"
    WHOSE = "whose"
    NUMBER = "number"
    REVIEW = "review"
    #: These come from the phone that was rung, or from Twilio itself, and so in no order.
    PICKED_UP = "picked-up"
    TAKEN = "taken"
    RECORDING = "recording"
    ENDED = "ended"


def language_keys() -> dict[str, str]:
    """Language codes by key: 1 is English."""
    return dict(zip("12345678", languages(), strict=False))


class Script:
    def __init__(self, installation: Installation, sid: str, language: str, turn: int = 0) -> None:
        """`turn` goes into each address, so that a repeated request is known for one."""
        self.installation, self.sid, self.language, self.turn = installation, sid, language, turn
        self.twiml = VoiceResponse()

    def words(self, name: str, /, **context: Any) -> str:
        with speaking(self.language):
            return self.installation.renderer.phrase(*name.split("."), **context)

    def part(self, template: str, /, **context: Any) -> str:
        """Words that a call shares with the texts."""
        with speaking(self.language):
            return self.installation.renderer.render(
                f"messages/{template}.txt", by_mail=False, **context
            )

    def say(self, name: str, /, **context: Any) -> None:
        """No key or word cuts it short."""
        self.read(self.words(name, **context))

    def read(self, words: str, within: Gather | None = None, language: str = "") -> None:
        if words := _SPELLED.sub(_spelled, one_line(words)):
            spoken = language_of(language or self.language)
            (within or self.twiml).say(words, voice=spoken.voice, language=spoken.speech)

    def offer_choices(self) -> None:
        """Each language is offered in its own words. With no key, the script goes on."""
        gather = self.twiml.gather(num_digits=1, timeout=2, action=self.url(Step.CHOICE))
        for key, code in language_keys().items():
            if code != ENGLISH:
                with speaking(code):
                    offer = self.installation.renderer.phrase(
                        "spoken", "choose_language", digit=key
                    )
                self.read(offer, gather, code)
        self.read(self.words("spoken.choose_unrecorded", digit=UNRECORDED_KEY), gather)

    def ask_keys(self, step: Step, prompt: str, digits: int = 1, **query: object) -> None:
        """Silence comes to the same step, with no `Digits`."""
        url = self.url(step, **query)
        self.read(prompt, self.twiml.gather(num_digits=digits, timeout=6, action=url))
        self.twiml.redirect(url)

    def ask_speech(self, step: Step, prompt: str, *, or_key: bool = False, **query: object) -> None:
        url = self.url(step, **query)
        gather = self.twiml.gather(
            input="speech dtmf" if or_key else "speech",
            num_digits=1 if or_key else None,
            language=language_of(self.language).speech,
            timeout=6,
            # "auto" would cut off someone who stops to think.
            speech_timeout="2",
            action=url,
        )
        self.read(prompt, gather)
        self.twiml.redirect(url)

    def record(self) -> None:
        url = self.url(Step.RECORDED)
        self.twiml.record(
            action=url,
            max_length=limits.RECORDING_SECONDS,
            recording_status_callback=self.url(Step.RECORDING),
            recording_status_callback_event="completed absent",
        )
        # An empty recording skips the action.
        self.twiml.redirect(url)

    def dial(self, numbers: Iterable[str], seconds: int) -> None:
        # A withheld number, passed along, could fail the call.
        town = self.installation.settings.twilio_from_number or None
        dial = self.twiml.dial(timeout=seconds, caller_id=town, action=self.url(Step.DIALED))
        for number in numbers:
            dial.number(number, url=self.url(Step.PICKED_UP, to=number.lstrip("+")))

    def url(self, step: Step, **query: object) -> str:
        known = {"call": self.sid, "turn": self.turn, "lang": self.language or ENGLISH}
        return with_retries(self.installation.url(f"{PATH}/{step}?{urlencode(known | query)}"))


def _spelled(found: re.Match[str]) -> str:
    return ", ".join(" ".join(group) for group in found[0].split("-"))
