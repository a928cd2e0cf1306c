"""The short form that opens a case from a lead. The template holds its labels."""

from typing import Any, Self

import wtforms
from flask import request

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.enforcement.cases.actions import CaseParticulars
from service.enforcement.cases.models import Origin
from service.enforcement.complaints.case_grounds import Lead
from service.enforcement.complaints.open_case import CaseToOpen
from service.enforcement.event_log.storage import check_day
from service.enforcement.parties.forms import MailingAddress, known_parties
from service.enforcement.parties.matching import Named
from service.toolkit.web.forms import (
    Choice,
    Day,
    FormWithNonce,
    LineInput,
    LocalTimeInput,
    ParagraphsInput,
    members,
)
from workflows.common.event_log import Event
from workflows.enforcement.events import Ground, Inspected, SewerOverflow
from workflows.enforcement.rules import Violation


class CaseFromRecordForm(FormWithNonce):
    violation = Choice(members(*Violation), missing=say("leads.ask_violation"))
    location = LineInput(missing=say("leads.ask_location"))
    description = ParagraphsInput()
    known_violator = Choice({})
    violator = LineInput()
    violator_address = MailingAddress()
    owner_is_violator = wtforms.BooleanField()
    owner = LineInput()
    owner_address = MailingAddress()
    first_day = Day(validators=[wtforms.validators.Optional()])
    last_day = Day(validators=[wtforms.validators.Optional()])
    another = wtforms.BooleanField()

    overflow = wtforms.BooleanField()
    learned_at = LocalTimeInput()

    inspected_on = Day()
    inspector = LineInput(missing=say("leads.ask_inspector"))
    ground = Choice(members(*Ground), missing=say("leads.ask_ground"))
    ground_detail = LineInput()
    findings = ParagraphsInput(missing=say("leads.ask_findings"))
    seen = wtforms.BooleanField()

    #: A line about each party on file, by its id.
    parties: dict[str, str]

    def validate_violation(self, field: Choice) -> None:
        if field.data and field.data not in field.values:
            raise wtforms.ValidationError(say("leads.bad_violation"))

    @classmethod
    def about(cls, tx: Transaction, lead: Lead, actor: str) -> Self:
        """Filled in from the lead, and with only the fields that it has a use for."""
        rules, known = tx.town.enforcement, lead.particulars
        violations = [each for each in lead.violations if rules and each in rules.violations]
        if not violations:
            raise Refusal("leads.no_section")
        data: dict[str, Any] = {
            "violation": violations[0],
            "location": "" if lead.place_betrays_informant else known.location,
            "description": known.description,
            "first_day": lead.first_day,
            "last_day": lead.last_day,
            "learned_at": lead.sewage_at and lead.sewage_at.astimezone(tx.town.zone),
            "inspected_on": lead.first_day,
            "inspector": actor,
            "seen": True,
        }
        for role, named in (("violator", known.violator), ("owner", known.owner)):
            if named:
                data |= {role: named.name, f"{role}_address": named.address}
        if known.violator and known.violator == known.owner:
            data |= {"owner_is_violator": True, "owner": "", "owner_address": ""}
        form = cls(data=data) if request.method == "GET" else cls(request.form)
        form.violation.values = members(*violations)
        form.parties = {str(party_id): line for party_id, line in known_parties(tx).items()}
        form.known_violator.values = {key: int(key) for key in form.parties}
        # Read again, now that its choices are known.
        form.known_violator.process(request.form)
        if lead.origin is Origin.INSPECTION:
            unused = ["first_day", "last_day"]
        else:
            unused = ["inspected_on", "inspector", "ground", "ground_detail", "findings", "seen"]
        for name in unused + ([] if lead.sewage_at else ["overflow", "learned_at"]):
            del form[name]
        return form

    def confirmed(self, tx: Transaction, lead: Lead) -> CaseToOpen:
        typed, events = self.data, list[Event]()
        first_day = typed.get("first_day")
        if on := typed.get("inspected_on"):
            check_day(tx, on, "inspected_on")
            facts = ("inspector", "ground", "ground_detail", "findings")
            events.append(Inspected(on=on, **{name: typed[name] for name in facts}))
            first_day = on if typed["seen"] else None
        if typed.get("overflow"):
            at = typed["learned_at"]
            check_day(tx, at.date(), "learned_at")
            events.append(SewerOverflow(on=at.date(), at=at.time()))
        violator = self._violator(lead.particulars.violator)
        return CaseToOpen(
            violation=typed["violation"],
            particulars=CaseParticulars(
                location=typed["location"],
                description=typed["description"] or "",
                violator=violator,
                owner=self._owner(violator, lead.particulars.owner),
            ),
            first_day=first_day,
            last_day=typed.get("last_day"),
            events=tuple(events),
            is_another=typed["another"],
        )

    def _violator(self, offered: Named | None) -> Named | None:
        """A party that is chosen takes the place of one that was offered, but not of one typed."""
        typed = self._party("violator", offered)
        if not (party_id := self.known_violator.data):
            return typed
        if typed not in (None, offered):
            raise Refusal("leads.two_violators", field="violator")
        return Named(id=party_id, name=self.parties[str(party_id)])

    def _owner(self, violator: Named | None, offered: Named | None) -> Named | None:
        typed = self._party("owner", offered)
        if not self.owner_is_violator.data:
            return typed
        if not violator:
            raise Refusal("leads.no_violator", field="owner_is_violator")
        if typed not in (None, violator):
            raise Refusal("leads.two_owners", field="owner_is_violator")
        return violator

    def _party(self, role: str, offered: Named | None) -> Named | None:
        """One that is left as it was offered keeps what else is known of it."""
        name, address = self[role].data or "", self[f"{role}_address"].data or ""
        if offered and (name, address) == (offered.name, offered.address):
            return offered
        return Named(name=name, address=address) if name or address else None
