"""A filing's particulars and its events, as staff type them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import wtforms
from flask import abort, request

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.idempotency import Once
from service.enforcement.event_log.fields import EventWords, Field, FieldShape, fields_of
from service.enforcement.event_log.forms import EventForm, Typed, event_form
from service.enforcement.parties.forms import PartyForm, known_parties
from service.enforcement.parties.matching import Named
from service.toolkit.web.edit_forms import EditForm, Values
from service.toolkit.web.forms import Choice, Form, LineInput, ParagraphsInput, members, new_nonce
from service.wetlands.permits.abutters import served
from service.wetlands.permits.actions import FilingParticulars
from service.wetlands.permits.lookup import stale_proofs, standing_of, wetlands_rules
from service.wetlands.permits.models import PermitFile
from service.wetlands.permits.parcel_lookup import resolve_parcels
from workflows.common.event_log import Event, Log
from workflows.wetlands import events
from workflows.wetlands.checks import events_open_to
from workflows.wetlands.rules import FilingKind, Procedure


class FilerForm(PartyForm):
    """A phone and an e-mail belong to the filing, so they can go with a known party too."""

    @property
    def is_typed(self) -> bool:
        return bool(self.name.data or self.address.data)

    def named(self) -> Named | None:
        named = super().named()
        return named and replace(named, phone=self.phone.data or "", email=self.email.data or "")


class FilingParticularsForm(EditForm):
    received_on = Typed(FieldShape.DAY, say("filing_refusals.received_on"))
    description = ParagraphsInput(say("filing_refusals.description"))
    location = LineInput()
    parcels = ParagraphsInput()
    concerns = LineInput()
    fee = Choice({})

    def __init__(self, tx: Transaction, like: PermitFile | None = None, **given: Any) -> None:
        self.fees = wetlands_rules(tx).fees
        self._parcels = tuple(like.parcels) if like else ()
        usual = {"received_on": str(like.received_on if like else tx.today)}
        if like:
            usual |= {name: getattr(like, name) for name in ("description", "location", "concerns")}
        super().__init__(parcels="\n".join(self._parcels), **usual | given)
        parties = known_parties(tx)
        self.applicant = FilerForm("applicant", parties, like.applicant_id if like else None)
        self.owner = FilerForm("owner", parties, like.owner_id if like else None)
        if like and request.method != "POST":
            self.applicant.email.data = like.applicant_email
            self.applicant.phone.data = like.applicant_phone
            self.owner.email.data = like.owner_email

    def process(self, *args: Any, **kwargs: Any) -> None:
        self.fee.values = members(*self.fees)
        super().process(*args, **kwargs)

    @staticmethod
    def values_of(file: PermitFile) -> Values:
        return {
            "received_on": str(file.received_on),
            "description": file.description,
            "location": file.location,
            "parcels": "\n".join(file.parcels),
            "concerns": file.concerns,
            "applicant_known": file.applicant_id,
            "applicant_email": file.applicant_email,
            "applicant_phone": file.applicant_phone,
            "owner_known": file.owner_id,
            "owner_email": file.owner_email,
        }

    @property
    def parts(self) -> list[Form]:
        return [self, self.applicant, self.owner]

    def validate(self, extra_validators: Any = None) -> bool:
        super().validate(extra_validators)
        if not (self.location.data or self.parcels.data):
            self.location.errors = [say("filing_refusals.location")]
        if self.applicant.validate() and not self.applicant.named():
            self.applicant.name.errors = [say("filing_refusals.applicant")]
        if self.owner.validate() and self.owner.email.data and not self.owner.named():
            self.owner.name.errors = [say("filing_refusals.owner")]
        return not any(part.errors for part in self.parts)

    def particulars(self, tx: Transaction) -> FilingParticulars:
        """Parcels that are left as they were stand, even if the map no longer has them."""
        typed, applicant = self.parcels.data or "", self.applicant.named()
        assert applicant
        is_as_before = typed.split() == " ".join(self._parcels).split()
        return FilingParticulars(
            description=self.data["description"],
            location=self.location.data or "",
            parcels=self._parcels if is_as_before else resolve_parcels(tx, typed),
            applicant=applicant,
            owner=self.owner.named(),
            fee=self.fee.data or "",
            concerns=self.concerns.data or "",
            received_on=self.received_on.value,
        )


class PaperFilingForm(FilingParticularsForm):
    kind = Choice(members(*FilingKind), say("filing_refusals.kind"))
    papers = wtforms.MultipleFileField()
    nonce = LineInput(default=new_nonce)

    def once(self) -> Once | None:
        typed = [{k: v for k, v in part.data.items() if k != "papers"} for part in self.parts]
        return Once.of("filing", typed) if self.nonce.data else None


def form_for(tx: Transaction, file: PermitFile, type: str) -> EventForm:
    if not (event_type := events_open_to(file.kind).get(type)):
        abort(404, say("event_log.no_such_step", noun=file.noun))
    rules, standing = file.rules, standing_of(tx, file)
    words, suggested = EventWords(tx.installation.renderer, type, {"rules": rules}), {}
    if event_type is events.ApplicationComplete:
        papers = standing.log.last(events.DocumentsReceived)
        suggested["on"] = papers.on if papers else standing.application.received_on
    elif event_type is events.HearingCancelled and (sitting := standing.hearing.next_sitting):
        suggested["date"] = sitting.event.date
    stricter = list(_stricter(event_type, rules))
    if event_type is events.AffidavitFiled:
        stricter.append(_whom_it_covers(tx, file, standing.log))
    form = event_form(event_type, words, standing.log, standing.as_of, suggested, stricter=stricter)
    if covers := form.questions.get("covers"):
        covers.options = {line: line for line in covers.of.choices}
        if not covers.options:
            del form.questions["covers"]
    if term := form.questions.get("years"):
        term.options = {
            years: tx.phrase("filing_gists", "term", years=int(years), rules=rules)
            for years in term.options
        }
    return form


def _whom_it_covers(tx: Transaction, file: PermitFile, log: Log) -> Field:
    """Where an earlier affidavit lacks only some abutters, they are ticked."""
    stale = [
        its for e, its in stale_proofs(tx, file, log) if type(e.event) is events.AffidavitFiled
    ]
    unserved = stale[0]["not_served"] if [*map(set, stale)] == [{"not_served"}] else ()
    # One that has left the list since the page was shown must not leave it covering everyone.
    lines = tuple(dict.fromkeys((*served.listed_now(tx, file), *request.form.getlist("covers"))))
    return Field("covers", FieldShape.CHOICE, False, unserved, is_list=True, choices=lines)


def _stricter(event_type: type[Event], rules: Procedure) -> Iterator[Field]:
    """History that comes through the API may lack these. Someone at the page knows them."""
    for each in fields_of(event_type) if issubclass(event_type, events.Decision) else ():
        if each.name == "by":
            yield replace(each, is_required=True)
        elif each.name == "years":
            terms = (rules.permit_years, rules.maintenance_years)
            yield Field(each.name, FieldShape.CHOICE, True, terms[0], is_list=False, choices=terms)
