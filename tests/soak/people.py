"""Reporters, responders, staff and the providers' receipts, all by way of the web application."""

import io
import json
import re
from collections import defaultdict
from itertools import count
from urllib.parse import urlsplit

from tests.soak.almanac import ZONE, day_of
from tests.soak.plan import CONTACTS

_SIGNED = {"signed_by": "Pat Doe", "actions_taken": "Swept it up"}
_PLACE = "12 Main St"


class Refused(Exception):
    """Someone could not do what the plan has them do."""


class People:
    def __init__(self, installation, twilio, sendgrid):
        self.installation, self.twilio, self.sendgrid = installation, twilio, sendgrid
        #: By the moment of the report: the reference that it was given, and its private link.
        self._references, self._links = {}, {}
        #: By reference, the first alert, notice or receipt on each route.
        self._received = defaultdict(dict)
        self._sids = count()
        self._sign_in()

    def receive(self, arrival, sent):
        if arrival.kind in ("alert", "notice", "receipt"):
            self._received[arrival.reference].setdefault((arrival.channel, arrival.address), sent)

    def forget(self, report):
        self._received.pop(self._references.get(report.at), None)

    # Reporters

    def report(self, report):
        way = {"api": self._by_api, "form": self._by_form, "text": self._by_text}
        answer = way.get(report.way, self._by_call)(report)
        self._references[report.at] = _find(r"R-\d{4}-\d+", answer)

    def _by_api(self, report):
        phone, email = report.addresses.get("sms"), report.addresses.get("email")
        given = {
            "description": report.words,
            "location": _PLACE,
            "reached_water": report.reached_water,
            "reporter": {"phone": phone, "email": email, "responsible": not report.bystander},
        }
        return self._api("/releases", given).json["reference"]

    def _by_form(self, report):
        number = next(self._sids)
        visitor = {"REMOTE_ADDR": f"203.0.113.{number % 250 + 1}"}
        typed = _typed(report) | {"nonce": f"soak{number}"}
        link = self._open("/report", 303, data=typed, environ_base=visitor).location
        self._links[report.at] = link
        return self._open(link, 200, method="GET").text

    def _by_text(self, report):
        reply = self._text(report.addresses["sms"], f"{report.words} at {_PLACE}")
        self._links[report.at] = _find(r"/r/\w+", reply)
        return reply

    def _by_call(self, report):
        logged = {
            "nonce": f"soak{next(self._sids)}",
            "via": "phone",
            "notified_at": f"{report.notified_at.astimezone(ZONE):%Y-%m-%dT%H:%M}",
            "already_told": list(report.already_told),
        }
        return self._staff("/log", **_typed(report), **logged).location

    def settle(self, report):
        reference = self._reference(report)
        match report.settled.way:
            case "api":
                self._api(f"/releases/{reference}/confirmation", _SIGNED)
            case "link":
                typed = _SIGNED | {"description": report.words}
                self._open(f"{self._links[report.at]}/confirm", 303, data=typed)
            case "text":
                signature = f"SIGN {_SIGNED['signed_by']}"
                for words in ("CONFIRM", _SIGNED["actions_taken"], "SKIP", signature):
                    reply = self._text(report.addresses["sms"], words)
                _find("is received", reply)
            case "paper":
                scan, today = (
                    (io.BytesIO(b"%PDF-1.4 a scan"), "scan.pdf"),
                    day_of(report.settled.at),
                )
                self._staff(f"/releases/{reference}/paper", scan=scan, received_on=today, **_SIGNED)
            case "waiver":
                self._staff(f"/releases/{reference}/waiver", why="Seen to in person")

    # Responders

    def answer(self, report, body):
        reference, phone = self._reference(report), CONTACTS[body, 1].phone
        match report.answers[body].way:
            case "text":
                _find("acknowledged for", self._text(phone, f"ACK {reference}"))
            case "link":
                link = _find(r"/p/\w+", self._got(report, "sms", phone).body)
                self._open(f"{link}/acknowledge", 303)
            case "key":
                call = self._got(report, "voice", phone)
                action = _find(r'(?<=action=")[^"]+', call.twiml)
                self._from_twilio(action, 200, CallSid=call.sid, Digits="1")
            case "radio":
                self._staff(f"/alerts/{reference}/radio", body=body)

    # Staff

    def enter(self, snow_day):
        self._staff("/calendar", day=snow_day.day, reason="snow")

    def close(self, report):
        page = f"/releases/{self._reference(report)}"
        if report.urgent:
            now = f"{report.closed_at.astimezone(ZONE):%Y-%m-%dT%H:%M}"
            self._staff(f"{page}/call", agency="massdep", at=now, not_needed="1")
        self._staff(f"{page}/close", close_reason="Nothing was left to clean up")

    # Providers

    def fail(self, report):
        failure = report.failure
        contact = CONTACTS.get((failure.body, 1))
        match failure.what:
            case "phone_off":
                self._undelivered(report, contact.phone, "30003")
            case "cut_off":
                call = self._got(report, "voice", contact.phone)
                self._from_twilio(call.status_callback, 204, CallSid=call.sid, CallStatus="busy")
                self._undelivered(report, contact.phone, "30005")
            case "bounce":
                self._bounce(report, contact.email)
            case "wrong_address":
                if phone := report.addresses.get("sms"):
                    self._undelivered(report, phone, "30006")
                if email := report.addresses.get("email"):
                    self._bounce(report, email)

    def _undelivered(self, report, phone, code):
        text = self._got(report, "sms", phone)
        said = {"MessageSid": text.sid, "MessageStatus": "undelivered", "ErrorCode": code}
        self._from_twilio(text.status_callback, 204, **said)

    def _bounce(self, report, address):
        event = {"event": "bounce", "email": address}
        body = json.dumps([event | self._got(report, "email", address).custom_args]).encode()
        self._open("/webhooks/sendgrid/events", 204, data=body, headers=self.sendgrid.sign(body))

    # Requests

    def _reference(self, report):
        if report.at not in self._references:
            raise Refused("the report was never taken")
        return self._references[report.at]

    def _got(self, report, channel, address):
        if not (sent := self._received[self._reference(report)].get((channel, address))):
            raise Refused(f"no {channel} had come to {address}")
        return sent

    def _sign_in(self):
        """The cookie is kept as it is now, or every unread flash message would pile up in it."""
        app = self.installation.app
        browser, name = app.test_client(), app.config["SESSION_COOKIE_NAME"]
        with browser.session_transaction() as session:
            session["_user_id"] = self.installation.user_id
        page = browser.get("/staff/calendar").text
        self._csrf_token = re.search(r'name="csrf_token"[^>]*value="([^"]+)"', page).group(1)
        self._cookie = {"Cookie": f"{name}={browser.get_cookie(name).value}"}

    def _open(self, path, status, method="POST", **request):
        client = self.installation.app.test_client(use_cookies=False)
        response = client.open(path, method=method, **request)
        if response.status_code != status:
            raise Refused(f"{method} {path} answered {response.status}")
        return response

    def _api(self, path, given):
        token = {"Authorization": f"Bearer {self.installation.token}"}
        return self._open(f"/api/v1{path}", 201, json=given, headers=token)

    def _staff(self, path, **typed):
        typed["csrf_token"] = self._csrf_token
        return self._open(f"/staff{path}", 303, data=typed, headers=self._cookie)

    def _from_twilio(self, url, status, **fields):
        signature = {"X-Twilio-Signature": self.twilio.sign(url, fields)}
        path = urlsplit(url)._replace(scheme="", netloc="", fragment="").geturl()
        return self._open(path, status, data=fields, headers=signature).text

    def _text(self, sender, words):
        url, sid = (
            self.installation.installation.url("/webhooks/twilio/sms"),
            f"SM{next(self._sids):032}",
        )
        return self._from_twilio(url, 200, MessageSid=sid, From=sender, Body=words)


def _typed(report):
    return {
        "description": report.words,
        "location": _PLACE,
        "reached_water": "yes" if report.reached_water else "no",
        "reporter_phone": report.addresses.get("sms", ""),
        "wants_texts": "yes",
        "reporter_email": report.addresses.get("email", ""),
        "reporter_responsible": "no" if report.bystander else "yes",
    }


def _find(pattern, words):
    if not (found := re.search(pattern, words)):
        raise Refused(f"{pattern} is not in {words[:200]!r}")
    return found.group()
