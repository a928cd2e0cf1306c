"""The register's forms. The templates hold their labels."""

from flask import request

from service.core.glossary import say
from service.core.installation import Transaction
from service.releases.preplans import plans
from service.toolkit.web.edit_forms import EditForm
from service.toolkit.web.forms import (
    Choice,
    EmailInput,
    Form,
    LineInput,
    ParagraphsInput,
    PhoneInput,
    members,
)
from service.town.facilities.models import Facility
from workflows.town.profile import FacilityType


class FacilityFields(EditForm):
    name = LineInput(missing=say("facility_pages.enter_name"))
    type = Choice(members(*FacilityType))
    address = LineInput()


class PersonFields(EditForm):
    name = LineInput(missing=say("facility_pages.enter_person"))
    phone = PhoneInput()
    email = EmailInput()


class PreplanFields(EditForm):
    phones = ParagraphsInput()
    shut_offs = ParagraphsInput()
    stored = ParagraphsInput()
    floor_drains = ParagraphsInput()
    spill_kit = ParagraphsInput()
    contractor = ParagraphsInput()

    def save(
        self, tx: Transaction, facility: Facility, by: str, *, by_operator: bool = False
    ) -> None:
        edited = self.catch_up(plans.plan_of(tx, facility).words)
        sent = {part: self.data[part] for part in edited if part in request.form}
        plans.save(tx, facility, sent, by, by_operator=by_operator)


class AskForLink(Form):
    email = EmailInput(missing=say("facility_pages.enter_email"))
