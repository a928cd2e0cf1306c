"""The register's forms. The templates hold their labels."""

from service.toolkit.web.forms import Choice, EmailInput, Form, LineInput, PhoneInput, members
from workflows.town.profile import FacilityType


class FacilityFields(Form):
    name = LineInput(missing="Enter the facility's name.")
    type = Choice(members(*FacilityType))
    address = LineInput()


class PersonFields(Form):
    name = LineInput(missing="Enter the person's name.")
    phone = PhoneInput()
    email = EmailInput()


class AskForLink(Form):
    email = EmailInput(missing="Enter the e-mail address that the Town has for you.")
