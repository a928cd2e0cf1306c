"""A party as the API takes and gives it."""

from typing import Any

from marshmallow import Schema, ValidationError, fields, post_load, validate

from service import limits
from service.core.db import LARGEST_ID
from service.core.glossary import say
from service.enforcement.parties.matching import Named
from service.enforcement.parties.models import Party
from service.toolkit.web.schemas import EmailField, LineField, ParagraphsField, PhoneField


class Address(ParagraphsField):
    limit = limits.SHORT_TEXT_CHARACTERS


class PartySchema(Schema):
    id = fields.Integer(
        strict=True,
        allow_none=True,
        validate=validate.Range(min=1, max=LARGEST_ID),
        metadata={"description": "Names a party that is on file, in place of name and address."},
    )
    name = LineField()
    address = Address()
    phone = PhoneField()
    email = EmailField()

    @post_load
    def to_named(self, given: dict[str, Any], **_: Any) -> Named:
        if not (given.get("id") or given.get("name")):
            raise ValidationError(say("parties.ask_name_or_id"), "name")
        return Named(**{name: value for name, value in given.items() if value})


def describe_party(party: Party | None) -> dict[str, Any] | None:
    if not party:
        return None
    return {name: getattr(party, name) or None for name in PartySchema._declared_fields}
