"""The forms about a release. The templates hold their labels."""

import hashlib
import re
from collections.abc import Callable, Mapping
from typing import Any, Self

import wtforms
from flask import flash, request

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.releases.confirmations import Statement
from service.releases.intake import Report, check_released_on, would_alert
from service.releases.models import Release
from service.releases.updates import Details, record_call
from service.toolkit.web import current_installation
from service.toolkit.web.forms import (
    YES_OR_NO,
    Choice,
    DayIfKnown,
    EmailInput,
    Form,
    LineInput,
    LocalTimeInput,
    ParagraphsInput,
    PhoneInput,
    members,
)
from workflows.releases.duties import Claim
from workflows.town.profile import FacilityType, Via


def fingerprint(values: Mapping[str, Any]) -> str:
    """For a hidden field, by which a posted form tells what it showed."""
    return " ".join(f"{name}:{_digest(value)}" for name, value in values.items())


def is_as_shown(shown: str, name: str, value: Any) -> bool:
    return f"{name}:{_digest(value)}" in shown.split()


class EditForm(Form):
    shown = wtforms.HiddenField(filters=[lambda value: value if isinstance(value, str) else ""])

    @classmethod
    def showing(cls, values: Mapping[str, Any], **options: Any) -> Self:
        return cls(None, shown=fingerprint(values), **values, **options)

    def edited(self, current: Mapping[str, Any]) -> list[str]:
        """The fields that this person changed. One that another changed too is refused, once."""
        shown, typed = self.shown.data or "", self.data
        edited = [
            name
            for name, value in current.items()
            if not is_as_shown(shown, name, typed[name]) and _digest(typed[name]) != _digest(value)
        ]
        for name in edited:
            if not is_as_shown(shown, name, current[name]):
                others = (each for each in shown.split() if not each.startswith(f"{name}:"))
                self.shown.data = " ".join((*others, fingerprint({name: current[name]})))
                raise Refusal("release_forms.edited_meanwhile", field=name)
        return edited


def _digest(value: Any) -> str:
    words = "" if value is None else " ".join(str(value).split())
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:12]


def poster_code(typed: object) -> str:
    return re.sub(r"[^a-z0-9]", "", str(typed or "")[:64].lower())


class ReportFields(Form):
    #: Made when the form is shown, so that sending it twice makes one report.
    nonce = wtforms.HiddenField(
        filters=[lambda value: re.sub(r"[^\w-]", "", str(value or ""))[:64]]
    )
    poster = wtforms.HiddenField(filters=[poster_code])
    description = ParagraphsInput(missing=say("release_forms.tell_us"))
    location = LineInput()
    amount = LineInput()
    released_on = DayIfKnown()
    reached_water = Choice(YES_OR_NO)
    claim = Choice(members(*Claim))
    facility_name = LineInput()
    facility_type = Choice(members(*FacilityType))
    reporter_name = LineInput()
    reporter_phone = PhoneInput()
    reporter_email = EmailInput()
    reporter_responsible = Choice(YES_OR_NO)
    unusable: dict[str, str] | None = None

    def validate_released_on(self, field: DayIfKnown) -> None:
        installation = current_installation()
        try:
            if field.data and not field.errors:
                check_released_on(field.data, installation.clock.now(), installation.town.zone)
        except Refusal as refusal:
            raise wtforms.ValidationError(str(refusal)) from refusal

    def is_fit_to_send(self, tx: Transaction) -> bool:
        """A slip in an optional field never holds up a report that would alert."""
        if not self.validate() and not self.description.errors and would_alert(tx, self.report()):
            self.unusable = self.set_aside("reporter_phone", "reporter_email", "released_on")
        return not self.errors

    def report(self, **more: Any) -> Report:
        defaults: dict[str, Any] = {"via": Via.WEB, "unusable_answers": self.unusable or None}
        return Report(**(defaults | self.entered | more))


class PublicReportFields(ReportFields):
    wants_texts = wtforms.BooleanField()


class TextsForm(Form):
    """A private page's offer of the texts that were not ticked at first."""

    wants_texts = wtforms.BooleanField()


class DetailsForm(Form):
    text = ParagraphsInput()
    location = LineInput()
    amount = LineInput()
    released_on = DayIfKnown()
    reached_water = Choice(YES_OR_NO)
    facility_name = LineInput()
    reporter_responsible = Choice(YES_OR_NO)

    def details(self, photos: int) -> Details:
        return Details(**self.data, photos=photos)


class CallBackForm(Form):
    reporter_phone = PhoneInput()
    wants_texts = wtforms.BooleanField()
    reporter_email = EmailInput()


class ConfirmationForm(EditForm):
    description = ParagraphsInput(missing=say("release_forms.what_happened"))
    location = LineInput()
    amount = LineInput()
    actions_taken = ParagraphsInput(missing=say("release_forms.actions_taken"))
    prevention = ParagraphsInput()
    signed_by = LineInput(missing=say("release_forms.signature"))

    def statement(self) -> Statement:
        return Statement(**{name: value for name, value in self.data.items() if name != "shown"})

    def catch_up(self, facts: dict[str, str]) -> None:
        """Nobody signs for, and so puts back, a value that was corrected after the form opened."""
        shown, self.shown.data = self.shown.data or "", fingerprint(facts)
        for name in ("location", "amount"):
            field = self[name]
            if field.data != facts[name] and is_as_shown(shown, name, field.data):
                field.data = facts[name]
                field.errors = [say("release_forms.changed_meanwhile")]


class NoteForm(Form):
    note = ParagraphsInput(missing=say("release_forms.note"))


class CallForm(Form):
    agency = LineInput(missing=say("release_forms.agency"))
    at = LocalTimeInput()
    remark = LineInput()

    def record(self, tx: Transaction, release: Release, actor: str) -> None:
        """Either button of the form: the call was made, or it is not needed."""
        at = None if "not_needed" in request.form else self.at.instant
        record_call(tx, release, actor, agency=self.data["agency"], at=at, note=self.data["remark"])


def run_and_flash(action: Callable[[Transaction], str]) -> None:
    """For a button with no form to show a refusal in. Flashes that, or what `action` returns."""
    try:
        with current_installation().writing() as tx:
            done = action(tx)
        flash(done)
    except Refusal as refusal:
        flash(str(refusal), "error")


def uploaded_photos() -> list[bytes]:
    return [content for file in request.files.getlist("photos") if (content := file.read())]


class PreventionForm(Form):
    prevention = ParagraphsInput(missing=say("release_forms.prevention"))
