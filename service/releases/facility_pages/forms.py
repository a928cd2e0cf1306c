"""The register's forms. The templates hold their labels."""

from service.core.glossary import say
from service.toolkit.web.edit_forms import EditForm
from service.toolkit.web.forms import Choice, EmailInput, Form, LineInput, PhoneInput, members
from workflows.town.profile import FacilityType


class FacilityFields(EditForm):
    name = LineInput(missing=say("facility_pages.enter_name"))
    type = Choice(members(*FacilityType))
    address = LineInput()


class PersonFields(EditForm):
    name = LineInput(missing=say("facility_pages.enter_person"))
    phone = PhoneInput()
    email = EmailInput()


class AskForLink(Form):
    email = EmailInput(missing=say("facility_pages.enter_email"))
