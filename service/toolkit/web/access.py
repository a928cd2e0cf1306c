"""Every route declares who may call it. `service.town.accounts.gate` holds each request to that."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, TypeVar

from flask import g

View = TypeVar("View", bound=Callable[..., Any])


class Role(StrEnum):
    ADMIN = "admin"
    DPW = "dpw"
    RESPONDER = "responder"
    CONSERVATION = "conservation"
    VIEWER = "viewer"


class Caller(StrEnum):
    """Callers without an account."""

    PUBLIC = "public"
    #: Whoever holds a private link. The view looks the token up.
    LINK = "link"
    #: Twilio or SendGrid. The view checks the signature.
    PROVIDER = "provider"


STAFF = tuple(Role)
DESK = (Role.ADMIN, Role.DPW)
COMMISSION = (Role.ADMIN, Role.CONSERVATION)
RESPONDERS = (*DESK, Role.RESPONDER)


def allow(*callers: Role | Caller) -> Callable[[View], View]:
    def declare(view: View) -> View:
        view.__dict__["callers"] = frozenset(callers)
        return view

    return declare


def callers_of(view: Callable[..., Any]) -> frozenset[Role | Caller]:
    """Empty for a view that has declared nothing, which nobody may call."""
    return getattr(view, "callers", frozenset())


def actor() -> str:
    """The signed-in person or the API token, as the journal names them."""
    return str(g.actor)
