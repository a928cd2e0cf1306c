"""The staff's contacts pages."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.db import LARGEST_ID
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import TOWN_REFERENCE, find_record
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, STAFF, actor, allow
from service.town.contacts import absences, changes, coverage, directory
from service.town.contacts.forms import AbsenceForm, ContactForm
from service.town.contacts.models import Contact
from service.town.contacts.warnings import review_bodies, review_contact
from workflows.common.addresses import show_phone

blueprint = Blueprint("contacts", __name__, url_prefix="/staff/contacts")

#: PostgreSQL refuses to compare a larger number with an id.
_CONTACT = f"/<int(max={LARGEST_ID}):contact_id>"
_CHANGES_SHOWN = 30


@blueprint.get("")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    with current_installation().reading() as tx:
        record = find_record(tx, TOWN_REFERENCE)
        history = entries.read(tx, record.id, *changes.KINDS) if record else []
        return render_template(
            "pages/contacts/index.html",
            bodies=review_bodies(tx),
            gaps=coverage.gaps(tx),
            history=history[::-1][:_CHANGES_SHOWN],
        )


@blueprint.get("/on-duty")
@allow(*STAFF)
def on_duty() -> ResponseReturnValue:
    with current_installation().reading() as tx:
        bodies = dict.fromkeys((*tx.town.required_bodies, *tx.town.bodies))
        return render_template(
            "pages/contacts/on_duty.html",
            now=tx.now,
            until=tx.now + coverage.HORIZON,
            steps={body: directory.on_duty(tx, body) for body in bodies},
            gaps={body: coverage.gaps_of(tx, body) for body in bodies},
        )


@blueprint.route("/new", methods=["GET", "POST"])
@allow(*DESK)
def add() -> ResponseReturnValue:
    form = ContactForm(body=request.args.get("body"), step="1")
    if request.method == "POST" and form.validate():
        with form.refusals():
            with current_installation().writing() as tx:
                details = form.details(tx.town)
                changes.save_contact(tx, None, details, actor())
            return _back_to_list(say("contacts.added", name=details.name))
    return render_template("pages/contacts/add.html", form=form), 422 if form.errors else 200


@blueprint.get(_CONTACT)
@allow(*DESK)
def edit(
    contact_id: int, form: ContactForm | None = None, absence_form: AbsenceForm | None = None
) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        contact = _contact_or_404(tx, contact_id)
        shown = {name: getattr(contact, name) for name in ContactForm(None).data}
        shown |= {"phone": show_phone(contact.phone), "step": str(contact.step)}
        others = directory.roster(tx, contact.body).contacts.values()
        return render_template(
            "pages/contacts/edit.html",
            review=review_contact(tx, contact),
            others=[other for other in others if other is not contact],
            form=form or ContactForm(None, data=shown),
            absence_form=absence_form or AbsenceForm(None),
        ), 422 if form or absence_form else 200


@blueprint.post(_CONTACT)
@allow(*DESK)
def save(contact_id: int) -> ResponseReturnValue:
    form = ContactForm()
    if form.validate():
        with form.refusals():
            with current_installation().writing() as tx:
                contact = _contact_or_404(tx, contact_id)
                changes.save_contact(tx, contact, form.details(tx.town), actor())
            return _back_to_list(say("contacts.saved", name=contact.name))
    return edit(contact_id, form=form)


@blueprint.post(f"{_CONTACT}/retire")
@allow(*DESK)
def retire(contact_id: int) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        contact = tx.session.get(Contact, contact_id) or abort(404)
        changes.retire_contact(tx, contact, actor())
    return _back_to_list(say("contacts.retired", name=contact.name))


@blueprint.post(f"{_CONTACT}/absences")
@allow(*DESK)
def add_absence(contact_id: int) -> ResponseReturnValue:
    form = AbsenceForm()
    if form.validate():
        first_on, last_on = form.first_on.data, form.last_on.data
        assert first_on and last_on
        with form.refusals():
            with current_installation().writing() as tx:
                contact = _contact_or_404(tx, contact_id)
                absences.add_absence(tx, contact, first_on, last_on, form.stand_in_id, actor())
            flash(say("contacts.absence_saved"))
            return redirect(url_for(".edit", contact_id=contact_id), 303)
    return edit(contact_id, absence_form=form)


@blueprint.post(f"{_CONTACT}/absences/<int:absence_id>/cancel")
@allow(*DESK)
def cancel_absence(contact_id: int, absence_id: int) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        absences.cancel_absence(tx, _contact_or_404(tx, contact_id), absence_id, actor())
    flash(say("contacts.absence_cancelled"))
    return redirect(url_for(".edit", contact_id=contact_id), 303)


def _contact_or_404(tx: Transaction, contact_id: int) -> Contact:
    contact = tx.session.get(Contact, contact_id)
    if not contact or contact.retired_at:
        abort(404, say("contacts.not_found"))
    return contact


def _back_to_list(done: str) -> ResponseReturnValue:
    flash(done)
    return redirect(url_for(".index"), 303)
