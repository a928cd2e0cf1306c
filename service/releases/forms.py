"""The forms about a release. The templates hold their labels."""

from typing import Any

import wtforms

from service.releases.amendments import Details
from service.releases.confirmations import Statement
from service.releases.intake import Report
from service.web.forms import YES_OR_NO, Choice, Email, Form, Line, Paragraphs, Phone, members
from workflows.releases import Claim
from workflows.town import FacilityType, Via


class ReportFields(Form):
    #: Made when the form is shown, so that sending it twice makes one report.
    nonce = wtforms.HiddenField()
    description = Paragraphs(
        missing='Tell us what happened. A few words are enough, like "diesel in the drain".'
    )
    location = Line()
    amount = Line()
    reached_water = Choice(YES_OR_NO)
    claim = Choice(members(*Claim))
    facility_name = Line()
    facility_type = Choice(members(*FacilityType))
    reporter_name = Line()
    reporter_phone = Phone()
    reporter_email = Email()
    reporter_responsible = Choice(YES_OR_NO)

    def report(self, **more: Any) -> Report:
        typed = {name: value for name, value in self.data.items() if name != "nonce"}
        typed.setdefault("via", Via.WEB)
        return Report(**(typed | more))


class DetailsForm(Form):
    text = Paragraphs()
    location = Line()
    amount = Line()
    reached_water = Choice(YES_OR_NO)
    facility_name = Line()
    reporter_responsible = Choice(YES_OR_NO)

    def details(self) -> Details:
        return Details(**self.data)


class ConfirmationForm(Form):
    description = Paragraphs(missing="Say what happened.")
    location = Line()
    amount = Line()
    actions_taken = Paragraphs(missing="Say what was done to contain it and clean it up.")
    prevention = Paragraphs()
    signed_by = Line(missing="Type your full name to sign.")

    def statement(self) -> Statement:
        return Statement(**self.data)


class PreventionForm(Form):
    prevention = Paragraphs(missing="Say what was done so that it does not happen again.")
