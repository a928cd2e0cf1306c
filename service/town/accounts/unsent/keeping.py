"""Keeping what was typed. Nothing that is kept is ever acted on: its author must send it."""

import hashlib
import json
from datetime import timedelta
from urllib.parse import quote

import sqlalchemy as sa
from flask import Response, after_this_request, current_app, g, request
from flask_login import current_user
from itsdangerous import BadData, URLSafeSerializer

from service import limits
from service.core.installation import Transaction
from service.core.journal.tokens import without_tokens
from service.toolkit.web import current_installation
from service.town.accounts.actions import find_user
from service.town.accounts.models import UnsentForm
from workflows.common.text import one_line

#: In a form that is being sent again, the token of what was kept.
RESENT = "unsent_form"
#: What a form posts that is no part of what it says.
PLUMBING = ("csrf_token", "typed_by", RESENT)
_KEPT_FOR = timedelta(hours=limits.UNSENT_FORM_HOURS)


def author_mark() -> str:
    """Says whose page a form was on, and which. Another site cannot make one."""
    return _signer().dumps([current_user.email, _here()]) if "role" in g else ""


def keep() -> UnsentForm | None:
    """None for a post that came from no page of ours, that is empty, or that holds a password."""
    if request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        return None
    try:
        email, page = _signer().loads(request.form.get("typed_by", ""))
    except BadData:
        return None
    posted = request.form.items(multi=True)
    fields = [[name, without_tokens(text)] for name, text in posted if name not in PLUMBING]
    files = [
        [name, one_line(file.filename or "")[: limits.SHORT_TEXT_CHARACTERS]]
        for name, file in request.files.items(multi=True)
    ]
    # A second factor's code comes only with a password, and nothing else does.
    if not (fields or files) or any("password" in name for name, _ in fields):
        return None
    action = _here()
    if len(whole := json.dumps([email, action, fields, files])) > 6 * limits.BODY_BYTES:
        return None
    with current_installation().writing() as tx:
        if not (user := find_user(tx, email)) or not user.active:
            return None
        # A second press, or Back and a press, finds the same one.
        token = hashlib.sha256(whole.encode()).hexdigest()[:20]
        earlier = find(tx, user.id, request.form.get(RESENT, ""))
        page = earlier.page if earlier else page
        _make_room(tx, user.id, replaced=[token, *([earlier.token] if earlier else [])])
        form = UnsentForm(
            token=token,
            user_id=user.id,
            at=tx.now,
            page=page,
            action=action,
            fields=fields,
            files=files,
        )
        tx.session.add(form)
    return form


def find(tx: Transaction, user_id: int, token: str) -> UnsentForm | None:
    return next((each for each in kept_for(tx, user_id) if each.token == token), None)


def kept_for(tx: Transaction, user_id: int) -> list[UnsentForm]:
    """The newest first."""
    theirs = sa.select(UnsentForm).filter_by(user_id=user_id).order_by(UnsentForm.at.desc())
    return list(tx.session.scalars(theirs.where(UnsentForm.at > tx.now - _KEPT_FOR)))


def forget_old(tx: Transaction) -> None:
    tx.session.execute(sa.delete(UnsentForm).where(UnsentForm.at <= tx.now - _KEPT_FOR))


def settle_when_answered(user_id: int) -> None:
    """If this request sends a kept form, that is forgotten once it has been taken."""
    if not (token := request.form.get(RESENT)):
        return

    @after_this_request
    def settle(response: Response) -> Response:
        if response.status_code < 500:
            with current_installation().writing() as tx:
                if (form := find(tx, user_id, token)) and response.status_code < 400:
                    tx.session.delete(form)
                elif form:
                    form.was_refused = True
        return response


def _here() -> str:
    """Below the application's root."""
    query = quote(request.query_string, "%&=+")
    return quote(request.path) + (f"?{query}" if query else "")


def _make_room(tx: Transaction, user_id: int, replaced: list[str]) -> None:
    forget_old(tx)
    others = [each.token for each in kept_for(tx, user_id) if each.token not in replaced]
    gone = [*replaced, *others[limits.UNSENT_FORMS_PER_PERSON - 1 :]]
    tx.session.execute(sa.delete(UnsentForm).where(UnsentForm.token.in_(gone)))


def _signer() -> URLSafeSerializer:
    """Not with the cookie key: changing that is one of the ways in which a sign-in ends."""
    return URLSafeSerializer(current_app.config["SECURITY_PASSWORD_SALT"], salt="typed by")
