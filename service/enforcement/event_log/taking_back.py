"""A small form beside an entry, which takes it back and asks only why."""

from collections.abc import Callable

from flask import flash

from service.core.glossary import say
from service.core.installation import Transaction
from service.toolkit.web.forms import Form, LineInput


class _ReasonForm(Form):
    why = LineInput(say("event_log.why"))


def take_back(action: Callable[[Transaction, str], None], done: str) -> None:
    """`action` is given the reason. The next page says how it went."""
    form = _ReasonForm()
    if form.saves(lambda tx: action(tx, form.data["why"])):
        flash(done)
    else:
        flash(" ".join((*form.form_errors, *form.why.errors)), "error")
