"""Everything that happens to the town in a soak, and nothing of what Spillwire does about it."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from tests.soak.almanac import SECOND, Offices

PROVIDER_OF = {"sms": "twilio", "voice": "twilio", "email": "sendgrid"}
ADMINISTRATOR = "admin@example.org"
MUST_ANSWER = ("fire", "police", "dpw")
#: docs/reference/providers.md and docs/architecture.md promise these.
LONGEST_RETRY, LONGEST_URGENT_RETRY, LEASE = 60 * SECOND, 30 * SECOND, 8 * SECOND


@dataclass(frozen=True)
class Contact:
    body: str
    step: int
    channels: tuple[str, ...]
    phone: str

    @property
    def email(self):
        return f"{self.body}{self.step}@example.org"

    @property
    def routes(self):
        return [(way, self.email if way == "email" else self.phone) for way in self.channels]


#: All invented. The Fire Chief takes no e-mail, and the Board of Health has nobody.
CONTACTS = {
    (body, step): Contact(body, step, tuple(channels.split()), f"+197855501{digits}")
    for body, step, channels, digits in (
        ("fire", 1, "sms voice email", "01"),
        ("fire_chief", 1, "sms", "02"),
        ("police", 1, "sms voice email", "03"),
        ("dpw", 1, "sms email", "04"),
        ("select_board", 1, "sms email", "05"),
        ("conservation", 1, "email", "06"),
        ("harbormaster", 1, "sms", "07"),
        ("fire", 2, "sms", "11"),
        ("police", 2, "sms", "13"),
        ("dpw", 2, "sms", "14"),
    )
}


@dataclass(frozen=True)
class Act:
    at: datetime
    way: str


@dataclass(frozen=True)
class Failure:
    """A provider's later word that a message which it took did not arrive."""

    at: datetime
    #: `phone_off`: a body's alert text. `cut_off`: both its text and its call.
    #: `bounce`: its routine e-mail. `wrong_address`: the reporter's receipt, by every channel.
    what: str
    body: str = ""


@dataclass
class Report:
    at: datetime
    #: `api`, `form`, `text` or `call`.
    way: str
    #: Earlier than `at` for a call that staff log afterwards.
    notified_at: datetime
    words: str
    urgent: bool
    reached_water: bool
    bystander: bool
    #: The reporter's, by channel.
    addresses: dict[str, str]
    already_told: tuple[str, ...] = ()
    #: By body: `text`, `link`, `key` or `radio`.
    answers: dict[str, Act] = field(default_factory=dict)
    #: `api`, `link`, `text`, `paper` or `waiver`.
    settled: Act | None = None
    failure: Failure | None = None
    closed_at: datetime | None = None


@dataclass(frozen=True)
class SnowDay:
    day: date
    entered_at: datetime


@dataclass(frozen=True)
class Outage:
    provider: str
    start: datetime
    end: datetime
    #: An HTTP status; or the connection drops before (`drop`) or after (`lose`) acceptance.
    fault: int | str
    #: The share of requests that meet it.
    share: float = 1


@dataclass(frozen=True)
class Downtime:
    """The worker does nothing after `start`, and everything is built anew at `end`."""

    start: datetime
    end: datetime
    web_too: bool
    #: It dies holding what it claimed at `start`: `before_sending` or `after_sending`.
    crash: str = ""


@dataclass
class Plan:
    start: datetime
    end: datetime
    #: Each in order of time.
    reports: list[Report] = field(default_factory=list)
    snow_days: list[SnowDay] = field(default_factory=list)
    outages: list[Outage] = field(default_factory=list)
    downtimes: list[Downtime] = field(default_factory=list)

    def offices(self, known_at):
        return Offices(each.day for each in self.snow_days if each.entered_at <= known_at)

    def worker_up(self, instant):
        """The first moment, from this one on, at which the worker runs."""
        return next(
            (each.end for each in self.downtimes if each.start < instant < each.end), instant
        )

    def latest(self, instant, channel, urgent=False):
        """How late the faults can make a message that is queued at this instant."""
        retry = LONGEST_URGENT_RETRY if urgent else LONGEST_RETRY
        delays = [
            (each.start, each.end, retry)
            for each in self.outages
            if each.end > instant and each.provider == PROVIDER_OF[channel]
        ] + [
            (each.start, max(each.end, each.start + LEASE) if each.crash else each.end, timedelta())
            for each in self.downtimes
            if each.end > instant
        ]
        for start, end, wait in sorted(delays):
            if start > instant:
                break
            instant = max(instant, end + wait)
        return instant

    def is_calm(self, start, end):
        return not any(
            each.start <= end and each.end > start for each in (*self.outages, *self.downtimes)
        )
