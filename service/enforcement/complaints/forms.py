"""The forms of a complaint. The templates hold their labels."""

import re
from typing import Self

import wtforms
from flask import request

from service.core.journal.idempotency import Once
from service.enforcement.complaints.case_grounds import PROHIBITIONS
from service.enforcement.complaints.intake import Grievance, alerts_because
from service.toolkit.web import current_installation
from service.toolkit.web.forms import (
    Choice,
    EmailInput,
    Form,
    LineInput,
    ParagraphsInput,
    PhoneInput,
    members,
    new_nonce,
)
from workflows.enforcement.complaints import Timing
from workflows.town.profile import Via


class OnceOnly(Form):
    #: Made when the form is shown, so that sending it twice does its work once.
    nonce = wtforms.HiddenField(
        filters=[lambda value: re.sub(r"[^\w-]", "", str(value or ""))[:64]]
    )

    def with_nonce(self) -> Self:
        self.nonce.data = self.nonce.data or new_nonce()
        return self

    def once(self) -> Once:
        """The words are part of the key. Without a nonce, so are the address and the time."""
        about_now = current_installation().clock.now().timestamp() // 300
        return Once.of(request.path, self.nonce.data or (request.remote_addr, about_now), self.data)


class ComplaintForm(OnceOnly):
    description = ParagraphsInput(
        missing='Tell us what you saw. A few words are enough, like "a pipe drains into the brook".'
    )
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
                if alerts_because(tx, self.grievance()):
                    self.unusable = self.set_aside("phone", "email")
        return not self.errors

    def grievance(self) -> Grievance:
        typed = {name: value for name, value in self.data.items() if name != "nonce"}
        typed.setdefault("via", Via.WEB)
        return Grievance(**typed)


class LoggedForm(ComplaintForm):
    via = Choice(members(Via.PHONE, Via.IN_PERSON, Via.FAX), missing="Say how it came in.")


class DismissForm(Form):
    reason = LineInput(missing="Say why no case is needed.")


class AttachForm(Form):
    case = LineInput(missing="Enter the case's reference.")
