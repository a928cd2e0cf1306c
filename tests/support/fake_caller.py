"""Someone who phones the town, and the Twilio that carries their call.

It follows TwiML verb by verb, and stops wherever a person must do something: at a <Gather>, a
<Record> or a <Dial>. Every request is signed.
"""

import io
import secrets
import wave
from xml.etree import ElementTree

VOICES = {"en-US": "Polly.Joanna", "es-US": "Polly.Lupe", "pt-BR": "Polly.Camila"}
_WAITS = ("Gather", "Record", "Dial")


def audio(seconds=1):
    with wave.open(content := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(secrets.token_bytes(16_000 * seconds))
    return content.getvalue()


class Leg:
    """One end of a call."""

    def __init__(self, town, fields, url, *, repeats=False):
        self.town, self.repeats = town, repeats
        self.fields = {"CallSid": f"CA{secrets.token_hex(16)}"} | fields
        self.fields["AccountSid"] = town.twilio.account_sid
        #: Each (words, language, whether a key or speech could cut it short).
        self.said, self._read = [], 0
        self.verbs, self.verb, self.url, self.was_hung_up = [], None, url, False

    def hears(self):
        """What has been said since the last time."""
        fresh, self._read = self.said[self._read :], len(self.said)
        return " ".join(words for words, _, _ in fresh)

    def post(self, url, **fields):
        fields = self.fields | {"CallStatus": "in-progress"} | fields
        with self.town.from_twilio(url, fields) as response:
            assert response.status_code in (200, 204), response.text
        if self.repeats:
            # The first answer never reached Twilio.
            response = self.town.from_twilio(url, fields)
        return response

    def fetch(self, url, **fields):
        response = self.post(url, **fields)
        assert response.mimetype == "text/xml"
        self.verbs = list(ElementTree.fromstring(response.data))
        return self.go_on()

    def go_on(self):
        self.verb = None
        while self.verbs:
            verb = self.verbs.pop(0)
            for say in verb.iter("Say"):
                assert VOICES[say.get("language")] == say.get("voice")
                assert 0 < len(say.text) <= 4096
                self.said.append((say.text, say.get("language"), say is not verb))
            if verb.tag in _WAITS:
                assert verb.get("action"), "Without an action, Twilio asks for this script again."
                self.verb = verb
                return self
            if verb.tag == "Redirect":
                return self.fetch(verb.text)
            if verb.tag in ("Hangup", "Reject"):
                self.verbs, self.was_hung_up = [], True
            else:
                assert verb.tag == "Say", f"<{verb.tag}> is not known here."
        return self.run_out()

    def run_out(self):
        return self

    def at(self, tag):
        assert self.verb is not None and self.verb.tag == tag, f"No <{tag}>: {self.said[-2:]}"
        return self.verb

    def press(self, keys):
        gather = self.at("Gather")
        assert "dtmf" in gather.get("input", "dtmf")
        digits = keys.partition("#")[0][: int(gather.get("numDigits", 99))]
        return self.fetch(gather.get("action"), Digits=digits)


class Caller(Leg):
    def __init__(self, town, number, *, reports_end=True, repeats=False, **fields):
        """`reports_end`: the status callback comes. `repeats`: every request is sent twice."""
        fields = {"From": number, "To": town.twilio.number, "Direction": "inbound"} | fields
        super().__init__(town, fields, "/webhooks/twilio/voice", repeats=repeats)
        self.reports_end, self.is_over, self.is_talking = reports_end, False, False
        self.began_at = town.clock.now()
        self.fetch(self.url, CallStatus="ringing")

    @property
    def ringing(self):
        return [number.text for number in self.at("Dial")]

    @property
    def is_listened_to(self):
        verb = self.verb
        return verb is not None and (verb.tag == "Record" or "speech" in verb.get("input", ""))

    def run_out(self):
        if not self.is_over:
            self.is_over = True
            if self.reports_end:
                self.report_end()
        return self

    def report_end(self):
        seconds = int((self.town.clock.now() - self.began_at).total_seconds())
        ended = {"CallStatus": "completed", "CallDuration": str(seconds)}
        assert self.post("/webhooks/twilio/call-ended", **ended).status_code == 204

    # What the caller does

    def say(self, words, confidence=0.9):
        gather = self.at("Gather")
        assert "speech" in gather.get("input") and gather.get("language") == self.said[-1][1]
        figure = {} if confidence is None else {"Confidence": str(confidence)}
        return self.fetch(gather.get("action"), SpeechResult=words, **figure)

    def stay_silent(self):
        """The next verb is run. An empty recording skips its action."""
        if self.verb.tag == "Record":
            self._tell_of_recording(
                self.verb, RecordingSid="RE" + "0" * 32, RecordingStatus="absent"
            )
        else:
            self.at("Gather")
        return self.go_on()

    def leave_message(self, *, hangs_up=False, told_by=("action", "callback"), status="completed"):
        """`told_by` gives which of Twilio's two requests arrive, and in what order."""
        record = self.at("Record")
        self.recording = self.town.twilio.add_recording(audio())
        fields = {"RecordingSid": self.recording.url.rpartition("/")[2], "RecordingDuration": "6"}
        fields["RecordingUrl"] = self.recording.url
        if hangs_up:
            self.verbs, self.verb = [], None
        for request in told_by:
            if request == "callback":
                self._tell_of_recording(record, **fields, RecordingStatus=status)
            elif request == "ended":
                self.run_out()
            elif hangs_up:
                self.post(record.get("action"), **fields, Digits="hangup", CallStatus="completed")
            else:
                self.fetch(record.get("action"), **fields, Digits="#")
        return self.run_out() if hangs_up else self

    def _tell_of_recording(self, record, **fields):
        assert {"completed", "absent"} <= set(record.get("recordingStatusCallbackEvent").split())
        ours = {name: self.fields[name] for name in ("CallSid", "AccountSid")}
        response = self.town.from_twilio(record.get("recordingStatusCallback"), ours | fields)
        assert response.status_code == 204

    def hang_up(self, *, dial_reports=True):
        """Words in the middle of a <Gather> are lost."""
        if self.verb is not None and self.verb.tag == "Dial" and dial_reports:
            status = "completed" if self.is_talking else "canceled"
            self.post(self.verb.get("action"), CallStatus="completed", **self._dialed(status))
        self.verbs, self.verb = [], None
        return self.run_out()

    def reach_the_line(self, language_key=None):
        """Through the greeting, and past phones that nobody answers."""
        self.press(language_key) if language_key else self.stay_silent()
        return self.nobody_answers() if self.verb.tag == "Dial" else self

    def wait_to_the_end(self):
        while not self.is_over:
            self.nobody_answers() if self.verb.tag == "Dial" else self.stay_silent()
        return self

    # What happens at the phones that are rung

    def nobody_answers(self, status="no-answer"):
        return self.fetch(self.at("Dial").get("action"), **self._dialed(status))

    def is_picked_up(self, number=None, *, presses=None):
        """Voicemail presses nothing. If their script ends with no <Hangup>, the two are joined."""
        dial = self.at("Dial")
        assert dial.get("callerId") == self.town.twilio.number
        rung = next(each for each in dial if number in (None, each.text))
        fields = {"From": dial.get("callerId"), "To": rung.text, "Direction": "outbound-dial"}
        fields["ParentCallSid"] = self.fields["CallSid"]
        self.other_end = other = Leg(self.town, fields, rung.get("url"), repeats=self.repeats)
        other.fetch(other.url)
        other.press(presses) if presses else other.go_on()
        self.is_talking = not other.was_hung_up
        return self if self.is_talking else self.nobody_answers("completed")

    def other_end_hangs_up(self):
        assert self.is_talking
        return self.nobody_answers("completed")

    def _dialed(self, status):
        return {"DialCallStatus": status, "DialBridged": str(self.is_talking).lower()}
