"""The sandbox's telephone. It follows the service's TwiML, and stops wherever a person must act."""

import secrets
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import sqlalchemy as sa

from service.core.installation import Installation
from service.releases.inbound_calls.models import InboundCall
from service.releases.inbound_calls.receiving import receive_call
from service.releases.inbound_calls.ringing import TAKE_KEY
from service.releases.inbound_calls.script import Step


@dataclass(frozen=True)
class Utterance:
    words: str
    #: Empty for what the visitor said or pressed.
    language: str = ""


@dataclass
class SandboxCall:
    installation: Installation
    phone: str
    sid: str = field(default_factory=lambda: f"sandbox-{secrets.token_hex(16)}")
    transcript: list[Utterance] = field(default_factory=list)
    #: The number of whoever has taken it.
    taken_at: str = ""
    #: The verb that waits for the visitor, and those after it. Empty once the call is over.
    verbs: list[Element] = field(default_factory=list)

    @property
    def waits_for(self) -> str:
        """One of keys, speech, recording, ringing and talking, or nothing once it is over."""
        if not self.verbs:
            return ""
        if (verb := self.verbs[0]).tag == "Dial":
            return "talking" if self.taken_at else "ringing"
        if verb.tag == "Record":
            return "recording"
        return "speech" if "speech" in verb.get("input", "") else "keys"

    @property
    def rung(self) -> str:
        return self.verbs[0][0].text or ""

    def start(self) -> None:
        self._follow(self._send(Step.RING))

    def answer(self, typed: str) -> None:
        """Digits are keys, wherever keys are listened for. Words that are not heard do nothing."""
        if self.waits_for not in ("keys", "speech"):
            return
        gather, keys = self.verbs[0], "".join(filter(str.isdecimal, typed))
        if keys and not any(map(str.isalpha, typed)) and "dtmf" in gather.get("input", "dtmf"):
            fields = {"Digits": keys[: int(gather.attrib["numDigits"])]}
        elif self.waits_for == "speech":
            fields = {"SpeechResult": typed}
        else:
            return
        self.transcript.append(Utterance(typed))
        self._follow(self._request(gather.attrib["action"], **fields))

    def wait(self) -> None:
        if self.waits_for == "ringing":
            self._follow(self._request(self.verbs[0].attrib["action"]))
        elif self.waits_for not in ("", "talking"):
            self._follow(self.verbs[1:])

    def be_taken(self) -> None:
        if self.waits_for == "ringing":
            screening = self._request(self.verbs[0][0].attrib["url"])
            gather = next(verb for verb in screening if verb.tag == "Gather")
            self._request(gather.attrib["action"], Digits=TAKE_KEY)
            self.taken_at = self.rung

    def hang_up(self) -> None:
        self.verbs = []
        self._send(Step.ENDED, CallStatus="completed")

    def release_id(self) -> int | None:
        with self.installation.reading() as tx:
            return tx.session.scalar(sa.select(InboundCall.record_id).filter_by(sid=self.sid))

    def _follow(self, verbs: list[Element]) -> None:
        for position, verb in enumerate(verbs):
            for say in verb.iter("Say"):
                self.transcript.append(Utterance(say.text or "", say.attrib["language"]))
            if verb.tag == "Redirect":
                return self._follow(self._request(verb.text or ""))
            if verb.tag in ("Gather", "Record", "Dial"):
                self.verbs = verbs[position:]
                return None
        return self.hang_up()

    def _request(self, url: str, **fields: str) -> list[Element]:
        parts = urlsplit(url)
        step = Step(parts.path.rpartition("/")[2])
        return self._send(step, **dict(parse_qsl(parts.query)), **fields)

    def _send(self, step: Step, /, **fields: str) -> list[Element]:
        fields |= {"CallSid": self.sid, "From": self.phone}
        twiml = self.installation.write(lambda tx: receive_call(tx, step, fields))
        return list(ElementTree.fromstring(twiml))
