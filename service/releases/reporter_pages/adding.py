"""What a reporter adds on their private page, after the alert has gone."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from flask import abort
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries
from service.releases import (
    confirmations,
    hazard_class,
    notices,
    updates,
)
from service.releases.deadlines import sync_deadlines
from service.releases.forms import (
    CallBackForm,
    DetailsForm,
    FurtherAnswersForm,
    TextsForm,
    uploaded_photos,
)
from service.releases.reporter_pages.amending import amend
from service.releases.reporter_pages.visits import Visit, back, blueprint, open_link, show, use_link
from service.toolkit.photos import intake as photos
from service.toolkit.photos.from_forms import promised, visitor
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.files import takes_uploads
from service.toolkit.web.forms import Form
from workflows.releases.duties import Claim
from workflows.triage import HazardClass

#: The fields of the details form that open filled in.
_FILLED_IN = ("location", "amount", "reached_water", "facility_name", "reporter_responsible")
_OF_THE_SPILL = (*_FILLED_IN, "facility_type")
_OF_THE_REPORTER = ("reporter_name", "reporter_phone", "reporter_email")
_ASKED_FOR = timedelta(days=1)


def unanswered(tx: Transaction, visit: Visit) -> list[str]:
    """What the receipt still asks. A link that may be a stranger's cannot name the reporter."""
    release = visit.release
    is_over = release.closed_at or release.no_release_at
    if visit.is_party or is_over or tx.now - release.received_at > _ASKED_FOR:
        return []
    known = {name: getattr(release, name) for name in _OF_THE_SPILL}
    known["amount"] = confirmations.facts_to_sign(release)["amount"]
    if not visit.is_nameless:
        known |= {name: getattr(release, name) for name in _OF_THE_REPORTER}
    if release.lacks_its_day:
        known["released_on"] = None
    asked_apart = release.unusable_answers or {}
    return [
        name for name, value in known.items() if value in ("", None) and name not in asked_apart
    ]


def may_raise(tx: Transaction, visit: Visit) -> bool:
    """A reporter's "hazardous" stands, until staff have judged the class."""
    release = visit.release
    if visit.is_party or release.urgent_since or release.no_release_at or release.closed_at:
        return False
    return not entries.read(tx, release.id, "reclassified")


@blueprint.post("/hazardous")
@allow(Caller.LINK)
def hazardous(token: str) -> ResponseReturnValue:
    def raise_alarm(tx: Transaction) -> None:
        visit = use_link(tx, token)
        if may_raise(tx, visit):
            visit.release.claim = Claim.HAZARDOUS
            hazard_class.change_class(tx, visit.release, HazardClass.HAZARDOUS, visit.actor, "")
            notices.notify(tx, visit.release)
            sync_deadlines(tx, visit.release)
        elif not visit.release.urgent_since:
            abort(409, say("receipt.class_is_settled"))

    current_installation().write(raise_alarm)
    return back(token, "")


@blueprint.route("/more", methods=["GET", "POST"])
@allow(Caller.LINK)
@takes_uploads
def more(token: str) -> ResponseReturnValue:
    form, uploads = FurtherAnswersForm(), uploaded_photos()
    if form.validate_on_submit():
        with form.refusals():
            with current_installation().writing() as tx:
                visit = use_link(tx, token)
                answers = form.data
                wants_texts = answers.pop("wants_texts")
                if visit.is_party or (
                    visit.is_nameless and any(map(answers.get, _OF_THE_REPORTER))
                ):
                    abort(403, say("receipt.only_the_reporter"))
                done = _add(tx, visit, updates.Details(**answers), uploads, wants_texts=wants_texts)
            return back(token, done)
    return _again(token, "more", form, uploads)


@blueprint.route("/details", methods=["GET", "POST"])
@allow(Caller.LINK)
@takes_uploads
def details(token: str) -> ResponseReturnValue:
    form, uploads = DetailsForm(), uploaded_photos()
    if form.validate_on_submit():
        with form.refusals():
            with current_installation().writing() as tx:
                visit = use_link(tx, token)
                edited = form.catch_up(_details_of(visit))
                answers = {n: v for n, v in form.data.items() if n in edited or n not in _FILLED_IN}
                if visit.is_party:
                    # Theirs is not the word that makes the reporter no bystander.
                    answers.pop("reporter_responsible", None)
                done = _add(tx, visit, updates.Details(**answers), uploads)
            return back(token, done)
    return _again(token, "details", form if form.errors else None, uploads)


def _details_of(visit: Visit) -> dict[str, Any]:
    release = visit.view.release
    amount = confirmations.facts_to_sign(release)["amount"]
    return {name: getattr(release, name) for name in _FILLED_IN} | {"amount": amount}


def _add(
    tx: Transaction,
    visit: Visit,
    given: updates.Details,
    uploads: list[bytes],
    *,
    wants_texts: bool = False,
) -> str:
    """Returns what the receipt is to say was done."""
    release, sent = visit.release, photos.take_held(tx, visit.token) + uploads
    before = release.record.journal_length
    amend(tx, release, replace(given, photos=len(sent)), wants_texts, visit.actor)
    photos.keep_uploads(tx, release.id, sent, visit.actor, sender=visitor())
    if not photos.has_all(tx, release.id, promised()):
        return "photos_lost"
    return "details" if release.record.journal_length > before else "nothing"


def _again(token: str, page: str, form: Form | None, uploads: list[bytes]) -> ResponseReturnValue:
    """The form's own page, which keeps the photos of one that was refused."""
    installation = current_installation()
    with installation.writing() if uploads else installation.reading() as tx:
        visit = open_link(tx, token)
        if uploads:
            photos.hold(tx, token, uploads, visitor())
        form = form or DetailsForm.showing(_details_of(visit))
        typed = [field.short_name for field in form if any(field.raw_data or ())]
        held, asked = photos.held_digests(tx, token), {*unanswered(tx, visit), *typed}
        return show(tx, visit, page, form=form, held=held, asked=asked)


@blueprint.post("/texts")
@allow(Caller.LINK)
def texts(token: str) -> ResponseReturnValue:
    wants_texts = TextsForm().data["wants_texts"]
    with current_installation().writing() as tx:
        visit = use_link(tx, token)
        if wants_texts and visit.is_offered_texts:
            same_number = updates.Details(reporter_phone=visit.release.reporter_phone)
            amend(tx, visit.release, same_number, wants_texts, visit.actor)
    return back(token, "texts")


@blueprint.route("/call-back", methods=["GET", "POST"])
@allow(Caller.LINK)
def call_back(token: str) -> ResponseReturnValue:
    """Only to mend what the form could not use."""
    installation, form = current_installation(), CallBackForm()
    is_sent = form.validate_on_submit()
    with installation.writing() if is_sent else installation.reading() as tx:
        visit = use_link(tx, token) if is_sent else open_link(tx, token)
        unusable = visit.view.release.unusable_answers or {}
        wrong = [] if visit.is_party else [name for name in unusable if name in form]
        if is_sent and wrong:
            mended = updates.Details(**{name: form.data[name] for name in wrong})
            amend(tx, visit.release, mended, form.data["wants_texts"], visit.actor)
        if is_sent or not wrong:
            return back(token, "details" if wrong else "")
        if not form.errors:
            form = CallBackForm(None, data=unusable, wants_texts=visit.release.wants_texts)
        return show(tx, visit, "call_back", form=form, wrong=wrong)
