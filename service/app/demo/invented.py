"""The demo's people and what they report, read from `invented.toml`."""

from importlib.resources import files

import msgspec

from service.releases.confirmations import Statement
from service.releases.intake import Report
from service.toolkit.web.access import Role
from workflows.town.profile import FacilityType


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


class InventedFacility(msgspec.Struct, frozen=True):
    name: str
    type: FacilityType
    address: str
    person: str
    phone: str
    email: str


class PasserBy(msgspec.Struct, frozen=True):
    name: str
    phone: str


class Invented(msgspec.Struct, frozen=True):
    contacts: list[InventedContact]
    streets: list[InventedStreet]
    families: list[str]
    passers_by: list[PasserBy]
    facilities: dict[str, InventedFacility]
    staff: dict[Role, str]
    reports: dict[str, Report]
    preplan: dict[str, dict[str, str]]
    statements: dict[str, Statement]


INVENTED = msgspec.toml.decode(
    (files("service.app.demo") / "invented.toml").read_bytes(), type=Invented
)
CLERK = INVENTED.staff[Role.DPW]
AGENT = INVENTED.staff[Role.CONSERVATION]
