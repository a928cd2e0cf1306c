"""The forms for signing in and for keeping accounts."""

from collections.abc import Iterable
from typing import Any

import wtforms

from service import limits
from service.core.glossary import say
from service.toolkit.web.access import Role
from service.toolkit.web.edit_forms import EditForm
from service.toolkit.web.forms import Choice, EmailInput, Form, LineInput, members
from service.town.accounts.models import ApiToken


class Password(LineInput):
    """Taken exactly as typed, and never sent back to the page."""

    widget = wtforms.widgets.PasswordInput()

    def process_formdata(self, valuelist: list[Any]) -> None:
        self.data = valuelist[0] if valuelist and isinstance(valuelist[0], str) else ""


class NewPassword(Password):
    def pre_validate(self, form: Any) -> None:
        if len(self.data or "") < limits.SHORTEST_PASSWORD:
            raise wtforms.ValidationError(say("accounts.too_short"))
        super().pre_validate(form)


class EmailForm(Form):
    email = EmailInput(missing=say("accounts.enter_email"))


class PasswordForm(Form):
    password = Password(missing=say("accounts.enter_password"))


class CodeForm(Form):
    code = LineInput(missing=say("accounts.enter_code"))


class RecoveryCodeForm(Form):
    code = LineInput(missing=say("recovery_codes.enter"))


class SignInForm(EmailForm, PasswordForm):
    pass


class SecondFactorForm(CodeForm, PasswordForm):
    pass


class NewPasswordForm(Form):
    new_password = NewPassword(missing=say("accounts.enter_new_password"))
    new_password_confirm = Password(
        validators=[wtforms.validators.EqualTo("new_password", say("accounts.enter_twice"))]
    )


class ChangePasswordForm(PasswordForm, NewPasswordForm):
    pass


class RoleForm(Form):
    role = Choice(members(*Role), missing=say("accounts.choose_role"))


class ChangeRoleForm(RoleForm, EditForm):
    pass


class InvitationForm(EmailForm, RoleForm):
    pass


class TokenForm(Form):
    name = LineInput(missing=say("accounts.name_the_program"))
    token_role = Choice(members(*Role), missing=say("accounts.choose_role"))


def keeping_form(tokens: Iterable[ApiToken], *, is_posted: bool = True) -> Form:
    """Whether to keep each token. No answer is chosen beforehand."""
    fields = {
        f"token_{token.id}": Choice(
            {"keep": True, "revoke": False}, missing=say("accounts.keep_or_revoke", name=token.name)
        )
        for token in tokens
    }
    kind: type[Form] = type("KeepingForm", (Form,), fields)
    return kind() if is_posted else kind(None)
