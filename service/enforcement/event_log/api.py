"""The event routes of the API, and the shapes that it gives back."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import sqlalchemy as sa
from flask import abort, g, request, url_for
from marshmallow import INCLUDE, Schema, fields, post_dump

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.issued import comparing
from service.core.obligations.models import Obligation
from service.enforcement.event_log.event_schemas import EventSchema
from service.enforcement.event_log.models import EventFile, File
from service.enforcement.event_log.record_kind import EventLogKind
from service.enforcement.event_log.storage import ListedEvent, items_of
from service.toolkit.web import current_installation
from service.toolkit.web.access import Role, actor, allow
from service.toolkit.web.schemas import (
    ApiBlueprint,
    IdempotencySchema,
    Json,
    ObligationSchema,
    ParagraphsField,
    describe_obligations,
    once_for,
)
from workflows.common.event_log import Event, Flag


class AsOfSchema(Schema):
    as_of = fields.Date(metadata={"description": "Any day, past or future. By default, today."})


class VoidingSchema(Schema):
    reason = ParagraphsField(required=True)
    at = fields.DateTime(dump_only=True)
    by = fields.String(dump_only=True)


class FiledEventSchema(Schema):
    """It also has every field of its type."""

    class Meta:
        unknown = INCLUDE

    number = fields.Integer(attribute="stored.number")
    type = fields.String(attribute="stored.type")
    on = fields.Date(attribute="stored.happened_on")
    signer = fields.String(allow_none=True, attribute="stored.signer")
    entered_at = fields.DateTime(attribute="stored.entered_at")
    entered_by = fields.String(attribute="stored.entered_by")
    voided = fields.Boolean()
    voiding = fields.Nested(VoidingSchema, allow_none=True)

    @post_dump(pass_original=True)
    def add_own_fields(self, dumped: Json, item: ListedEvent, **_: Any) -> Json:
        derived = {"signer": item.stored.signer or None, "voided": bool(item.voiding)}
        return item.stored.fields | dumped | derived


class FlagSchema(Schema):
    code = fields.String()
    event = fields.Integer(allow_none=True, metadata={"description": "The event's number."})
    message = fields.String()
    needs_action = fields.Boolean()


class RecordSchema(Schema):
    reference = fields.String()
    opened_at = fields.DateTime()
    needs_action = fields.Boolean()
    obligations = fields.List(fields.Nested(ObligationSchema))


class HistorySchema(Schema):
    events = fields.List(fields.Nested(FiledEventSchema))
    flags = fields.List(fields.Nested(FlagSchema))


def describe_record(tx: Transaction, file: EventFile, obligations: Iterable[Obligation]) -> Json:
    return {
        "reference": file.reference,
        "opened_at": file.record.created_at,
        "needs_action": file.needs_action,
        "obligations": describe_obligations(tx, obligations),
    }


def describe_history(tx: Transaction, file: EventFile, flags: Iterable[Flag]) -> Json:
    worded = []
    for flag in flags:
        message = tx.phrase("flags", flag.code, d=flag.details)
        worded.append(vars(flag) | {"event": flag.number, "message": message})
    for paper in comparing.outdated(tx, file.id):
        flag = Flag("paper_outdated", needs_action=paper.needs_action)
        worded.append(vars(flag) | {"event": None, "message": paper.words})
    return {"events": items_of(tx, file), "flags": worded}


Listing = tuple[list[Json], int, dict[str, str]]


def page_of(
    tx: Transaction,
    query: sa.Select[Any],
    asked: Json,
    describe: Callable[[Transaction, Any, list[Obligation]], Json],
) -> Listing:
    """The query's rows have their record's `id`. While there are more, `Link` gives the next."""
    page, size = asked["page"], asked["page_size"]
    files = tx.session.scalars(query.offset((page - 1) * size).limit(size + 1)).all()
    owed = sa.select(Obligation).where(Obligation.record_id.in_([each.id for each in files]))
    obligations = defaultdict(list)
    for row in tx.session.scalars(owed.order_by(Obligation.position)):
        obligations[row.record_id].append(row)
    answer = [describe(tx, file, obligations[file.id]) for file in files[:size]]
    onward: dict[str, Any] = {name: request.args.get(name) for name in asked} | {"page": page + 1}
    following = url_for(str(request.endpoint), **onward)
    return answer, 200, {"Link": f'<{following}>; rel="next"'} if len(files) > size else {}


def add_event_routes(
    blueprint: ApiBlueprint,
    kind: EventLogKind[File],
    events: EventSchema,
    in_full: type[Schema],
    describe_in_full: Callable[[Transaction, File], Json],
    **about_entering: str,
) -> None:
    @blueprint.post("/<reference>/events")
    @allow(*kind.workers)
    @blueprint.doc(requestBody=events.request_body, **about_entering)
    @blueprint.arguments(events)
    @blueprint.arguments(IdempotencySchema, location="headers")
    @blueprint.response(201, in_full)
    def create_event(event: Event, headers: Json, reference: str) -> Json:
        """Enter an event"""
        if event.is_signed and g.role != Role.ADMIN:
            abort(403, say("event_log.token_cannot_sign", type=event.name()))
        with current_installation().writing() as tx:
            file = kind.find_to_change(tx, reference)
            kind.enter_event(tx, file, event, actor(), once=once_for(headers))
            return describe_in_full(tx, file)

    @blueprint.post("/<reference>/events/<int:number>/void")
    @allow(*kind.workers)
    @blueprint.arguments(VoidingSchema)
    @blueprint.arguments(IdempotencySchema, location="headers")
    @blueprint.response(201, in_full)
    def create_voiding(given: Json, headers: Json, reference: str, number: int) -> Json:
        """Void an event, and recompute all that followed from it"""
        with current_installation().writing() as tx:
            file = kind.find_to_change(tx, reference)
            kind.void_event(tx, file, number, given["reason"], actor(), once=once_for(headers))
            return describe_in_full(tx, file)
