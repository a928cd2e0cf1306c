"""Settings, read once from the environment."""

import ipaddress
import os
import re
import secrets
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from urllib.parse import urlsplit

from service import limits
from service.core.errors import Refusal
from workflows.common.addresses import AddressError, parse_email, parse_phone
from workflows.town.profile import Town
from workflows.town.toml_reader import ProfileError, hint, text_of
from workflows.town.validation import doubts, parse_profile

DEFAULT_PORT = 8000


@dataclass(frozen=True, kw_only=True)
class Settings:
    data_dir: Path
    public_url: str
    town: str = "rockport"
    database_url: str = field(default="", repr=False)
    secret_key: str = field(default="", repr=False)
    twilio_account_sid: str = ""
    twilio_auth_token: str = field(default="", repr=False)
    #: Also good for a webhook's signature, while the token is being rotated.
    twilio_old_auth_token: str = field(default="", repr=False)
    twilio_from_number: str = ""
    twilio_base_url: str = ""
    #: How fast Twilio drains the town's number.
    twilio_segments_per_second: float = 3
    sendgrid_api_key: str = field(default="", repr=False)
    sendgrid_from_email: str = ""
    sendgrid_webhook_key: str = ""
    sendgrid_base_url: str = ""
    #: The password in Inbound Parse's URL. Without it no e-mail is taken, and none is asked for.
    sendgrid_inbound_secret: str = field(default="", repr=False)
    #: An address that reaches Inbound Parse, where the one that e-mail is sent from does not.
    sendgrid_inbound_email: str = ""
    #: The town's own mail relay, in place of SendGrid or behind it.
    smtp_host: str = ""
    smtp_port: int = 587
    smtp_security: str = "starttls"
    smtp_user: str = ""
    smtp_password: str = field(default="", repr=False)
    smtp_from_email: str = ""
    admin_phone: str = ""
    heartbeat_url: str = field(default="", repr=False)
    #: The public keys to which backups are encrypted.
    backup_recipients: tuple[str, ...] = ()
    #: How many proxies in front of the service add to X-Forwarded-For.
    proxies: int = 0
    provider_timeout_seconds: float = limits.PROVIDER_TIMEOUT_SECONDS

    @property
    def path_prefix(self) -> str:
        return urlsplit(self.public_url).path

    @property
    def spill_address(self) -> str:
        """Where reports and replies are e-mailed. Empty if none are taken."""
        address = self.sendgrid_inbound_email or self.sendgrid_from_email.lower()
        return address if self.sendgrid_inbound_secret else ""

    @property
    def from_addresses(self) -> list[str]:
        return [each.lower() for each in (self.sendgrid_from_email, self.smtp_from_email) if each]

    @property
    def is_local(self) -> bool:
        return is_loopback(self.public_url)


def read_settings(environ: Mapping[str, str] = os.environ, *, port: int = DEFAULT_PORT) -> Settings:
    def get(name: str) -> str:
        return environ.get(name, "").strip()

    def url(name: str) -> str:
        return _base_url(name, get(name)) if get(name) else ""

    def address(name: str, parse: Callable[[str], str], refusal: str) -> str:
        try:
            return parse(get(name)) if get(name) else ""
        except AddressError as error:
            raise Refusal(refusal, name=name, error=error) from error

    rate = get("TWILIO_SEGMENTS_PER_SECOND") or str(Settings.twilio_segments_per_second)
    if not rate.replace(".", "", 1).isdecimal() or not float(rate):
        raise Refusal("settings.bad_rate")
    if get("DATABASE_URL") and not get("SPILLWIRE_SECRET_KEY"):
        raise Refusal("settings.no_secret_key")
    # Spillwire does not speak TLS, so an https address means that a proxy is in front.
    proxies = get("SPILLWIRE_PROXIES") or str(int(get("SPILLWIRE_PUBLIC_URL").startswith("https")))
    if not proxies.isdecimal():
        raise Refusal("settings.bad_proxies")
    if heartbeat_url := get("SPILLWIRE_HEARTBEAT_URL"):
        _base_url("SPILLWIRE_HEARTBEAT_URL", heartbeat_url.partition("?")[0])
    smtp_port, smtp_security = _relay(get)
    return Settings(
        data_dir=Path(get("SPILLWIRE_DATA_DIR") or "data").expanduser().absolute(),
        public_url=url("SPILLWIRE_PUBLIC_URL") or f"http://127.0.0.1:{port}",
        town=get("SPILLWIRE_TOWN") or "rockport",
        database_url=get("DATABASE_URL"),
        secret_key=get("SPILLWIRE_SECRET_KEY"),
        twilio_account_sid=get("TWILIO_ACCOUNT_SID"),
        twilio_auth_token=get("TWILIO_AUTH_TOKEN"),
        twilio_old_auth_token=get("TWILIO_OLD_AUTH_TOKEN"),
        twilio_from_number=address("TWILIO_FROM_NUMBER", parse_phone, "settings.bad_phone"),
        twilio_base_url=url("TWILIO_BASE_URL"),
        twilio_segments_per_second=float(rate),
        sendgrid_api_key=get("SENDGRID_API_KEY"),
        sendgrid_from_email=get("SENDGRID_FROM_EMAIL"),
        sendgrid_webhook_key=get("SENDGRID_WEBHOOK_KEY"),
        sendgrid_base_url=url("SENDGRID_BASE_URL"),
        sendgrid_inbound_secret=get("SENDGRID_INBOUND_SECRET"),
        sendgrid_inbound_email=address("SENDGRID_INBOUND_EMAIL", parse_email, "settings.bad_email"),
        smtp_host=get("SMTP_HOST"),
        smtp_port=smtp_port,
        smtp_security=smtp_security,
        smtp_user=get("SMTP_USER"),
        smtp_password=get("SMTP_PASSWORD"),
        smtp_from_email=address("SMTP_FROM_EMAIL", parse_email, "settings.bad_email")
        or get("SENDGRID_FROM_EMAIL"),
        admin_phone=address("SPILLWIRE_ADMIN_PHONE", parse_phone, "settings.bad_phone"),
        heartbeat_url=heartbeat_url,
        backup_recipients=tuple(get("SPILLWIRE_BACKUP_RECIPIENTS").replace(",", " ").split()),
        proxies=int(proxies),
    )


def _relay(get: Callable[[str], str]) -> tuple[int, str]:
    host, port = get("SMTP_HOST"), get("SMTP_PORT") or str(Settings.smtp_port)
    if not re.fullmatch(r"([\w-]{1,63}(\.|$))*", host, re.ASCII):
        raise Refusal("settings.bad_smtp_host")
    if not (port.isdecimal() and 0 < int(port) < 2**16):
        raise Refusal("settings.bad_smtp_port")
    is_here = is_loopback(f"//{host}")
    usual = "tls" if port == "465" else "none" if is_here else "starttls"
    if (security := get("SMTP_SECURITY").lower() or usual) not in ("starttls", "tls", "none"):
        raise Refusal("settings.bad_smtp_security")
    if security == "none" and get("SMTP_PASSWORD") and not is_here:
        raise Refusal("settings.password_in_the_clear")
    return int(port), security


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _base_url(name: str, value: str) -> str:
    try:
        parts = urlsplit(value)
    except ValueError as error:
        raise Refusal("settings.not_a_url", name=name, error=error) from error
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise Refusal("settings.bad_url", name=name)
    if parts.scheme == "http" and not is_loopback(value):
        raise Refusal("settings.not_https", name=name)
    return value.rstrip("/")


def _shipped_profiles() -> dict[str, Traversable]:
    folder = files("workflows") / "towns"
    return {profile.name.removesuffix(".toml"): profile for profile in folder.iterdir()}


def doubts_about(name_or_path: str, town: Town) -> list[str]:
    """The checks are slow to load, and the tests make them of the shipped profiles."""
    if name_or_path in _shipped_profiles():
        return []
    found = doubts(town)
    base = load_town(town.based_on) if town.based_on in _shipped_profiles() else town
    if base.name != town.name and base.confirmation.citation == town.confirmation.citation:
        found.append(f"its notices and papers cite the bylaws of {base.name}. Set each `citation`")
    return found


def load_town(name_or_path: str) -> Town:
    shipped = _shipped_profiles()

    def text_of_base(name: str) -> str:
        try:
            return text_of((shipped.get(name) or Path(name_or_path).parent / name).read_bytes())
        except (OSError, ValueError) as error:
            known = ", ".join(sorted(shipped))
            raise ProfileError(
                f"`based_on` is {name!r}, which is neither a profile that comes with Spillwire "
                f"({known}) nor a readable file of text beside this one.{hint(name, shipped)}"
            ) from error

    try:
        source = shipped.get(name_or_path) or Path(name_or_path)
        return parse_profile(text_of(source.read_bytes()), text_of_base)
    except OSError as error:
        raise Refusal("settings.no_profile", name=name_or_path, shipped=shipped) from error
    except ProfileError as error:
        raise Refusal("settings.bad_profile", name=name_or_path, error=error) from error


def cookie_key(settings: Settings) -> str:
    """The configured key, or the one made in the data folder at first start."""
    if settings.secret_key:
        return settings.secret_key
    path = settings.data_dir / "secret.key"
    if not path.exists():
        # Linked into place whole, so two processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=settings.data_dir) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
