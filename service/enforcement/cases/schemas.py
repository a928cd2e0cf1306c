"""Cases as the API takes and gives them."""

from marshmallow import Schema, fields, validate

from service.core.db import LARGEST_ID
from service.enforcement.cases.models import Origin
from service.enforcement.event_log.api import HistorySchema, RecordSchema
from service.enforcement.parties.forms import PartySchema
from service.toolkit.web.schemas import LineField, Money, PagingSchema, ParagraphsField, about
from workflows.enforcement.events import OrderKind
from workflows.enforcement.rules import Chapter, Violation


class NewCaseSchema(Schema):
    violation = fields.Enum(Violation, by_value=True, required=True)
    location = LineField(required=True)
    description = ParagraphsField()
    party = fields.Nested(PartySchema, required=True, metadata=about("The violator."))
    owner = fields.Nested(PartySchema, allow_none=True, metadata=about("Of the property."))
    source = LineField(metadata=about("The reference of the record from which it is opened."))
    origin = fields.Enum(
        Origin, by_value=True, allow_none=True, metadata=about("By default, as `source` implies.")
    )


class CaseListingSchema(PagingSchema):
    bylaw = fields.Enum(Chapter, by_value=True)
    violation = fields.Enum(Violation, by_value=True)
    state = fields.String(validate=validate.OneOf(["open", "closed"]))
    needs_action = fields.Boolean()
    party = fields.Integer(
        validate=validate.Range(min=1, max=LARGEST_ID),
        metadata=about("The id of its violator or owner."),
    )
    source = LineField()


class CaseSchema(RecordSchema, NewCaseSchema):
    party = fields.Nested(
        PartySchema, allow_none=True, metadata=about("The violator. Null until one is named.")
    )
    bylaw = fields.Enum(Chapter, by_value=True)
    citation = fields.String()
    closed_on = fields.Date(allow_none=True)


class BalanceSchema(Schema):
    fines = Money()
    costs = Money()
    interest = Money()
    credit = Money(metadata=about("Paid beyond what was owed. Negative if more was refunded."))
    total = Money(metadata=about("Fines, costs and interest, less credit."))


class AccrualSchema(Schema):
    principal = Money()
    # The released document calls it a number, and a document only grows.
    percent = fields.String(metadata={"type": ["string", "number"], **about("A decimal string.")})
    first_day = fields.Date()
    last_day = fields.Date()
    days = fields.Integer()
    days_in_year = fields.Integer()


class AppliedSchema(Schema):
    interest = Money()
    costs = Money()
    fines = Money()
    credit = Money()


class StatementLineSchema(Schema):
    on = fields.Date()
    kind = fields.String(metadata={"enum": ["fines", "costs", "interest", "payment", "refund"]})
    event = fields.Integer(attribute="number")
    amount = Money(metadata=about("Negative for a payment."))
    total = Money(metadata=about("Of this line and all before it."))
    accrual = fields.Nested(
        AccrualSchema,
        allow_none=True,
        metadata=about("Interest is principal × percent / 100 × days / days_in_year."),
    )
    applied = fields.Nested(AppliedSchema, allow_none=True, metadata=about("Of a payment."))


class ProvisionSchema(Schema):
    of = fields.String(metadata={"enum": ["bylaw", "regulations", "permit", "order"]})
    cited = fields.String()


class OffenseSchema(Schema):
    day = fields.Date()
    rung = fields.Integer(metadata=about("1 for the person's first. 0 except in a ticket."))
    amount = Money()
    provision = fields.Nested(ProvisionSchema, metadata=about("Only where the bylaw counts them."))


class ChargeSchema(Schema):
    event = fields.Integer(attribute="charge.entry.number")
    on = fields.Date(attribute="charge.entry.on")
    days = fields.List(fields.Date(), attribute="charge.days")
    offenses = fields.List(fields.Nested(OffenseSchema))
    amount = Money(
        attribute="charge.face",
        metadata=about("In a criminal referral, the most that a court can impose."),
    )


class FineSchema(ChargeSchema):
    fine = Money(
        attribute="charge.fine", metadata=about("The amount, or what a court has left of it.")
    )
    dismissed = fields.Boolean(attribute="charge.is_dismissed")
    delivered_on = fields.Date(allow_none=True)
    paid_on = fields.Date(allow_none=True)


class TicketSchema(FineSchema):
    answer_by = fields.Date()


class OrderSchema(Schema):
    event = fields.Integer(attribute="entry.number")
    on = fields.Date(attribute="entry.on")
    kind = fields.Enum(OrderKind, by_value=True, attribute="entry.event.kind")
    deadline = fields.Date(allow_none=True, metadata=about("As extended."))
    served_on = fields.Date(allow_none=True)
    complied_on = fields.Date(allow_none=True)
    withdrawn_on = fields.Date(allow_none=True)
    open = fields.Boolean(attribute="is_open")


class BillSchema(Schema):
    events = fields.List(fields.Integer(), metadata=about("The work that one notice covers."))
    claimed = Money(attribute="bill.claimed")
    amount = Money(attribute="bill.amount", metadata=about("As decided."))
    unpaid = Money(metadata=about("With interest."))
    contested = fields.Boolean(attribute="bill.is_contested")
    protest_by = fields.Date(allow_none=True, attribute="bill.protest_by")
    pay_by = fields.Date(allow_none=True, attribute="bill.pay_by")
    last_day_free_of_interest = fields.Date(allow_none=True, attribute="bill.last_free_day")


class CaseInFullSchema(CaseSchema, HistorySchema):
    as_of = fields.Date()
    balance = fields.Nested(BalanceSchema)
    statement = fields.List(fields.Nested(StatementLineSchema))
    tickets = fields.List(fields.Nested(TicketSchema))
    fines = fields.List(fields.Nested(FineSchema))
    criminal_referrals = fields.List(fields.Nested(ChargeSchema))
    orders = fields.List(fields.Nested(OrderSchema))
    bills = fields.List(fields.Nested(BillSchema))
    suspended_since = fields.Date(allow_none=True)
    lien_since = fields.Date(allow_none=True)
