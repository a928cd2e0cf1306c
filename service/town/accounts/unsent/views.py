"""The page that shows its author a kept form, to send or to discard."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from flask import Blueprint, current_app, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from service.core.glossary import say
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, allow
from service.town.accounts.models import UnsentForm
from service.town.accounts.unsent import keeping
from service.town.accounts.unsent.wording import Control, PageForm, Words, forms_on, path_of

blueprint = Blueprint("unsent", __name__, url_prefix="/staff/me/unsent")
blueprint.add_app_template_global(keeping.author_mark)

#: Hidden fields that many forms have. They matter when the form is no longer on its page.
_HIDDEN = ("nonce", "shown", "seen")
_PAGES_TRIED = 4


@dataclass(frozen=True)
class Answer:
    name: str
    value: str
    #: As in `<input type>`, or "textarea", "button", or "choice" for what was chosen.
    type: str
    label: str
    #: What the page calls a chosen value.
    words: str = ""


@blueprint.get("/<token>")
@allow(*STAFF)
def show(token: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        forms = keeping.kept_for(tx, current_user.id)
    if not (kept := next((each for each in forms if each.token == token), None)):
        flash(say("sessions.none_kept"), "error")
        return redirect(url_for("desk.board"), 303)
    page, form = _where_it_was(kept)
    controls = form.controls if form else {}
    answers = [_answer(name, value, controls.get(name)) for name, value in kept.fields]
    pressed = [each.words for each in answers if each.type == "button"]
    return render_template(
        "pages/sign_in/unsent.html",
        kept=kept,
        page=page,
        form=form,
        answers=answers,
        files=[_answer(name, filename, controls.get(name)) for name, filename in kept.files],
        button=pressed[0] if pressed else form and form.buttons.get(_action(kept)),
        others=[each for each in forms if each is not kept and not each.was_refused],
    )


@blueprint.post("/<token>/discard")
@allow(*STAFF)
def discard(token: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        if kept := keeping.find(tx, current_user.id, token):
            tx.session.delete(kept)
    if (page := request.form.get("page", "")).startswith("/staff") and page.isprintable():
        return redirect(request.script_root + page, 303)
    flash(say("sessions.discarded"))
    return redirect(url_for("desk.board"), 303)


def _answer(name: str, value: str, control: Control | None) -> Answer:
    plain = name.replace("_", " ").replace("-", " ").capitalize()
    control = control or Control("hidden" if name in _HIDDEN else "textarea", Words())
    if control.options:
        type = "button" if control.type == "button" else "choice"
        words = str(control.options.get(value, value))
        return Answer(name, value, type, str(control.label) or ("" if words else plain), words)
    return Answer(name, value, control.type, str(control.label) or plain)


def _action(kept: UnsentForm) -> str:
    return path_of(request.script_root + kept.action)


def _where_it_was(kept: UnsentForm) -> tuple[str, PageForm | None]:
    """The page, and the form as it is there now, if it still is."""
    action, posted = _action(kept), {pair[0]: pair[1] for pair in kept.fields}

    def likeness(form: PageForm) -> tuple[int, int]:
        same = [form.controls[name].value == posted[name] for name in posted.keys() & form.controls]
        return len(same), sum(same)

    opened = ""
    for page in islice(dict.fromkeys(_pages_near(kept)), _PAGES_TRIED):
        if html := _fetched(page):
            forms = forms_on(html, request.script_root + page)
            if found := [each for each in forms if action in (each.action, *each.buttons)]:
                return page, max(found, key=likeness)
            opened = opened or page
    return opened, None


def _pages_near(kept: UnsentForm) -> Iterator[str]:
    """A form that came back with a mistake was at its own address, which may be no page."""
    pages, path = [kept.page, kept.action], kept.action.partition("?")[0]
    while path := path.rpartition("/")[0]:
        pages.append(path)
    return (each for each in pages if each and not each.startswith(str(blueprint.url_prefix)))


def _fetched(page: str) -> str:
    """As this person would get it by a link. Like any GET, it changes nothing."""
    headers = {"Cookie": request.headers.get("Cookie", "")}
    # An application context of its own, or the two requests would share `g`.
    with (
        current_app.app_context(),
        current_app.test_request_context(page, base_url=request.url_root, headers=headers),
        current_app.full_dispatch_request() as response,
    ):
        return (
            response.get_data(as_text=True)
            if (response.status_code, response.mimetype) == (200, "text/html")
            else ""
        )
