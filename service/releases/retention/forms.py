"""The forms of audits, holds and disposal."""

from collections.abc import Iterable
from typing import Any, Self, cast

import wtforms

from service.core.errors import Refusal
from service.core.glossary import say
from service.releases.models import Release
from service.releases.retention.findings import InspectionResult
from service.releases.retention.models import AuditItem
from service.toolkit.web.edit_forms import EditForm, Values
from service.toolkit.web.forms import Choice, Day, Form, LineInput

CONFIRMING_WORD = "DISPOSE"


class PerRecord(Form):
    """Has an answer for each of some releases."""

    @classmethod
    def about(cls, releases: Iterable[Release], *args: Any, **values: Any) -> Self:
        listed = list(releases)
        fields = {
            f"{name}_{release.id}": field
            for release in listed
            for name, field in cls.fields_for_each().items()
        }
        form = cast(Self, type(cls.__name__, (cls,), fields)(*args, **values))
        form.releases = listed
        return form

    @classmethod
    def fields_for_each(cls) -> dict[str, Any]:
        return {"answer": Choice({"yes": True, "no": False, "skip": None})}

    @property
    def answers(self) -> dict[int, bool]:
        given = {release.id: self[f"answer_{release.id}"].data for release in self.releases}
        return {key: answer for key, answer in given.items() if answer is not None}


class AttestationForm(PerRecord, EditForm):
    signed_by = LineInput(missing=say("retention_forms.signature"))

    @classmethod
    def fields_for_each(cls) -> dict[str, Any]:
        missing = say("retention_forms.on_site")
        return {"answer": Choice({"yes": True, "no": False}, missing=missing)}

    @staticmethod
    def values_of(items: Iterable[AuditItem]) -> Values:
        return {f"answer_{item.release_id}": item.on_site for item in items}

    def check_against(self, items: Iterable[AuditItem]) -> None:
        """Nobody signs for an answer that they have not seen."""
        self.catch_up(self.values_of(items))
        if self.refreshed:
            raise Refusal("edit_forms.changed_meanwhile")


class PaperAttestationForm(PerRecord):
    signed_by = LineInput(missing=say("retention_forms.signer"))
    received_on = Day()
    scan = wtforms.FileField()


class InspectionForm(PerRecord):
    inspected_on = Day()

    @classmethod
    def fields_for_each(cls) -> dict[str, Any]:
        return super().fields_for_each() | {"note": LineInput()}

    def validate(self, extra_validators: Any = None) -> bool:
        super().validate(extra_validators)
        for release in self.releases:
            answer = self[f"answer_{release.id}"]
            if self[f"note_{release.id}"].data and answer.data is None:
                answer.errors = [say("retention_forms.note_alone")]
        return not self.errors

    @property
    def results(self) -> dict[int, InspectionResult]:
        answers = self.answers.items()
        return {
            key: InspectionResult(seen, self[f"note_{key}"].data or "") for key, seen in answers
        }


class HoldForm(Form):
    reference = LineInput()
    reason = LineInput(missing=say("retention_forms.hold_reason"))


class DisposalForm(Form):
    approval = LineInput(missing=say("retention_forms.approval"))
    approved_on = Day()
    scan = wtforms.FileField()
    confirm = LineInput(missing=say("retention_forms.confirm", word=CONFIRMING_WORD))

    def validate_confirm(self, field: LineInput) -> None:
        if field.data and field.data.upper() != CONFIRMING_WORD:
            raise wtforms.ValidationError(say("retention_forms.confirm", word=CONFIRMING_WORD))
