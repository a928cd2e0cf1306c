"""The sandbox page and its buttons. Only the demo's own app registers these routes."""

import re
from typing import cast

import sqlalchemy as sa
from flask import (
    Blueprint,
    abort,
    current_app,
    redirect,
    render_template,
    request,
    session,
    url_for,
)
from flask.typing import ResponseReturnValue
from flask_login import current_user, login_user

from service.app.demo import phones
from service.app.demo.calling import SandboxCall
from service.app.demo.invented import INVENTED
from service.app.demo.sandbox import Enclosure, SandboxMessage, latest_id
from service.app.demo.scenes import JUMPS, SCENES
from service.app.demo.visitor_moves import VisitorMoves
from service.core.db import LARGEST_ID
from service.core.glossary import say
from service.core.providers.sending import Channel
from service.releases.delivery_status import delivery_statuses
from service.releases.lookup import live_obligation
from service.releases.models import Release
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, Role, allow
from service.toolkit.web.files import file_response
from service.toolkit.web.forms import EmailInput, Form, LineInput, ParagraphsInput, PhoneInput
from service.town.accounts.models import User
from workflows.common.text import clean
from workflows.releases.duties import CONFIRMATION

blueprint = Blueprint("demo", __name__, url_prefix="/demo")

STAGE = "spillwire.demo"
_SENDER = "demo_sender"
_ID = f"int(max={LARGEST_ID})"


class TextForm(Form):
    phone = PhoneInput(missing=say("demo.enter_number"))
    body = ParagraphsInput(missing=say("demo.enter_text"))


class EmailForm(Form):
    sender = EmailInput(missing=say("demo.enter_address"))
    subject = LineInput()
    message = ParagraphsInput(missing=say("demo.enter_email"))


class PhoneCallForm(Form):
    phone = PhoneInput(id="caller")
    words = LineInput()


_CALL_MOVES = {
    "silence": SandboxCall.wait,
    "take": SandboxCall.be_taken,
    "hang_up": SandboxCall.hang_up,
}


@blueprint.get("")
@allow(Caller.PUBLIC)
def sandbox(posted: Form | None = None) -> ResponseReturnValue:
    story = _stage().story
    with current_installation().reading() as tx:
        release = tx.session.get(Release, story.release_id) if story.release_id else None
        return render_template(
            "pages/demo/sandbox.html",
            now=tx.now,
            story=story,
            has_year=_stage().has_year,
            release=release,
            standings=delivery_statuses(tx, release) if release else [],
            confirmation=release and live_obligation(tx, release, CONFIRMATION),
            people=phones.people(tx, story),
            latest_id=latest_id(tx),
            posted=posted,
            form=posted if isinstance(posted, TextForm) else TextForm(None),
            email_form=posted if isinstance(posted, EmailForm) else EmailForm(None),
            call=_stage().call,
            call_form=posted if isinstance(posted, PhoneCallForm) else PhoneCallForm(None),
            sender=session.get(_SENDER, "+19785550142"),
        ), 422 if posted else 200


@blueprint.get("/latest")
@allow(Caller.PUBLIC)
def latest() -> ResponseReturnValue:
    """Lets an open page learn that it is out of date."""
    with current_installation().reading() as tx:
        return {"id": latest_id(tx), "clock": current_app.jinja_env.filters["moment"](tx.now)}


@blueprint.post(f"/scenes/<any({', '.join(SCENES)}):scene>")
@allow(Caller.PUBLIC)
def play(scene: str) -> ResponseReturnValue:
    _stage().play(scene)
    return _back("story")


@blueprint.post(f"/clock/<any({', '.join(JUMPS)}):length>")
@allow(Caller.PUBLIC)
def jump(length: str) -> ResponseReturnValue:
    _stage().jump(length)
    return _back("story")


@blueprint.post("/year")
@allow(Caller.PUBLIC)
def live_a_year() -> ResponseReturnValue:
    _stage().live_a_year()
    return _back("story")


@blueprint.post("/texts")
@allow(Caller.PUBLIC)
def text() -> ResponseReturnValue:
    form = TextForm()
    if not form.validate():
        return sandbox(form)
    phone = form.data["phone"]
    if "is_quick_reply" not in request.form:
        session[_SENDER] = phone
    _stage().text(phone, form.data["body"])
    return _back(_anchor(phone))


@blueprint.post("/emails")
@allow(Caller.PUBLIC)
def email() -> ResponseReturnValue:
    form = EmailForm()
    if not form.validate():
        return sandbox(form)
    _stage().email(form.data["sender"], form.data["subject"], form.data["message"])
    return _back("story")


@blueprint.post(f"/emails/<{_ID}:item_id>")
@allow(Caller.PUBLIC)
def reply_to_email(item_id: int) -> ResponseReturnValue:
    _address_or_404(item_id, Channel.EMAIL)
    _stage().reply_to_email(item_id, clean(request.form.get("words", "")))
    return _back("story")


@blueprint.post("/call")
@allow(Caller.PUBLIC)
def call() -> ResponseReturnValue:
    """With no number it is withheld."""
    form, move = PhoneCallForm(), request.form.get("move", "call")
    if not form.validate():
        return sandbox(form)
    if move == "call":
        _stage().place_call(form.data["phone"])
        if form.data["phone"]:
            session[_SENDER] = form.data["phone"]
    elif move in _CALL_MOVES:
        _stage().go_on_with_call(_CALL_MOVES[move])
    elif words := form.data["words"]:
        _stage().go_on_with_call(lambda call: call.answer(words))
    return _back("call")


@blueprint.post(f"/calls/<{_ID}:item_id>")
@allow(Caller.PUBLIC)
def press_one(item_id: int) -> ResponseReturnValue:
    phone = _address_or_404(item_id, Channel.VOICE)
    _stage().press_one(item_id)
    return _back(_anchor(phone))


def _address_or_404(item_id: int, channel: Channel) -> str:
    with current_installation().reading() as tx:
        address = sa.select(SandboxMessage.address).filter_by(id=item_id, channel=channel)
        return tx.session.scalar(address) or abort(404)


@blueprint.get(f"/files/<{_ID}:file_id>")
@allow(Caller.PUBLIC)
def file(file_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        found = tx.session.get(Enclosure, file_id) or abort(404)
        return file_response(found.content, found.filename, found.content_type)


@blueprint.post("/sign-in")
@allow(Caller.PUBLIC)
def sign_in() -> ResponseReturnValue:
    role = request.form.get("role", type=Role)
    if role or not current_user.is_authenticated:
        email = INVENTED.staff.get(role or Role.DPW)
        with current_installation().reading() as tx:
            login_user(tx.session.scalar(sa.select(User).filter_by(email=email)) or abort(404))
    if (page := request.form.get("page")) in ("screen.index", "rotations.index"):
        return redirect(url_for(page), 303)
    if reference := request.form.get("reference"):
        return redirect(url_for("release.show", reference=reference), 303)
    return redirect(url_for("permits.index" if role is Role.CONSERVATION else "desk.board"), 303)


@blueprint.app_template_filter("with_links")
def _with_links(words: str) -> list[tuple[str, str]]:
    """Runs of text, each with the path that it links to, if any.

    Only the service's own links are live: a reporter may type any address at all.
    """
    public_url = current_installation().settings.public_url
    runs = re.split(rf"({re.escape(public_url)}(?:/[\w-]+)+)", words)
    return [(run, run.removeprefix(public_url) if n % 2 else "") for n, run in enumerate(runs)]


@blueprint.app_template_filter("phone_anchor")
def _anchor(phone: str) -> str:
    return "phone-" + "".join(filter(str.isdigit, phone))


def _back(anchor: str) -> ResponseReturnValue:
    return redirect(url_for(".sandbox", _anchor=anchor), 303)


def _stage() -> VisitorMoves:
    return cast(VisitorMoves, current_app.extensions[STAGE])
