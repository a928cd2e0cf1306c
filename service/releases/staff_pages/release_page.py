"""Everything that one release's page shows."""

from typing import Any

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.attachments import attachments_of
from service.core.obligations.ledger import obligations_of
from service.core.obligations.timers import timer_at
from service.core.outbox.queue import messages_of
from service.core.providers.sending import Channel
from service.releases import confirmation_reminders, confirmations
from service.releases.cleanup import CleanupFinding, Work, findings_of
from service.releases.closing import steps_left
from service.releases.correction_history import corrections_of
from service.releases.delivery_status import delivery_statuses
from service.releases.duplicate_reports.groups import group_of
from service.releases.duplicate_reports.suggestions import offers_for
from service.releases.facility_pages.suggestions import match_status
from service.releases.forms import NoteForm
from service.releases.inbound_sms.models import InboundText
from service.releases.link_holders import holdings
from service.releases.lookup import live_among
from service.releases.models import Release
from service.releases.notes import notes_of
from service.releases.notices import alert_of
from service.releases.page_context import blank_call_form, page_context_of
from service.releases.retention import panels
from service.releases.staff_pages.forms import (
    ClassForm,
    CloseForm,
    FacilityForm,
    PaperForm,
    PhotosForm,
    ReopenForm,
    ResponsiblePartyForm,
    WaiverForm,
    WorkForm,
)
from service.releases.staff_pages.release_map import map_of
from service.releases.staff_pages.timeline import timeline_of
from service.toolkit.web.forms import Form
from workflows.releases.duties import CONFIRMATION, RETENTION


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
    forms = (*_blank_forms(tx, release, findings), posted)
    return stub | {
        "steps": steps_left(tx, release),
        "delivery_statuses": delivery_statuses(tx, release),
        "alert": alert_of(tx, release),
        "confirmation": live_among(obligations, CONFIRMATION),
        "remindable": remindable,
        "next_reminder": remindable and timer_at(tx, release.id, confirmation_reminders.REMINDER),
        "messages": messages_of(tx, release.id),
        "texts": tx.session.scalars(
            sa.select(InboundText).filter_by(record_id=release.id).order_by(InboundText.id)
        ).all(),
        "files": attachments_of(tx, release.id, *confirmations.FILES),
        "page_context": page_context_of(tx, release),
        "map": map_of(tx, release),
        "findings": findings,
        "notes": notes_of(tx, release),
        "corrections": corrections_of(tx, release),
        "group": group_of(tx, release),
        "offers": offers_for(tx, release),
        "match": match_status(tx, release),
        "holdings": holdings(tx, release),
        "forms": {form._prefix or type(form).__name__: form for form in forms if form},
    }


def _blank_forms(
    tx: Transaction, release: Release, findings: dict[Work, CleanupFinding]
) -> list[Form]:
    zone = tx.town.zone
    party = {
        row.channel: row.address for row in confirmation_reminders.chased(release) if row.of_party
    }
    return [
        ClassForm(None, obj=release),
        FacilityForm(None, obj=release),
        PaperForm(None, received_on=tx.today),
        WaiverForm(None),
        blank_call_form(tx),
        ResponsiblePartyForm(
            None,
            name=release.party_name,
            address=release.party_address,
            phone=party.get(Channel.SMS),
            email=party.get(Channel.EMAIL),
        ),
        NoteForm(None),
        PhotosForm(None),
        CloseForm(None, prefix="close_"),
        ReopenForm(None, prefix="reopen_"),
        *(
            WorkForm.showing(WorkForm.values_of(findings.get(work), zone), prefix=f"{work}_")
            for work in Work
        ),
    ]
