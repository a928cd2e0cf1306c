"""One release's page, and the actions on it."""

from collections.abc import Callable

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.desk.forms import ClassForm, FacilityForm, PaperForm, PartyForm, WaiverForm
from service.desk.timeline import timeline_of
from service.journal import entries
from service.journal.attachments import attachments_of
from service.obligations.ledger import business_calendar, obligations_of
from service.obligations.timers import timer_at
from service.outbox.queue import messages_of
from service.photos.intake import PHOTO
from service.providers.sending import Channel
from service.releases import amendments, chase, classing, confirmations, documents, responsibility
from service.releases.correspondents import private_path
from service.releases.forms import CallForm
from service.releases.lookup import live_among, release_or_404
from service.releases.models import Release
from service.releases.notices import alert_of
from service.releases.private import LETTER
from service.releases.showing import blank_call_form, scene_of
from service.releases.standing import standings
from service.site import Transaction
from service.web import current_site
from service.web.access import DESK, RESPONDERS, STAFF, actor, allow
from service.web.files import attachment_response, takes_uploads
from service.web.forms import Form
from workflows.releases import CONFIRMATION, RETENTION

blueprint = Blueprint("release", __name__, url_prefix="/staff/releases/<reference>")


@blueprint.get("")
@allow(*STAFF)
def show(reference: str, posted: Form | None = None) -> ResponseReturnValue:
    with current_site().reading() as tx:
        release = release_or_404(tx, reference)
        obligations = obligations_of(tx, release.id)
        party = {row.channel: row.address for row in chase.chased(release) if row.of_party}
        blank = [
            ClassForm(None, obj=release),
            FacilityForm(None, obj=release),
            PaperForm(None, received_on=business_calendar(tx).local_date(tx.now)),
            WaiverForm(None),
            blank_call_form(tx),
            PartyForm(
                None,
                name=release.party_name,
                address=release.party_address,
                phone=party.get(Channel.SMS),
                email=party.get(Channel.EMAIL),
            ),
        ]
        return render_template(
            "pages/staff/release.html",
            release=release,
            now=tx.now,
            standings=standings(tx, release),
            alert=alert_of(tx, release),
            confirmation=live_among(obligations, CONFIRMATION),
            retention=live_among(obligations, RETENTION),
            next_reminder=chase.remindable(tx, release)
            and timer_at(tx, release.id, chase.REMINDER),
            messages=messages_of(tx, release.id),
            files=attachments_of(tx, release.id, *confirmations.FILES),
            timeline=timeline_of(tx, release.id),
            posted=posted,
            scene=scene_of(tx, release),
            forms={type(form).__name__: form for form in (*blank, posted)},
        ), 422 if posted else 200


def act(
    reference: str, form: Form, action: Callable[[Transaction, Release], None], done: str
) -> ResponseReturnValue:
    """Do it and go back to the page, or show the page with what was typed and what is wrong."""
    if form.validate():
        with form.refusals():
            with current_site().writing() as tx:
                action(tx, release_or_404(tx, reference))
            flash(done)
            return redirect(url_for("release.show", reference=reference), 303)
    return show(reference, form)


@blueprint.post("/class")
@allow(*RESPONDERS)
def reclassify(reference: str) -> ResponseReturnValue:
    form = ClassForm()
    return act(
        reference,
        form,
        lambda tx, release: classing.reclassify(tx, release, actor=actor(), **form.data),
        "The class is saved.",
    )


@blueprint.post("/send-now")
@allow(*DESK)
def send_now(reference: str) -> ResponseReturnValue:
    return act(
        reference,
        Form(),
        lambda tx, release: amendments.send_now(tx, release, actor()),
        "The notices are queued.",
    )


@blueprint.post("/party")
@allow(*DESK)
def name_party(reference: str) -> ResponseReturnValue:
    form = PartyForm()
    return act(
        reference,
        form,
        lambda tx, release: responsibility.name_party(tx, release, actor(), **form.data),
        "The responsible party is named.",
    )


@blueprint.post("/facility")
@allow(*DESK)
def set_facility(reference: str) -> ResponseReturnValue:
    form = FacilityForm()

    def save(tx: Transaction, release: Release) -> None:
        amendments.add_details(tx, release, amendments.Details(**form.data), actor())

    return act(reference, form, save, "The facility is saved.")


@blueprint.post("/call")
@allow(*RESPONDERS)
def record_call(reference: str) -> ResponseReturnValue:
    form = CallForm()
    return act(
        reference, form, lambda tx, release: form.record(tx, release, actor()), "It is recorded."
    )


@blueprint.post("/waiver")
@allow(*DESK)
def waive(reference: str) -> ResponseReturnValue:
    form = WaiverForm()
    return act(
        reference,
        form,
        lambda tx, release: responsibility.waive(tx, release, form.data["why"], actor()),
        "The confirmation is waived, and the reminders have stopped.",
    )


@blueprint.post("/paper")
@allow(*DESK)
@takes_uploads
def record_paper(reference: str) -> ResponseReturnValue:
    form = PaperForm()
    scan = request.files["scan"].read() if "scan" in request.files else b""

    def save(tx: Transaction, release: Release) -> None:
        said = {name: form.data[name] for name in ("signed_by", "actions_taken", "prevention")}
        statement = confirmations.Statement(**said)
        confirmations.confirm_on_paper(
            tx, release, statement, form.data["received_on"], scan, actor()
        )

    return act(reference, form, save, "The paper confirmation is recorded.")


@blueprint.post("/letter.pdf")
@allow(*DESK)
def chasing_letter(reference: str) -> ResponseReturnValue:
    site = current_site()
    with site.writing() as tx:
        release = release_or_404(tx, reference)
        entries.append(tx, release.id, "letter_printed", actor())
        document = documents.chasing_letter(
            tx, release, site.url(private_path(tx, release, LETTER))
        )
    return document.response(site)


@blueprint.get("/record.pdf")
@allow(*STAFF)
def site_record(reference: str) -> ResponseReturnValue:
    with current_site().reading() as tx:
        document = documents.site_record(tx, release_or_404(tx, reference))
    return document.response(current_site())


@blueprint.get("/files/<int:file_id>")
@allow(*STAFF)
def file(reference: str, file_id: int) -> ResponseReturnValue:
    with current_site().reading() as tx:
        return attachment_response(
            tx, release_or_404(tx, reference).id, file_id, PHOTO, *confirmations.FILES
        )
