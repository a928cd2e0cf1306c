"""The forms that only staff fill in."""

import re
from dataclasses import replace
from datetime import datetime, tzinfo
from typing import Any

import wtforms

from service.releases.cleanup import CleanupFinding, Work
from service.releases.corrections import FACTS
from service.releases.forms import ReportFields
from service.releases.models import Release
from service.releases.stale_forms import EditForm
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
    Ticks,
    members,
)
from workflows.common.text import one_line
from workflows.town.profile import FacilityType, Via
from workflows.triage.reading import HazardClass


class LogForm(ReportFields):
    via = Choice(members(Via.PHONE, Via.FAX, Via.IN_PERSON), missing="Choose how it came in.")
    notified_at = LocalTimeInput()
    already_told = Ticks()


class ClassForm(Form):
    hazard_class = Choice(
        members(HazardClass.HAZARDOUS, HazardClass.UNKNOWN, HazardClass.NONHAZARDOUS),
        missing="Choose a class.",
    )
    reason = LineInput()


class ResponsiblePartyForm(Form):
    name = LineInput(missing="Enter the name of the person or company responsible.")
    address = ParagraphsInput()
    phone = PhoneInput()
    email = EmailInput()


class FacilityForm(Form):
    facility_name = LineInput()
    facility_type = Choice(members(*FacilityType), missing="Choose the facility's type.")


class WaiverForm(Form):
    why = LineInput(missing="Say why the confirmation is waived.")


class PaperForm(Form):
    signed_by = LineInput(missing="Enter the name of the person who signed it.")
    received_on = Day()
    scan = wtforms.FileField()
    actions_taken = ParagraphsInput()
    prevention = ParagraphsInput()


class NoteForm(Form):
    note = ParagraphsInput(missing="Type the note.")


class PhotosForm(Form):
    photos = wtforms.MultipleFileField()


class CloseForm(Form):
    reason = LineInput()


class ReopenForm(Form):
    reason = LineInput(missing="Say why it is being reopened.")


class WorkForm(EditForm):
    """Containment or cleanup. Both are on one page, so each has the work's name as its prefix."""

    at = LocalTimeInput()
    done_by = LineInput(missing="Say who did it.")
    what = ParagraphsInput(missing="Say what was done.")

    @staticmethod
    def values_of(finding: CleanupFinding | None, zone: tzinfo) -> dict[str, Any]:
        if not finding:
            return {"at": None, "done_by": "", "what": ""}
        return vars(finding) | {"at": _as_typed(finding.at, zone)}

    def finding(self, earlier: CleanupFinding | None, zone: tzinfo) -> CleanupFinding:
        typed = self.data | {"at": self.at.instant}
        edits = {name: typed[name] for name in self.edited(self.values_of(earlier, zone))}
        if earlier:
            return replace(earlier, **edits)
        return CleanupFinding(typed["at"], typed["done_by"], typed["what"])


class ContainmentForm(WorkForm):
    pass


class CleanupForm(WorkForm):
    pass


WORK_FORMS: dict[Work, type[WorkForm]] = {
    Work.CONTAINMENT: ContainmentForm,
    Work.CLEANUP: CleanupForm,
}


class Gallons(LineInput):
    def parse(self, typed: str) -> str:
        is_number = re.fullmatch(r"([0-9]{1,9}|[0-9]{1,3}(,[0-9]{3}){1,2})?(\.[0-9]{1,6})?", typed)
        if not (is_number and float(typed.replace(",", ""))):
            raise wtforms.ValidationError("Enter a number above zero, like 20, or leave it empty.")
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
    via = Choice(members(*Via), missing="Choose how it came in.")
    notified_at = LocalTimeInput()
    released_on = DayIfKnown()
    reason = LineInput(missing="Say why it is being corrected.")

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
        return {name: typed[name] for name in self.edited(self.values_of(release, zone))}


def _as_typed(instant: datetime, zone: tzinfo) -> datetime:
    return instant.astimezone(zone).replace(tzinfo=None, second=0, microsecond=0)
