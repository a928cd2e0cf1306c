"""The staff's contacts pages."""

from typing import Any

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.db import LARGEST_ID
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import TOWN_REFERENCE, find_record
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, STAFF, actor, allow
from service.toolkit.web.edit_forms import EditForm, Values
from service.toolkit.web.forms import (
    Day,
    Form,
    LineInput,
    Ticks,
    done,
    form_page,
    reason_if_given,
    run_and_flash,
)
from service.town.contacts import changes, directory, warnings
from service.town.contacts.details import ContactDetails, read_details
from service.town.contacts.models import Contact
from service.town.contacts.schedules import HORIZON, schedules
from workflows.common.addresses import show_phone
from workflows.town.profile import Town


class ContactForm(EditForm):
    name = LineInput(say("contacts.no_name"))
    body = LineInput(say("contacts.no_body"))
    phone = LineInput()
    email = LineInput()
    channels = Ticks()
    step = LineInput()
    hours = LineInput()

    @staticmethod
    def values_of(contact: Contact) -> Values:
        stored = ContactForm.stored_in(contact)
        return stored | {"phone": show_phone(contact.phone), "step": str(contact.step)}

    def details(self, town: Town) -> ContactDetails:
        """Checked as a row of the contacts file is."""
        typed: dict[str, Any] = {name: value or "" for name, value in self.data.items()}
        return read_details(town, typed | {"channels": " ".join(typed["channels"])})


class AbsenceForm(Form):
    first_on = Day()
    last_on = Day()
    stand_in = LineInput()

    @property
    def stand_in_id(self) -> int | None:
        typed = self.stand_in.data
        if typed and not (typed.isdecimal() and 0 < int(typed) <= LARGEST_ID):
            raise Refusal("contacts.unknown_stand_in", field="stand_in")
        return int(typed) if typed else None


blueprint = Blueprint("contacts", __name__, url_prefix="/staff/contacts")

_CHANGES_SHOWN = 30


@blueprint.get("")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    with current_installation().reading() as tx:
        record = find_record(tx, TOWN_REFERENCE)
        history = entries.read(tx, record.id, *changes.KINDS) if record else []
        return render_template(
            "pages/contacts/index.html",
            bodies=warnings.review_bodies(tx),
            gaps=warnings.gaps(tx),
            retired=changes.retired(tx)[:_CHANGES_SHOWN],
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
            until=tx.now + HORIZON,
            steps={body: directory.on_duty(tx, body) for body in bodies},
            gaps={body: warnings.gaps_of(tx, body) for body in bodies},
            rotations={(each.row.body, each.row.step): each for each in schedules(tx)},
            rotation_warnings={body: warnings.rotation_warnings(tx, body) for body in bodies},
        )


@blueprint.route("/new", methods=["GET", "POST"])
@allow(*DESK)
def add() -> ResponseReturnValue:
    form = ContactForm(body=request.args.get("body"), step="1")
    if form.saves(lambda tx: changes.save_contact(tx, None, form.details(tx.town), actor())):
        return done(say("contacts.added", name=form.name.data), ".index")
    return form_page("pages/contacts/add.html", form)


@blueprint.get("/<int:contact_id>")
@allow(*DESK)
def edit(
    contact_id: int, form: ContactForm | None = None, absence_form: AbsenceForm | None = None
) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        contact = _contact_or_404(tx, contact_id)
        others = directory.roster(tx, contact.body).contacts.values()
        return render_template(
            "pages/contacts/edit.html",
            review=warnings.review_contact(tx, contact),
            rotation_warnings=warnings.rotation_warnings(tx, contact.body),
            turns_left=warnings.turns_left_by(tx, [contact]),
            others=[other for other in others if other is not contact],
            form=form or ContactForm.showing(ContactForm.values_of(contact)),
            absence_form=absence_form or AbsenceForm(None),
        ), 422 if form or absence_form else 200


@blueprint.post("/<int:contact_id>")
@allow(*DESK)
def save(contact_id: int) -> ResponseReturnValue:
    form = ContactForm()

    def change(tx: Transaction) -> None:
        contact = _contact_or_404(tx, contact_id)
        form.catch_up(form.values_of(contact))
        changes.save_contact(tx, contact, form.details(tx.town), actor())

    if form.saves(change):
        return done(say("contacts.saved", name=form.name.data), ".index")
    return edit(contact_id, form=form)


@blueprint.post("/<int:contact_id>/retire")
@allow(*DESK)
def retire(contact_id: int) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        contact = tx.find(Contact, contact_id) or abort(404)
        changes.retire_contact(tx, contact, actor(), reason_if_given())
        turns_left = warnings.turns_left_by(tx, [contact])
    for said in turns_left:
        flash(said, "error")
    return done(say("contacts.retired", name=contact.name), ".index")


@blueprint.post("/<int:contact_id>/reinstate")
@allow(*DESK)
def reinstate(contact_id: int) -> ResponseReturnValue:
    def bring_back(tx: Transaction) -> str:
        contact = tx.find(Contact, contact_id) or abort(404)
        changes.bring_back(tx, contact, actor(), reason_if_given())
        return say("contacts.reinstated", name=contact.name)

    run_and_flash(bring_back)
    return redirect(url_for(".index"), 303)


@blueprint.post("/<int:contact_id>/absences")
@allow(*DESK)
def add_absence(contact_id: int) -> ResponseReturnValue:
    form = AbsenceForm()

    def enter(tx: Transaction) -> None:
        days = form.data["first_on"], form.data["last_on"]
        changes.add_absence(tx, _contact_or_404(tx, contact_id), *days, form.stand_in_id, actor())

    if form.saves(enter):
        return done(say("contacts.absence_saved"), ".edit", contact_id=contact_id)
    return edit(contact_id, absence_form=form)


@blueprint.post("/<int:contact_id>/absences/<int:absence_id>/cancel")
@allow(*DESK)
def cancel_absence(contact_id: int, absence_id: int) -> ResponseReturnValue:
    def cancel(tx: Transaction) -> str:
        contact = _contact_or_404(tx, contact_id)
        changes.cancel_absence(tx, contact, absence_id, actor(), reason_if_given())
        return say("contacts.absence_cancelled")

    run_and_flash(cancel)
    return redirect(url_for(".edit", contact_id=contact_id), 303)


def _contact_or_404(tx: Transaction, contact_id: int) -> Contact:
    contact = tx.find(Contact, contact_id)
    if not contact or contact.retired_at:
        abort(404, say("contacts.not_found"))
    return contact
