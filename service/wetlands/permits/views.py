"""The staff's pages for wetlands filings: the list, one filing and its files."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from service.enforcement.event_log import storage
from service.enforcement.parties.forms import known_parties
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, allow
from service.toolkit.web.files import attachment_response
from service.toolkit.web.forms import Choice, Form, LineInput, members
from service.toolkit.web.lists import page_of
from service.wetlands.permits import event_views, intake_views, search
from service.wetlands.permits.lookup import permit_or_404
from service.wetlands.permits.page import page_context
from workflows.wetlands.rules import FilingKind

blueprint = Blueprint("permits", __name__, url_prefix="/staff/permits")

for rule, view in (
    ("/new", intake_views.new),
    ("/<reference>/correct", intake_views.correct),
    ("/<reference>/enter/<type>", event_views.enter),
    ("/<reference>/events/<int:number>/void", event_views.void),
):
    blueprint.add_url_rule(rule, view_func=view, methods=["GET", "POST"])


@blueprint.get("")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    with current_installation().reading() as tx:
        parties = known_parties(tx)

        class SearchForm(Form):
            q = LineInput()
            parcel = LineInput()
            party = Choice({str(party_id): party_id for party_id in parties})
            kind = Choice(members(*FilingKind))
            stage = Choice(members(*search.STATES))

        form, page = SearchForm(request.args), None
        if form.validate():
            query = search.search(
                tx,
                words=form.q.data or "",
                parcel=form.parcel.data or "",
                party_id=form.party.data,
                kind=form.kind.data,
                state=form.stage.data,
            )
            page = page_of(tx, query)
        return render_template(
            "pages/permits/index.html",
            form=form,
            page=page,
            now=tx.now,
            deadlines=search.next_deadlines(tx, page.rows if page else ()),
            args={name: value for name, value in form.data.items() if value},
            parties={str(party_id): line for party_id, line in parties.items()},
        ), 200 if page else 422


@blueprint.get("/<reference>")
@allow(*STAFF)
def show(reference: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        context = page_context(tx, permit_or_404(tx, reference))
        return render_template("pages/permits/show.html", **context)


@blueprint.get("/<reference>/files/<int:file_id>")
@allow(*STAFF)
def attachment(reference: str, file_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        return attachment_response(tx, permit_or_404(tx, reference).id, file_id, storage.PAPER)
