"""The forms of notices, requests, permits, emergencies, decisions and findings."""

import re
from dataclasses import asdict
from decimal import Decimal
from typing import Any, Self, cast

import wtforms

from service import limits
from service.core.journal.idempotency import Once
from service.enforcement.exemptions.intake import ExemptionParticulars
from service.enforcement.exemptions.models import Instrument
from service.toolkit.web.forms import (
    Choice,
    Day,
    EmailInput,
    Form,
    LineInput,
    OptionalDay,
    ParagraphsInput,
    PhoneInput,
    members,
    new_nonce,
)
from workflows.enforcement.exemptions import FROM_THE_PUBLIC, REQUESTS, ExemptionKind, Pool
from workflows.town.profile import Via

_YES_OR_NO = {"yes": True, "no": False}
_PPM = re.compile(r"(\d{1,4}(?:[.,]\d{1,6})?|[.,]\d{1,6})(?: ?ppm)?", re.ASCII | re.IGNORECASE)


class Ppm(LineInput):
    def parse(self, typed: str) -> str:
        found = _PPM.fullmatch(typed)
        if not found or (ppm := Decimal(found[1].replace(",", "."))) > limits.CHLORINE_PPM:
            raise wtforms.ValidationError(
                f"Enter the reading as a number from 0 to {limits.CHLORINE_PPM:,}, like 0.5."
            )
        return str(ppm)


class FilingForm(Form):
    kind: ExemptionKind
    nonce = wtforms.HiddenField(default=new_nonce)

    @classmethod
    def of(cls, kind: ExemptionKind, *, by_staff: bool, **values: Any) -> Self:
        fields = _fields(kind, by_staff=by_staff) | {"kind": kind}
        return cast(Self, type(cls.__name__, (cls,), fields)(**values))

    def validate(self, extra_validators: Any = None) -> bool:
        is_valid = bool(super().validate(extra_validators))
        must_be_answered = self.kind in REQUESTS and "via" not in self
        if must_be_answered and not (self["phone"].data or self["email"].data):
            self["email"].errors = ["Enter an e-mail or a phone, so that we can answer you."]
            return False
        return is_valid

    def particulars(self, **more: Any) -> ExemptionParticulars:
        typed = {name: value for name, value in self.data.items() if name not in ("nonce", "scan")}
        if self.kind is ExemptionKind.POOL:
            ppm = Decimal(typed.pop("chlorine_ppm"))
            typed["pool"] = Pool(ppm, typed.pop("standing_since"), typed.pop("avoids_nuisance"))
        return ExemptionParticulars(kind=self.kind, **(typed | more))

    def once(self, sender: object) -> Once:
        """The words are part of the key: someone who goes back and corrects them files anew."""
        nonce = self.nonce.data if self.nonce.raw_data else None
        return Once.of("exemption", nonce or sender, asdict(self.particulars()))


def _fields(kind: ExemptionKind, *, by_staff: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if kind is not ExemptionKind.EMERGENCY:
        fields["location"] = LineInput(missing="Enter the street address, like 12 Main St.")
    is_optional = kind in (ExemptionKind.POOL, ExemptionKind.PERMIT)
    fields["description"] = ParagraphsInput(
        missing="" if is_optional else "Describe it in a few words."
    )
    if kind in REQUESTS:
        fields["need"] = ParagraphsInput(missing="Say why it is necessary.")
    fields |= {"first_on": Day(), "last_on": Day() if kind in REQUESTS else OptionalDay()}
    if kind is ExemptionKind.POOL:
        fields["chlorine_ppm"] = Ppm(missing="Enter the chlorine reading, like 0.5.")
        fields["standing_since"] = Day()
        fields["avoids_nuisance"] = Choice(_YES_OR_NO, "Say whether it will avoid a nuisance.")
    if kind is ExemptionKind.PERMIT:
        fields["instrument"] = Choice(members(*Instrument), "Choose what is held.")
        fields["number"] = LineInput(missing="Enter its number.")
    fields["name"] = LineInput(missing="Enter a name.")
    if kind in FROM_THE_PUBLIC:
        fields |= {"phone": PhoneInput(), "email": EmailInput()}
        if by_staff:
            ways = members(Via.PHONE, Via.IN_PERSON, Via.FAX)
            fields |= {"via": Choice(ways, "Choose how it came."), "received_on": Day()}
    if by_staff:
        fields["scan"] = wtforms.FileField()
    return fields


class GrantForm(Form):
    first_on = Day()
    last_on = Day()
    conditions = ParagraphsInput()


class ExemptionReasonForm(Form):
    reason = LineInput(missing="Give the reason.")


class PoolCallForm(Form):
    spoken_on = Day()
    spoken_to = LineInput(missing="Say who took the call.")


class EndExemptionForm(Form):
    last_on = Day()


class ScanForm(Form):
    scan = wtforms.FileField()


class FindingForm(Form):
    significant_contributor = Choice(_YES_OR_NO, "Say whether it is a significant contributor.")
    rests_on = LineInput()
    note = ParagraphsInput()

    @classmethod
    def with_conditions(cls, count: int, **values: Any) -> Self:
        fields = {
            f"condition_{number}": Choice(_YES_OR_NO, f"Say whether condition {number} is met.")
            for number in range(1, count + 1)
        }
        return cast(Self, type(cls.__name__, (cls,), fields)(**values))

    @property
    def met(self) -> list[bool]:
        return [field.data for field in self if field.name.startswith("condition_")]
