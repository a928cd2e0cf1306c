"""One request from Twilio, on the call that it is about."""

from collections.abc import Mapping
from dataclasses import dataclass

from service import limits
from service.core.installation import Transaction
from service.core.journal.tokens import without_tokens
from service.releases.inbound_calls.models import InboundCall
from service.releases.inbound_calls.script import Script
from service.releases.models import Release
from workflows.common.text import one_line
from workflows.releases import calls


@dataclass(frozen=True)
class Line:
    tx: Transaction
    call: InboundCall
    #: Twilio's form, and the query of the address that we gave it.
    fields: Mapping[str, str]
    script: Script

    @property
    def digits(self) -> str:
        return self.fields.get("Digits", "")

    @property
    def words(self) -> str:
        said = without_tokens(one_line(self.fields.get("SpeechResult", "")))
        return said[: limits.LONG_TEXT_CHARACTERS]

    @property
    def has_spoken(self) -> bool:
        """A figure with no words is speech of which nothing could be made."""
        return bool(self.words or self.fields.get("Confidence"))

    @property
    def is_clear(self) -> bool:
        return calls.is_clear(self.words, calls.confidence_of(self.fields.get("Confidence", "")))

    @property
    def release(self) -> Release:
        return self.tx.session.get_one(Release, self.call.record_id)

    def keep_speech(self, question: str, *, is_clear: bool) -> None:
        said = {"question": question, "words": self.words, "is_clear": is_clear}
        self.call.speech = [*self.call.speech, said]

    def speak(self, language: str) -> None:
        self.call.language = self.script.language = language

    def hang_up(self, last_words: str) -> None:
        self.script.say(last_words)
        self.script.twiml.hangup()
        self.call.ended_at = self.call.ended_at or self.tx.now
