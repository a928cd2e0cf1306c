"""The forms of the contacts pages. `details.read_details` checks a contact, as it does a file's."""

from typing import Any

from service.core.db import LARGEST_ID
from service.core.errors import Refusal
from service.core.glossary import say
from service.toolkit.web.forms import Day, Form, LineInput, Ticks
from service.town.contacts.details import ContactDetails, read_details
from workflows.town.profile import Town


class ContactForm(Form):
    name = LineInput(say("contacts.no_name"))
    body = LineInput(say("contacts.no_body"))
    phone = LineInput()
    email = LineInput()
    channels = Ticks()
    step = LineInput()
    hours = LineInput()

    def details(self, town: Town) -> ContactDetails:
        typed: dict[str, Any] = {field.name: field.data or "" for field in self}
        return read_details(town, typed | {"channels": " ".join(typed["channels"])})


class AbsenceForm(Form):
    first_on = Day()
    last_on = Day()
    stand_in = LineInput()

    @property
    def stand_in_id(self) -> int | None:
        typed = self.stand_in.data
        if typed and not (typed.isdecimal() and 0 < int(typed) <= LARGEST_ID):
            raise Refusal("contacts.unknown_stand_in", field="stand_in")
        return int(typed) if typed else None
