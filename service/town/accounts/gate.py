"""Holding each request to what its route declared."""

from functools import partial

from flask import Flask, abort, current_app, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user
from flask_security import Security, SQLAlchemySessionUserDatastore
from flask_wtf import CSRFProtect
from flask_wtf.csrf import CSRFError
from sqlalchemy.orm import scoped_session, sessionmaker
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from service import limits
from service.core.glossary import say
from service.core.installation import Installation
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow, callers_of
from service.toolkit.web.schemas import API_PREFIX
from service.town.accounts.actions import PASSWORD_KEY, TOTP_KEY, find_token, stored_key
from service.town.accounts.models import User
from service.town.accounts.unsent import keeping
from service.town.accounts.unsent import views as unsent

#: Routes that libraries add.
_PUBLIC_LIBRARY_ROUTES = ("static", "bootstrap.static", "api-docs.openapi_json")
csrf = CSRFProtect()


def install(app: Flask, installation: Installation) -> None:
    """Call this once every route is registered."""
    app.config.update(
        WTF_CSRF_CHECK_DEFAULT=False,
        WTF_CSRF_TIME_LIMIT=None,
        # It compares the referrer with the Host header, which a proxy may have rewritten.
        WTF_CSRF_SSL_STRICT=False,
        SECURITY_PASSWORD_SALT=stored_key(installation, PASSWORD_KEY),
        SECURITY_JOIN_USER_ROLES=False,
    )
    csrf.init_app(app)
    # Flask-Security only reads one row at a time, so it needs no transaction and no lock.
    engine = installation.database.engine
    if not installation.database.is_sqlite:
        engine = engine.execution_options(isolation_level="AUTOCOMMIT")
    sessions = scoped_session(sessionmaker(engine))
    app.teardown_appcontext(lambda _error: sessions.remove())
    users = SQLAlchemySessionUserDatastore(sessions, User, None)  # type: ignore[arg-type]
    # Its own views write outside our transactions, where nothing is counted or journalled.
    Security(app, users, register_blueprint=False)
    # Made now, since its first use is inside a transaction.
    stored_key(installation, TOTP_KEY)

    for endpoint in _PUBLIC_LIBRARY_ROUTES:
        # Wrapped, since a bound method can hold no attribute.
        app.view_functions[endpoint] = allow(Caller.PUBLIC)(partial(app.view_functions[endpoint]))
    app.register_blueprint(unsent.blueprint)
    app.before_request(_check)


def _check() -> ResponseReturnValue | None:
    if request.endpoint is None:
        return None  # No such route: Flask answers 404 or 405.
    view = current_app.view_functions[request.endpoint]
    if getattr(view, "takes_uploads", False):
        request.max_content_length = limits.UPLOAD_BYTES
    callers = callers_of(view)
    if callers & set(Caller):
        return None
    if request.method == "POST" and not request.path.startswith(API_PREFIX):
        # Flask-Security would not wait for a database that is restarting, and typed words be lost.
        current_installation().read(lambda _tx: None)
    if request.path.startswith(API_PREFIX):
        _check_token()
    elif not current_user.is_authenticated:
        return _to_sign_in()
    else:
        g.actor, g.role = current_user.email, current_user.role
        try:
            csrf.protect()
        except CSRFError:
            return _from_an_earlier_session()
        keeping.settle_when_answered(current_user.id)
    if g.role not in callers:
        abort(403, say("accounts.role_may_not", role=g.role))
    return None


def _to_sign_in() -> ResponseReturnValue:
    has_page = request.url_rule and "GET" in (request.url_rule.methods or ())
    wanted = request.script_root + request.path if has_page else None
    if request.method == "POST":
        kept = keeping.keep()
        flash(current_installation().renderer.phrase("sessions", "not_saved", kept=kept), "error")
        wanted = url_for("unsent.show", token=kept.token) if kept else wanted
    return redirect(url_for("security.login", next=wanted))


def _from_an_earlier_session() -> ResponseReturnValue:
    """Or from another site, in which case nothing is kept."""
    if not (kept := keeping.keep()):
        abort(400, say("sessions.out_of_date"))
    if kept.user_id != current_user.id:
        abort(400, say("sessions.another_account"))
    return redirect(url_for("unsent.show", token=kept.token), 303)


def _check_token() -> None:
    scheme, _, presented = request.headers.get("Authorization", "").partition(" ")
    is_bearer, installation = scheme.lower() == "bearer", current_installation()
    token = installation.read(lambda tx: find_token(tx, presented.strip())) if is_bearer else None
    if not token:
        raise Unauthorized(say("accounts.send_token"), www_authenticate=WWWAuthenticate("bearer"))
    g.actor, g.role, g.token_id = f"API token {token.name}", token.role, token.id
