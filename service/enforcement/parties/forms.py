"""Naming a party, on a page or in the API."""

from typing import Any

from marshmallow import Schema, ValidationError, fields, post_load, validate

from service import limits
from service.core.db import LARGEST_ID
from service.core.glossary import say
from service.core.installation import Transaction
from service.enforcement.parties.matching import Named, as_one_line, search
from service.enforcement.parties.models import Party
from service.toolkit.web.forms import (
    Choice,
    EmailInput,
    Form,
    LineInput,
    ParagraphsInput,
    PhoneInput,
)
from service.toolkit.web.schemas import EmailField, LineField, ParagraphsField, PhoneField


class MailingAddress(ParagraphsInput):
    limit = limits.SHORT_TEXT_CHARACTERS


class PartyForm(Form):
    """It shares a page with others, so its fields are named after its `role`."""

    known = Choice({})
    name = LineInput()
    address = MailingAddress()
    phone = PhoneInput()
    email = EmailInput()

    def __init__(self, role: str, parties: dict[int, str], party_id: int | None = None) -> None:
        self.options = {str(number): line for number, line in parties.items()}
        self._ids = {str(number): number for number in parties}
        super().__init__(prefix=f"{role}_", known=party_id)

    def process(self, *args: Any, **kwargs: Any) -> None:
        self.known.values = self._ids
        super().process(*args, **kwargs)

    @property
    def is_typed(self) -> bool:
        return any(each.data for each in (self.name, self.address, self.phone, self.email))

    def validate(self, extra_validators: Any = None) -> bool:
        super().validate(extra_validators)
        if self.is_typed and self.known.data:
            self.known.errors = [say("parties.known_and_new")]
        elif self.is_typed and not self.name.data:
            self.name.errors = [say("parties.ask_name")]
        return not self.errors

    def named(self) -> Named | None:
        if self.known.data:
            return Named(id=self.known.data)
        typed = {name: text for name, text in self.data.items() if text}
        return Named(**typed) if self.is_typed else None


def known_parties(tx: Transaction) -> dict[int, str]:
    mark = f" {say('parties.from_public')}"
    return {
        party.id: as_one_line(party) + (mark if party.is_from_public else "")
        for party in tx.session.scalars(search(""))
    }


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
