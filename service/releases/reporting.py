"""The public form."""

import ipaddress
import secrets
from dataclasses import asdict, replace

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.journal.repeats import Once
from service.releases.correspondents import private_path
from service.releases.forms import ReportFields
from service.releases.intake import Report, report_release
from service.web import current_site
from service.web.access import Caller, allow
from service.web.errors import STORAGE_ERRORS, log_fault

blueprint = Blueprint("reporting", __name__)


@blueprint.get("/")
@allow(Caller.PUBLIC)
def home() -> ResponseReturnValue:
    return redirect(url_for(".report"))


@blueprint.route("/report", methods=["GET", "POST"])
@allow(Caller.PUBLIC)
def report() -> ResponseReturnValue:
    form = ReportFields()
    status = 200
    if form.validate_on_submit():
        try:
            with current_site().writing() as tx:
                typed = form.report()
                sent = replace(typed, sender=_network(request.remote_addr or "unknown"))
                release = report_release(tx, sent, "the reporter", once_for(form, typed))
                path = private_path(tx, release)
            return redirect(request.script_root + path, 303)
        except STORAGE_ERRORS:
            log_fault()
            status = 503
    elif form.errors:
        status = 422
    form.nonce.data = form.nonce.data or secrets.token_urlsafe(16)
    return render_template("pages/report.html", form=form, not_saved=status == 503), status


def once_for(form: ReportFields, typed: Report) -> Once:
    """The words are part of the key: someone who goes back and types another spill reports it."""
    today = current_site().clock.now().date()
    return Once.of("form", form.nonce.data or (request.remote_addr, today), asdict(typed))


def _network(address: str) -> str:
    """One IPv6 subscriber has a whole /64 to send from."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.ip_network((parsed, 64), strict=False))
