"""The forms of a complaint. The templates hold their labels."""

import wtforms
from flask import request

from service.core.glossary import say
from service.enforcement.complaints.case_grounds import PROHIBITIONS
from service.enforcement.complaints.intake import ComplaintParticulars, alerts_because
from service.toolkit.web import current_installation
from service.toolkit.web.forms import (
    Choice,
    EmailInput,
    Form,
    FormWithNonce,
    LineInput,
    ParagraphsInput,
    PhoneInput,
    members,
)
from workflows.enforcement.complaints import Timing
from workflows.town.profile import Via


def recent_sender() -> object:
    """A client that sends no nonce is known by its address, for a few minutes."""
    return request.remote_addr, current_installation().clock.now().timestamp() // 300


class ComplaintForm(FormWithNonce):
    description = ParagraphsInput(missing=say("complaints.ask_description"))
    about = Choice(members(*PROHIBITIONS) | {"unsure": None})
    location = LineInput()
    timing = Choice(members(*Timing))
    seen_when = LineInput()
    suspect = LineInput()
    name = LineInput()
    phone = PhoneInput()
    email = EmailInput()
    unusable: dict[str, str] | None = None

    def is_fit_to_send(self) -> bool:
        """A slip in the phone or e-mail never holds up a complaint that would alert."""
        if not self.validate() and not self.description.errors:
            with current_installation().reading() as tx:
                if alerts_because(tx, self.particulars()):
                    self.unusable = self.set_aside("phone", "email")
        return not self.errors

    def particulars(self) -> ComplaintParticulars:
        return ComplaintParticulars(**{"via": Via.WEB, **self.entered})


class PublicComplaintForm(ComplaintForm):
    wants_texts = wtforms.BooleanField()


class LoggedForm(ComplaintForm):
    via = Choice(members(Via.PHONE, Via.IN_PERSON, Via.FAX), missing=say("complaints.ask_via"))


class DismissForm(Form):
    reason = LineInput(missing=say("complaints.ask_reason"))


class AttachForm(Form):
    case = LineInput(missing=say("complaints.ask_case"))
