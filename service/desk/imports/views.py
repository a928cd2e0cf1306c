"""Uploading a table, previewing its import and carrying it out."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service import limits
from service.core.errors import Refusal
from service.core.glossary import phrases, say
from service.core.turns import in_the_background
from service.desk.exports.downloads import download
from service.desk.imports import choices, lists, own_lists, pending_files
from service.desk.imports.importers import IMPORTERS, layout_of, planner
from service.desk.imports.models import Upload
from service.places.addresses.points import usual_systems
from service.toolkit.spreadsheets.import_plans import Planner
from service.toolkit.spreadsheets.layouts import Choices, Layout
from service.toolkit.spreadsheets.reading import Options, table_of
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, actor, allow
from service.toolkit.web.files import takes_uploads
from service.toolkit.web.forms import done
from workflows.common.text import one_line

blueprint = Blueprint("uploads", __name__, url_prefix="/staff/imports")

_OWN_LIST = f"<any({', '.join(own_lists.REMOVALS)}):kind>"


@blueprint.get("")
@allow(*DESK)
def index() -> ResponseReturnValue:
    kind = request.args.get("kind", "")
    if kind in lists.MAPS:
        return redirect(url_for("maps.index", kind=lists.MAPS[kind]))
    return lists.page(kind)


@blueprint.post("")
@allow(*DESK)
@takes_uploads
def upload() -> ResponseReturnValue:
    kind, file = request.form.get("kind", ""), request.files.get("file")
    try:
        if kind not in IMPORTERS or not file:
            raise Refusal("imports.no_file" if kind in IMPORTERS else "imports.no_kind")
        # One byte over the limit is enough for the reader to refuse.
        content = file.read(limits.IMPORT_BYTES + 1)
        _lay_out(kind, content, Choices())
    except Refusal as refusal:
        return lists.page(kind, str(refusal).splitlines()), 422
    replace = IMPORTERS[kind].replaces and request.form.get("replace") == "yes"
    with current_installation().writing() as tx:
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


@blueprint.get(f"/loaded/{_OWN_LIST}.csv")
@allow(*DESK)
def loaded(kind: str) -> ResponseReturnValue:
    with (installation := current_installation()).reading() as tx:
        listing = own_lists.listing(tx, kind)
    return download(installation, listing, "csv", kind)


@blueprint.post(f"/loaded/{_OWN_LIST}/remove")
@allow(*DESK)
def remove(kind: str) -> ResponseReturnValue:
    try:
        plan = own_lists.remove(current_installation(), kind, request.form.get("seen", ""), actor())
        flash(say("imports.removed", kind=kind, count=plan.counts["removed"]))
    except Refusal as refusal:
        flash(str(refusal), "error")
    return redirect(url_for(".index", kind=kind), 303)


@blueprint.route("/<token>", methods=["GET", "POST"])
@allow(*DESK)
def preview(token: str) -> ResponseReturnValue:
    installation, refused = current_installation(), ""
    upload = _upload_or_404(token)
    if answer := _if_begun(upload, waits=request.method == "POST"):
        return answer
    # The page's form posts its choices as they stand. A script may leave them in the address.
    said = request.form if "shown_row" in request.form else request.args
    if "choose" in request.form:
        query: dict[str, Any] = choices.without_the_rest(said, IMPORTERS[upload.kind].settings)
        return redirect(url_for(".preview", token=token, **query), 303)
    chosen, options = choices.table_choices(said), _options(upload, said)
    layout = _lay_out(upload.kind, upload.content, chosen)
    context: dict[str, Any] = {"plan": None, "causes": []}
    try:
        if layout.is_settled:
            with in_the_background():
                make_plan = planner(upload.kind, table_of(layout), options)
            if request.method == "POST":
                refused = _confirm(upload, make_plan)
                # By this press, or by one that came with it.
                if answer := _if_begun(_upload_or_404(token)):
                    return answer
            context["plan"] = make_plan(installation)
    except Refusal as refusal:
        context["causes"] = str(refusal).splitlines()
    page = render_template(
        "pages/imports/preview.html",
        upload=upload,
        importer=IMPORTERS[upload.kind],
        layout=layout,
        chosen=chosen,
        options=options,
        heading_rows=choices.heading_rows(layout),
        refused=refused,
        address_map=own_lists.address_map,
        usual_systems=usual_systems,
        **context,
    )
    return page, 422 if request.method == "POST" else 200


@blueprint.app_template_global()
def import_field(kind: str, name: str) -> str:
    """What a page calls one of an import's fields."""
    key = name.lower().replace(" ", "_")
    tables = (
        each for each in (f"import_fields_{kind}", "import_fields") if (each, key) in phrases()
    )
    return next((say(f"{table}.{key}") for table in tables), name.replace("_", " ").capitalize())


def _lay_out(kind: str, content: bytes, chosen: Choices) -> Layout:
    with in_the_background():
        return layout_of(kind, current_installation().town, content, chosen)


def _options(upload: Upload, said: Mapping[str, str]) -> Options:
    typed = {name: said.get(name, "") for name in IMPORTERS[upload.kind].settings}
    given = {name: text for name, each in typed.items() if (text := one_line(each))}
    return Options(upload.replace, upload.filename, upload.actor, given)


def _confirm(upload: Upload, make_plan: Planner) -> str:
    """Why it was refused, if it was."""
    try:
        pending_files.confirm(
            current_installation(), upload, make_plan, request.form.get("seen", "")
        )
    except Refusal as refusal:
        return str(refusal)
    return ""


def _upload_or_404(token: str) -> Upload:
    with current_installation().reading() as tx:
        upload = pending_files.held(tx, token, actor())
    if not upload or upload.kind not in IMPORTERS:
        abort(Response(lists.page(None, [say("imports.gone")]), 404))
    return upload


def _if_begun(upload: Upload, *, waits: bool = False) -> ResponseReturnValue | None:
    if upload.outcome:
        return done(say("imports.done", upload=upload), ".index", kind=upload.kind)
    if pending_files.is_under_way(upload) and not waits:
        return render_template("pages/imports/under_way.html", upload=upload), 202
    return None
