"""Fields that clean what is typed, and say what to enter when it will not do."""

import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import wtforms
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf import FlaskForm

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.idempotency import Once
from service.core.journal.tokens import without_tokens
from service.core.languages import translated
from service.toolkit.web import current_installation
from workflows.common.addresses import AddressError, parse_email, parse_phone
from workflows.common.text import clean, one_line


class Form(FlaskForm):  # type: ignore[misc]
    class Meta:
        # The gate checks the token on every staff route. Public pages carry none: no session is
        # behind them to ride on, and nothing can then expire under someone's thumb.
        csrf = False

    def validate(self, extra_validators: Any = None) -> bool:
        is_valid = bool(super().validate(extra_validators))
        for field in self:
            # Some were worded when the form was defined.
            field.errors = [translated(e) if isinstance(e, str) else e for e in field.errors]
        return is_valid

    @property
    def entered(self) -> dict[str, Any]:
        """The fields' values, without the nonce or a scan."""
        return {name: value for name, value in self.data.items() if name not in ("nonce", "scan")}

    @property
    def first_problem(self) -> str:
        """For a page that cannot show the form again."""
        return str(next(iter(self.errors.values()))[0])

    @contextmanager
    def refusals(self) -> Iterator[None]:
        """Show an action's refusal beside its field."""
        try:
            yield
        except Refusal as refusal:
            if refusal.field and refusal.field in self:
                self[refusal.field].errors = [str(refusal)]
            else:
                self.form_errors.append(str(refusal))

    def saves(self, action: Callable[[Transaction], object]) -> bool:
        """If it was posted and is valid, runs `action` in a transaction. False if it is refused."""
        if self.validate_on_submit():
            with self.refusals(), current_installation().writing() as tx:
                action(tx)
        return self.is_submitted() and not self.errors

    def set_aside(self, *names: str) -> dict[str, str]:
        """If nothing but these fields is wrong, empties them and returns what was typed in them."""
        wrong = [field for field in self if field.errors]
        if self.form_errors or any(field.short_name not in names for field in wrong):
            return {}
        typed = {field.short_name: one_line("".join(field.raw_data or ())) for field in wrong}
        for field in wrong:
            field.data, field.errors = "" if isinstance(field, LineInput) else None, []
        return {name: words[: limits.SHORT_TEXT_CHARACTERS] for name, words in typed.items()}


class LineInput(wtforms.StringField):
    """`missing` is what to say if it is left empty; without it, the field is optional."""

    limit = limits.SHORT_TEXT_CHARACTERS
    tidy: Callable[[str], str] = staticmethod(one_line)

    def __init__(self, missing: str = "", **options: Any) -> None:
        super().__init__(**options)
        self.missing = missing
        self.flags.required = bool(missing)

    def process_formdata(self, valuelist: list[Any]) -> None:
        typed = valuelist[0] if valuelist and isinstance(valuelist[0], str) else ""
        self.data = without_tokens(self.tidy(typed))

    def pre_validate(self, form: Any) -> None:
        if not self.data:
            if self.missing:
                raise wtforms.ValidationError(self.missing)
        elif len(self.data) > self.limit:
            raise wtforms.ValidationError(
                say("web.too_long", most=self.limit, length=len(self.data))
            )
        else:
            try:
                self.data = self.parse(self.data)
            except AddressError as error:
                raise wtforms.ValidationError(str(error)) from error

    def parse(self, typed: str) -> str:
        return typed

    def is_chosen(self, key: str) -> bool:
        """For one that a page shows as a list to choose from."""
        return key == self.data


class ParagraphsInput(LineInput):
    widget = wtforms.widgets.TextArea()
    limit = limits.LONG_TEXT_CHARACTERS
    tidy = staticmethod(clean)


class PhoneInput(LineInput):
    widget = wtforms.widgets.TelInput()

    def parse(self, typed: str) -> str:
        return parse_phone(typed)


class EmailInput(LineInput):
    widget = wtforms.widgets.EmailInput()

    def parse(self, typed: str) -> str:
        return parse_email(typed)


class Choice(wtforms.Field):
    """One of a few values, or None. The template words the choices."""

    def __init__(self, values: dict[str, Any], missing: str = "", **options: Any) -> None:
        super().__init__(**options)
        self.values, self.missing = values, missing

    def process_formdata(self, valuelist: list[Any]) -> None:
        key = valuelist[0] if valuelist else ""
        self.data = self.values.get(key)
        if key and key not in self.values:
            raise ValueError(say("web.bad_choice"))

    def pre_validate(self, form: Any) -> None:
        if self.data is None and self.missing and not self.errors:
            raise wtforms.ValidationError(self.missing)

    def is_chosen(self, key: str) -> bool:
        if self.raw_data:
            return key in self.raw_data
        return self.data is not None and self.values.get(key) == self.data


class Ticks(wtforms.Field):
    """Any number of ticked boxes. The action checks the values."""

    def process_formdata(self, valuelist: list[Any]) -> None:
        self.data = [one_line(value) for value in valuelist]


class LocalTimeInput(wtforms.DateTimeLocalField):
    """Typed and shown in the town's time; `instant` is the same moment in UTC."""

    def __init__(self, **options: Any) -> None:
        super().__init__(format=["%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S"], **options)

    def pre_validate(self, form: Any) -> None:
        if self.data is None or not 1900 < self.data.year < 3000:
            self.errors = [say("web.ask_day_and_time")]

    @property
    def instant(self) -> datetime:
        assert self.data
        return self.data.replace(tzinfo=current_installation().town.zone).astimezone(UTC)


class Day(wtforms.DateField):
    def pre_validate(self, form: Any) -> None:
        if self.data is None or not 1900 < self.data.year < 3000:
            self.errors = [say("web.ask_day")]


class OptionalDay(Day):
    def process_formdata(self, valuelist: list[Any]) -> None:
        if "".join(valuelist).strip():
            super().process_formdata(valuelist)

    def pre_validate(self, form: Any) -> None:
        if any(map(_is_typed, self.raw_data or ())):
            super().pre_validate(form)


class DayIfKnown(OptionalDay):
    """A browser without a date picker sends what was typed."""

    def __init__(self, **options: Any) -> None:
        super().__init__(format=["%Y-%m-%d", "%m/%d/%y", "%m/%d/%Y"], **options)

    def process_formdata(self, valuelist: list[Any]) -> None:
        self.data = None
        super().process_formdata([each.strip() for each in valuelist if _is_typed(each)])


def _is_typed(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


YES_OR_NO = {"yes": True, "no": False, "unsure": None}


def members(*choices: str) -> dict[str, Any]:
    return {str(choice): choice for choice in choices}


def new_nonce() -> str:
    """Made when a form is shown, so that sending it twice does its work once."""
    return secrets.token_urlsafe(16)


def _tidy_nonce(sent: object) -> str:
    return re.sub(r"[^\w-]", "", str(sent or ""))[:64] or new_nonce()


class FormWithNonce(Form):
    nonce = wtforms.HiddenField(filters=[_tidy_nonce])

    def once(self, sender: object = None) -> Once:
        """What was entered is part of the key, so a form that is corrected and sent again is new.

        `sender` stands for the nonce if none was sent.
        """
        key = sender if sender and not any(self.nonce.raw_data or ()) else self.nonce.data
        return Once.of(request.path, key, self.entered)


class ReasonForm(Form):
    """For taking back an entry in a record."""

    reason = LineInput(say("edit_forms.ask_reason"))


def reason_if_given() -> str:
    """For a change to one of the Town's lists, which may be too urgent to wait for a reason."""
    form = ReasonForm()
    if form.reason.data and not form.validate():
        raise Refusal.worded(form.first_problem)
    return form.reason.data or ""


def done(sentence: str, endpoint: str, /, **values: Any) -> ResponseReturnValue:
    """Go to another page, which says what was done. Call it once the transaction has ended."""
    flash(sentence)
    return redirect(url_for(endpoint, **values), 303)


def form_page(template: str, form: Form | None, /, **context: object) -> ResponseReturnValue:
    """Show the page, with status 422 if its form was refused."""
    return render_template(template, form=form, **context), 422 if form and form.errors else 200


def run_and_flash(action: Callable[[Transaction], str]) -> None:
    """For a button with no form to show a refusal in. Flashes that, or what `action` returns."""
    try:
        with current_installation().writing() as tx:
            said = action(tx)
        flash(said)
    except Refusal as refusal:
        flash(str(refusal), "error")
