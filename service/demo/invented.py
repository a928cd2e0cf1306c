"""The demo's people and what they report, read from `invented.toml`."""

from importlib.resources import files

import msgspec

from service.releases.confirmations import Statement
from service.releases.intake import Report
from service.web.access import Role


class InventedContact(msgspec.Struct, frozen=True):
    body: str
    step: int
    name: str
    phone: str
    email: str
    channels: list[str]


class InventedStreet(msgspec.Struct, frozen=True):
    name: str
    latitude: float
    longitude: float


class Invented(msgspec.Struct, frozen=True):
    contacts: list[InventedContact]
    streets: list[InventedStreet]
    staff: dict[Role, str]
    reports: dict[str, Report]
    statements: dict[str, Statement]


INVENTED = msgspec.toml.decode(
    (files("service.demo") / "invented.toml").read_bytes(), type=Invented
)
