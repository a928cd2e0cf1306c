"""The people and companies that records name: finding one, its history, correcting and merging."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.desk.party_pages import case_history, history
from service.enforcement.cases.lookup import case_or_404
from service.enforcement.cases.roles import CASEWORKERS, may_work
from service.enforcement.parties import changes, matching, search
from service.enforcement.parties.forms import MailingAddress
from service.enforcement.parties.models import Party
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, actor, allow
from service.toolkit.web.forms import EmailInput, Form, LineInput, PhoneInput
from service.toolkit.web.lists import PAGE_SIZE, asked, page_of
from workflows.common.addresses import show_phone

blueprint = Blueprint("parties", __name__, url_prefix="/staff/parties")

_PARTY = "/<int:party_id>"


class CorrectPartyForm(Form):
    name = LineInput("Enter the name of the person or company.")
    address = MailingAddress()
    phone = PhoneInput()
    email = EmailInput()


@blueprint.get("")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    """With `same_as`, it is the search for a party to merge with that one."""
    words, same_as = asked("q"), request.args.get("same_as", type=int)
    with current_installation().reading() as tx:
        page = page_of(tx, search.search(words), PAGE_SIZE)
        return render_template(
            "pages/parties/index.html",
            words=words,
            page=page,
            tallies=case_history.tallies(tx, page.rows),
            shared_names=search.shared_names(tx, page.rows),
            same_as=_live_or_404(tx, same_as) if same_as else None,
        )


@blueprint.get(_PARTY)
@allow(*STAFF)
def show(party_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        party = _live_or_404(tx, party_id)
        if party.id != party_id:
            return redirect(url_for(".show", party_id=party.id))
        return _page(tx, party, CorrectPartyForm(obj=party, formdata=None))


@blueprint.post(_PARTY)
@allow(*CASEWORKERS)
def correct(party_id: int) -> ResponseReturnValue:
    installation, form = current_installation(), CorrectPartyForm()
    if form.validate():
        with form.refusals():
            with installation.writing() as tx:
                party = _party_or_404(tx, party_id)
                if party.merged_into_id:
                    return _done("merged_meanwhile", party_id, "error")
                changes.correct_party(tx, party, matching.Named(**form.data), actor())
            return _done("corrected", party_id)
    with installation.reading() as tx:
        return _page(tx, _live_or_404(tx, party_id), form), 422


@blueprint.route(f"{_PARTY}/merge/<int:duplicate_id>", methods=["GET", "POST"])
@allow(*CASEWORKERS)
def merge(party_id: int, duplicate_id: int) -> ResponseReturnValue:
    installation, form = current_installation(), Form()
    if request.method == "POST":
        with form.refusals():
            with installation.writing() as tx:
                kept, duplicate = _party_or_404(tx, party_id), _party_or_404(tx, duplicate_id)
                fines = case_history.fines_changed_by_merging(tx, duplicate, kept)
                if obstacle := _obstacle(tx, fines):
                    raise Refusal(obstacle)
                history.merge(tx, duplicate, kept, request.form.get("previewed", ""), actor())
            return _done("merged", party_id)
    with installation.reading() as tx:
        kept, duplicate = _live_or_404(tx, party_id), _live_or_404(tx, duplicate_id)
        if kept is duplicate:
            return _done("one_already", kept.id)
        fines = case_history.fines_changed_by_merging(tx, duplicate, kept)
        if not form.errors and (obstacle := _obstacle(tx, fines)):
            flash(obstacle, "error")
        page = render_template(
            "pages/parties/merge.html",
            form=form,
            kept=kept,
            duplicate=duplicate,
            tallies=case_history.tallies(tx, [kept, duplicate]),
            fines=fines,
            previewed=history.in_brief(fines),
        )
    return page, 422 if form.errors else 200


def _obstacle(tx: Transaction, fines: list[case_history.FineChange]) -> str:
    """Why Conservation may not make a merge, if it would change a fine of the DPW's."""
    cases = [case_or_404(tx, each.reference) for each in fines]
    others = {c.reference for c in cases if not (c.violation.is_wetlands or may_work(c.violation))}
    return tx.phrase("party_saved", "not_yours", cases=sorted(others)) if others else ""


def _page(tx: Transaction, party: Party, form: CorrectPartyForm) -> str:
    if not form.errors:
        form.phone.data = show_phone(party.phone)
    return render_template(
        "pages/parties/show.html",
        party=party,
        form=form,
        spellings=matching.spellings_of(tx, party),
        namesakes=matching.namesakes(tx, party),
        histories=history.history_of(tx, party),
        changes=changes.changes_to(tx, party),
    )


def _party_or_404(tx: Transaction, party_id: int) -> Party:
    party = tx.find(Party, party_id)
    return party or abort(404, "No party has that number.")


def _live_or_404(tx: Transaction, party_id: int) -> Party:
    return matching.surviving(tx, _party_or_404(tx, party_id))


def _done(what: str, party_id: int, category: str = "message") -> ResponseReturnValue:
    flash(current_installation().renderer.phrase("party_saved", what), category)
    return redirect(url_for(".show", party_id=party_id), 303)
