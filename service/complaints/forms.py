"""The forms of a complaint. The templates hold their labels."""

import re
from typing import Self

import wtforms
from flask import request

from service.complaints.intake import Grievance, alerts_because
from service.complaints.leads import PROHIBITIONS
from service.journal.repeats import Once
from service.web import current_site
from service.web.forms import Choice, Email, Form, Line, Paragraphs, Phone, members, new_nonce
from workflows.complaints import Timing
from workflows.town import Via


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
        about_now = current_site().clock.now().timestamp() // 300
        return Once.of(request.path, self.nonce.data or (request.remote_addr, about_now), self.data)


class ComplaintForm(OnceOnly):
    description = Paragraphs(
        missing='Tell us what you saw. A few words are enough, like "a pipe drains into the brook".'
    )
    about = Choice(members(*PROHIBITIONS) | {"unsure": None})
    location = Line()
    timing = Choice(members(*Timing))
    seen_when = Line()
    suspect = Line()
    name = Line()
    phone = Phone()
    email = Email()
    unusable: dict[str, str] | None = None

    def is_fit_to_send(self) -> bool:
        """A slip in the phone or e-mail never holds up a complaint that would alert."""
        if not self.validate() and not self.description.errors:
            with current_site().reading() as tx:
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
    reason = Line(missing="Say why no case is needed.")


class AttachForm(Form):
    case = Line(missing="Enter the case's reference.")
