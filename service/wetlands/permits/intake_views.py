"""Entering a filing that came on paper, and correcting a filing's particulars."""

from flask import abort, request
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.enforcement.event_log.attachments import plans_and_photos_of
from service.enforcement.event_log.views import answered
from service.places.shapes.measuring import get_ready
from service.toolkit.web import current_installation
from service.toolkit.web.access import COMMISSION, actor, allow
from service.toolkit.web.files import takes_uploads
from service.toolkit.web.forms import done
from service.wetlands.permits import actions
from service.wetlands.permits.lookup import permit_or_404
from service.wetlands.permits.staff_forms import FilingParticularsForm, PaperFilingForm
from workflows.wetlands.rules import FilingKind


@allow(*COMMISSION)
@takes_uploads
def new() -> ResponseReturnValue:
    """With `concerns`, it opens as a request for that permit's certificate."""
    _require_wetlands()
    installation = current_installation()
    with installation.reading() as tx:
        if earlier := request.args.get("concerns"):
            permit = permit_or_404(tx, earlier)
            asked = {"concerns": permit.reference, "received_on": str(tx.today)}
            form = PaperFilingForm(tx, permit, kind=FilingKind.CERTIFICATE, **asked)
        else:
            form = PaperFilingForm(tx)
    if form.validate_on_submit():
        with form.refusals():
            papers = plans_and_photos_of(request.files.getlist("papers"))
            get_ready(installation)
            with installation.writing() as tx:
                kind, said = form.kind.data, form.particulars(tx)
                file = actions.file_application(
                    tx, kind, said, actor(), papers=papers, once=form.once()
                )
            return done(say("filing_gists.filed"), ".show", reference=file.reference)
    return answered("pages/permits/new.html", form=form, concerns=earlier)


@allow(*COMMISSION)
def correct(reference: str) -> ResponseReturnValue:
    _require_wetlands()
    installation = current_installation()
    with installation.reading() as tx:
        file = permit_or_404(tx, reference)
        form = FilingParticularsForm(tx, file)
    if form.validate_on_submit():
        with form.refusals():
            get_ready(installation)
            with installation.writing() as tx:
                said = form.particulars(tx)
                actions.correct_application(tx, permit_or_404(tx, reference), said, actor())
            return done(say("event_log.corrected"), ".show", reference=reference)
    return answered("pages/permits/correct.html", form=form, file=file)


def _require_wetlands() -> None:
    if not current_installation().town.wetlands:
        abort(404, say("filing_refusals.no_wetlands"))
