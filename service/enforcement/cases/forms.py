"""Who and where a case is about, as it is typed when the case is opened or corrected."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import wtforms

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.idempotency import Once
from service.enforcement.cases.actions import CaseParticulars
from service.enforcement.cases.bylaws import may_work, sections_of
from service.enforcement.cases.models import CaseFile, Origin
from service.enforcement.event_log.fields import FieldShape
from service.enforcement.event_log.forms import Typed
from service.enforcement.parties.forms import PartyForm, known_parties
from service.toolkit.web.edit_forms import EditForm, Values
from service.toolkit.web.forms import Choice, Form, LineInput, ParagraphsInput, members, new_nonce
from workflows.enforcement.events import ViolationObserved
from workflows.enforcement.rules import Chapter, Violation


@dataclass(frozen=True)
class Known:
    """What another record already says of the place and the parties."""

    location: str
    violator_id: int | None
    owner_id: int | None
    description: str = ""


class CaseForm(EditForm):
    location = LineInput()
    description = ParagraphsInput()
    owner_is_violator = wtforms.BooleanField()

    def __init__(self, tx: Transaction, like: CaseFile | Known | None = None, **given: Any) -> None:
        violator_id, owner_id = (like.violator_id, like.owner_id) if like else (None, None)
        is_same = bool(violator_id) and violator_id == owner_id
        if like:
            given = {"location": like.location, "description": like.description} | given
        super().__init__(owner_is_violator=is_same, **given)
        parties = known_parties(tx)
        self.violator = PartyForm("violator", parties, violator_id)
        self.owner = PartyForm("owner", parties, None if is_same else owner_id)

    @staticmethod
    def values_of(file: CaseFile) -> Values:
        is_same = bool(file.violator_id) and file.violator_id == file.owner_id
        return {
            "location": file.location,
            "description": file.description,
            "owner_is_violator": is_same,
            "violator_known": file.violator_id,
            "owner_known": None if is_same else file.owner_id,
        }

    @property
    def parts(self) -> list[Form]:
        return [self, self.violator, self.owner]

    def validate(self, extra_validators: Any = None) -> bool:
        super().validate(extra_validators)
        self.violator.validate()
        self.owner.validate()
        if self.owner_is_violator.data and self.owner.named() not in (None, self.violator.named()):
            self.owner_is_violator.errors = [say("case_refusals.other_owner")]
        elif self.owner_is_violator.data and not self.violator.named():
            self.owner_is_violator.errors = [say("case_refusals.owner_unnamed")]
        return not any(part.errors for part in self.parts)

    @contextmanager
    def refusals(self, *beside: Form) -> Iterator[None]:
        """The refusal may be about a party, or about another form on the same page."""
        try:
            yield
        except Refusal as refusal:
            fields = {"violator": self.violator.known, "owner": self.owner.known}
            fields |= {each.name: each for form in (self, *beside) for each in form}
            if refusal.field in fields:
                fields[refusal.field].errors = [str(refusal)]
            else:
                self.form_errors.append(str(refusal))

    def particulars(self) -> CaseParticulars:
        violator = self.violator.named()
        return CaseParticulars(
            location=self.location.data or "",
            description=self.description.data or "",
            violator=violator,
            owner=violator if self.owner_is_violator.data else self.owner.named(),
        )


class NewCaseForm(CaseForm):
    violation = Choice(members(*Violation), say("case_refusals.violation"))
    location = LineInput(say("case_refusals.location"))


class OpeningForm(NewCaseForm):
    origin = Choice(members(Origin.INSPECTION, Origin.COMPLAINT, Origin.OTHER))
    on = Typed(FieldShape.DAY)
    through = Typed(FieldShape.DAY)
    nonce = LineInput(default=new_nonce)

    def validate_through(self, through: Typed) -> None:
        if through.data and not self.on.data:
            raise wtforms.ValidationError(say("case_refusals.first_day"))

    def observed(self) -> ViolationObserved | None:
        first, last = self.on.value, self.through.value
        return ViolationObserved(on=first, through=last) if first else None

    def once(self, step: str) -> Once | None:
        typed = [part.data for part in self.parts]
        return Once.of("case", step, typed) if self.nonce.data else None


def violations_on_offer(tx: Transaction, chapter: Chapter | None = None) -> dict[Violation, str]:
    """Each with the section that it breaks."""
    return {
        violation: section
        for violation, section in sections_of(tx.town).items()
        if may_work(violation) and chapter in (None, violation.chapter)
    }
