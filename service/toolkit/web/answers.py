"""The two ways in which a view answers a form."""

from typing import Any

from flask import flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from service.toolkit.web.forms import Form


def done(sentence: str, endpoint: str, /, **values: Any) -> ResponseReturnValue:
    """Go to another page, which says what was done. Call it once the transaction has ended."""
    flash(sentence)
    return redirect(url_for(endpoint, **values), 303)


def form_page(template: str, form: Form | None, /, **context: object) -> ResponseReturnValue:
    """Show the page, with status 422 if its form was refused."""
    return render_template(template, form=form, **context), 422 if form and form.errors else 200
