"""Downloads go to Twilio only. A second loopback port stands for any other host."""

import gzip
import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from service import limits
from service.core.obligations.timers import JOB_LEASE, NotYet
from service.core.settings import read_settings
from service.toolkit.photos import reasons, twilio_media
from service.toolkit.photos.reasons import Unusable
from tests.support.fakes import FakeTwilio


@pytest.fixture
def twilio(providers):
    return providers[0]


@pytest.fixture
def settings(twilio):
    return read_settings(twilio.environ)


@pytest.fixture
def elsewhere():
    with FakeTwilio(validate=False) as other:
        yield other


@contextmanager
def answering(settings, answer):
    """A stand-in for Twilio that sends these bytes and then nothing, without hanging up."""
    done = threading.Event()

    def serve():
        with suppress(OSError), listener.accept()[0] as connection:
            connection.recv(65536)
            connection.sendall(answer)
            done.wait()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            yield replace(settings, twilio_base_url=url), f"{url}/photo"
        finally:
            done.set()


@pytest.mark.parametrize(
    ("url", "fetched", "followed"),
    [
        ("https://api.twilio.com/2010-04-01/Accounts/AC1/Messages/MM1/Media/ME1", True, False),
        ("https://mms.twiliocdn.com/AC1/abc?Expires=1&Signature=a~b", False, True),
        ("https://s3-external-1.amazonaws.com/media.twiliocdn.com/AC1/abc", False, True),
        ("https://town.example/twilio/x", True, True),
        ("https://town.example/twilio-other/x", False, False),
        ("https://town.example/twilio/../x", False, False),
        ("http://api.twilio.com/x", False, False),
        ("http://mms.twiliocdn.com/x", False, False),
        ("https://api.twilio.com.example.org/x", False, False),
        ("https://api.twilio.com@example.org/x", False, False),
        ("https://api.twilio.com:8443/x", False, False),
        ("https://example.org\\.twiliocdn.com/x", False, False),
        ("https://example.org#.twiliocdn.com/x", False, False),
        ("https://nottwiliocdn.com/x", False, False),
        ("https://s3.amazonaws.com/other/media.twiliocdn.com/x", False, False),
        ("https://s3.amazonaws.com/media.twiliocdn.com/%2e%2E/other/x", False, False),
        ("https://s3.amazonaws.com/media.twiliocdn.com/..#x", False, False),
        ("https://api.twilio.com/x\n", False, False),
        ("", False, False),
    ],
)
def test_only_twilios_addresses_are_allowed(url, fetched, followed):
    settings = read_settings({"TWILIO_BASE_URL": "https://town.example/twilio"})
    assert (twilio_media.may_fetch(settings, url), twilio_media.may_follow(settings, url)) == (
        fetched,
        followed,
    )


def test_without_a_base_url_a_bare_path_is_not_allowed():
    assert not twilio_media.may_fetch(read_settings({}), "/x")


def test_the_redirect_is_followed_without_the_credentials(twilio, settings):
    assert twilio_media.download(settings, twilio.add_media(b"\xff\x00").url) == b"\xff\x00"
    assert (twilio.requests, twilio.violations) == (2, [])


def test_another_host_is_asked_nothing_directly_or_by_redirect(twilio, settings, elsewhere):
    theirs = elsewhere.add_media(b"x")
    for url in (theirs.url, twilio.add_media(b"x", location=theirs.location).url):
        with pytest.raises(Unusable, match=reasons.NOT_FROM_TWILIO):
            twilio_media.download(settings, url)
    assert elsewhere.requests == 0


@pytest.mark.parametrize("status", [401, 404, 429, 503])
def test_an_error_from_twilio_is_worth_another_try(twilio, settings, status):
    with pytest.raises(NotYet, match=f"^Twilio answered {status}$"):
        twilio_media.download(settings, twilio.add_media(b"x", status=status).url)


def test_a_dropped_connection_is_told_without_its_url(twilio, settings):
    twilio.drop()
    with pytest.raises(NotYet, match=r"^the request failed with ConnectionError$"):
        twilio_media.download(settings, twilio.add_media(b"x").url)


def test_half_a_download_is_not_taken_for_the_photo(settings):
    impatient = replace(settings, provider_timeout_seconds=0.05)
    answer = b"HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nhalf"
    with answering(impatient, answer) as target, pytest.raises(NotYet):
        twilio_media.download(*target)


def test_the_deadline_ends_a_download_before_its_lease_does(settings, monkeypatch):
    assert JOB_LEASE.total_seconds() > limits.MEDIA_DOWNLOAD_SECONDS
    monkeypatch.setattr(limits, "MEDIA_DOWNLOAD_SECONDS", 0.05)
    with answering(settings, b"HTTP/1.1 2") as target, pytest.raises(NotYet, match="too long"):
        twilio_media.download(*target)


@pytest.mark.parametrize(
    "rest",
    [
        b"Content-Length: 1001\r\n\r\n",
        b"\r\n" + bytes(1001),
        b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(bytes(100_000)),
    ],
    ids=["declared", "undeclared", "compressed"],
)
def test_a_download_stops_at_the_size_limit(settings, monkeypatch, rest):
    monkeypatch.setattr(limits, "PHOTO_BYTES", 1000)
    with (
        answering(settings, b"HTTP/1.1 200 OK\r\n" + rest) as target,
        pytest.raises(Unusable, match=reasons.TOO_LARGE),
    ):
        twilio_media.download(*target)


def test_each_later_redirect_is_checked_as_the_first_was(
    settings, elsewhere, tmp_path, monkeypatch
):
    (netrc := tmp_path / "netrc").write_text("default login someone password something")
    monkeypatch.setenv("NETRC", str(netrc))
    logins = []

    class Redirecting(BaseHTTPRequestHandler):
        def do_GET(self):
            logins.append("Authorization" in self.headers)
            onward = {"/first": "/second", "/second": elsewhere.url.removeprefix("http:") + "/x"}
            self.send_response_only(302)
            self.send_header("Location", onward.get(self.path, self.path))
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Redirecting) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            with pytest.raises(Unusable, match=reasons.NOT_FROM_TWILIO):
                twilio_media.download(replace(settings, twilio_base_url=url), f"{url}/first")
            with pytest.raises(NotYet, match="redirected too many times"):
                twilio_media.download(replace(settings, twilio_base_url=url), f"{url}/loop")
        finally:
            server.shutdown()
    assert logins == [True, False, True, False, False, False]
    assert elsewhere.requests == 0
