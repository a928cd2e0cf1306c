"""One e-mail's page: its words and files, and accepting a signed confirmation from among them."""

from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa
from flask import Blueprint, Response, abort, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.attachments import type_of
from service.core.journal.camera_data import without_camera_data
from service.core.journal.models import Record
from service.desk.board.record_kinds import record_kind
from service.releases import confirmations
from service.releases.complainants import is_withheld
from service.releases.inbound_mail.models import Particulars, particulars_of
from service.releases.inbound_sms.models import InboundText
from service.releases.lookup import live_obligation
from service.releases.models import Release
from service.toolkit.photos.reasons import Unusable
from service.toolkit.photos.safe_copies import is_picture, safe_copy
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, STAFF, Role, actor, allow
from service.toolkit.web.files import file_response
from service.toolkit.web.forms import Choice, Form, LineInput, ParagraphsInput, form_page
from workflows.mail.mime import Enclosure, Mail
from workflows.releases.duties import CONFIRMATION

blueprint = Blueprint("mail", __name__, url_prefix="/staff/mail")

_DEALERS = (*DESK, Role.CONSERVATION)


@dataclass(frozen=True)
class ShownMail:
    row: InboundText
    particulars: Particulars
    #: Its sender complained, and this person may not know who did.
    is_withheld: bool
    is_own_work: bool


class _AcceptForm(Form):
    scan = Choice({}, missing=say("mail.ask_file"))
    signed_by = LineInput(missing=say("release_forms.signer"))
    actions_taken = ParagraphsInput()
    prevention = ParagraphsInput()


@blueprint.app_template_global()
def shown_mail(row: InboundText) -> ShownMail:
    with current_installation().reading() as tx:
        return _shown(tx, row)


@blueprint.app_template_global()
def mail_on(reference: str) -> list[ShownMail]:
    theirs = sa.select(InboundText).join(Record).where(Record.reference == reference)
    mail = theirs.where(InboundText.mail.is_not(None)).order_by(InboundText.at, InboundText.id)
    with current_installation().reading() as tx:
        shown = [_shown(tx, row) for row in tx.session.scalars(mail)]
        tx.session.expunge_all()
    return shown


@blueprint.get("/<int:mail_id>")
@allow(*STAFF)
def show(mail_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        mail = _mail_or_404(tx, mail_id)
        return _page(tx, mail, _form_for(mail))


@blueprint.post("/<int:mail_id>/accept")
@allow(*DESK)
def accept(mail_id: int) -> ResponseReturnValue:
    """It counts from the day on which the e-mail came, however long it has waited."""
    with current_installation().reading() as tx:
        mail = _mail_or_404(tx, mail_id, to_handle=True)
        release = _awaiting_paper(tx, mail) or abort(404)
        form, original, day = _form_for(mail), mail.row.original, _day_of(tx, mail.row)
        release_id, reference = release.id, release.reference
    if form.validate():
        with form.refusals():
            scan, _ = _viewable(_enclosure(original, form.scan.data.number))
            with current_installation().writing() as tx:
                statement = confirmations.Statement(**form.entered)
                release = tx.session.get_one(Release, release_id)
                confirmations.confirm_on_paper(tx, release, statement, day, scan, actor())
                _set_listed(tx, tx.session.get_one(InboundText, mail_id), is_listed=False)
    if form.errors:
        with current_installation().reading() as tx:
            return _page(tx, _mail_or_404(tx, mail_id), form)
    flash(say("mail.accepted", day=day))
    return redirect(url_for("desk.go", reference=reference), 303)


@blueprint.post("/<int:mail_id>/<any(done, relist):way>")
@allow(*_DEALERS)
def deal(mail_id: int, way: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        row = _mail_or_404(tx, mail_id, to_handle=True).row
        _set_listed(tx, row, is_listed=way == "relist")
        has_page = row.record and record_kind(row.record.kind).page
        record = url_for("desk.go", reference=row.record.reference) if row.record else ""
    flash(say("mail.relisted" if way == "relist" else "mail.dealt_with"))
    is_from_board = request.form.get("back") == "board" or not has_page
    return redirect(url_for("desk.board", _anchor="other-texts") if is_from_board else record, 303)


@blueprint.get("/<int:mail_id>/files/<int:number>")
@allow(*_DEALERS)
def file(mail_id: int, number: int) -> Response:
    enclosure = _enclosure(_original(mail_id), number)
    try:
        content, content_type = _viewable(enclosure)
    except Refusal:
        return file_response(enclosure.content, enclosure.name, "")
    return file_response(without_camera_data(content), enclosure.name, content_type)


@blueprint.get("/<int:mail_id>/original.eml")
@allow(*_DEALERS)
def original(mail_id: int) -> Response:
    return file_response(_original(mail_id) or b"", f"e-mail-{mail_id}.eml", "")


def _shown(tx: Transaction, row: InboundText) -> ShownMail:
    record = tx.find(Record, row.record_id)
    withheld = bool(record and is_withheld(tx, record.id))
    roles = (record and record_kind(record.kind).roles) or DESK
    is_own_work = g.role in (Role.ADMIN, *roles) and not withheld
    return ShownMail(row, particulars_of(row), withheld, is_own_work)


def _mail_or_404(tx: Transaction, mail_id: int, *, to_handle: bool = False) -> ShownMail:
    row = tx.find(InboundText, mail_id)
    mail = _shown(tx, row) if row and row.mail else abort(404)
    return mail if mail.is_own_work or not to_handle else abort(403)


def _page(tx: Transaction, mail: ShownMail, form: _AcceptForm) -> ResponseReturnValue:
    release = _awaiting_paper(tx, mail) if g.role in DESK else None
    return form_page("pages/mail/show.html", form, mail=mail, release=release)


def _form_for(mail: ShownMail) -> _AcceptForm:
    scans = {str(each.number): each for each in mail.particulars.files if each.may_be_scan}

    class ItsForm(_AcceptForm):
        scan = Choice(scans, missing=say("mail.ask_file"))

    return ItsForm()


def _awaiting_paper(tx: Transaction, mail: ShownMail) -> Release | None:
    """The release whose confirmation could be among the e-mail's files."""
    said, release = mail.particulars, tx.find(Release, mail.row.record_id)
    has_scan = said.has_its_files and any(each.may_be_scan for each in said.files)
    return release if release and has_scan and live_obligation(tx, release, CONFIRMATION) else None


def _original(mail_id: int) -> bytes | None:
    with current_installation().reading() as tx:
        return _mail_or_404(tx, mail_id, to_handle=True).row.original


def _enclosure(original: bytes | None, number: int) -> Enclosure:
    return next(iter(Mail(original or b"").enclosures[number:]), None) or abort(404)


def _viewable(enclosure: Enclosure) -> tuple[bytes, str]:
    """With its content type. A picture that is no scan as it is, such as an iPhone's, is copied."""
    try:
        return enclosure.content, type_of(enclosure.content)[1]
    except Refusal as refusal:
        if not is_picture(enclosure.content):
            raise
        try:
            return safe_copy(enclosure.content).content, "image/jpeg"
        except Unusable:
            raise refusal from None


def _set_listed(tx: Transaction, row: InboundText, *, is_listed: bool) -> None:
    if is_listed is bool(row.listed_at):
        return
    row.listed_at, row.dealt_with_by = (row.at, None) if is_listed else (None, actor())
    if row.record_id:
        kind = "mail_relisted" if is_listed else "mail_dealt_with"
        entries.append(tx, row.record_id, kind, actor(), sent_on=_day_of(tx, row))


def _day_of(tx: Transaction, row: InboundText) -> date:
    return row.at.astimezone(tx.town.zone).date()
