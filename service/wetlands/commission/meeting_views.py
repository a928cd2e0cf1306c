"""The Commission's meetings: the staff's calendar, a filing's hearing, and the public agenda."""

from datetime import date, time, timedelta
from typing import Any

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.enforcement.event_log.fields import FieldShape
from service.enforcement.event_log.forms import Typed, read_day
from service.enforcement.event_log.taking_back import take_back
from service.toolkit.web import current_installation
from service.toolkit.web.access import COMMISSION, STAFF, Caller, actor, allow
from service.toolkit.web.edit_forms import EditForm, Values
from service.toolkit.web.forms import LineInput, done, form_page
from service.wetlands.commission import meetings
from service.wetlands.commission.models import Meeting
from service.wetlands.permits.lookup import permit_or_404, require_wetlands
from service.wetlands.permits.published import as_published
from workflows.wetlands.status import FilingStatus

blueprint = Blueprint("meetings", __name__)
blueprint.before_request(require_wetlands)
blueprint.add_app_template_global(as_published)

_STAFF = "/staff/wetlands/meetings"
#: How far back the lists go. An older agenda keeps its address.
_RECENT = timedelta(days=90)
_MOST_CHANGES = 20


class MeetingForm(EditForm):
    day = Typed(FieldShape.DAY, say("meetings.ask_day"))
    at = Typed(FieldShape.TIME, say("meetings.ask_time"))
    place = LineInput(say("meetings.ask_place"))

    @classmethod
    def like(cls, meeting: Meeting | None) -> "MeetingForm":
        return cls(at=f"{meeting.at:%H:%M}", place=meeting.place) if meeting else cls()

    @staticmethod
    def values_of(meeting: Meeting) -> Values:
        return {"day": str(meeting.day), "at": f"{meeting.at:%H:%M}", "place": meeting.place}

    @property
    def held(self) -> tuple[date, time, str]:
        return self.day.value, self.at.value, self.data["place"]


@blueprint.get(_STAFF)
@allow(*STAFF)
def index(refused: MeetingForm | None = None) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        days = meetings.calendar_since(tx, tx.today - _RECENT)
        latest = next((each for each in reversed(days.values()) if each), None)
        return form_page(
            "pages/commission/meetings.html",
            refused or MeetingForm.like(latest),
            days=[(day, meeting, meetings.items_on(tx, day)) for day, meeting in days.items()],
            trouble_with=meetings.trouble_with,
            today=tx.today,
            lines=meetings.changes_to_meetings(tx)[-_MOST_CHANGES:],
        )


@blueprint.post(_STAFF)
@allow(*COMMISSION)
def add() -> ResponseReturnValue:
    form = MeetingForm()
    if form.saves(lambda tx: meetings.add_meeting(tx, *form.held, actor())):
        return done(say("filing_gists.meeting_added"), ".index")
    return index(form)


@blueprint.route(f"{_STAFF}/<day>", methods=["GET", "POST"])
@allow(*COMMISSION)
def change(day: str) -> ResponseReturnValue:
    installation, form = current_installation(), MeetingForm()
    if form.validate_on_submit():
        with form.refusals():
            with installation.writing() as tx:
                meeting = _meeting_or_404(tx, day)
                form.catch_up(form.values_of(meeting))
                changed = meetings.change_meeting(tx, meeting, *form.held, actor())
            return done(
                say(f"filing_gists.{'meeting_changed' if changed else 'unchanged'}"), ".index"
            )
    with installation.reading() as tx:
        meeting = _meeting_or_404(tx, day)
        if not form.is_submitted():
            form.filled(form.values_of(meeting))
        items = meetings.items_on(tx, meeting.day)
        return form_page("pages/commission/meeting.html", form, meeting=meeting, items=items)


@blueprint.post(f"{_STAFF}/<day>/cancel")
@allow(*COMMISSION)
def cancel(day: str) -> ResponseReturnValue:
    def act(tx: Transaction, reason: str) -> None:
        meetings.cancel_meeting(tx, _meeting_or_404(tx, day), reason, actor())

    take_back(act, say("filing_gists.meeting_cancelled"))
    return redirect(url_for(".index"), 303)


@blueprint.app_template_global()
def meetings_for(standing: FilingStatus) -> dict[str, Any]:
    """The meetings ahead, weighed for this filing, and any trouble with the one it is set for."""
    with current_installation().reading() as tx:
        known = {each.day: each for each in meetings.meetings_since(tx, standing.as_of)}
    held = [day for day, each in known.items() if not each.is_cancelled]
    sitting = standing.hearing.next_sitting
    meeting = known.get(sitting.event.date) if sitting else None
    offers = [(each, known[each.day]) for each in standing.hearing.offers(held, standing.as_of)]
    trouble = meetings.trouble_with(sitting.event, meeting) if sitting else ""
    others = [(offer, each) for offer, each in offers if trouble or each is not meeting]
    return {"offers": others, "trouble": trouble}


@blueprint.post("/staff/permits/<reference>/hearing")
@allow(*COMMISSION)
def schedule(reference: str) -> ResponseReturnValue:
    try:
        with current_installation().writing() as tx:
            file, day = permit_or_404(tx, reference), _day_or_404(request.form.get("day", ""))
            offer = meetings.schedule_hearing(tx, file, day, actor())
    except Refusal as refusal:
        flash(str(refusal), "error")
        return redirect(url_for("permits.show", reference=reference), 303)
    return done(say("filing_gists.scheduled", offer=offer), "permits.show", reference=reference)


@blueprint.get("/wetlands/agenda")
@allow(Caller.PUBLIC)
def agendas() -> ResponseReturnValue:
    with current_installation().reading() as tx:
        days = meetings.calendar_since(tx, tx.today - _RECENT)
        return render_template("pages/commission/agendas.html", days=days, today=tx.today)


@blueprint.get("/wetlands/agenda/<day>")
@allow(Caller.PUBLIC)
def agenda_of(day: str) -> ResponseReturnValue:
    held_on = _day_or_404(day)
    with current_installation().reading() as tx:
        meeting, items = meetings.meeting_on(tx, held_on), meetings.items_on(tx, held_on)
        if not ((off := meetings.taken_off(tx, held_on)) or meeting or items):
            abort(404)
        shown = {"meeting": meeting, "items": items, "taken_off": off}
        return render_template("pages/commission/agenda.html", day=held_on, now=tx.now, **shown)


def _day_or_404(typed: str) -> date:
    try:
        return read_day(typed)
    except ValueError:
        abort(404)


def _meeting_or_404(tx: Transaction, day: str) -> Meeting:
    return meetings.meeting_on(tx, _day_or_404(day)) or abort(404)
