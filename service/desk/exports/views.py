"""The downloads: spreadsheets, evidence packs and public-records copies."""

import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from datetime import timedelta

import sqlalchemy as sa
from flask import Blueprint, Response, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.models import Record
from service.core.journal.records import TOWN_REFERENCE, find_record
from service.desk.exports import case_sheets, columns, complaint_sheets, release_sheets
from service.desk.exports.downloads import download
from service.desk.exports.evidence_pack import write_pack
from service.desk.exports.public_copy import render_public_copy
from service.desk.exports.record_contents import Dossier, gather
from service.releases.complainants import is_withheld, may_know_complainants
from service.releases.lookup import releases_under
from service.releases.retention.models import Disposal
from service.releases.search.filters import Filters, matching
from service.toolkit.spreadsheets.writing import Listing
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, STAFF, Role, actor, allow
from service.toolkit.web.files import file_response
from service.town.accounts.models import User
from workflows.common.text import one_line

blueprint = Blueprint("exports", __name__, url_prefix="/staff")

_KEEPERS = (*DESK, Role.CONSERVATION)
_FORMAT = "<any(csv,xlsx):format>"
#: For records that have a place.
_FORMAT_OR_MAP = "<any(csv,xlsx,geojson):format>"
_PLACED = (case_sheets.cases, complaint_sheets.complaints)
_SECOND_PRESS = timedelta(minutes=1)


@blueprint.get("/exports")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    return render_template("pages/exports/index.html")


@blueprint.get(f"/exports/releases.{_FORMAT_OR_MAP}")
@allow(*STAFF)
def releases(format: str) -> ResponseReturnValue:
    filters = Filters.from_args(request.args)
    return spreadsheet(lambda tx: columns.releases(tx, matching(tx, filters)), format)


@allow(*STAFF)
def spreadsheet(build: Callable[[Transaction], Listing], format: str) -> Response:
    installation = current_installation()
    with installation.reading() as tx:
        listing = build(tx)
    return download(installation, listing, format, f"{listing.title.lower()}-{tx.today}")


for build in (
    *(columns.deadlines, columns.facilities, columns.contacts),
    *(release_sheets.pages, release_sheets.calls, release_sheets.inspections),
    *(*_PLACED, case_sheets.events, case_sheets.orders, case_sheets.accounts),
):
    rule = f"/exports/{build.__name__}.{_FORMAT_OR_MAP if build in _PLACED else _FORMAT}"
    blueprint.add_url_rule(rule, build.__name__, spreadsheet, defaults={"build": build})


@blueprint.post("/records/<reference>/evidence")
@allow(*_KEEPERS)
def evidence_pack(reference: str) -> ResponseReturnValue:
    installation = current_installation()
    with installation.reading() as tx:
        dossier = _dossier_or_404(tx, reference)
        if names_complainant(tx, dossier.record):
            abort(403, tx.phrase("exports", "names_complainant"))
    with ExitStack() as until_sent:
        pack = until_sent.enter_context(tempfile.TemporaryFile())
        write_pack(installation, dossier, actor(), pack)
        _journal(dossier, "evidence_pack_made")
        size = pack.tell()
        pack.seek(0)
        name = f"{dossier.record.reference}-evidence.zip"
        response = send_file(pack, "application/zip", as_attachment=True, download_name=name)
        response.content_length = size
        # The server closes the file, which deletes it.
        until_sent.pop_all()
    return response


@blueprint.post("/records/<reference>/public-copy")
@allow(*_KEEPERS)
def public_copy(reference: str) -> ResponseReturnValue:
    installation = current_installation()
    with installation.reading() as tx:
        dossier = _dossier_or_404(tx, reference)
        staff = set(tx.session.scalars(sa.select(User.email)))
    keeps_notes = request.form.get("notes") == "yes"
    pdf = render_public_copy(installation, dossier, staff, keeps_notes=keeps_notes)
    name = f"{dossier.record.reference}-public.pdf"
    _journal(dossier, "public_copy_made", with_notes=keeps_notes)
    response = file_response(pdf, name)
    # A browser's viewer cannot always save the answer to a POST.
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


def names_complainant(tx: Transaction, record: Record) -> bool:
    """A summary's messages give the call-back number of each report in it."""
    paged = releases_under(tx, record.bundled_in or record.id)
    return is_withheld(tx, record.id, *(each.id for each in paged))


@blueprint.app_template_global()
def pack_names_complainant(record: Record) -> bool:
    if may_know_complainants():
        return False
    with current_installation().reading() as tx:
        return names_complainant(tx, record)


def _dossier_or_404(tx: Transaction, reference: str) -> Dossier:
    record = find_record(tx, one_line(reference).upper())
    # The town's own record holds the accounts' history, which is for administrators.
    if not record or record.reference == TOWN_REFERENCE:
        abort(404, say("exports.no_record"))
    return gather(tx, record)


def _journal(dossier: Dossier, kind: str, **choices: bool) -> None:
    record = dossier.record
    with current_installation().writing() as tx:
        if tx.session.get(Disposal, record.id):
            return  # Its journal ends with its disposal.
        lines = entries.read(tx, record.id, kind)
        earlier = (each for each in lines if choices.items() <= each.details.items())
        if not any(each.actor == actor() and tx.now - each.at < _SECOND_PRESS for each in earlier):
            through = {"through": record.journal_length, "head": record.journal_head}
            entries.append(tx, record.id, kind, actor(), **through, **choices)
