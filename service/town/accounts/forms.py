"""The forms for signing in and for keeping accounts."""

from typing import Any

import wtforms

from service import limits
from service.toolkit.web.access import Role
from service.toolkit.web.forms import Choice, EmailInput, Form, LineInput, members

_EMAIL = "Enter an e-mail address like pat@example.org."
_CODE = "Enter the six digits that your app shows."


class Password(LineInput):
    """Taken exactly as typed, and never sent back to the page."""

    widget = wtforms.widgets.PasswordInput()
    tidy = staticmethod(str)


class NewPassword(Password):
    def pre_validate(self, form: Any) -> None:
        if len(self.data or "") < limits.SHORTEST_PASSWORD:
            raise wtforms.ValidationError(f"Use at least {limits.SHORTEST_PASSWORD} characters.")
        super().pre_validate(form)


class EmailForm(Form):
    email = EmailInput(missing=_EMAIL)


class PasswordForm(Form):
    password = Password(missing="Enter your password.")


class CodeForm(Form):
    code = LineInput(missing=_CODE)


class SignInForm(EmailForm, PasswordForm):
    pass


class SecondFactorForm(CodeForm, PasswordForm):
    pass


class NewPasswordForm(Form):
    new_password = NewPassword(missing="Enter a new password.")
    new_password_confirm = Password(
        validators=[wtforms.validators.EqualTo("new_password", "Enter the same password twice.")]
    )


class ChangePasswordForm(PasswordForm, NewPasswordForm):
    pass


class RoleForm(Form):
    role = Choice(members(*Role), missing="Choose a role.")


class InvitationForm(EmailForm, RoleForm):
    pass


class TokenForm(Form):
    name = LineInput(missing='Name the program that will use it, like "dispatch".')
    token_role = Choice(members(*Role), missing="Choose a role.")
