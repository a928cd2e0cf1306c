"""The forms for a term of office and a delegation. The templates hold their labels."""

import re
from typing import Any

import wtforms

from service.toolkit.web.forms import Day, Form, LineInput, OptionalDay, Ticks


class AccountChoice(LineInput):
    """An account's id. The action checks that it is one that can sign."""

    def pre_validate(self, form: Any) -> None:
        if not re.fullmatch(r"[0-9]{1,9}", self.data or ""):
            raise wtforms.ValidationError(self.missing)

    def is_chosen(self, key: str) -> bool:
        return key == self.data


class TermForm(Form):
    user_id = AccountChoice("Choose their account.")
    name = LineInput("Enter the name to print under their signature.")
    title = LineInput("Enter the title to print under their signature.")
    from_on = Day()
    until_on = OptionalDay()


class DelegationForm(TermForm):
    powers = Ticks()
    signed_by = LineInput("Enter who signed the delegation.")
    signed_on = Day()
    scan = wtforms.FileField()


class EndMandateForm(Form):
    reason = LineInput("Say why it ends.")
