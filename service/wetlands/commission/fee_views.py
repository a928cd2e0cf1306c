"""The page of the dedicated account, its forms and its downloads."""

import wtforms
from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.records import TOWN_REFERENCE, find_record
from service.enforcement.event_log.fields import FieldShape
from service.enforcement.event_log.forms import Typed
from service.toolkit.spreadsheets.formats import FORMATS
from service.toolkit.web import current_installation
from service.toolkit.web.access import COMMISSION, STAFF, actor, allow
from service.toolkit.web.files import (
    attachment_response,
    file_response,
    takes_uploads,
    uploaded_scan,
)
from service.toolkit.web.forms import Form, FormWithNonce, LineInput, Ticks, done
from service.wetlands.commission import fee_ledger
from service.wetlands.permits.lookup import require_wetlands

blueprint = Blueprint("fees", __name__, url_prefix="/staff/wetlands/fees")
blueprint.before_request(require_wetlands)


class LedgerPeriodForm(Form):
    since = Typed(FieldShape.DAY)
    until = Typed(FieldShape.DAY)

    def validate(self, extra_validators: None = None) -> bool:
        if not super().validate(extra_validators):
            return False
        if self.since.value and self.until.value and self.until.value < self.since.value:
            self.until.errors = [say("web.days_reversed")]
        return not self.until.errors


class PostingForm(FormWithNonce):
    on = Typed(FieldShape.DAY, say("fees.ask_day"))
    amount = Typed(FieldShape.MONEY, say("fees.ask_amount"))


class OpeningBalanceForm(PostingForm):
    source = LineInput(missing=say("fees.ask_source"))


class WithdrawalForm(PostingForm):
    purpose = LineInput(missing=say("fees.ask_purpose"))
    is_for_wetlands = Ticks()
    approved_on = Typed(FieldShape.DAY, say("fees.ask_approved_on"))
    scan = wtforms.FileField()


class VoidingForm(Form):
    posting = Typed(FieldShape.WHOLE, say("fees.ask_entry"))
    reason = LineInput(missing=say("fees.ask_reason"))


@blueprint.get("")
@allow(*STAFF)
def index(**refused: Form) -> ResponseReturnValue:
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


@blueprint.get("/ledger.<format>")
@allow(*STAFF)
def download(format: str) -> ResponseReturnValue:
    write, content_type = FORMATS.get(format) or abort(404)
    if not (period := LedgerPeriodForm(request.args)).validate():
        return index()
    with current_installation().reading() as tx:
        account = fee_ledger.account_of(tx)
        statement = fee_ledger.statement_of(account, period.since.value, period.until.value)
        listing = fee_ledger.listing_of(tx, statement)
    content = b"".join(write(listing, current_installation().town.zone))
    return file_response(content, f"wetlands-fees.{format}", content_type)


@blueprint.get("/approvals/<int:attachment_id>")
@allow(*STAFF)
def approval(attachment_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        record = find_record(tx, TOWN_REFERENCE) or abort(404)
        return attachment_response(tx, record.id, attachment_id, fee_ledger.APPROVAL)


@blueprint.post("/opening")
@allow(*COMMISSION)
def open_account() -> ResponseReturnValue:
    form = OpeningBalanceForm(prefix="opening")

    def act(tx: Transaction) -> None:
        figures = form.on.value, form.amount.value, form.data["source"]
        fee_ledger.open_account(tx, *figures, actor(), form.once())

    return done(say("fees.opened"), ".index") if form.saves(act) else index(opening=form)


@blueprint.post("/withdrawals")
@allow(*COMMISSION)
@takes_uploads
def withdraw() -> ResponseReturnValue:
    form = WithdrawalForm(prefix="withdrawal")
    scan = uploaded_scan(form.scan.name)

    def act(tx: Transaction) -> None:
        if form.scan.data and not scan:
            raise Refusal("fees.empty_scan", field="scan")
        asked = fee_ledger.Withdrawal(
            on=form.on.value,
            amount=form.amount.value,
            purpose=form.data["purpose"],
            is_for_wetlands="yes" in (form.is_for_wetlands.data or ()),
            approved_on=form.approved_on.value,
        )
        fee_ledger.withdraw(tx, asked, actor(), form.once(), scan)

    return done(say("fees.withdrawn"), ".index") if form.saves(act) else index(withdrawal=form)


@blueprint.post("/void")
@allow(*COMMISSION)
def void() -> ResponseReturnValue:
    form = VoidingForm(prefix="void")

    def act(tx: Transaction) -> None:
        fee_ledger.void_posting(tx, form.posting.value, form.data["reason"], actor())

    return done(say("fees.voided"), ".index") if form.saves(act) else index(voiding=form)
