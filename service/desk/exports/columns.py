"""What each spreadsheet holds. docs/reference/exports.md describes the columns."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import aliased, joinedload, selectinload

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.models import Record
from service.core.obligations.models import Obligation
from service.desk.exports.downloads import YES_OR_NO, in_batches
from service.desk.statistics.spills import Standing, standings_of_reports
from service.desk.statistics.whose import Register
from service.places.models import Place
from service.releases.complainants import complained_of, may_know_complainants
from service.releases.duplicate_reports.models import GroupMember
from service.releases.lookup import kept_on_site_until
from service.releases.masking import IDENTITY
from service.releases.models import ImportedRow, Release
from service.releases.retention.models import Audit
from service.toolkit.spreadsheets.writing import Listing, Value
from service.town.contacts.models import Contact
from service.town.facilities.lookup import live_facilities
from service.town.facilities.models import Facility
from workflows.common.addresses import show_phone
from workflows.common.obligations import state_of
from workflows.releases.duties import CONFIRMATION, RETENTION
from workflows.releases.old_logs.dates import as_given
from workflows.town.profile import Via

CONTACT_HEADINGS = ("name", "body", "phone", "email", "channels", "step", "hours")
FACILITY_HEADINGS = ("name", "type", "address", "contact", "phone", "email")

_EARLIEST = aliased(Record)
_RELEASE_COLUMNS = {
    "reference": Record.reference,
    "notified_at": Release.notified_at,
    "received_at": Release.received_at,
    "via": Release.via,
    "class": Release.hazard_class,
    "materials": Release.materials,
    "gallons": Release.gallons,
    "pounds": Release.pounds,
    "amount": Release.amount,
    "reached_water": Release.reached_water,
    "description": Release.description,
    "location": Release.location,
    "address": Place.address,
    "latitude": Place.latitude,
    "longitude": Place.longitude,
    "facility": sa.func.coalesce(Facility.name, Release.facility_name),
    "facility_type": Release.facility_type,
    "reporter_name": Release.reporter_name,
    "reporter_phone": Release.reporter_phone,
    "reporter_email": Release.reporter_email,
    "responsible_party": Release.party_name,
    "same_spill_as": _EARLIEST.reference,
    "no_release_at": Release.no_release_at,
    "contained_at": Release.contained_at,
    "cleaned_up_at": Release.cleaned_up_at,
    "closed_at": Release.closed_at,
    "disposed_at": Release.disposed_at,
}
_MORE = (Release.released_on, Place.street, ImportedRow.old_number)
_RELEASE_CLOCKS = ("confirmation_due", "confirmation_state", "confirmed_at", "retain_until")
_DEADLINE_HEADINGS = (
    *("reference", "record_kind", "kind", "occurrence", "what", "owed_by", "required"),
    *("due", "due_at", "state", "met_at", "waived_at", "cancelled_at", "citation", "requested_at"),
)
#: What the yearly report counts for the spill. Only the row that is counted has these.
_AS_COUNTED = (
    *("counted_class", "counted_material", "counted_gallons", "counted_pounds"),
    *("counted_reached_water", "counted_facility", "counted_facility_key", "counted_facility_by"),
)
_RELEASE_HEADINGS = (
    *(*_RELEASE_COLUMNS, *_RELEASE_CLOCKS, "released_on"),
    *("street", "urgent_since", "already_told", "held"),
    *("counted", "why_not_counted", "counted_with", *_AS_COUNTED),
    *("imported", "old_number"),
)


def releases(tx: Transaction, chosen: sa.Select[Release]) -> Listing:
    newest_first = chosen.order_by(Release.notified_at.desc(), Release.id.desc())
    ids = tx.session.scalars(newest_first.with_only_columns(Release.id)).all()
    # Asked now, since the rows are written after the request.
    load = partial(_release_rows, with_complainants=may_know_complainants(), register=Register(tx))
    rows = in_batches(tx.installation, ids, load)
    return Listing("Releases", _RELEASE_HEADINGS, rows)


def _release_rows(
    tx: Transaction, ids: Sequence[int], *, with_complainants: bool, register: Register
) -> Iterator[Sequence[Value]]:
    nameless = set() if with_complainants else complained_of(tx, ids)
    connection = tx.session.connection()
    query = (
        sa.select(Release.id, *_RELEASE_COLUMNS.values(), *_MORE)
        .select_from(Release)
        .join(Record, Record.id == Release.id)
        .outerjoin(Place, Place.record_id == Release.id)
        .outerjoin(Facility, Facility.id == Release.facility_id)
        .outerjoin(ImportedRow, ImportedRow.id == Release.id)
        .outerjoin(GroupMember, GroupMember.release_id == Release.id)
        .outerjoin(
            _EARLIEST, (_EARLIEST.id == GroupMember.earliest_id) & (_EARLIEST.id != Release.id)
        )
        .where(Release.id.in_(ids))
    )
    found = {row[0]: row[1:] for row in connection.execute(query)}
    live = sa.select(Obligation).where(
        Obligation.record_id.in_(ids),
        Obligation.kind.in_((CONFIRMATION, RETENTION)),
        Obligation.cancelled_at.is_(None),
    )
    clocks = {(row.record_id, row.kind): row for row in connection.execute(live)}
    standings = standings_of_reports(tx, ids)
    for id_ in ids:
        *columns, released_on, street, old_number = found[id_]
        cells: dict[str, Any] = dict(zip(_RELEASE_COLUMNS, columns, strict=True))
        cells["materials"] = "; ".join(cells["materials"])
        cells["reached_water"] = YES_OR_NO[cells["reached_water"]]
        cells["reporter_phone"] = show_phone(cells["reporter_phone"])
        if id_ in nameless:
            cells |= dict.fromkeys(IDENTITY, "")
        owed, kept = clocks.get((id_, CONFIRMATION)), clocks.get((id_, RETENTION))
        confirmation = (owed.due_on, state_of(owed, tx.now), owed.met_at) if owed else (None,) * 3
        report, until = standings[id_].report, kept.due_on if kept else None
        if is_imported := report.via is Via.IMPORT:
            given = as_given(report.notified_at, tx.town.zone)
            cells |= {"notified_at": given, "received_at": given}
            until = kept_on_site_until(tx.town, report)
        yield (
            *(*cells.values(), *confirmation, until, released_on),
            *(street, report.urgent_since, "; ".join(report.already_told), YES_OR_NO[report.held]),
            *_as_counted(standings[id_], register),
            *(YES_OR_NO[is_imported], old_number),
        )


def _as_counted(standing: Standing, register: Register) -> Sequence[Value]:
    _, why_not, spill = standing
    if why_not or not spill:
        counted_with = spill.reference if spill else ""
        why = say(f"why_not_counted.{why_not}", reference=counted_with)
        return "no", why, counted_with, *(None for _ in _AS_COUNTED)
    facility: Sequence[Value] = ("", "", "")
    if whose := register.whose(spill):
        facility = whose.name, whose.key, "match" if whose.is_matched else "name"
    amounts = spill.gallons, spill.pounds, YES_OR_NO[spill.reached_water]
    return "yes", "", "", spill.hazard_class, spill.material, *amounts, *facility


def deadlines(tx: Transaction) -> Listing:
    """Of every kind of record, the newest record first."""
    ids = tx.session.scalars(sa.select(Record.id).order_by(Record.id.desc())).all()

    @cache
    def named(kind: str, occurrence: str, required: bool) -> str:
        return tx.phrase("obligations", kind, occurrences=[occurrence], required=required)

    def load(tx: Transaction, ids: Sequence[int]) -> Iterator[Sequence[Value]]:
        query = sa.select(Obligation).options(joinedload(Obligation.record))
        query = query.order_by(Obligation.record_id.desc(), Obligation.position)
        audits = sa.select(Audit.id, Audit.requested_at).where(Audit.id.in_(ids))
        requested = dict(tx.session.execute(audits).all())
        for row in tx.session.scalars(query.where(Obligation.record_id.in_(ids))):
            yield (
                *(row.record.reference, row.record.kind, row.kind, row.occurrence),
                named(row.kind, row.occurrence, row.required),
                *(row.owed_by, YES_OR_NO[row.required], row.due_on, row.due_at),
                row.state(tx.now),
                *(row.met_at_by(tx.now), row.waived_at, row.cancelled_at, row.citation),
                requested.get(row.record_id),
            )

    return Listing("Deadlines", _DEADLINE_HEADINGS, in_batches(tx.installation, ids, load))


def contacts(tx: Transaction) -> Listing:
    query = sa.select(Contact).filter_by(retired_at=None)
    rows: list[Sequence[Value]] = [
        (c.name, c.body, show_phone(c.phone), c.email, " ".join(c.channels), c.step, c.hours)
        for c in tx.session.scalars(query.order_by(Contact.body, Contact.step, Contact.id))
    ]
    return Listing("Contacts", CONTACT_HEADINGS, rows)


def facilities(tx: Transaction) -> Listing:
    """A row for each person, and one for a facility that has nobody."""
    query = live_facilities().filter_by(retired_at=None).options(selectinload(Facility.people))
    rows: list[Sequence[Value]] = []
    for each in tx.session.scalars(query):
        people = [(one.name, show_phone(one.phone), one.email) for one in each.people]
        rows += [(each.name, each.type, each.address, *one) for one in people or [("", "", "")]]
    return Listing("Facilities", FACILITY_HEADINGS, rows)
