"""The forms about a release. The templates hold their labels."""

import re
from typing import Any

import wtforms
from flask import request

from service.errors import Refusal
from service.releases.amendments import Details, record_call
from service.releases.confirmations import Statement
from service.releases.editing import EditForm, fingerprint, is_as_shown
from service.releases.intake import Report, check_released_on, would_alert
from service.releases.models import Release
from service.site import Transaction
from service.web import current_site
from service.web.forms import (
    YES_OR_NO,
    Choice,
    DayIfKnown,
    Email,
    Form,
    Line,
    LocalTime,
    Paragraphs,
    Phone,
    members,
)
from workflows.releases import Claim
from workflows.town import FacilityType, Via


def poster_code(typed: object) -> str:
    return re.sub(r"[^a-z0-9]", "", str(typed or "")[:64].lower())


class ReportFields(Form):
    #: Made when the form is shown, so that sending it twice makes one report.
    nonce = wtforms.HiddenField(
        filters=[lambda value: re.sub(r"[^\w-]", "", str(value or ""))[:64]]
    )
    poster = wtforms.HiddenField(filters=[poster_code])
    description = Paragraphs(
        missing='Tell us what happened. A few words are enough, like "diesel in the drain".'
    )
    location = Line()
    amount = Line()
    released_on = DayIfKnown()
    reached_water = Choice(YES_OR_NO)
    claim = Choice(members(*Claim))
    facility_name = Line()
    facility_type = Choice(members(*FacilityType))
    reporter_name = Line()
    reporter_phone = Phone()
    reporter_email = Email()
    reporter_responsible = Choice(YES_OR_NO)
    unusable: dict[str, str] | None = None

    def validate_released_on(self, field: DayIfKnown) -> None:
        site = current_site()
        try:
            if field.data and not field.errors:
                check_released_on(field.data, site.clock.now(), site.town.zone)
        except Refusal as refusal:
            raise wtforms.ValidationError(str(refusal)) from refusal

    def is_fit_to_send(self, tx: Transaction) -> bool:
        """A slip in an optional field never holds up a report that would alert."""
        if not self.validate() and not self.description.errors and would_alert(tx, self.report()):
            self.unusable = self.set_aside("reporter_phone", "reporter_email", "released_on")
        return not self.errors

    def report(self, **more: Any) -> Report:
        typed = {name: value for name, value in self.data.items() if name != "nonce"}
        typed["unusable_answers"] = self.unusable or None
        typed.setdefault("via", Via.WEB)
        return Report(**(typed | more))


class DetailsForm(Form):
    text = Paragraphs()
    location = Line()
    amount = Line()
    released_on = DayIfKnown()
    reached_water = Choice(YES_OR_NO)
    facility_name = Line()
    reporter_responsible = Choice(YES_OR_NO)

    def details(self, photos: int) -> Details:
        return Details(**self.data, photos=photos)


class CallBackForm(Form):
    reporter_phone = Phone()
    reporter_email = Email()


class ConfirmationForm(EditForm):
    description = Paragraphs(missing="Say what happened.")
    location = Line()
    amount = Line()
    actions_taken = Paragraphs(missing="Say what was done to contain it and clean it up.")
    prevention = Paragraphs()
    signed_by = Line(missing="Type your full name to sign.")

    def statement(self) -> Statement:
        return Statement(**{name: value for name, value in self.data.items() if name != "shown"})

    def catch_up(self, facts: dict[str, str]) -> None:
        """Nobody signs for, and so puts back, a value that was corrected after the form opened."""
        shown, self.shown.data = self.shown.data or "", fingerprint(facts)
        for name in ("location", "amount"):
            field = self[name]
            if field.data != facts[name] and is_as_shown(shown, name, field.data):
                field.data = facts[name]
                field.errors = [
                    "This was changed after you opened the page. Check it, and sign again."
                ]


class CallForm(Form):
    agency = Line(missing="Choose the office that was called.")
    at = LocalTime()
    remark = Line()

    def record(self, tx: Transaction, release: Release, actor: str) -> None:
        """Either button of the form: the call was made, or it is not needed."""
        at = None if "not_needed" in request.form else self.at.instant
        record_call(tx, release, actor, agency=self.data["agency"], at=at, note=self.data["remark"])


def uploaded_photos() -> list[bytes]:
    return [content for file in request.files.getlist("photos") if (content := file.read())]


class PreventionForm(Form):
    prevention = Paragraphs(missing="Say what was done so that it does not happen again.")
