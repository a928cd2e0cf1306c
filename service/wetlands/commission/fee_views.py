"""The page of the dedicated account, its forms and its downloads."""

from collections.abc import Callable

import wtforms
from flask import Blueprint, Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal.idempotency import Once
from service.core.journal.records import TOWN_REFERENCE, find_record
from service.enforcement.event_log.fields import FieldShape
from service.enforcement.event_log.form_fields import Typed
from service.toolkit.spreadsheets.formats import FORMATS
from service.toolkit.web import current_installation
from service.toolkit.web.access import COMMISSION, STAFF, actor, allow
from service.toolkit.web.files import attachment_response, takes_uploads, uploaded_scan
from service.toolkit.web.forms import Form, LineInput, Ticks, new_nonce
from service.wetlands.commission import fee_ledger, fee_postings

blueprint = Blueprint("fees", __name__, url_prefix="/staff/wetlands/fees")


class LedgerPeriodForm(Form):
    since = Typed(FieldShape.DAY)
    until = Typed(FieldShape.DAY)

    def validate(self, extra_validators: None = None) -> bool:
        if not super().validate(extra_validators):
            return False
        if self.since.value and self.until.value and self.until.value < self.since.value:
            self.until.errors = ["The last day cannot come before the first."]
        return not self.until.errors


class PostingForm(Form):
    nonce = wtforms.HiddenField(default=new_nonce)
    on = Typed(FieldShape.DAY, "Enter the date.")
    amount = Typed(FieldShape.MONEY, "Enter the amount, like 1250.00.")

    def once(self) -> Once:
        return Once.of("fees", {name: each for name, each in self.data.items() if name != "scan"})


class OpeningBalanceForm(PostingForm):
    source = LineInput(missing="Say where the figure comes from, like the Accountant's statement.")


class WithdrawalForm(PostingForm):
    purpose = LineInput(missing="Say what it is for.")
    is_for_wetlands = Ticks()
    approved_on = Typed(FieldShape.DAY, "Enter the day of the vote that approved it.")
    scan = wtforms.FileField()


class VoidingForm(Form):
    posting = Typed(FieldShape.WHOLE, "Choose the entry.")
    reason = LineInput(missing="Say why it is voided.")


@blueprint.before_request
def _needs_the_bylaw() -> None:
    if not current_installation().town.wetlands:
        abort(404)


@blueprint.get("")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    return _page()


@blueprint.get("/ledger.<format>")
@allow(*STAFF)
def download(format: str) -> ResponseReturnValue:
    write, content_type = FORMATS.get(format) or abort(404)
    if not (period := LedgerPeriodForm(request.args)).validate():
        return _page()
    with current_installation().reading() as tx:
        account = fee_ledger.account_of(tx)
        statement = fee_ledger.statement_of(account, period.since.value, period.until.value)
        listing = fee_ledger.listing_of(tx, statement)
    content = b"".join(write(listing, current_installation().town.zone))
    response = Response(content, content_type=content_type)
    response.headers.set("Content-Disposition", "attachment", filename=f"wetlands-fees.{format}")
    return response


@blueprint.get("/approvals/<int:attachment_id>")
@allow(*STAFF)
def approval(attachment_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        record = find_record(tx, TOWN_REFERENCE) or abort(404)
        return attachment_response(tx, record.id, attachment_id, fee_postings.APPROVAL)


@blueprint.post("/opening")
@allow(*COMMISSION)
def open_account() -> ResponseReturnValue:
    form = OpeningBalanceForm(prefix="opening")

    def act(tx: Transaction) -> None:
        figures = form.on.value, form.amount.value, form.data["source"]
        fee_postings.open_account(tx, *figures, actor(), form.once())

    return _done(form, act, "The opening balance is entered.") or _page(opening=form)


@blueprint.post("/withdrawals")
@allow(*COMMISSION)
@takes_uploads
def withdraw() -> ResponseReturnValue:
    form = WithdrawalForm(prefix="withdrawal")
    scan = uploaded_scan(form.scan.name)

    def act(tx: Transaction) -> None:
        if form.scan.data and not scan:
            raise Refusal("That file is empty. Attach the scan again.", field="scan")
        asked = fee_postings.Withdrawal(
            on=form.on.value,
            amount=form.amount.value,
            purpose=form.data["purpose"],
            is_for_wetlands="yes" in (form.is_for_wetlands.data or ()),
            approved_on=form.approved_on.value,
        )
        fee_postings.withdraw(tx, asked, actor(), form.once(), scan)

    return _done(form, act, "The withdrawal is entered.") or _page(withdrawal=form)


@blueprint.post("/void")
@allow(*COMMISSION)
def void() -> ResponseReturnValue:
    form = VoidingForm(prefix="void")

    def act(tx: Transaction) -> None:
        fee_postings.void_posting(tx, form.posting.value, form.data["reason"], actor())

    return _done(form, act, "The entry is voided.") or _page(voiding=form)


def _done(form: Form, act: Callable[[Transaction], None], said: str) -> ResponseReturnValue | None:
    if form.validate():
        with form.refusals(), current_installation().writing() as tx:
            act(tx)
    if form.errors:
        return None
    flash(said)
    return redirect(url_for(".index"), 303)


def _page(**refused: Form) -> ResponseReturnValue:
    period = LedgerPeriodForm(request.args)
    is_sound = period.validate()
    days = (period.since.value, period.until.value) if is_sound else (None, None)
    with current_installation().reading() as tx:
        account = fee_ledger.account_of(tx)
        forms = {
            "opening": OpeningBalanceForm(None, prefix="opening"),
            "withdrawal": WithdrawalForm(None, prefix="withdrawal", on=str(tx.today)),
            "voiding": VoidingForm(None, prefix="void"),
        }
        page = render_template(
            "pages/commission/fees.html",
            account=account,
            balance=account.balance_on(tx.today),
            statement=fee_ledger.statement_of(account, *days),
            voided=fee_ledger.voided_postings(tx),
            period=period,
            **(forms | refused),
        )
    return page, 200 if is_sound and not refused else 422
