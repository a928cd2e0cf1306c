"""The forms that only staff fill in."""

import re
from dataclasses import replace
from datetime import datetime, tzinfo
from typing import Any

import wtforms

from service.core.glossary import say
from service.core.providers.sending import Channel
from service.releases.closing import CleanupFinding
from service.releases.confirmation_reminders import chased
from service.releases.corrections import FACTS
from service.releases.forms import ReportFields
from service.releases.models import Release
from service.toolkit.web.edit_forms import EditForm
from service.toolkit.web.forms import (
    YES_OR_NO,
    Choice,
    Day,
    DayIfKnown,
    EmailInput,
    Form,
    LineInput,
    LocalTimeInput,
    ParagraphsInput,
    PhoneInput,
    ReasonForm,
    Ticks,
    members,
)
from workflows.common.addresses import is_textable
from workflows.common.text import one_line
from workflows.town.profile import Via
from workflows.triage.reading import HazardClass


class LogForm(ReportFields):
    via = Choice(members(Via.PHONE, Via.FAX, Via.IN_PERSON), missing=say("release_forms.via"))
    notified_at = LocalTimeInput()
    already_told = Ticks()


class ClassForm(EditForm):
    hazard_class = Choice(
        members(HazardClass.HAZARDOUS, HazardClass.UNKNOWN, HazardClass.NONHAZARDOUS),
        missing=say("release_forms.hazard_class"),
    )
    reason = LineInput()


class ResponsiblePartyForm(EditForm):
    subject = "name"

    name = LineInput(missing=say("release_forms.party"))
    address = ParagraphsInput()
    phone = PhoneInput()
    email = EmailInput()

    @staticmethod
    def values_of(release: Release) -> dict[str, str]:
        """An address that was given for the reporter's letter is not offered for someone else."""
        party = {row.channel: row.address for row in chased(release) if row.of_party}
        return {
            "name": release.party_name,
            "address": release.party_address if release.party_name else "",
            "phone": party.get(Channel.SMS, ""),
            "email": party.get(Channel.EMAIL, ""),
        }

    def validate_phone(self, field: PhoneInput) -> None:
        if field.data and not field.errors and not is_textable(field.data):
            raise wtforms.ValidationError(say("follow_up.not_textable"))


class LetterForm(EditForm):
    address = ParagraphsInput()


class TakeBackForm(ReasonForm):
    which = wtforms.HiddenField(filters=[lambda value: value if isinstance(value, str) else ""])


class WaiverForm(Form):
    why = LineInput(missing=say("release_forms.why_waived"))


class PaperForm(Form):
    signed_by = LineInput(missing=say("release_forms.signer"))
    received_on = Day()
    scan = wtforms.FileField()
    actions_taken = ParagraphsInput()
    prevention = ParagraphsInput()


class PhotosForm(Form):
    photos = wtforms.MultipleFileField()


class CloseForm(Form):
    reason = LineInput()


class ReopenForm(Form):
    reason = LineInput(missing=say("release_forms.why_reopened"))


class WorkForm(EditForm):
    """Containment or cleanup. Each has the work's name as its prefix."""

    at = LocalTimeInput()
    done_by = LineInput(missing=say("release_forms.done_by"))
    what = ParagraphsInput(missing=say("release_forms.what_was_done"))

    @staticmethod
    def values_of(finding: CleanupFinding | None, zone: tzinfo) -> dict[str, Any]:
        if not finding:
            return {"at": None, "done_by": "", "what": ""}
        return vars(finding) | {"at": _as_typed(finding.at, zone)}

    def finding(self, earlier: CleanupFinding | None, zone: tzinfo) -> CleanupFinding:
        edited = self.catch_up(self.values_of(earlier, zone))
        typed: dict[str, Any] = {**self.data, "at": self.at.instant}
        edits = {name: typed[name] for name in edited}
        if earlier:
            return replace(earlier, **edits)
        return CleanupFinding(typed["at"], typed["done_by"], typed["what"])


class Gallons(LineInput):
    def parse(self, typed: str) -> str:
        is_number = re.fullmatch(r"([0-9]{1,9}|[0-9]{1,3}(,[0-9]{3}){1,2})?(\.[0-9]{1,6})?", typed)
        if not (is_number and float(typed.replace(",", ""))):
            raise wtforms.ValidationError(say("release_forms.gallons"))
        return typed.replace(",", "")


class Names(ParagraphsInput):
    """One to a line, since a chemical's name may hold commas."""

    limit = 2_000


class CorrectionForm(EditForm):
    description = ParagraphsInput()
    location = LineInput()
    amount = LineInput()
    gallons = Gallons()
    materials = Names()
    reached_water = Choice(YES_OR_NO)
    reporter_name = LineInput()
    reporter_phone = PhoneInput()
    reporter_email = EmailInput()
    reporter_responsible = Choice(YES_OR_NO)
    via = Choice(
        members(*(each for each in Via if each is not Via.IMPORT)), missing=say("release_forms.via")
    )
    notified_at = LocalTimeInput()
    released_on = DayIfKnown()
    reason = LineInput(missing=say("release_forms.why_corrected"))

    @staticmethod
    def values_of(release: Release, zone: tzinfo) -> dict[str, Any]:
        return {name: getattr(release, name) for name in FACTS if name != "pounds"} | {
            "gallons": f"{release.gallons:f}".rstrip("0").rstrip(".") if release.gallons else "",
            "materials": "\n".join(release.materials),
            "notified_at": _as_typed(release.notified_at, zone),
        }

    def edits(self, release: Release, zone: tzinfo) -> dict[str, Any]:
        typed = self.data | {
            "gallons": float(self.data["gallons"]) if self.data["gallons"] else None,
            "materials": list(filter(None, map(one_line, self.data["materials"].splitlines()))),
            "notified_at": self.notified_at.instant,
        }
        return {name: typed[name] for name in self.catch_up(self.values_of(release, zone))}


def _as_typed(instant: datetime, zone: tzinfo) -> datetime:
    return instant.astimezone(zone).replace(tzinfo=None, second=0, microsecond=0)
