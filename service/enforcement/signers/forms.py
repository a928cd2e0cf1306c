"""The forms for a term of office and a delegation. The templates hold their labels."""

import re
from typing import Any

import wtforms

from service.core.glossary import say
from service.toolkit.web.forms import Day, Form, LineInput, OptionalDay, Ticks


class AccountChoice(LineInput):
    """An account's id. The action checks that it is one that can sign."""

    def pre_validate(self, form: Any) -> None:
        if not re.fullmatch(r"[0-9]{1,9}", self.data or ""):
            raise wtforms.ValidationError(self.missing)


class TermForm(Form):
    user_id = AccountChoice(say("signers.ask_account"))
    name = LineInput(say("signers.ask_name"))
    title = LineInput(say("signers.ask_title"))
    from_on = Day()
    until_on = OptionalDay()

    def terms(self) -> dict[str, Any]:
        return self.entered | {"user_id": int(self.data["user_id"])}


class DelegationForm(TermForm):
    powers = Ticks()
    signed_by = LineInput(say("signers.ask_signed_by"))
    signed_on = Day()
    scan = wtforms.FileField()


class EndMandateForm(Form):
    reason = LineInput(say("signers.ask_reason"))
