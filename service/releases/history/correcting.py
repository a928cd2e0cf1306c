"""Staff putting an imported row right. Unlike a report's correction, it sets nothing off."""

from datetime import date, tzinfo
from typing import Any

import wtforms

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries
from service.releases.duplicate_reports import groups
from service.releases.lookup import CORRECTED
from service.releases.models import Release
from service.releases.updates import set_facts
from service.toolkit.web.edit_forms import EditForm
from service.toolkit.web.forms import (
    YES_OR_NO,
    Choice,
    DayIfKnown,
    LineInput,
    ParagraphsInput,
    members,
)
from workflows.common.text import one_line
from workflows.releases.old_logs import dates
from workflows.triage import HazardClass, gallons_in, pounds_in

_AS_STORED = ("description", "location", "amount", "reached_water", "hazard_class")


class _Narrative(ParagraphsInput):
    limit = limits.BODY_BYTES


class _Listing(LineInput):
    """The amounts of a spill's several rows may be longer than anything typed."""

    limit = limits.LONG_TEXT_CHARACTERS


class _Time(LineInput):
    def parse(self, typed: str) -> str:
        try:
            dates.read_time(typed)
        except ValueError:
            raise wtforms.ValidationError(say("history.ask_time")) from None
        return typed


class ImportedRowForm(EditForm):
    day = DayIfKnown()
    time = _Time()
    description = _Narrative()
    location = _Listing()
    amount = _Listing()
    materials = ParagraphsInput()
    reached_water = Choice(YES_OR_NO)
    hazard_class = Choice(
        members(*(each for each in HazardClass if each is not HazardClass.NONE)),
        missing=say("history.ask_class"),
    )
    reason = LineInput(missing=say("release_forms.why_corrected"))

    @staticmethod
    def values_of(release: Release, zone: tzinfo) -> dict[str, Any]:
        local = release.notified_at.astimezone(zone)
        return {name: getattr(release, name) for name in _AS_STORED} | {
            "day": local.date() if dates.as_given(local, zone) else None,
            "time": "" if local.time() == dates.NO_TIME else f"{local:%I:%M %p}".lstrip("0"),
            "materials": "\n".join(release.materials),
        }


def correct(tx: Transaction, release: Release, form: ImportedRowForm, actor: str) -> bool:
    """False if nothing differs. The log's own cells stay as they were."""
    edited, typed = form.catch_up(form.values_of(release, tx.town.zone)), form.data
    new = {name: typed[name] for name in edited if name in _AS_STORED}
    if "materials" in edited:
        new["materials"] = list(filter(None, map(one_line, typed["materials"].splitlines())))
    if "amount" in edited:
        parts = typed["amount"].split(";")
        new["gallons"] = sum(gallons_in(each) or 0 for each in parts) or None
        new["pounds"] = sum(pounds_in(each) or 0 for each in parts) or None
    if {"day", "time"} & set(edited):
        _check(tx, typed["day"], typed["time"])
        at = dates.read_time(typed["time"]) if typed["time"] else None
        new["notified_at"] = dates.stored(typed["day"], at, tx.town.zone)
    if not (new := {name: value for name, value in new.items() if value != getattr(release, name)}):
        return False
    if hazard_class := new.pop("hazard_class", None):
        said = {"was": release.hazard_class, "to": hazard_class, "reason": typed["reason"]}
        entries.append(tx, release.id, "reclassified", actor, **said)
        release.hazard_class = hazard_class
    if new:
        _set(tx, release, new, typed["reason"], actor)
    return True


def _check(tx: Transaction, day: date | None, time: str) -> None:
    if time and not day:
        raise Refusal("history.time_without_day", field="day")
    if day and day > tx.today:
        raise Refusal("release_refusals.notice_in_future", field="day")


def _set(tx: Transaction, release: Release, new: dict[str, Any], reason: str, actor: str) -> None:
    def worded(name: str, value: Any) -> Any:
        return tx.phrase("history", "when", at=value) if name == "notified_at" else value

    changes = {
        name: {"was": worded(name, getattr(release, name)), "now": worded(name, value)}
        for name, value in new.items()
    }
    entries.append(tx, release.id, CORRECTED, actor, reason=reason, changes=changes)
    set_facts(tx, release, new)
    if "notified_at" in new:
        release.received_at = release.notified_at
        groups.redate(tx, release)
