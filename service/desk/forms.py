"""The forms that only staff fill in."""

import wtforms

from service.releases.forms import ReportFields
from service.web.forms import (
    Choice,
    Day,
    Email,
    Form,
    Line,
    LocalTime,
    Paragraphs,
    Phone,
    Ticks,
    members,
)
from workflows.town import FacilityType, Via
from workflows.triage.reading import HazardClass


class LogForm(ReportFields):
    via = Choice(members(Via.PHONE, Via.FAX, Via.IN_PERSON), missing="Choose how it came in.")
    notified_at = LocalTime()
    already_told = Ticks()


class ClassForm(Form):
    hazard_class = Choice(
        members(HazardClass.HAZARDOUS, HazardClass.UNKNOWN, HazardClass.NONHAZARDOUS),
        missing="Choose a class.",
    )
    reason = Line()


class PartyForm(Form):
    name = Line(missing="Enter the name of the person or company responsible.")
    address = Paragraphs()
    phone = Phone()
    email = Email()


class FacilityForm(Form):
    facility_name = Line()
    facility_type = Choice(members(*FacilityType), missing="Choose the facility's type.")


class WaiverForm(Form):
    why = Line(missing="Say why the confirmation is waived.")


class PaperForm(Form):
    signed_by = Line(missing="Enter the name of the person who signed it.")
    received_on = Day()
    scan = wtforms.FileField()
    actions_taken = Paragraphs()
    prevention = Paragraphs()
