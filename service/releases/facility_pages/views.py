"""Staff's pages of the register."""

import sqlalchemy as sa
from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.journal import entries
from service.core.journal.models import Record
from service.core.journal.records import find_record
from service.releases.deadlines import finish_following_types
from service.releases.facility_pages import (
    actions,
    lookup,
    merges,
    operator_links,
    people_views,
    preplan_views,
)
from service.releases.facility_pages.forms import FacilityFields
from service.releases.facility_pages.lookup import facility_or_404, search, stored_or_404
from service.releases.facility_pages.suggestions import FacilityIndex, match_all_clear, unmatched
from service.releases.preplans.plans import plan_of
from service.releases.preplans.showing import ShownPlan
from service.releases.retention import panels
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, STAFF, actor, allow
from service.toolkit.web.forms import ReasonForm, done, form_page, reason_if_given
from service.toolkit.web.lists import asked, page_of
from service.town.facilities import changes
from service.town.facilities.lookup import merged_into
from service.town.facilities.models import Facility
from workflows.common.text import one_line
from workflows.releases.duties import CONFIRMATION, RETENTION
from workflows.town.profile import FacilityType

blueprint = Blueprint("register", __name__, url_prefix="/staff/facilities")
blueprint.register_blueprint(people_views.blueprint)
blueprint.register_blueprint(preplan_views.blueprint)


@blueprint.get("")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    chosen = {name: asked(name) for name in ("q", "type", "status")}
    query = search(chosen["q"])
    if chosen["type"] in {*FacilityType, "unknown"}:
        query = query.filter_by(type=None if chosen["type"] == "unknown" else chosen["type"])
    if chosen["status"] != "all":
        in_use = Facility.retired_at.is_(None)
        query = query.where(~in_use if chosen["status"] == "retired" else in_use)
    with current_installation().reading() as tx:
        page = page_of(tx, query)
        return render_template(
            "pages/facilities/index.html",
            page=page,
            chosen=chosen,
            tallies=lookup.tallies(tx, (each.id for each in page.rows)),
        )


@blueprint.get("/record/<reference>")
@allow(*STAFF)
def by_reference(reference: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        record = find_record(tx, one_line(reference)) or abort(404)
        found = tx.session.scalar(sa.select(Facility.id).filter_by(record_id=record.id))
    return redirect(url_for(".show", facility_id=found or abort(404)))


@blueprint.get("/<int:facility_id>")
@allow(*STAFF)
def show(facility_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        facility = stored_or_404(tx, facility_id)
        if facility.merged_into_id:
            return redirect(url_for(".show", facility_id=facility.merged_into_id))
        page = page_of(tx, lookup.reports_of(facility.id))
        former = merged_into(tx, facility)
        records = {each.id: each.record_id for each in (facility, *former)}
        return render_template(
            "pages/facilities/facility.html",
            facility=facility,
            former=former,
            separable=[each for each in former if merges.merge_of(tx, each)],
            record=tx.find(Record, facility.record_id),
            page=page,
            tally=lookup.tallies(tx, [facility.id])[facility.id],
            confirmations=lookup.obligations_by_release(tx, CONFIRMATION, page.rows),
            retentions=lookup.obligations_by_release(tx, RETENTION, page.rows),
            linked=lookup.linked_among(tx, page.rows),
            links=operator_links.live_links(tx, facility),
            journals={key: entries.read(tx, record) for key, record in records.items() if record},
            preplan=ShownPlan(facility, plan_of(tx, facility)),
            kept=panels.of_facility(tx, facility),
            now=tx.now,
        )


@blueprint.route("/new", methods=["GET", "POST"])
@allow(*DESK)
def add() -> ResponseReturnValue:
    if (form := FacilityFields()).validate_on_submit():
        with form.refusals():
            with current_installation().writing() as tx:
                facility = changes.add_facility(tx, actor(), **form.data)
            return _back(facility, say("facility_pages.registered", name=facility.name))
    return form_page("pages/facilities/edit.html", form)


@blueprint.route("/<int:facility_id>/edit", methods=["GET", "POST"])
@allow(*DESK)
def edit(facility_id: int) -> ResponseReturnValue:
    if (form := FacilityFields()).validate_on_submit():
        with form.refusals():
            with current_installation().writing() as tx:
                facility = stored_or_404(tx, facility_id)
                if facility.merged_into_id:
                    raise Refusal("facility_pages.just_merged")
                form.catch_up(form.stored_in(facility))
                actions.edit_facility(tx, facility, actor(), **form.data)
            finish_following_types(current_installation())
            return _back(facility, say("facility_pages.saved", name=facility.name))
    with current_installation().reading() as tx:
        facility = facility_or_404(tx, facility_id)
        shown = form if form.errors else form.filled(form.stored_in(facility))
        return form_page("pages/facilities/edit.html", shown, facility=facility)


@blueprint.post("/<int:facility_id>/retire", defaults={"in_use": False}, endpoint="retire")
@blueprint.post("/<int:facility_id>/reinstate", defaults={"in_use": True}, endpoint="reinstate")
@allow(*DESK)
def set_in_use(facility_id: int, in_use: bool) -> ResponseReturnValue:
    change = changes.reinstate if in_use else changes.retire
    with current_installation().writing() as tx:
        if (facility := stored_or_404(tx, facility_id)).merged_into_id:
            flash(say("facility_pages.just_merged"), "error")
            return redirect(url_for(".show", facility_id=facility_id), 303)
        change(tx, facility, actor(), reason_if_given())
    sentence = "facility_pages.reinstated" if in_use else "facility_pages.retired"
    return _back(facility, say(sentence, name=facility.name))


@blueprint.get("/<int:facility_id>/merge")
@allow(*DESK)
def choose_merge(facility_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        facility = facility_or_404(tx, facility_id)
        into = request.args.get("into", type=int)
        return render_template(
            "pages/facilities/merge.html",
            facility=facility,
            kept=facility_or_404(tx, into) if into else None,
            words=asked("q"),
            offers=FacilityIndex(tx).twins_of(facility),
            page=page_of(tx, search(asked("q")).where(Facility.id != facility.id)),
        )


@blueprint.post("/<int:facility_id>/merge")
@allow(*DESK)
def merge(facility_id: int) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        gone = stored_or_404(tx, facility_id)
        kept = stored_or_404(tx, request.form.get("into", type=int))
        merges.merge(tx, gone, kept, actor())
        said = say("facility_pages.merged", gone=gone.name, name=kept.name)
    finish_following_types(current_installation())
    return _back(kept, said)


@blueprint.post("/<int:facility_id>/unmerge")
@allow(*DESK)
def unmerge(facility_id: int) -> ResponseReturnValue:
    if (form := ReasonForm()).validate():
        with form.refusals():
            with current_installation().writing() as tx:
                gone = stored_or_404(tx, facility_id)
                merges.unmerge(tx, gone, form.data["reason"], actor())
                said = say("facility_list.unmerged", name=gone.name)
            finish_following_types(current_installation())
            return done(said, ".show", facility_id=facility_id)
    flash(form.first_problem, "error")
    return redirect(url_for(".show", facility_id=facility_id), 303)


@blueprint.get("/<int:facility_id>/poster.pdf")
@allow(*STAFF)
def print_poster(facility_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        poster = operator_links.poster(tx, facility_or_404(tx, facility_id))
    return poster.response(current_installation())


@blueprint.get("/unmatched")
@allow(*STAFF)
def list_unmatched() -> ResponseReturnValue:
    with current_installation().reading() as tx:
        page, register = page_of(tx, unmatched()), FacilityIndex(tx)
        offers = {release.id: register.offers_for(release) for release in page.rows}
        return render_template("pages/facilities/unmatched.html", page=page, offers=offers)


@blueprint.post("/unmatched")
@allow(*DESK)
def match_clear() -> ResponseReturnValue:
    count = match_all_clear(current_installation())
    return done(say("facility_pages.matched_all", count=count), ".list_unmatched")


def _back(facility: Facility, message: str) -> ResponseReturnValue:
    return done(message, ".show", facility_id=facility.id)
