"""The scene as staff see it: a responder's page, without the answering."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from service.core.journal import entries
from service.places.drains.answers import Outfall
from service.releases.complainants import is_withheld
from service.releases.lookup import release_or_404
from service.releases.masking import hiding_identity, masked, nameless
from service.releases.models import Release
from service.releases.notices import alert_of
from service.releases.page_context import page_context_of
from service.releases.preplans.showing import preplan_for
from service.releases.responders.scene import scene_of
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, allow
from workflows.common.places import map_url

blueprint = Blueprint("scene", __name__, url_prefix="/staff/releases/<reference>/scene")


@blueprint.get("")
@allow(*STAFF)
def show(reference: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        shown = release = release_or_404(tx, reference)
        if release.disposed_at:
            return redirect(url_for("release.show", reference=reference))
        if withheld := is_withheld(tx, release.id):
            hide = hiding_identity(release, entries.read(tx, release.id))
            shown = nameless(release, hide, additions=[masked(a, hide) for a in release.additions])
        return render_template(
            "pages/responder/staff.html",
            now=tx.now,
            release=shown,
            is_withheld=withheld,
            scene=scene_of(tx, release),
            alert=alert_of(tx, release),
            page_context=page_context_of(tx, release),
            plan=preplan_for(tx, release, None),
        )


@blueprint.app_template_global()
def outfall_fact(release: Release) -> Markup:
    """A row for the facts on a release's page."""
    with current_installation().reading() as tx:
        scene = scene_of(tx, tx.session.get_one(Release, release.id))
        return Markup(render_template("pages/responder/outfall_fact.html", scene=scene))


@blueprint.app_template_global()
def directions_to(outfall: Outfall) -> str:
    template = current_installation().town.directions_url
    return map_url(template, "", "", "", outfall.latitude, outfall.longitude)
