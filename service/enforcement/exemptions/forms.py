"""The forms of notices, requests, permits, emergencies, decisions and findings."""

import re
from decimal import Decimal
from typing import Any, Self, cast

import wtforms

from service import limits
from service.core.glossary import say
from service.enforcement.exemptions.intake import ExemptionParticulars
from service.enforcement.exemptions.models import Instrument
from service.toolkit.web.edit_forms import EditForm
from service.toolkit.web.forms import (
    Choice,
    Day,
    EmailInput,
    Form,
    FormWithNonce,
    LineInput,
    OptionalDay,
    ParagraphsInput,
    PhoneInput,
    members,
)
from workflows.enforcement.exemptions import FROM_THE_PUBLIC, REQUESTS, ExemptionKind, Pool
from workflows.town.profile import Via

_YES_OR_NO = {"yes": True, "no": False}
_PPM = re.compile(r"(\d{1,4}(?:[.,]\d{1,6})?|[.,]\d{1,6})(?: ?ppm)?", re.ASCII | re.IGNORECASE)


class Ppm(LineInput):
    def parse(self, typed: str) -> str:
        found = _PPM.fullmatch(typed)
        if not found or (ppm := Decimal(found[1].replace(",", "."))) > limits.CHLORINE_PPM:
            raise wtforms.ValidationError(say("exemptions.bad_reading"))
        return str(ppm)


class ExemptionForm(FormWithNonce):
    kind: ExemptionKind

    @classmethod
    def of(cls, kind: ExemptionKind, *, by_staff: bool, **values: Any) -> Self:
        fields = _fields(kind, by_staff=by_staff) | {"kind": kind}
        return cast(Self, type(cls.__name__, (cls,), fields)(**values))

    def validate(self, extra_validators: Any = None) -> bool:
        is_valid = bool(super().validate(extra_validators))
        must_be_answered = self.kind in REQUESTS and "via" not in self
        if must_be_answered and not (self["phone"].data or self["email"].data):
            self["email"].errors = [say("exemptions.ask_contact")]
            return False
        return is_valid

    def particulars(self, **more: Any) -> ExemptionParticulars:
        typed = self.entered
        if self.kind is ExemptionKind.POOL:
            ppm = Decimal(typed.pop("chlorine_ppm"))
            typed["pool"] = Pool(ppm, typed.pop("standing_since"), typed.pop("avoids_nuisance"))
        return ExemptionParticulars(kind=self.kind, **(typed | more))


def _fields(kind: ExemptionKind, *, by_staff: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if kind is not ExemptionKind.EMERGENCY:
        fields["location"] = LineInput(missing=say("exemptions.ask_location"))
    is_optional = kind in (ExemptionKind.POOL, ExemptionKind.PERMIT)
    missing = "" if is_optional else say("exemptions.ask_description")
    fields["description"] = ParagraphsInput(missing)
    if kind in REQUESTS:
        fields["need"] = ParagraphsInput(missing=say("exemptions.ask_need"))
    fields |= {"first_on": Day(), "last_on": Day() if kind in REQUESTS else OptionalDay()}
    if kind is ExemptionKind.POOL:
        fields["chlorine_ppm"] = Ppm(missing=say("exemptions.ask_reading"))
        fields["standing_since"] = Day()
        fields["avoids_nuisance"] = Choice(_YES_OR_NO, say("exemptions.ask_nuisance"))
    if kind is ExemptionKind.PERMIT:
        fields["instrument"] = Choice(members(*Instrument), say("exemptions.ask_instrument"))
        fields["number"] = LineInput(missing=say("exemptions.ask_number"))
    fields["name"] = LineInput(missing=say("exemptions.ask_name"))
    if kind in FROM_THE_PUBLIC:
        fields |= {"phone": PhoneInput(), "email": EmailInput()}
        if by_staff:
            ways = members(Via.PHONE, Via.IN_PERSON, Via.FAX)
            fields |= {"via": Choice(ways, say("exemptions.ask_via")), "received_on": Day()}
        else:
            fields["wants_texts"] = wtforms.BooleanField()
    if by_staff:
        fields["scan"] = wtforms.FileField()
    return fields


class GrantForm(Form):
    first_on = Day()
    last_on = Day()
    conditions = ParagraphsInput()


class ExemptionReasonForm(Form):
    reason = LineInput(missing=say("exemptions.ask_reason"))


class VerbalNoticeForm(Form):
    spoken_on = Day()
    spoken_to = LineInput(missing=say("exemptions.ask_spoken_to"))


class EndExemptionForm(EditForm):
    last_on = Day()


class ScanForm(Form):
    scan = wtforms.FileField()


class FindingForm(Form):
    significant_contributor = Choice(_YES_OR_NO, say("exemptions.ask_contributor"))
    rests_on = LineInput()
    note = ParagraphsInput()

    @classmethod
    def with_conditions(cls, count: int, **values: Any) -> Self:
        fields = {}
        for number in range(1, count + 1):
            missing = say("exemptions.ask_condition", number=number)
            fields[f"condition_{number}"] = Choice(_YES_OR_NO, missing)
        return cast(Self, type(cls.__name__, (cls,), fields)(**values))

    def finding(self) -> dict[str, Any]:
        typed = self.data
        met = [typed.pop(name) for name in self.data if name.startswith("condition_")]
        return {"met": met, **typed}
