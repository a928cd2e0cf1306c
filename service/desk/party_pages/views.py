"""The people and companies that records name: finding one, its history, correcting and merging."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.desk.party_pages import history, merges
from service.enforcement.cases.bylaws import CASEWORKERS
from service.enforcement.parties import changes, matching
from service.enforcement.parties.forms import MailingAddress
from service.enforcement.parties.models import Party
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, actor, allow
from service.toolkit.web.edit_forms import EditForm
from service.toolkit.web.forms import (
    EmailInput,
    Form,
    LineInput,
    PhoneInput,
    ReasonForm,
    done,
    form_page,
)
from service.toolkit.web.lists import PAGE_SIZE, asked, page_of
from workflows.common.addresses import show_phone

blueprint = Blueprint("parties", __name__, url_prefix="/staff/parties")


class CorrectPartyForm(EditForm):
    name = LineInput(say("parties.ask_name"))
    address = MailingAddress()
    phone = PhoneInput()
    email = EmailInput()


@blueprint.get("")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    """With `same_as`, it is the search for a party to merge with that one."""
    words, same_as = asked("q"), request.args.get("same_as", type=int)
    with current_installation().reading() as tx:
        page = page_of(tx, matching.search(words), PAGE_SIZE)
        return render_template(
            "pages/parties/index.html",
            words=words,
            page=page,
            tallies=history.tallies(tx, page.rows),
            shared_names=matching.shared_names(tx, page.rows),
            same_as=_live_or_404(tx, same_as) if same_as else None,
        )


@blueprint.get("/<int:party_id>")
@allow(*STAFF)
def show(party_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        party = _live_or_404(tx, party_id)
        if party.id != party_id:
            return redirect(url_for(".show", party_id=party.id))
        return _page(tx, party, CorrectPartyForm.showing(CorrectPartyForm.stored_in(party)))


@blueprint.post("/<int:party_id>")
@allow(*CASEWORKERS)
def correct(party_id: int) -> ResponseReturnValue:
    installation, form = current_installation(), CorrectPartyForm()
    if form.validate():
        with form.refusals():
            with installation.writing() as tx:
                party = _party_or_404(tx, party_id)
                if party.merged_into_id:
                    flash(say("party_saved.merged_meanwhile"), "error")
                    return redirect(url_for(".show", party_id=party_id), 303)
                form.catch_up(form.stored_in(party))
                changes.correct_party(tx, party, matching.Named(**form.data), actor())
                merges.recount(tx, party)
            return done(say("party_saved.corrected"), ".show", party_id=party_id)
    with installation.reading() as tx:
        return _page(tx, _live_or_404(tx, party_id), form)


@blueprint.route("/<int:party_id>/merge/<int:duplicate_id>", methods=["GET", "POST"])
@allow(*CASEWORKERS)
def merge(party_id: int, duplicate_id: int) -> ResponseReturnValue:
    def merge_them(tx: Transaction) -> None:
        kept, duplicate = _party_or_404(tx, party_id), _party_or_404(tx, duplicate_id)
        merges.merge(tx, duplicate, kept, request.form.get("previewed", ""), actor())

    if (form := Form()).saves(merge_them):
        return done(say("party_saved.merged"), ".show", party_id=party_id)
    with current_installation().reading() as tx:
        kept, duplicate = _live_or_404(tx, party_id), _live_or_404(tx, duplicate_id)
        if kept is duplicate:
            return done(say("party_saved.one_already"), ".show", party_id=kept.id)
        fines = merges.fines_changed_by_merging(tx, duplicate, kept)
        if not form.errors and (obstacle := merges.obstacle_to(tx, fines)):
            flash(obstacle, "error")
        return form_page(
            "pages/parties/merge.html",
            form,
            kept=kept,
            duplicate=duplicate,
            tallies=history.tallies(tx, [kept, duplicate]),
            fines=fines,
            previewed=merges.in_brief(fines),
        )


@blueprint.post("/<int:party_id>/unmerge")
@allow(*CASEWORKERS)
def unmerge(party_id: int) -> ResponseReturnValue:
    def separate(tx: Transaction) -> None:
        merges.unmerge(tx, _party_or_404(tx, party_id), form.data["reason"], actor())

    if (form := ReasonForm()).saves(separate):
        return done(say("party_merges.undone"), ".show", party_id=party_id)
    flash(form.first_problem, "error")
    return redirect(url_for(".show", party_id=party_id), 303)


def _page(tx: Transaction, party: Party, form: CorrectPartyForm) -> ResponseReturnValue:
    if not form.errors:
        form.phone.data = show_phone(party.phone)
    lines = changes.changes_to(tx, party) + merges.undone(tx, party)
    return form_page(
        "pages/parties/show.html",
        form,
        party=party,
        spellings=matching.spellings_of(tx, party),
        namesakes=matching.namesakes(tx, party),
        history=history.cases_of(tx, party),
        permits=history.filings_of(tx, party),
        changes=sorted(lines, key=lambda line: line.position),
        separable=merges.merges_into(tx, party),
    )


def _party_or_404(tx: Transaction, party_id: int) -> Party:
    return tx.find(Party, party_id) or abort(404)


def _live_or_404(tx: Transaction, party_id: int) -> Party:
    return matching.surviving(tx, _party_or_404(tx, party_id))
