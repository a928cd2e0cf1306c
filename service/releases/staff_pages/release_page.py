"""Everything that a release's pages show."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import sqlalchemy as sa
from flask import url_for

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.entries import JournalLine
from service.core.obligations.ledger import obligations_of
from service.core.obligations.timers import timer_at
from service.core.outbox.models import Message
from service.core.outbox.queue import messages_of
from service.drawings.maps import Mark
from service.drawings.shapes import Drawing
from service.places.locating import place_of
from service.places.mapping import town_map
from service.releases import confirmation_reminders, issued_papers, signed_files
from service.releases.closing import CleanupFinding, Work, findings_of, steps_left
from service.releases.complainants import is_withheld
from service.releases.delivery_status import delivery_statuses
from service.releases.duplicate_reports.groups import group_of, offers_for
from service.releases.duplicate_reports.sharing import offers_in
from service.releases.facility_pages.suggestions import MatchStatus, match_status
from service.releases.forms import NoteForm
from service.releases.inbound_sms.models import InboundText
from service.releases.link_holders import holdings
from service.releases.lookup import corrections_of, live_among, sharing_with
from service.releases.masking import hiding_identity, masked, masked_line, nameless
from service.releases.models import Release
from service.releases.notes import key_of, notes_of
from service.releases.notices import alert_of
from service.releases.page_context import blank_call_form, page_context_of
from service.releases.retention import panels
from service.releases.staff_pages import forms
from service.releases.staff_pages.facility_choice import FacilityForm
from service.releases.withdrawn_answers import calls_recorded
from service.toolkit.web.forms import Form
from workflows.common.places import FEET_PER_METER, meters_between
from workflows.releases.duties import CONFIRMATION, RETENTION

_ROUTINE = ("message_sent", "message_delivered")


def timeline_of(tx: Transaction, record_id: int) -> list[list[JournalLine]]:
    """Each item is one entry, or the like messages of one minute. A failure stands alone."""
    items: list[list[JournalLine]] = []
    minutes = groupby(
        entries.read(tx, record_id),
        lambda line: (line.kind in _ROUTINE, line.at.replace(second=0, microsecond=0)),
    )
    for (is_routine, _), lines in minutes:
        alike: dict[object, list[JournalLine]] = {}
        for line in lines:
            # An erased entry has no cause to group by.
            cause = line.details.get("cause") if is_routine else None
            key = (line.kind, cause) if cause else line.position
            alike.setdefault(key, []).append(line)
        items += alike.values()
    return items


_WARNINGS = ("message_failed", "nobody_to_reach", "escalation_ended")
_LATEST = 6


def latest_of(timeline: list[list[JournalLine]]) -> list[JournalLine]:
    """The last few things that happened, messages aside, and every warning however old."""
    lines = [item[0] for item in timeline if item[0].kind not in _ROUTINE]
    return [line for line in lines[:-_LATEST] if line.kind in _WARNINGS] + lines[-_LATEST:]


def troubled_among(messages: Iterable[Message]) -> list[Message]:
    """The last to each address that failed, is held or is stuck, unless one has left since."""
    troubled: dict[tuple[str, str], Message] = {}
    for each in (each for each in messages if each.status != "cancelled"):
        if each.status == "held" or (each.fault_detail and each.status != "delivered"):
            troubled[each.channel, each.address] = each
        elif each.status in ("sent", "delivered"):
            troubled.pop((each.channel, each.address), None)
    return list(troubled.values())


_LEAST_RADIUS_FEET = 600
_MARGIN = 1.2


@dataclass(frozen=True)
class ReleaseMap:
    drawing: Drawing | None
    is_located: bool
    #: The references of linked reports that are not on it.
    unlocated: list[str]


def map_of(tx: Transaction, release: Release) -> ReleaseMap:
    marks, unlocated, own = [], [], None
    for each in group_of(tx, release):
        place, is_own = place_of(tx, each.id), each.id == release.id
        if not place or place.latitude is None or place.longitude is None:
            unlocated += [] if is_own else [each.reference]
        elif is_own:
            own = Mark(place.latitude, place.longitude, "focus", each.reference)
        else:
            href = url_for("release.show", reference=each.reference)
            marks.append(Mark(place.latitude, place.longitude, "other", each.reference, href))
    farthest = max((_feet_apart(own, mark) for mark in marks), default=0) if own else 0
    drawing = town_map(
        tx,
        [own, *marks] if own else marks,
        tx.phrase("release_map", "description", reference=release.reference),
        around=own,
        radius_feet=max(_LEAST_RADIUS_FEET, farthest * _MARGIN),
        legend={style: tx.phrase("release_map", style) for style in ("focus", "other")},
    )
    return ReleaseMap(drawing, own is not None, unlocated)


def _feet_apart(one: Mark, other: Mark) -> float:
    meters = meters_between((one.latitude, one.longitude), (other.latitude, other.longitude))
    return meters * FEET_PER_METER


def at_a_glance(tx: Transaction, release: Release, shown: dict[str, Any]) -> dict[str, Any]:
    """What only its own page adds to `everything_shown`."""
    return {
        "map": map_of(tx, release),
        "latest": latest_of(shown["timeline"]),
        "troubled": troubled_among(shown["messages"]),
    }


def everything_shown(tx: Transaction, release: Release, posted: Form | None) -> dict[str, Any]:
    obligations = obligations_of(tx, release.id)
    stub = {
        "release": release,
        "now": tx.now,
        "posted": posted,
        "retention": live_among(obligations, RETENTION),
        "kept": panels.of_release(tx, release),
        "timeline": timeline_of(tx, release.id),
    }
    if release.disposed_at:
        return stub
    findings, remindable = findings_of(tx, release), confirmation_reminders.remindable(tx, release)
    match = match_status(tx, release)
    offered = (*_blank_forms(tx, release, findings, match), posted)
    texts = sa.select(InboundText).filter_by(record_id=release.id).where(InboundText.mail.is_(None))
    shown = stub | {
        "is_withheld": False,
        "steps": steps_left(tx, release),
        "delivery_statuses": delivery_statuses(tx, release),
        "alert": alert_of(tx, release),
        "confirmation": live_among(obligations, CONFIRMATION),
        "remindable": remindable,
        "next_reminder": remindable and timer_at(tx, release.id, confirmation_reminders.REMINDER),
        "messages": messages_of(tx, release.id),
        "texts": tx.session.scalars(texts.order_by(InboundText.id)).all(),
        "files": signed_files.files_of(tx, release),
        "page_context": page_context_of(tx, release),
        "findings": findings,
        "notes": notes_of(tx, release),
        "corrections": corrections_of(tx, release),
        "note_key": key_of,
        "calls_recorded": calls_recorded(tx, release),
        "addressee": issued_papers.addressee(release),
        "sharing": sharing_with(tx, release),
        "chased_with": confirmation_reminders.chased_with(tx, release),
        "group": (group := group_of(tx, release)),
        "group_offers": offers_in(tx, release, group),
        "offers": offers_for(tx, release),
        "match": match,
        "holdings": holdings(tx, release),
        "forms": {form._prefix or type(form).__name__: form for form in offered if form},
    }
    return (
        shown | _without_complainant(tx, release, shown) if is_withheld(tx, release.id) else shown
    )


def _without_complainant(
    tx: Transaction, release: Release, shown: dict[str, Any]
) -> dict[str, Any]:
    hide = hiding_identity(release, entries.read(tx, release.id))
    additions = [masked(each, hide) for each in release.additions]
    return {
        "is_withheld": True,
        "release": nameless(release, hide, additions=additions, call_only=""),
        "timeline": [[masked_line(line, hide) for line in item] for item in shown["timeline"]],
        "corrections": [masked_line(line, hide) for line in shown["corrections"]],
        "notes": [masked_line(line, hide) for line in shown["notes"]],
        "findings": {work: masked(each, hide) for work, each in shown["findings"].items()},
        "holdings": [masked(each, hide) for each in shown["holdings"]],
        "messages": [],
        "texts": [],
    }


def _blank_forms(
    tx: Transaction, release: Release, findings: dict[Work, CleanupFinding], match: MatchStatus
) -> list[Form]:
    found = {work: forms.WorkForm.values_of(findings.get(work), tx.town.zone) for work in Work}
    return [
        forms.ClassForm.showing(forms.ClassForm.stored_in(release)),
        FacilityForm.showing(FacilityForm.values_of(release, match), address=release.location),
        forms.PaperForm(None, received_on=tx.today),
        forms.WaiverForm(None),
        blank_call_form(tx),
        forms.ResponsiblePartyForm.showing(forms.ResponsiblePartyForm.values_of(release)),
        forms.LetterForm.showing({"address": release.party_address}, prefix="letter_"),
        NoteForm(None),
        forms.PhotosForm(None),
        forms.CloseForm(None, prefix="close_"),
        forms.ReopenForm(None, prefix="reopen_"),
        *(forms.WorkForm.showing(values, prefix=f"{work}_") for work, values in found.items()),
    ]
