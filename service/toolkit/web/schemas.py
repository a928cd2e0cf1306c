"""The API's building blocks: fields that clean what they are given, and the shared shapes."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any

import flask_smorest
from flask import g, request
from marshmallow import Schema, ValidationError, fields, validate

from service import limits
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.idempotency import Once
from service.core.journal.tokens import without_tokens
from service.core.obligations.models import Obligation
from service.toolkit.web import current_installation
from workflows.common.addresses import AddressError, parse_email, parse_phone
from workflows.common.obligations import State
from workflows.common.text import clean, one_line
from workflows.money import MoneyError, cents, parse_money

API_PREFIX = "/api/v1"

Json = dict[str, Any]


class LineField(fields.String):
    limit = limits.SHORT_TEXT_CHARACTERS
    tidy: Callable[[str], str] = staticmethod(one_line)

    def __init__(self, *, required: bool = False, **options: Any) -> None:
        checks = [validate.Length(max=self.limit, error=say("web.api_too_long"))]
        if required:
            checks.append(validate.Length(min=1, error=say("web.api_empty")))
        super().__init__(required=required, allow_none=not required, validate=checks, **options)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> str:
        text = without_tokens(self.tidy(super()._deserialize(value, attr, data, **options)))
        try:
            return self.parse(text) if text else text
        except AddressError as error:
            raise ValidationError(str(error)) from error

    def parse(self, typed: str) -> str:
        return typed


class ParagraphsField(LineField):
    limit = limits.LONG_TEXT_CHARACTERS
    tidy = staticmethod(clean)


class PhoneField(LineField):
    def parse(self, typed: str) -> str:
        return parse_phone(typed)


class EmailField(LineField):
    def parse(self, typed: str) -> str:
        return parse_email(typed)


class InstantField(fields.DateTime):
    """Without an offset, it is read as the town's local time."""

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> datetime:
        instant = super()._deserialize(value, attr, data, **options)
        if not 1900 < instant.year < 3000:
            raise self.make_error("invalid", input=value, obj_type="datetime")
        return instant.replace(
            tzinfo=instant.tzinfo or current_installation().town.zone
        ).astimezone(UTC)


class Money(fields.String):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.metadata = {"examples": ["1250.00"], **self.metadata}

    def _serialize(self, value: Any, attr: str | None, obj: Any, **options: Any) -> str | None:
        return None if value is None else str(cents(value))

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> Any:
        # A float prints as the shortest decimal that gives it, so 0.1 is exact and 0.1 + 0.2 not.
        try:
            return parse_money(str(value) if type(value) in (str, int, float) else "")
        except MoneyError as error:
            raise ValidationError(str(error)) from error


class Several(fields.List[Any]):
    """Counts its items before it reads any."""

    def __init__(self, inner: fields.Field[Any], most: int, **options: Any) -> None:
        self.length = validate.Length(max=most, error=say("web.api_too_many"))
        super().__init__(inner, validate=self.length, **options)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> list[Any]:
        if isinstance(value, list):
            self.length(value)
        return super()._deserialize(value, attr, data, **options)


def about(description: str) -> dict[str, str]:
    """For a field's `metadata`."""
    return {"description": description}


class ObligationSchema(Schema):
    kind = fields.String()
    occurrence = fields.String(metadata={"description": "For a notice, the body to be told."})
    due = fields.Date(attribute="due_on")
    due_at = fields.DateTime()
    state = fields.Enum(State, by_value=True)
    required = fields.Boolean(metadata={"description": "False where the Town only requests it."})
    citation = fields.String()
    met_at = fields.DateTime(allow_none=True)


class IdempotencySchema(Schema):
    key = LineField(data_key="Idempotency-Key")


class PagingSchema(Schema):
    page = fields.Integer(load_default=1, validate=validate.Range(min=1, max=1_000_000))
    page_size = fields.Integer(
        load_default=50, validate=validate.Range(min=1, max=limits.API_PAGE_SIZE)
    )


def once_for(headers: dict[str, Any]) -> Once | None:
    """A key belongs to its token, and stands for one path and body."""
    if not headers.get("key"):
        return None
    return Once.of("api", g.token_id, headers["key"], content=[request.path, request.get_json()])


def describe_obligations(tx: Transaction, rows: Iterable[Obligation]) -> list[Json]:
    return [
        vars(row) | {"state": row.state(tx.now), "met_at": row.met_at_by(tx.now)} for row in rows
    ]


_ANY_ROUTE = (
    *(HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN),
    *(HTTPStatus.INTERNAL_SERVER_ERROR, HTTPStatus.SERVICE_UNAVAILABLE),
)
_WITH_A_BODY = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)


def _header(name: str, description: str) -> dict[str, Any]:
    return {name: {"description": description, "schema": {"type": "string"}}}


LOCATION = _header("Location", "Where the record can be read.")
NEXT_PAGE = _header("Link", "The next page, while there is one.")


class ApiBlueprint(flask_smorest.Blueprint):  # type: ignore[misc]
    """Lists the errors that the gate and the error handlers give on a route's behalf."""

    def add_url_rule(
        self, rule: str, endpoint: str | None, view: Callable[..., Any], **options: Any
    ) -> None:
        errors = [*_ANY_ROUTE]
        errors += _WITH_A_BODY if "POST" in options["methods"] else ()
        errors += [HTTPStatus.NOT_FOUND] if "<" in rule else []
        documented = self.doc(responses={error.value: error.name for error in errors})(view)
        super().add_url_rule(rule, endpoint, documented, **options)
