"""The loopback fakes, made to suffer a plan's outages, and the reading of what they accepted."""

import re
import zlib
from collections import Counter

from tests.soak.comparing import Arrival
from tests.support.fakes import FakeSendGrid, FakeTwilio

#: A message's kind, by the words of its text, call or subject. The first match counts.
_KINDS = {
    "escalation": r"^NO ANSWER YET|^No answer yet",
    "for_the_file": r"^For your file",
    "alert": r"^(HAZARDOUS|UNKNOWN) spill|spill alert\.",
    "notice": r"^Nonhazardous spill .*\bR-\S+ reported|^Nonhazardous spill [^\n]*\n",
    "rerouted": r"^Nonhazardous spill",
    "lead_silent": r"^Please phone:|has NOT yet acknowledged your",
    "unanswered": r"^No answer from|NOT acknowledged",
    "receipt": r"^Your spill report|has your spill report",
    "chase_changed": r"^A change to your written confirmation|The deadline for spill",
    "let_off": r"^No longer asked of you|You are no longer asked for",
    "reminder": r"^(Reminder|Overdue): confirm spill|your written confirmation of spill",
    "overdue": r"^Overdue: written confirmation",
    "handed_over": r"^Please take over",
    "confirmed": r"^Written confirmation of|^The written confirmation of spill \S+ has come",
    "warning": r"^Spillwire needs attention",
    "digest": r"^Spillwire[^\n]*\b(Mon|Tue|Wed|Thu|Fri) ",
}
_LATE = re.compile(r"LATE, from \d+ \w+ ago: ")
_REFERENCE = re.compile(r"\b[RS]-\d{4}-\d{4,}")
_DEADLINE = re.compile(r"\b(due|by)\s(?:on |by the end of |the end of |today, )?\w{3} (\w{3} \d+)")
_RECIPIENT = re.compile(rb'\bTo=[^&]+|"email": ?"[^"]+"')


class _Unreliable:
    #: The plan's outage, while one lasts.
    outage = None
    #: While set, answers go to a worker that will die before it records them.
    is_unheard = False

    def __init__(self, clock):
        super().__init__(validate=False)
        self.clock = clock
        self.faults = Counter()
        self._accepted = []

    def collect(self):
        """Each (arrival, the fake's own record of it) since the last time."""
        accepted, self._accepted = self._accepted, []
        return accepted

    def _answer(self, request):
        fault = self._fault_for(request)
        if fault:
            self.faults[fault] += 1
        if fault == "drop":
            return None
        if isinstance(fault, int):
            self.fail(fault, times=1)
        answer = super()._answer(request)
        self._failures.clear()
        for channel, words, sent in self._drain():
            is_lost = fault == "lose" or self.is_unheard
            self._accepted.append((_read(channel, sent.to, words, self.clock.now(), is_lost), sent))
        return None if fault == "lose" else answer

    def _fault_for(self, request):
        if not self.outage:
            return None
        # By recipient and moment, so that the order in which threads run changes nothing.
        key = _RECIPIENT.search(request.body).group() + self.clock.now().isoformat().encode()
        return self.outage.fault if zlib.crc32(key) % 997 < 997 * self.outage.share else None


class UnreliableTwilio(_Unreliable, FakeTwilio):
    def _drain(self):
        texts, calls, self.texts, self.calls = self.texts, self.calls, [], []
        return [("sms", t.body, t) for t in texts] + [("voice", c.twiml, c) for c in calls]


class UnreliableSendGrid(_Unreliable, FakeSendGrid):
    def _drain(self):
        emails, self.emails = self.emails, []
        return [("email", f"{each.subject}\n{each.text}", each) for each in emails]


def _read(channel, address, words, instant, answer_lost):
    words = _LATE.sub("", words)
    heading = words.partition("\n")[0] + "\n" if channel == "email" else words
    kinds = (kind for kind, pattern in _KINDS.items() if re.search(pattern, heading))
    kind, says = next(kinds, repr(heading[:80])), ""
    if kind in ("receipt", "reminder", "overdue") and (deadline := _DEADLINE.search(words)):
        says = deadline.group(2) + ", overdue" * ("overdue" in heading.lower())
    reference = _REFERENCE.search(heading)
    return Arrival(
        reference.group() if reference else "", kind, channel, address, says, instant, answer_lost
    )
