"""Uploading parcels and layers, previewing them on a map, and removing them."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from flask import Blueprint, abort, g, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import ServiceUnavailable

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Installation
from service.core.turns import in_the_background
from service.desk.imports import map_uploads, pending_files
from service.desk.imports.map_choices import NOT_READ, MapChoices
from service.desk.imports.map_lists import loaded
from service.desk.imports.models import Upload
from service.drawings.maps import Area
from service.drawings.shapes import Drawing
from service.places.drains.facts import ROLES
from service.places.mapping import town_map
from service.places.shapes.models import LayerKind
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, Role, actor, allow
from service.toolkit.web.files import takes_uploads
from service.toolkit.web.forms import done

if TYPE_CHECKING:
    from service.places.shapes.storing import MapPlan

blueprint = Blueprint("maps", __name__, url_prefix="/staff/maps")

_KEEPERS = (*DESK, Role.CONSERVATION)
_READINGS = threading.BoundedSemaphore(limits.MAP_PREVIEWS_AT_ONCE)
#: So that a second press waits for the first.
_IMPORTING = threading.Lock()
_STYLES = {LayerKind.RESOURCE: "resource", LayerKind.DRAIN: "drain", LayerKind.TOWN: "abutter"}


@blueprint.get("")
@allow(*_KEEPERS)
def index(refused: str = "") -> ResponseReturnValue:
    with current_installation().reading() as tx:
        sources = {kind: loaded(tx, kind) for kind in LayerKind}
    shown = {"sources": sources, "kinds": _own_kinds(), "chosen": request.values.get("kind")}
    return render_template("pages/imports/map_index.html", refused=refused, **shown)


@blueprint.post("")
@allow(*_KEEPERS)
@takes_uploads
def upload() -> ResponseReturnValue:
    try:
        with _a_turn():
            held = map_uploads.hold(current_installation(), request.files.getlist("file"), actor())
    except Refusal as refusal:
        return make_response(index(str(refusal)), 422)
    return _to_preview(held, MapChoices.of(request.form, held.filename))


@blueprint.route("/uploads/<token>", methods=["GET", "POST"])
@allow(*_KEEPERS)
def preview(token: str) -> ResponseReturnValue:
    if (held := _upload_or_404(token)).outcome:
        return _imported(held)
    choices = MapChoices.of(request.form or request.args, held.filename)
    if request.method == "POST" and not request.form.get("seen"):
        return _to_preview(held, choices)
    installation, refused = current_installation(), ""
    survey = plan = None
    with _a_turn():
        content = map_uploads.content_of(installation, held)
        try:
            if request.method == "POST":
                with _IMPORTING:
                    plan = _confirm(installation, token, choices, content)
                if (held := _upload_or_404(token)).outcome:
                    return _imported(held)
                refused = say("map_uploads.stale")
            survey = choices.survey(content)
            plan = plan or _plan(installation, choices, content)
        except Refusal as refusal:
            refused = str(refusal)
        shown: dict[str, Any] = {"upload": held, "choices": choices, "survey": survey, "plan": plan}
        shown |= {"kinds": _own_kinds(), "roles": ROLES, "not_read": NOT_READ}
        with in_the_background():
            shown |= {
                "causes": refused.splitlines(),
                "drawing": plan and _drawn(installation, plan),
            }
            page = render_template("pages/imports/map_preview.html", **shown)
    return page, 422 if request.method == "POST" else 200


@blueprint.route("/<int:source_id>/removal", methods=["GET", "POST"])
@allow(*_KEEPERS)
def removal(source_id: int) -> ResponseReturnValue:
    installation = current_installation()
    with installation.reading() as tx:
        sources = loaded(tx, *LayerKind)
    source = next((each for each in sources if each.id == source_id), None)
    # A later file may have been given the same number.
    stamp = source and f"{source.name} {source.count} {source.imported_at.timestamp()}"
    if not source or (request.method == "POST" and request.form.get("seen") != stamp):
        return done(say("map_uploads.removed_already"), ".index")
    if source.kind not in _own_kinds():
        abort(403)
    if request.method == "GET":
        others = [each for each in sources if each.kind is source.kind and each is not source]
        shown = {"source": source, "others": others, "seen": stamp}
        return render_template("pages/imports/map_removal.html", **shown)
    from service.places.shapes.storing import remove

    remove(installation, source, actor())
    return done(say("map_uploads.removed", source=source), ".index")


def _own_kinds() -> list[LayerKind]:
    """Responders act on the drains, which are the desk's to keep."""
    return [kind for kind in LayerKind if g.role in DESK or kind is not LayerKind.DRAIN]


@contextmanager
def _a_turn() -> Iterator[None]:
    if not _READINGS.acquire(blocking=False):
        raise ServiceUnavailable(say("map_uploads.busy"), retry_after=30)
    try:
        yield
    finally:
        _READINGS.release()


def _plan(installation: Installation, choices: MapChoices, content: bytes) -> MapPlan:
    plan = choices.plan(installation, content)
    if not {plan.done.kind, *(each.kind for each in plan.replaced)} <= set(_own_kinds()):
        raise Refusal("map_uploads.not_yours")
    return plan


def _confirm(
    installation: Installation, token: str, choices: MapChoices, content: bytes
) -> MapPlan | None:
    """Imports the file if it would do what was shown. None if another press has."""
    from service.places.shapes.storing import store

    if (held := _upload_or_404(token)).outcome:
        return None
    plan = _plan(installation, choices, content)
    with in_the_background():
        if plan.fingerprint == request.form["seen"]:
            counts = plan.done.counts
            store(installation, plan, actor(), lambda tx: pending_files.claim(tx, held, counts))
    map_uploads.sweep(installation)
    return plan


def _drawn(installation: Installation, plan: MapPlan) -> Drawing | None:
    """Framed on the file, over the town's address points, which show whether it lies right."""
    import shapely

    sketch, style = plan.done.report.sketch, _STYLES.get(plan.done.kind, "parcel")
    areas = [Area(sketch, style), Area(shapely.envelope(sketch), "radius")]
    legend = {style: say(f"map_kinds.{plan.done.kind}"), "radius": say("map_uploads.extent")}
    with installation.reading() as tx:
        return town_map(tx, [], say("map_uploads.drawing"), areas=areas, legend=legend)


def _upload_or_404(token: str) -> Upload:
    with current_installation().reading() as tx:
        held = pending_files.held(tx, token, actor())
    if not held or held.kind != map_uploads.KIND:
        abort(make_response(index(say("imports.gone")), 404))
    return held


def _to_preview(held: Upload, choices: MapChoices) -> ResponseReturnValue:
    return redirect(f"{url_for('.preview', token=held.token)}?{urlencode(choices.said)}", 303)


def _imported(held: Upload) -> ResponseReturnValue:
    """The drains' own page tells how many basins reach an outfall."""
    is_drain = request.values.get("kind") == LayerKind.DRAIN and g.role in DESK
    return done(
        say("map_uploads.imported", upload=held), "drains.network" if is_drain else ".index"
    )
