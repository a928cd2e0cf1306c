"""Twilio's Messages, Calls and Account resources, with the media and recordings that came in."""

import base64
import hmac
import re
import secrets
import time
from dataclasses import dataclass, field
from datetime import datetime
from email.utils import format_datetime, formatdate
from urllib.parse import parse_qs, parse_qsl, urldefrag, urlencode, urlsplit
from xml.etree import ElementTree

from tests.support.loopback import Answer, FakeProvider

_PATH = re.compile(r"/2010-04-01/Accounts/(\w+)(?:/(Messages|Calls)(?:/(\w+))?)?\.json")
_MEDIA_LIST = re.compile(r"/2010-04-01/Accounts/\w+/Messages/(\w+)/Media\.json")
_CDN = "/cdn/"
_USUAL_CODES = {400: 21211, 401: 20003, 404: 20404, 429: 20429, 500: 20500, 503: 20503}
#: Twilio's messages quote the number, which must not reach the log.
_MESSAGES = {
    20003: "Authenticate",
    20404: "The requested resource was not found",
    20429: "Too Many Requests",
    20500: "Internal Server Error",
    20503: "Service Unavailable",
    21211: "The 'To' number {to} is not a valid phone number.",
    21610: "Attempt to send to unsubscribed recipient {to}",
    21614: "'To' number {to} is not a valid mobile number",
}


@dataclass(frozen=True)
class Text:
    sid: str
    to: str
    body: str
    #: As Twilio calls it: without the fragment that sets its retries.
    status_callback: str | None
    #: The whole form. A field that was repeated is a list.
    params: dict = field(repr=False)
    received_at: float = field(default_factory=lambda: time.monotonic(), repr=False)


@dataclass(frozen=True)
class Call:
    sid: str
    to: str
    twiml: str
    status_callback: str | None
    params: dict = field(repr=False)
    received_at: float = field(default_factory=lambda: time.monotonic(), repr=False)


@dataclass
class Media:
    """One part of an MMS. A test may change it at any time."""

    url: str
    content: bytes = field(repr=False)
    content_type: str
    #: Where Twilio's redirect points.
    location: str
    #: What is answered in place of the redirect, such as 404 while it is not yet there.
    status: int | None = None
    #: Holds requests for it, and no others, until `recover`.
    hangs: bool = False
    requests: int = 0
    #: What a request to delete it is answered.
    delete_status: int = 204
    is_deleted: bool = False


@dataclass
class Received:
    """A text to the town. A test may change it at any time."""

    sid: str
    sender: str
    body: str
    at: datetime
    media: tuple = ()
    #: Twilio's code for a webhook that failed.
    error_code: int | None = None
    is_listed: bool = True


class _Binary(bytes):
    """A body that the loopback server, which encodes text, passes through unchanged."""

    def encode(self):
        return self


class FakeTwilio(FakeProvider):
    spec_name = "twilio"
    account_sid = "AC" + "0" * 32
    auth_token = "fake-twilio-auth-token"
    number = "+19785550100"

    @property
    def environ(self):
        return {
            "TWILIO_ACCOUNT_SID": self.account_sid,
            "TWILIO_AUTH_TOKEN": self.auth_token,
            "TWILIO_FROM_NUMBER": self.number,
            "TWILIO_BASE_URL": self.url,
            # This fake has no queue to drain.
            "TWILIO_SEGMENTS_PER_SECOND": "1000000",
        }

    def sign(self, url, params):
        """The X-Twilio-Signature of a webhook, worked out without the SDK that will check it."""
        signed = urldefrag(url).url
        for name in sorted(params):
            values = params[name] if isinstance(params[name], list) else [params[name]]
            signed += "".join(name + value for value in sorted(set(map(str, values))))
        digest = hmac.digest(self.auth_token.encode(), signed.encode(), "sha1")
        return base64.b64encode(digest).decode()

    def add_media(self, content, content_type="image/jpeg", **state):
        message, sid = f"MM{secrets.token_hex(16)}", f"ME{secrets.token_hex(16)}"
        path = f"/2010-04-01/Accounts/{self.account_sid}/Messages/{message}/Media/{sid}"
        state = {"location": f"{self.url}{_CDN}{sid}?Signature=secret"} | state
        self._media[sid] = Media(self.url + path, content, content_type, **state)
        return self._media[sid]

    def add_recording(self, content):
        sid = f"RE{secrets.token_hex(16)}"
        url = f"{self.url}/2010-04-01/Accounts/{self.account_sid}/Recordings/{sid}"
        self._media[sid] = Media(url, content, "audio/x-wav", location="")
        return self._media[sid]

    def mms(self, *parts):
        """The webhook's fields for a text with these parts."""
        fields = {"NumMedia": str(len(parts))}
        for number, part in enumerate(parts):
            fields[f"MediaUrl{number}"] = part.url
            fields[f"MediaContentType{number}"] = part.content_type
        return fields

    def receive(self, sender, body, at, *media, **state):
        """Put a text in Twilio's list. No webhook is called."""
        text = Received(f"SM{secrets.token_hex(16)}", sender, body, at, media, **state)
        with self._changed:
            self.received.append(text)
        return text

    def _is_routine(self, request):
        return request.method == "GET" and request.path.endswith("/Messages.json")

    def _list(self, request):
        """Newest first. The published subset leaves this out, so it follows the SDK."""
        self.listings += 1
        if self.list_status:
            return _error(self.list_status)
        query = dict(parse_qsl(request.query))
        if unknown := query.keys() - {"To", "DateSent>", "PageSize", "Page"}:
            self._note(request, [f"{unknown}: not known here"])
        since = datetime.fromisoformat(query["DateSent>"])
        found = [x for x in self.received if x.is_listed and x.at >= since]
        found = sorted(found, key=lambda each: each.at)[::-1] if query["To"] == self.number else []
        page, size = int(query.get("Page", 0)), min(int(query["PageSize"]), self.page_size)
        texts = [
            self._resource("Messages", each.sid, {"To": self.number, "Body": each.body})
            | dict.fromkeys(("date_created", "date_sent"), format_datetime(each.at))
            | {"direction": "inbound", "status": "received", "from": each.sender}
            | {"num_media": str(len(each.media)), "error_code": each.error_code}
            for each in found[page * size :][:size]
        ]
        following = f"{request.path}?{urlencode(query | {'Page': page + 1})}"
        more = following if found[(page + 1) * size :] else None
        return Answer(200, {"messages": texts, "page": page, "next_page_uri": more})

    def _list_media(self, sid):
        if self.media_list_status:
            return _error(self.media_list_status)
        (text,) = (each for each in self.received if each.sid == sid)
        media = [
            {"uri": f"{each.url.removeprefix(self.url)}.json", "content_type": each.content_type}
            for each in text.media
            if not each.is_deleted
        ]
        return Answer(200, {"media_list": media, "next_page_uri": None})

    def _forget(self):
        self.received, self.listings, self.page_size = [], 0, 1000
        #: What is answered in place of the list of texts, and of a text's media.
        self.list_status = self.media_list_status = None
        self._media = {}
        self.texts = []
        self.calls = []
        #: What fetching a sid reports: (status, error_code).
        self.statuses = {}
        #: The sids that were fetched, and those of the calls that were cancelled.
        self.fetched = []
        self.hung_up = []

    def _answer(self, request):
        media = self._media.get(request.path.rpartition("/")[2])
        if request.path.startswith(_CDN):
            if "Authorization" in request.headers:
                self._note(request, ["the credentials followed a redirect"])
            return Answer(200, _Binary(media.content)) if media else Answer(404)
        credentials = base64.b64encode(f"{self.account_sid}:{self.auth_token}".encode()).decode()
        if request.headers.get("Authorization") != f"Basic {credentials}":
            return _error(401)
        if self._is_routine(request):
            return self._list(request)
        if listing := _MEDIA_LIST.fullmatch(request.path):
            return self._list_media(listing[1])
        if "/Recordings/" in request.path:
            return self._recording(request)
        if "/Media/" in request.path and request.method == "DELETE":
            return self._delete(media) if media else _error(404)
        if "/Media/" in request.path:
            return self._redirect(media) if media else _error(404)
        match = _PATH.fullmatch(request.path)
        account, resource, sid = match.groups() if match else (None, None, None)
        is_update = (resource, request.method) == ("Calls", "POST") and bool(sid)
        method = "POST" if is_update or (resource and not sid) else "GET"
        if account != self.account_sid or request.method != method:
            self._note(request, ["no such operation"])
            return _error(404)

        form = parse_qs(request.body.decode(), keep_blank_values=True)
        params = {name: values if values[1:] else values[0] for name, values in form.items()}
        if is_update:
            return self._update_call(request, sid, params)
        # The published subset leaves out the Account resource, and updating a call.
        mismatches = self._mismatches(request, form) if resource else []
        broken = list(self._broken_rules(resource, params)) if request.method == "POST" else []
        broken += [(20001, mismatch) for mismatch in mismatches]
        if broken:
            self._note(request, [problem for _, problem in broken])
            return _error(400, *broken[0])

        sent = {"Messages": self.texts, "Calls": self.calls}.get(resource)
        item = next((item for item in sent if item.sid == sid), None) if sid else None
        to = item.to if item else params.get("To")
        if failure := self._failure_for(to):
            return _error(failure.status, failure.code, to=to)
        if not resource:
            return Answer(200, self._account())
        if sid:
            self.fetched.append(sid)
            known = item or sid in self.statuses
            params = item.params if item else {}
            return Answer(200, self._resource(resource, sid, params)) if known else _error(404)
        kind, prefix, content = (
            (Text, "SM", "Body") if sent is self.texts else (Call, "CA", "Twiml")
        )
        sid = prefix + secrets.token_hex(16)
        callback = urldefrag(params.get("StatusCallback", "")).url or None
        sent.append(kind(sid, to, params.get(content, ""), callback, params))
        return Answer(201, self._resource(resource, sid, params))

    def _recording(self, request):
        sid, _, extension = request.path.rpartition("/")[2].partition(".")
        if not (found := self._media.get(sid)):
            return _error(404)
        if (request.method, extension) == ("DELETE", "json"):
            return self._delete(found)
        found.requests += 1
        return _error(found.status) if found.status else Answer(200, _Binary(found.content))

    def _update_call(self, request, sid, params):
        if params != {"Status": "canceled"}:
            self._note(request, [f"{params} could cut off someone who is listening"])
        if not (call := next((call for call in self.calls if call.sid == sid), None)):
            return _error(404)
        if failure := self._failure_for(call.to):
            return _error(failure.status, failure.code, to=call.to)
        status, _ = self.statuses.get(sid, ("queued", None))
        if status in ("queued", "ringing"):
            self.statuses[sid] = ("canceled", None)
            self.hung_up.append(sid)
        elif status != "in-progress":
            return _error(400, 21220, "Call is not in-progress. Cannot redirect.")
        return Answer(200, self._resource("Calls", sid, call.params))

    def _delete(self, media):
        if media.delete_status != 204:
            return _error(media.delete_status)
        self._media = {sid: each for sid, each in self._media.items() if each is not media}
        media.is_deleted = True
        return Answer(204)

    def _redirect(self, media):
        media.requests += 1
        if media.hangs:
            recoveries = self._recoveries
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._closed or self._recoveries != recoveries)
            media.hangs = False
        if media.status:
            return _error(media.status)
        return Answer(307, headers={"Location": media.location})

    def _broken_rules(self, resource, params):
        if not re.fullmatch(r"\+[1-9]\d{6,14}", params.get("To", "")):
            yield 21211, "To is not an E.164 number"
        if not params.get("From"):
            yield (21603 if resource == "Messages" else 21213), "From is missing"
        elif params["From"] != self.number:
            yield (21606 if resource == "Messages" else 21210), "From is not the account's number"
        if "StatusCallback" in params:
            callback = urlsplit(params["StatusCallback"])
            if callback.scheme not in ("http", "https") or "_" in (callback.hostname or "_"):
                yield 21609, "StatusCallback is not a URL that Twilio can call"
        if resource == "Messages":
            if not (params.get("Body") or params.get("MediaUrl")):
                yield 21602, "Body is missing"
            if len(params.get("Body", "")) > 1600:
                yield 21617, "Body is over 1,600 characters"
        elif twiml := params.get("Twiml"):
            if len(twiml) > 4000:
                yield 32018, "Twiml is over 4,000 characters"
            try:
                if ElementTree.fromstring(twiml).tag != "Response":
                    yield 12100, "Twiml is not a <Response>"
            except ElementTree.ParseError as error:
                yield 12100, f"Twiml is not well-formed: {error}"
        elif not params.get("Url"):
            yield 21205, "Twiml or Url is missing"

    def _account(self):
        return {
            "sid": self.account_sid,
            "owner_account_sid": self.account_sid,
            "friendly_name": "Town Hall",
            "status": "active",
            "type": "Full",
            "uri": f"/2010-04-01/Accounts/{self.account_sid}.json",
        }

    def _resource(self, resource, sid, params):
        status, error_code = self.statuses.get(sid, ("queued", None))
        shown = {
            "sid": sid,
            "account_sid": self.account_sid,
            "api_version": "2010-04-01",
            "date_created": formatdate(),
            "date_updated": formatdate(),
            "direction": "outbound-api",
            "from": self.number,
            "to": params.get("To"),
            "status": status,
            "price": None,
            "price_unit": "USD",
            "uri": f"/2010-04-01/Accounts/{self.account_sid}/{resource}/{sid}.json",
            "subresource_uris": {},
        }
        if resource == "Calls":
            return shown | {"answered_by": None, "duration": None, "queue_time": "0"}
        return shown | {
            "body": params.get("Body"),
            "date_sent": None,
            "error_code": int(error_code) if error_code else None,
            "error_message": None,
            "num_media": "0",
            "num_segments": "1",
        }


def _error(status, code=None, message=None, to=None):
    code = code or _USUAL_CODES.get(status)
    if code is None:
        # A gateway in front of the API does not speak its JSON.
        return Answer(status, f"<html><body><h1>{status}</h1></body></html>")
    message = message or _MESSAGES.get(code, "The request for {to} was refused").format(to=to)
    more_info = f"https://www.twilio.com/docs/errors/{code}"
    return Answer(
        status, {"code": code, "message": message, "more_info": more_info, "status": status}
    )
