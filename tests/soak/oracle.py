"""What the manual says should be sent, worked out from the plan alone.

It imports nothing of the product, and its numbers are written out here rather than read from the
town profile. The rules are in docs/bylaws.md, and alerts.md and intake.md in docs/reference.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from itertools import count, takewhile

from tests.soak.almanac import DAY, HOUR, MINUTE, SECOND, at, day_of, days_from
from tests.soak.plan import ADMINISTRATOR, CONTACTS, MUST_ANSWER

HAZARDOUS_TO = ("fire", "fire_chief", "police", "dpw", "select_board")
WATER_TO = ("conservation", "harbormaster")
ROUTINE_TO = ("select_board", "dpw", "fire", "fire_chief")
CONFIRMATION_TO = ("select_board", "dpw", "fire_chief")
#: The steps that are paged after each five minutes of silence. After the last, paging stops.
LADDER = ((2,), (1, 2), (1, 2), ())
STEP = 5 * MINUTE
TYPED_REMINDERS = 3

_URGENT = ("alert", "escalation", "unanswered", "lead_silent")
_PAPERWORK = ("reminder", "overdue", "handed_over", "chase_changed", "let_off")
OPENS, CLOSES = 8, 16


@dataclass(frozen=True)
class Expected:
    reference: str
    kind: str
    channel: str
    address: str
    #: The deadline that it must state, like "Mar 5", or "Mar 5, overdue".
    says: str
    #: The two are the same instant unless a fault stands between them.
    earliest: datetime
    latest: datetime
    #: A fault may have held it until it was no longer needed.
    optional: bool


def predict(plan):
    numbers, expected = Counter(), []
    for report in plan.reports:
        year = day_of(report.at).year
        numbers[year] += 1
        expected += _Release(plan, report, f"R-{year}-{numbers[year]:04}").messages()
    return expected


def reminder_days(due_on, offices):
    yield offices.before(due_on)
    yield from filter(offices.are_open, (due_on + n * DAY for n in range(8)))
    for weeks in count(2):
        yield next(filter(offices.are_open, days_from(due_on + 7 * weeks * DAY)))


def _with_chief(body):
    return (body, "fire_chief") if body == "fire" else (body,)


def _letter_route(body):
    routes = dict(CONTACTS[body, 1].routes)
    channel = "email" if "email" in routes else "sms"
    return channel, routes[channel]


class _Release:
    def __init__(self, plan, report, reference):
        self.plan, self.report, self.reference = plan, report, reference
        self.expected = []
        #: Of what was expected, those that a receipt has since called failed, and when.
        self.failed_at = {}
        self.never = plan.end + DAY
        self.settled_at = report.settled.at if report.settled else self.never

    def messages(self):
        report = self.report
        if report.way != "text":
            says = "" if report.bystander else self._deadline(report.at)
            for route in report.addresses.items():
                self._expect("receipt", route, report.at, says=says)
        if report.urgent:
            self._immediate_notice()
            self._escalation()
            self._word_to_phone()
        else:
            self._routine_notice()
        if not report.bystander:
            self._reminders()
            self._overdue_notices()
            self._news_of_the_chase()
            self._copies_of_confirmation()
        return self.expected

    def _expect(self, kind, route, due_at, *, says="", until=None, optional=False):
        """`until` is when it stops being needed, if it has not gone by then."""
        latest = self.plan.latest(due_at, route[0], urgent=kind in _URGENT)
        if route[0] != "email" and kind not in ("alert", "escalation", "unanswered"):
            waits = kind in _PAPERWORK or latest - due_at > HOUR
            while waits and (opens := self._office_hour(latest)) > latest:
                latest = self.plan.latest(opens, route[0], urgent=kind in _URGENT)
        until = min(until or self.never, self.plan.end)
        if due_at <= until:
            optional = optional or until < latest
            window = due_at, min(latest, until)
            self.expected.append(Expected(self.reference, kind, *route, says, *window, optional))

    def _office_hour(self, instant):
        days = filter(self.plan.offices(instant).are_open, days_from(day_of(instant)))
        return next(max(instant, at(day, OPENS)) for day in days if instant < at(day, CLOSES))

    def _failure(self, what):
        failure = self.report.failure
        return failure if failure and failure.what == what else None

    def _snow_entered(self, after, before):
        entries = (each.entered_at for each in self.plan.snow_days)
        return next((instant for instant in entries if after < instant < before), None)

    # § 290-9A

    def _answered_at(self, body):
        answer = self.report.answers.get(body)
        return answer.at if answer else self.never

    def _immediate_notice(self):
        report = self.report
        knew = {each for body in report.already_told for each in _with_chief(body)}
        for body in HAZARDOUS_TO + (WATER_TO if report.reached_water else ()):
            for route in CONTACTS[body, 1].routes:
                if body not in knew:
                    # An answer spares them the call, but the written notice still goes.
                    until = self._answered_at(body) if route[0] == "voice" else None
                    self._expect("alert", route, report.at, until=until)
                elif route[0] == "email":
                    self._expect("for_the_file", route, report.at)
        if failure := self._failure("phone_off") or self._failure("cut_off"):
            self._after_failed_alert(failure)

    def _after_failed_alert(self, failure):
        contact, until = CONTACTS[failure.body, 1], self._answered_at(failure.body)
        text = next(e for e in self.expected if (e.channel, e.address) == ("sms", contact.phone))
        self.failed_at[text] = failure.at
        if failure.what == "phone_off" and failure.at < until:
            self._expect("alert", ("sms", contact.phone), failure.at + MINUTE, until=until)
            if failure.body in MUST_ANSWER and "voice" not in contact.channels:
                self._expect("alert", ("voice", contact.phone), failure.at, until=until)

    def _escalation(self):
        paged = [body for body in MUST_ANSWER if body not in self.report.already_told]
        announcements = set()
        for body in paged:
            until = self._answered_at(body)
            for rung, (steps, moment) in enumerate(zip(LADDER, self._rungs(body), strict=False)):
                # At one instant the worker goes before a person does.
                if moment > until:
                    break
                # News of over a day ago pages nobody else, unless its first page has failed.
                is_hurried = not rung and (cut := self._failure("cut_off")) and moment == cut.at
                if moment - self.report.notified_at > DAY and not (is_hurried and cut.body == body):
                    announcements.add(moment)
                    break
                contacts = [CONTACTS[body, step] for step in steps]
                contacts += [CONTACTS["fire_chief", 1]] if steps and body == "fire" else []
                for route in (route for contact in contacts for route in contact.routes):
                    # No copy is piled on one that is still waiting to go.
                    waiting = any(each.latest >= moment for each in self._pages_to(route))
                    self._expect("escalation", route, moment, until=until, optional=waiting)
                if rung in (1, len(LADDER) - 1):
                    announcements.add(moment)
        for moment in announcements:
            self._announce(moment, paged)

    def _rungs(self, body):
        up, reported_at = self.plan.worker_up, self.report.at
        # Silence is counted from the first page, if the worker was down for all of the first step.
        start = up(reported_at) if up(reported_at) >= reported_at + STEP else reported_at
        failure = self._failure("cut_off")
        is_hurried = failure and failure.body == body and failure.at < self._answered_at(body)
        moment = failure.at if is_hurried else up(start + STEP)
        while True:
            yield moment
            moment = up(moment + STEP)

    def _pages_to(self, route):
        return [
            each
            for each in self.expected
            if each.kind in ("alert", "escalation") and (each.channel, each.address) == route
        ]

    def _announce(self, moment, paged):
        """To the administrator, and in writing to everyone paged for a body that has answered."""
        until = max(map(self._answered_at, paged))
        self._expect("unanswered", ("email", ADMINISTRATOR), moment, until=until)
        answered = [body for body in paged if self._answered_at(body) < moment]
        bodies = {each for body in answered for each in _with_chief(body)}
        for route in (r for each in CONTACTS.values() if each.body in bodies for r in each.routes):
            told = [e for e in self._pages_to(route) if self.failed_at.get(e, self.never) > moment]
            if told and route[0] != "voice":
                unsure = all(each.optional for each in told)
                self._expect("unanswered", route, moment, until=until, optional=unsure)

    def _word_to_phone(self):
        report, due_at = self.report, self.report.at + 10 * MINUTE
        moment = self.plan.worker_up(due_at)
        is_silent = "fire" not in report.already_told and self._answered_at("fire") >= moment
        if is_silent and report.way != "form" and moment - report.notified_at < 6 * HOUR:
            for route in self._reachable(moment):
                self._expect("lead_silent", route, moment, until=self._answered_at("fire"))

    # § 290-9B

    def _routine_notice(self):
        now = self.report.at
        while True:
            day = self.plan.offices(now).after(day_of(self.report.notified_at))
            moment = max(now, at(day, 8))
            if moment == now or not (now := self._snow_entered(now, self.plan.worker_up(moment))):
                break
        for body in ROUTINE_TO:
            self._expect("notice", _letter_route(body), moment)
        if failure := self._failure("bounce"):
            self._expect("rerouted", ("sms", CONTACTS[failure.body, 1].phone), failure.at)

    def _due_on(self, known_at):
        return self.plan.offices(known_at).after(day_of(self.report.notified_at), 3)

    def _deadline(self, known_at):
        due_on = self._due_on(known_at)
        return f"{due_on:%b} {due_on.day}"

    def _reachable(self, moment):
        failure = self._failure("wrong_address")
        return [] if failure and failure.at < moment else list(self.report.addresses.items())

    def _reminder_times(self):
        """At 09:00, by the calendar as it then stands. After downtime there is only one."""
        now = since = self.report.at
        while True:
            days = reminder_days(self._due_on(now), self.plan.offices(now))
            nines = (at(day, 9) for day in days)
            due_at = next(instant for instant in nines if instant > since)
            moment = self.plan.worker_up(due_at)
            entered_at = self._snow_entered(now, moment)
            if entered_at and self._reachable(entered_at):
                now, since = entered_at, min(entered_at, due_at - SECOND)
                continue
            now = since = moment
            # One that was missed gives way to the next, if both would be texted on one day.
            own = next(instant for instant in nines if instant > moment)
            if day_of(own) > day_of(self._office_hour(moment)):
                yield moment

    def _reminders(self):
        if not self.report.addresses:
            return
        last = min(self.settled_at, self.plan.end)
        moments = list(takewhile(lambda moment: moment <= last, self._reminder_times()))
        for sent, (moment, following) in enumerate(
            zip(moments, [*moments[1:], last], strict=False)
        ):
            routes = self._reachable(moment)
            if not routes or (self.report.way == "form" and sent == TYPED_REMINDERS):
                self._expect("handed_over", _letter_route("dpw"), moment, until=self.settled_at)
                return
            is_overdue = day_of(moment) > self._due_on(moment)
            says = self._deadline(moment) + ", overdue" * is_overdue
            until = following if is_overdue else min(following, at(self._due_on(moment) + DAY))
            for route in routes:
                self._expect("reminder", route, moment, says=says, until=until)

    def _overdue_notices(self):
        """At the midnight that ends the due day; and again, if a snow day then moves that day."""
        now, told_of = self.report.at, set()
        while now:
            due_on = self._due_on(now)
            moment = self.plan.worker_up(max(now, at(due_on + DAY)))
            if due_on not in told_of and not self._snow_entered(now, moment):
                told_of.add(due_on)
                route, says = _letter_route("dpw"), f"{self._deadline(now)}, overdue"
                self._expect("overdue", route, moment, says=says, until=self.settled_at)
            now = self._snow_entered(now, self.settled_at)

    def _news_of_the_chase(self):
        """Of a deadline that a snow day moves, and of a waiver. A typed address may be capped."""
        now, settled = self.report.at, self.report.settled
        while entered_at := self._snow_entered(now, self.settled_at):
            if self._due_on(entered_at) != self._due_on(now):
                for route in self._reachable(entered_at):
                    until = self.settled_at
                    self._expect("chase_changed", route, entered_at, until=until, optional=True)
            now = entered_at
        if settled and settled.way == "waiver":
            is_typed = self.report.way == "form"
            for route in self._reachable(settled.at):
                self._expect("let_off", route, settled.at, optional=is_typed)

    def _copies_of_confirmation(self):
        settled = self.report.settled
        if settled and settled.way != "waiver":
            for body in CONFIRMATION_TO:
                self._expect("confirmed", _letter_route(body), settled.at)
