"""Uploading a table, previewing its import and carrying it out."""

import wtforms
from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.turns import in_the_background
from service.desk.imports import pending_files
from service.desk.imports.importers import IMPORTERS, read
from service.desk.imports.models import Upload
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, actor, allow
from service.toolkit.web.files import takes_uploads
from service.toolkit.web.forms import Choice, Form, done, members

blueprint = Blueprint("uploads", __name__, url_prefix="/staff/imports")


class UploadForm(Form):
    kind = Choice(members(*IMPORTERS))
    file = wtforms.FileField()
    replace = Choice({"no": False, "yes": True})


@blueprint.get("")
@allow(*DESK)
def index() -> ResponseReturnValue:
    form = UploadForm(None, kind=request.args.get("kind", "contacts"), replace=False)
    return render_template("pages/imports/index.html", form=form, causes=[])


@blueprint.post("")
@allow(*DESK)
@takes_uploads
def upload() -> ResponseReturnValue:
    installation, form, file = current_installation(), UploadForm(), request.files.get("file")
    form.validate()
    kind, replace = form.kind.data, bool(form.replace.data)
    try:
        if not kind or not file:
            raise Refusal("imports.no_file" if kind else "imports.no_kind")
        # One byte over the limit is enough for the reader to refuse.
        content = file.read(limits.IMPORT_BYTES + 1)
        read(kind, content, replace=replace)(installation)
    except Refusal as refusal:
        causes = str(refusal).splitlines()
        return render_template("pages/imports/index.html", form=form, causes=causes), 422
    with installation.writing() as tx:
        held = pending_files.hold(tx, kind, file.filename or "", content, actor(), replace=replace)
    return redirect(url_for(".preview", token=held.token), 303)


@blueprint.get("/samples/<name>.csv")
@allow(*DESK)
def sample(name: str) -> ResponseReturnValue:
    if name not in IMPORTERS:
        abort(404)
    rows = current_installation().renderer.render(f"pages/imports/{name}.csv")
    response = Response(f"{rows}\n".encode("utf-8-sig"), mimetype="text/csv")
    response.headers.set("Content-Disposition", "attachment", filename=f"{name}-sample.csv")
    return response


@blueprint.route("/<token>", methods=["GET", "POST"])
@allow(*DESK)
def preview(token: str) -> ResponseReturnValue:
    installation, refused = current_installation(), ""
    if (upload := _upload_or_404(token)).outcome:
        return _done(upload)
    make_plan = read(upload.kind, upload.content, replace=upload.replace)
    if request.method == "POST":
        try:
            pending_files.confirm(installation, upload, make_plan, request.form.get("seen", ""))
        except Refusal as refusal:
            refused = str(refusal)
        # By this press, or by one that came with it.
        if (upload := _upload_or_404(token)).outcome:
            return _done(upload)
    context = {"upload": upload, "plan": make_plan(installation), "refused": refused}
    with in_the_background():
        return render_template("pages/imports/preview.html", **context), 422 if refused else 200


def _upload_or_404(token: str) -> Upload:
    with current_installation().reading() as tx:
        upload = pending_files.held(tx, token, actor())
    if not upload:
        form, causes = UploadForm(None, replace=False), [say("imports.gone")]
        abort(Response(render_template("pages/imports/index.html", form=form, causes=causes), 404))
    return upload


def _done(upload: Upload) -> ResponseReturnValue:
    return done(say("imports.done", upload=upload), ".index", kind=upload.kind)
