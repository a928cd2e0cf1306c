"""The administrator's page for backups."""

from pathlib import Path

import wtforms
from flask import Blueprint, request, send_file
from flask.typing import ResponseReturnValue

from service.app.health.backups import REHEARSED, WITHDRAWN, backup_state, last_rehearsal
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import town_record
from service.toolkit.web import current_installation
from service.toolkit.web.access import Role, actor, allow
from service.toolkit.web.files import takes_uploads
from service.toolkit.web.forms import Form, LineInput, done, form_page, reason_if_given
from service.town.accounts.forms import PasswordForm
from service.town.accounts.own_account import check_present_password

blueprint = Blueprint("backups", __name__, url_prefix="/staff/backups")


class RehearsalForm(Form):
    file = wtforms.FileField()


class ElsewhereForm(Form):
    note = LineInput(say("backups.ask_where_restored"))


@blueprint.get("")
@allow(Role.ADMIN)
def show(posted: Form | None = None) -> ResponseReturnValue:
    blank = PasswordForm(None), RehearsalForm(None), ElsewhereForm(None)
    with current_installation().reading() as tx:
        return form_page(
            "pages/backups.html",
            posted,
            forms={type(each).__name__: each for each in (*blank, posted)},
            state=backup_state(tx),
            rehearsal=last_rehearsal(tx),
        )


@blueprint.post("/download")
@allow(Role.ADMIN)
def download() -> ResponseReturnValue:
    from service.app.backups.rehearsal import backup_to_download

    installation = current_installation()
    if (form := PasswordForm()).validate():
        with form.refusals():
            check_present_password(form.data["password"])
            file = backup_to_download(installation, actor())
            day = installation.clock.now().astimezone(installation.town.zone).date()
            name = f"spillwire-{day}.{'age' if installation.settings.backup_recipients else 'zip'}"
            return send_file(file, "application/octet-stream", True, name)
    return show(form)


@blueprint.post("/rehearse")
@allow(Role.ADMIN)
@takes_uploads
def rehearse() -> ResponseReturnValue:
    from service.app.backups import rehearsal

    installation, upload = current_installation(), request.files.get("file")
    (form := RehearsalForm()).validate()
    with installation.reading() as tx:
        nightly = backup_state(tx).file
    with form.refusals():
        if not (upload or nightly):
            raise Refusal("backups.choose_one", field="file")
        rehearsal.rehearse(installation, upload.stream if upload else Path(nightly), actor())
        return done(say("backups.rehearsed"), ".show")
    return show(form)


@blueprint.post("/elsewhere")
@allow(Role.ADMIN)
def elsewhere() -> ResponseReturnValue:
    def save(tx: Transaction) -> None:
        entries.append(tx, town_record(tx).id, REHEARSED, actor(), elsewhere=form.data["note"])

    form = ElsewhereForm()
    return done(say("backups.noted"), ".show") if form.saves(save) else show(form)


@blueprint.post("/withdraw")
@allow(Role.ADMIN)
def withdraw() -> ResponseReturnValue:
    with current_installation().writing() as tx:
        last = last_rehearsal(tx)
        if last and str(last.position) == request.form.get("position"):
            details = {"withdraws": last.position, "reason": reason_if_given()}
            entries.append(tx, town_record(tx).id, WITHDRAWN, actor(), **details)
    return done(say("backups.withdrawn"), ".show")
