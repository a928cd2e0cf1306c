"""The forms about a release. The templates hold their labels."""

import re
from typing import Any

import wtforms
from flask import request

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.releases.confirmations import Statement
from service.releases.intake import Report, check_released_on, would_alert
from service.releases.models import Release
from service.releases.updates import answer_form, record_call
from service.toolkit.web import current_installation
from service.toolkit.web.edit_forms import EditForm, Values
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


class DetailsForm(EditForm):
    text = ParagraphsInput()
    location = LineInput()
    amount = LineInput()
    released_on = DayIfKnown()
    reached_water = Choice(YES_OR_NO)
    facility_name = LineInput()
    reporter_responsible = Choice(YES_OR_NO)


class FurtherAnswersForm(Form):
    """What the receipt asks once the alert has gone. It opens empty, and empty changes nothing."""

    location = LineInput()
    amount = LineInput()
    released_on = DayIfKnown()
    reached_water = Choice(YES_OR_NO)
    reporter_responsible = Choice(YES_OR_NO)
    facility_name = LineInput()
    facility_type = Choice(members(*FacilityType))
    reporter_name = LineInput()
    reporter_phone = PhoneInput()
    wants_texts = wtforms.BooleanField()
    reporter_email = EmailInput()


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
        return Statement(**self.data)

    def check_against(self, stored: Values) -> None:
        """Nobody signs for, and so puts back, a value that was corrected after the form opened."""
        self.catch_up(stored)
        for name in self.refreshed:
            self[name].errors = [say("release_forms.changed_meanwhile")]


class NoteForm(Form):
    note = ParagraphsInput(missing=say("release_forms.note"))


class CallForm(Form):
    agency = LineInput(missing=say("release_forms.agency"))
    at = LocalTimeInput()
    remark = LineInput()
    #: These three are of the written form that follows the call.
    step = Choice(members("filed", "not_needed", "undo"))
    filed_on = DayIfKnown()
    form_note = LineInput()

    def validate(self, extra_validators: Any = None) -> bool:
        super().validate(extra_validators)
        if self.step.data:
            self.at.errors = []
        return not self.errors

    def record(self, tx: Transaction, release: Release, actor: str) -> None:
        """Any button of the call's form, or of the written form's."""
        if step := self.step.data:
            said = {"filed_on": self.filed_on.data, "note": self.data["form_note"]}
            answer_form(tx, release, actor, agency=self.data["agency"], step=step, **said)
            return
        at = None if "not_needed" in request.form else self.at.instant
        record_call(tx, release, actor, agency=self.data["agency"], at=at, note=self.data["remark"])


def uploaded_photos() -> list[bytes]:
    return [content for file in request.files.getlist("photos") if (content := file.read())]


class PreventionForm(EditForm):
    prevention = ParagraphsInput(missing=say("release_forms.prevention"))
