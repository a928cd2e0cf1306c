"""Errors, as a page for people and as JSON for programs."""

import logging
import re
from typing import Any

import sqlalchemy as sa
from flask import Flask, g, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from flask_login import AnonymousUserMixin
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.http import HTTP_STATUS_CODES

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.languages import ENGLISH, current
from service.toolkit.web.large_requests import why_too_large
from service.toolkit.web.schemas import API_PREFIX

log = logging.getLogger(__name__)

#: A full disk, a lost connection or a lock that was never released.
STORAGE_ERRORS = (sa.exc.DBAPIError, sa.exc.PendingRollbackError, sa.exc.TimeoutError)
_REFERENCE = re.compile(r"[A-Za-z]{1,3}-[0-9]{4}-[0-9]{1,8}")


def install(app: Flask) -> None:
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(Refusal, _refusal)
    app.register_error_handler(RecursionError, _too_deep)
    app.register_error_handler(Exception, _fault)


def log_fault() -> None:
    # The rule and not the path, which may be a private link.
    reference = (request.view_args or {}).get("reference", "")
    about = f" for {reference}" if _REFERENCE.fullmatch(reference) else ""
    log.exception("%s %s failed%s.", request.method, request.url_rule, about)


def _http_error(error: HTTPException) -> ResponseReturnValue:
    message = why_too_large() if isinstance(error, RequestEntityTooLarge) else error.description
    if current().code != ENGLISH and message == type(error).description:
        message = say("languages.bad_request")  # Werkzeug's own sentences are only in English.
    # Where webargs leaves the fields that it found wrong.
    errors = getattr(error, "data", {}).get("messages")
    headers = {name: value for name, value in error.get_headers() if name != "Content-Type"}
    body, code = _answer(error.code or 500, say("web.fields_wrong") if errors else message, errors)
    return body, code, headers


def _refusal(refusal: Refusal) -> ResponseReturnValue:
    errors = {"json": {refusal.field: [str(refusal)]}} if refusal.field else None
    return _answer(422, str(refusal), errors)


def _too_deep(_error: RecursionError) -> ResponseReturnValue:
    return _answer(400, say("web.too_deep"))


def _fault(error: Exception) -> ResponseReturnValue:
    log_fault()
    # Flask-Login loads the user for every template, which would fail again without a database.
    g.setdefault("_login_user", AnonymousUserMixin())
    code = 503 if isinstance(error, STORAGE_ERRORS) else 500
    return _answer(code, render_template("messages/not_saved/sms.txt").strip())


def _answer(code: int, message: str | None, errors: Any = None) -> tuple[Any, int]:
    if request.path.startswith(API_PREFIX):
        status = HTTP_STATUS_CODES[code]
        return jsonify(code=code, status=status, message=message or "", errors=errors or {}), code
    return render_template("pages/error.html", code=code, message=message or ""), code
