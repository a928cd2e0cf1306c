"""Downloads and deletes what came with a text, at Twilio and nowhere else."""

import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import unquote, urljoin

from service import limits
from service.core.obligations.timers import NotYet
from service.core.settings import Settings
from service.toolkit.photos import reasons
from service.toolkit.photos.reasons import Unusable

if TYPE_CHECKING:
    from requests import Response

T = TypeVar("T")

_CHUNK_BYTES = 256 * 1024

_API = "https://api.twilio.com"
#: Matched on the text, not on a parsed URL, because parsers disagree about odd ones.
_MEDIA_HOSTS = re.compile(
    r"https://(([a-z0-9-]+\.)*twiliocdn\.com"
    r"|s3(-external-1)?\.amazonaws\.com/media\.twiliocdn\.com)/"
)
_PLAIN = re.compile(r"[!-\[\]-~]{1,4000}")
_ONE_MEDIUM = re.compile(r"/2010-04-01/Accounts/\w{34}/Messages/\w{34}/Media/ME\w{32}")


def may_fetch(settings: Settings, url: str) -> bool:
    """Whether the account's credentials may be sent there."""
    return _is_plain(url) and (url.startswith(f"{_API}/") or _is_under_base(settings, url))


def may_follow(settings: Settings, url: str) -> bool:
    return _is_plain(url) and (bool(_MEDIA_HOSTS.match(url)) or _is_under_base(settings, url))


def may_delete(settings: Settings, url: str) -> bool:
    """The same request to another path would delete a message, or the town's number."""
    paths = (url.removeprefix(base) for base in (_API, settings.twilio_base_url))
    return may_fetch(settings, url) and any(map(_ONE_MEDIUM.fullmatch, paths))


def delete(settings: Settings, url: str) -> None:
    """Raises `NotYet` while Twilio may still have it."""
    if may_delete(settings, url):
        _in_time(lambda _deadline: _delete(settings, url), settings.provider_timeout_seconds)


def download(settings: Settings, url: str) -> bytes:
    """Raises `NotYet` or `Unusable`. Neither names the URL, which is enough to see the photo."""
    if not may_fetch(settings, url):
        raise Unusable(reasons.NOT_FROM_TWILIO)
    return _in_time(lambda deadline: _fetch(settings, url, deadline), limits.MEDIA_DOWNLOAD_SECONDS)


def _in_time(request: Callable[[float], T], seconds: float) -> T:
    outcome: Future[T] = Future()
    deadline = time.monotonic() + seconds

    def run() -> None:
        try:
            outcome.set_result(request(deadline))
        except (NotYet, Unusable) as error:
            outcome.set_exception(error)
        except Exception as error:
            outcome.set_exception(NotYet(f"the request failed with {type(error).__name__}"))

    # Socket timeouts bound neither a name lookup nor headers that trickle in.
    threading.Thread(target=run, name="photo", daemon=True).start()
    try:
        return outcome.result(seconds)
    except TimeoutError:
        raise NotYet("the request took too long") from None


def _delete(settings: Settings, url: str) -> None:
    import requests

    credentials = settings.twilio_account_sid, settings.twilio_auth_token
    timeout = settings.provider_timeout_seconds
    answer = requests.delete(url, auth=credentials, timeout=timeout, allow_redirects=False)
    # It is gone already if an earlier answer was lost.
    if answer.status_code not in (204, 404):
        raise NotYet(f"Twilio answered {answer.status_code}")


def _fetch(settings: Settings, url: str, deadline: float) -> bytes:
    import requests

    credentials: tuple[str, str] | None = settings.twilio_account_sid, settings.twilio_auth_token
    for _ in range(1 + limits.MEDIA_REDIRECTS):
        # The bare adapter follows no redirect, reads no redirect's body and adds no .netrc login.
        request = requests.Request("GET", url, auth=credentials).prepare()
        with requests.Session() as session:
            options: dict[str, Any] = dict(
                session.merge_environment_settings(url, {}, True, None, None)
            )
            with session.get_adapter(url).send(
                request, timeout=settings.provider_timeout_seconds, **options
            ) as response:
                if not response.is_redirect:
                    return _body(response, deadline)
                url, credentials = urljoin(url, response.headers["Location"]), None
        if not may_follow(settings, url):
            raise Unusable(reasons.NOT_FROM_TWILIO)
    raise NotYet("Twilio redirected too many times")


def _body(response: "Response", deadline: float) -> bytes:
    # Even a 401 or a 404 may pass: keys get mended, and media can lag behind its webhook.
    if response.status_code != 200:
        raise NotYet(f"Twilio answered {response.status_code}")
    if int(response.headers.get("Content-Length", 0)) > limits.PHOTO_BYTES:
        raise Unusable(reasons.TOO_LARGE)
    content = bytearray()
    while chunk := response.raw.read1(_CHUNK_BYTES, decode_content=True):
        content += chunk
        if len(content) > limits.PHOTO_BYTES:
            raise Unusable(reasons.TOO_LARGE)
        if time.monotonic() > deadline:
            raise NotYet("the download took too long")
    if not content:
        raise NotYet("Twilio sent an empty file")
    return bytes(content)


def _is_under_base(settings: Settings, url: str) -> bool:
    return bool(settings.twilio_base_url) and url.startswith(f"{settings.twilio_base_url}/")


def _is_plain(url: str) -> bool:
    """A `..` in the path would climb out of Twilio's bucket into anyone's."""
    path = unquote(re.split("[?#]", url)[0])
    return bool(_PLAIN.fullmatch(url)) and ".." not in path.split("/")
