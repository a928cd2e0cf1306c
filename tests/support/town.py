"""A whole installation, with people who act on it and phones and inboxes that hear from it.

Everything is real but the clock and the providers' servers.
"""

import json
import re
import uuid
from datetime import UTC, datetime, timedelta
from functools import cached_property
from xml.etree import ElementTree

import pytest
import sqlalchemy as sa
from bs4 import BeautifulSoup

from service.app.health.watching import WATCH_BACKUPS
from service.app.wiring import create_worker
from service.core.clock import Clock
from service.core.installation import Installation
from service.core.journal.records import town_record
from service.core.obligations.models import Timer
from service.core.obligations.timers import clear_timers
from service.core.outbox.models import Message
from service.core.settings import read_settings
from service.toolkit.web.access import Role
from service.town.accounts.actions import create_token, create_user
from service.town.contacts.directory import announce_change
from service.town.contacts.models import Contact
from tests.support import apps
from tests.support.ways import go_towards

on_both_databases = pytest.mark.parametrize("engine_name", ["sqlite", "postgresql"])

#: key: (body, last digits of the phone, channels, step). All invented.
CONTACTS = {
    "fire": ("fire", "0101", "sms email", 1),
    "chief": ("fire_chief", "0102", "sms email", 1),
    "police": ("police", "0103", "sms email", 1),
    "dpw": ("dpw", "0104", "sms email", 1),
    "select_board": ("select_board", "0105", "sms email", 1),
}
#: A town set up as the manual advises: voice for those who must answer, and a second step.
LADDER = CONTACTS | {
    "fire": ("fire", "0101", "sms voice email", 1),
    "police": ("police", "0103", "sms voice email", 1),
    "fire_backup": ("fire", "0111", "sms", 2),
    "police_backup": ("police", "0113", "sms", 2),
    "dpw_backup": ("dpw", "0114", "sms", 2),
}
DIESEL = "About 20 gal of diesel ran into the catch basin"
MUD = "Mud washed off our site into the street"


class SetClock(Clock):
    def __init__(self, instant):
        self.instant = instant

    def now(self):
        return self.instant

    def sleep(self, seconds):
        self.instant += timedelta(seconds=seconds)


class Person:
    """Each `texts()`, `emails()` or `calls()` gives only what has come since the last."""

    def __init__(self, town, phone, email):
        self.town, self.phone, self.email = town, phone, email
        self._read = {"texts": 0, "emails": 0, "calls": 0}

    def _new(self, kind, everything, address):
        mine = [each for each in everything if each.to == address]
        fresh, self._read[kind] = mine[self._read[kind] :], len(mine)
        return fresh

    def texts(self):
        return self._new("texts", self.town.twilio.texts, self.phone)

    def calls(self):
        return self._new("calls", self.town.twilio.calls, self.phone)

    def emails(self):
        return self._new("emails", self.town.sendgrid.emails, self.email)

    def expect_text(self, *phrases):
        (text,) = self.texts()
        assert_says(text.body, *phrases)
        return text

    def expect_email(self, *phrases):
        (email,) = self.emails()
        assert_says(f"{email.subject}\n{email.text}", *phrases)
        return email

    def expect_nothing(self):
        assert self.texts() + self.emails() + self.calls() == []

    def catch_up(self):
        self.texts(), self.emails(), self.calls()

    def text(self, body, **fields):
        """Text the town's number, and return all of the reply."""
        return " ".join(self.text_for_replies(body, **fields))

    def text_for_replies(self, body, **fields):
        fields = {"MessageSid": f"SM{uuid.uuid4().hex}", "From": self.phone, "Body": body} | fields
        response = self.town.from_twilio("/webhooks/twilio/sms", fields)
        assert response.status_code == 200
        return [each.text for each in ElementTree.fromstring(response.data).iter("Message")]


class Browser:
    """Opens pages and submits their forms, as someone without JavaScript does."""

    def __init__(self, town, client):
        self.town, self.client = town, client

    @cached_property
    def page(self):
        return BeautifulSoup(self._html, "html.parser")

    @cached_property
    def text(self):
        return self.section("main")

    def open(self, url, status=200):
        return self._arrive(self.client.get(url, follow_redirects=True), status)

    def submit(self, button, status=200, **typed):
        pressed = self._find("form button", button)
        form = pressed.find_parent("form")
        data = {}
        for field in form.select("input[name], textarea[name], select[name]"):
            if field.name == "textarea":
                data[field["name"]] = field.get_text()
            elif field.name == "select":
                data[field["name"]] = (field.select_one("[selected]") or field.option)["value"]
            elif field.get("type") not in ("radio", "checkbox") or field.has_attr("checked"):
                data.setdefault(field["name"], []).append(field.get("value", ""))
        assert all(form.select(f"[name={name}]") for name in typed), "The form lacks a field."
        if pressed.get("name"):
            data[pressed["name"]] = pressed["value"]
        self.posted = form.get("action", self.url), data | typed
        return self.post_again(status)

    def post_again(self, status=200):
        url, data = self.posted
        return self._arrive(self.client.post(url, data=data, follow_redirects=True), status)

    def follow(self, label):
        return self.open(self._find("a", label)["href"])

    def section(self, selector):
        return " ".join(self.page.select_one(selector).get_text().split())

    def _find(self, selector, words):
        """On this page, or else on the one that a record's page offers for it."""
        if not any(words in each.get_text() for each in self.page.select(selector)):
            go_towards(self, words)
        return next(each for each in self.page.select(selector) if words in each.get_text())

    def _arrive(self, response, status):
        assert response.status_code == status, response.text[-3000:]
        self.response, self.url = response, response.request.script_root + response.request.path
        if response.mimetype == "text/html":
            self._html = response.text
            for parsed in ("page", "text"):
                vars(self).pop(parsed, None)
        self.town.work()
        return self


class Town:
    def __init__(self, environ, twilio, sendgrid, contacts=CONTACTS):
        self.environ, self.twilio, self.sendgrid = environ, twilio, sendgrid
        self.clock = SetClock(datetime(2027, 3, 2, 15, tzinfo=UTC))
        self.installation = Installation(read_settings(environ), self.clock)
        self.parts = apps.borrow(self.installation)
        self.app = self.parts.app
        self.worker = create_worker(self.installation)
        self.worker_is_up = True
        self.client = self.app.test_client()
        self.reporter = Person(self, "+19785550150", "pat@example.org")
        self.people = [self.reporter]
        for key, row in contacts.items():
            self.add_contact(key, *row)
        with self.installation.writing() as tx:
            # No story takes backups. The tests of that warning set this timer again.
            clear_timers(tx, town_record(tx).id, WATCH_BACKUPS)
            self.token = create_token(tx, "tests", Role.ADMIN, "a test")
        self.work()

    def close(self):
        if worker := vars(self).pop("worker", None):
            worker.stop()
            self.parts.give_back()

    def add_contact(self, key, body, digits, channels, step, email=None):
        person = Person(self, f"+1978555{digits}", email or f"{key}@example.org")
        with self.installation.writing() as tx:
            contact = Contact(
                body=body,
                name=f"{key} contact",
                phone=person.phone,
                email=person.email,
                channels=channels.split(),
                step=step,
            )
            tx.session.add(contact)
            announce_change(tx)
        person.contact_id = contact.id
        setattr(self, key, person)
        self.people.append(person)
        return person

    def stranger(self, digits):
        return Person(self, f"+1978555{digits}", f"{digits}@example.org")

    # Time

    def work(self):
        if self.worker_is_up:
            self.worker.tick()

    def local(self, text):
        return (
            datetime.fromisoformat(text).replace(tzinfo=self.installation.town.zone).astimezone(UTC)
        )

    def set_time(self, text):
        """Jump there, as if nothing had run in between."""
        self.clock.instant = self.local(text)

    def advance(self, to=None, **length):
        """Let time pass with the worker running, stopping at everything that falls due."""
        end = self.local(to) if to else self.clock.instant + timedelta(**length)
        while self.worker_is_up and (due := self._next_due()) and due <= end:
            self.clock.instant = due
            self.work()
        self.clock.instant = end
        self.work()

    def _next_due(self):
        with self.installation.reading() as tx:
            times = [
                tx.session.scalar(sa.select(sa.func.min(column)).where(column > tx.now))
                for column in (Timer.fire_at, Message.due_at)
            ]
        return min(filter(None, times), default=None)

    # Ways in

    def api(self, method, path, json=None, status=None, headers=None):
        headers = {"Authorization": f"Bearer {self.token}"} | (headers or {})
        response = self.client.open(f"/api/v1{path}", method=method, json=json, headers=headers)
        assert response.status_code == (status or {"GET": 200, "POST": 201}[method]), response.text
        self.work()
        return response.json

    def report(self, description=DIESEL, **fields):
        usual = {"location": "12 Main St", "reporter": {"phone": self.reporter.phone}}
        return self.api("POST", "/releases", {"description": description} | usual | fields)

    def release(self, reference="R-2027-0001"):
        return self.api("GET", f"/releases/{reference}")

    def obligation(self, kind, occurrence="", reference="R-2027-0001"):
        owed = self.release(reference)["obligations"]
        return next(o for o in owed if (o["kind"], o["occurrence"]) == (kind, occurrence))

    def browser(self, address="203.0.113.1"):
        client = self.app.test_client()
        client.environ_base["REMOTE_ADDR"] = address
        return Browser(self, client)

    def fill_in_form(self, description=DIESEL, address="203.0.113.1", **typed):
        """Whoever gives a number ticks the box for texts, unless `wants_texts=""`."""
        if typed.get("reporter_phone"):
            typed.setdefault("wants_texts", "yes")
        return (
            self.browser(address).open("/report").submit("Send", description=description, **typed)
        )

    def staff(self, path="/staff", role=Role.DPW):
        email = f"{role}-{uuid.uuid4().hex[:6]}@example.org"
        with self.installation.writing() as tx:
            user = create_user(tx, email, role, "no password", "a test")
        browser = self.browser()
        with browser.client.session_transaction(
            self.installation.settings.path_prefix or "/"
        ) as session:
            session["_user_id"] = user.fs_uniquifier
        browser.email = email
        return browser.open(path)

    def from_twilio(self, url, fields):
        """Post as Twilio does, to a path or to a callback URL that the service gave out."""
        url = (self.installation.url(url) if url.startswith("/") else url).partition("#")[0]
        signature = {"X-Twilio-Signature": self.twilio.sign(url, fields)}
        response = self.client.post(url, data=fields, headers=signature)
        self.work()
        return response

    def everyone_acknowledges(self):
        for person in (self.fire, self.police, self.dpw):
            person.text("ACK ALL")
        self.catch_up()

    def receipt(self, sent, status, code=None):
        """What Twilio later says of a text or a call."""
        kind = "Call" if hasattr(sent, "twiml") else "Message"
        fields = {f"{kind}Sid": sent.sid, f"{kind}Status": status}
        response = self.from_twilio(
            sent.status_callback, fields | ({"ErrorCode": code} if code else {})
        )
        assert response.status_code == 204

    def press(self, call, digits):
        action = ElementTree.fromstring(call.twiml).find("Gather").get("action")
        return self.from_twilio(action, {"CallSid": call.sid, "Digits": digits}).text

    def email_events(self, email, *kinds):
        events = [{"event": kind, "email": email.to} | email.custom_args for kind in kinds]
        body = json.dumps(events).encode() + b"\r\n"
        response = self.client.post(
            "/webhooks/sendgrid/events", data=body, headers=self.sendgrid.sign(body)
        )
        assert response.status_code == 204
        self.work()

    def stages(self, reference="R-2027-0001"):
        return {each["body"]: each["stage"] for each in self.release(reference)["notices"]}

    def catch_up(self):
        for person in self.people:
            person.catch_up()

    def expect_silence(self):
        for person in self.people:
            person.expect_nothing()

    def rows(self, sql):
        with self.installation.reading() as tx:
            return tx.session.execute(sa.text(sql)).all()


def assert_says(text, *phrases):
    for phrase in phrases:
        assert phrase in text, f"{phrase!r} is not in {text!r}"


def link_in(text):
    return re.search(r"https?://\S+/[pr]/\w+", text).group()
