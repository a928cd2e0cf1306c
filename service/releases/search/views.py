"""The page that lists and searches releases."""

import re
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

import service.releases.search.api  # noqa: F401 - it adds the API's route
from service.core.db import LARGEST_ID
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.releases.duplicate_reports.groups import with_offers
from service.releases.models import Release
from service.releases.search import jobs, references
from service.releases.search.filters import Filters, following_merges
from service.releases.search.results import Results
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, allow
from service.town.facilities.models import Facility

blueprint = Blueprint("search", __name__, url_prefix="/staff")


@blueprint.get("/releases")
@allow(*STAFF)
def releases() -> ResponseReturnValue:
    installation = current_installation()
    jobs.hasten(installation)
    with installation.reading() as tx:
        try:
            filters = Filters.from_args(request.args)
        except Refusal as refusal:
            return _render(tx, request.args.to_dict(), refusal=refusal), 422
        args = following_merges(tx, filters).as_args()
        if args.keys() == {"q"} and (url := references.page_of(tx, filters.q)):
            return redirect(url, 303)
        page = Results(tx, filters).page(before=_edge("before"), after=_edge("after"))
        return _render(tx, args, page=page)


@blueprint.app_template_global()
def about_rows(releases: Sequence[Release]) -> tuple[set[int], dict[int, str]]:
    """For any list of releases: those that look like another, and their facilities' names."""
    open_ids = {each.id for each in releases if not (each.closed_at or each.disposed_at)}
    theirs = Facility.id.in_({each.facility_id for each in releases if each.facility_id})
    with current_installation().reading() as tx:
        return with_offers(tx, open_ids), _names(tx, theirs)


def _render(tx: Transaction, args: dict[str, str], **context: Any) -> str:
    facilities = _names(tx, Facility.merged_into_id.is_(None))
    return render_template("pages/staff/releases.html", args=args, facilities=facilities, **context)


def _names(tx: Transaction, which: sa.ColumnElement[bool]) -> dict[int, str]:
    query = sa.select(Facility.id, Facility.name).where(which)
    return {row.id: row.name for row in tx.session.execute(query)}


def _edge(name: str) -> int | None:
    given = request.args.get(name, "")
    return max(0, min(int(given), LARGEST_ID)) if re.fullmatch("-?[0-9]{1,100}", given) else None
