"""Granting, denying, ending or withdrawing what is on file, and taking any of that back."""

from datetime import date

from flask import abort
from flask_login import current_user

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.issued.comparing import Issued, compare
from service.core.journal import entries
from service.enforcement.exemptions import grounds, messages
from service.enforcement.exemptions.intake import check_past, check_span, check_start
from service.enforcement.exemptions.models import Exemption, ExemptionState
from service.enforcement.signers.signing import signer_for
from service.releases.pdfs import ReleasePaper
from workflows.enforcement.exemptions import ExemptionKind, dye_failures


def signer_of_approvals(tx: Transaction) -> str:
    """As whom the person who is signed in would sign one today."""
    if not tx.town.enforcement:
        raise Refusal("exemptions.nobody_signs")
    bylaw = tx.town.enforcement.bylaw
    return signer_for(tx, current_user.id, bylaw=bylaw, power="approval_granted", on=tx.today)


def grant(
    tx: Transaction,
    exemption: Exemption,
    first_on: date,
    last_on: date,
    conditions: str,
    actor: str,
) -> None:
    """§ 290-7O and § 290-6C both want the approval first, so it cannot reach back."""
    stands = (exemption.state, exemption.first_on, exemption.last_on, exemption.terms)
    if stands == (ExemptionState.GRANTED, first_on, last_on, conditions):
        return
    _require_waiting(exemption)
    signer = signer_of_approvals(tx)
    if first_on < tx.today:
        raise Refusal("exemptions.not_in_advance", field="first_on")
    check_start(tx, first_on)
    check_span(first_on, last_on)
    exemption.granted, exemption.decided_on, exemption.signer = True, tx.today, signer
    exemption.first_on, exemption.last_on, exemption.terms = first_on, last_on, conditions
    details = {"first_on": first_on, "last_on": last_on, "conditions": conditions}
    entries.append(tx, exemption.id, "filing_granted", actor, signer=signer, **details)
    messages.send_outcome(tx, exemption)


def deny(tx: Transaction, exemption: Exemption, reason: str, actor: str) -> None:
    if (exemption.state, exemption.terms) == (ExemptionState.DENIED, reason):
        return
    _require_waiting(exemption)
    exemption.granted, exemption.decided_on, exemption.terms = False, tx.today, reason
    entries.append(tx, exemption.id, "filing_denied", actor, reason=reason)
    messages.send_outcome(tx, exemption)


def log_call(
    tx: Transaction, exemption: Exemption, spoken_on: date, spoken_to: str, actor: str
) -> None:
    """The verbal notice of a dye test that was first notified in writing."""
    logged = entries.read(tx, exemption.id, "filing_spoken")[-1:]
    if exemption.spoken_on == spoken_on and any(e.details["to"] == spoken_to for e in logged):
        return
    if exemption.state is not ExemptionState.UNSPOKEN:
        raise Refusal("exemptions.no_call_needed", exemption=exemption)
    check_past(tx, spoken_on, "spoken_on")
    if dye_failures(spoken_on, exemption.first_on):
        raise Refusal("exemptions.call_too_late", field="spoken_on")
    exemption.spoken_on = spoken_on
    entries.append(tx, exemption.id, "filing_spoken", actor, on=spoken_on, to=spoken_to)
    grounds.review_findings(tx)


def take_back_call(tx: Transaction, exemption: Exemption, reason: str, actor: str) -> None:
    if not exemption.spoken_on:
        raise Refusal("exemptions.no_call_logged")
    entries.append(tx, exemption.id, "filing_unspoken", actor, reason=reason)
    exemption.spoken_on = None
    grounds.review_findings(tx)


def set_end(tx: Transaction, exemption: Exemption, last_on: date, actor: str) -> None:
    """An emergency is lifted or prolonged, and a permit continued or cut short."""
    is_open_ended = exemption.kind in (ExemptionKind.PERMIT, ExemptionKind.EMERGENCY)
    if not is_open_ended or exemption.withdrawn_at:
        raise Refusal("exemptions.has_no_end")
    check_span(exemption.first_on, last_on)
    if exemption.last_on != last_on:
        exemption.last_on = last_on
        entries.append(tx, exemption.id, "filing_end_set", actor, last_on=last_on)
        grounds.review_findings(tx)


def withdraw(
    tx: Transaction, exemption: Exemption, reason: str, actor: str, *, by_sender: bool = False
) -> None:
    if exemption.withdrawn_at:
        if by_sender or reason == exemption.withdrawn_because:
            return
        raise Refusal("exemptions.already_decided", exemption=exemption)
    if by_sender and not may_take_back(tx, exemption):
        raise Refusal("exemptions.town_withdraws")
    exemption.withdrawn_at, exemption.withdrawn_because = tx.now, reason
    entries.append(tx, exemption.id, "filing_withdrawn", actor, reason=reason)
    messages.take_back_unsent(tx, exemption)
    tell = messages.tell_desk if by_sender else messages.send_outcome
    tell(tx, exemption)
    _compare_letter(tx, exemption)
    grounds.review_findings(tx)


def reinstate(tx: Transaction, exemption: Exemption, reason: str, actor: str) -> None:
    """Takes back a withdrawal or, if there is none, a denial."""
    if exemption.withdrawn_at:
        if exemption.granted:
            signer_of_approvals(tx)
        exemption.withdrawn_at, exemption.withdrawn_because = None, ""
    elif exemption.state is ExemptionState.DENIED:
        exemption.granted, exemption.decided_on, exemption.terms = None, None, ""
    else:
        raise Refusal("exemptions.nothing_to_take_back")
    entries.append(tx, exemption.id, "filing_reinstated", actor, reason=reason)
    messages.take_back_unsent(tx, exemption)
    messages.send_outcome(tx, exemption)
    _compare_letter(tx, exemption)
    grounds.review_findings(tx)


def _compare_letter(tx: Transaction, exemption: Exemption) -> None:
    """Its holder is sent word of a withdrawal. Where that cannot be, someone must tell them."""
    if not exemption.granted:
        return
    is_untold = exemption.withdrawn_at and not messages.addresses_of(tx, exemption)
    letter = Issued(
        key="approval",
        title=tx.phrase("finding_titles", "approval", exemption=exemption),
        facts={"withdrawn": tx.today if is_untold else None},
        facts_then=lambda: {"withdrawn": None},
        labels="finding_facts",
        remedy=tx.phrase("finding_remedies", "approval"),
        tell=[exemption.name],
    )
    compare(tx, exemption.id, [letter])


def may_take_back(tx: Transaction, exemption: Exemption) -> bool:
    """Once a notice's day has passed it is evidence, and a decision is the Town's to undo."""
    if exemption.withdrawn_at or exemption.granted is not None:
        return False
    return exemption.is_request or tx.today <= exemption.first_on


def _require_waiting(exemption: Exemption) -> None:
    if not exemption.is_request:
        raise Refusal("exemptions.not_a_request", exemption=exemption)
    if exemption.state is not ExemptionState.WAITING:
        raise Refusal("exemptions.already_decided", exemption=exemption)


def approval_letter(tx: Transaction, exemption: Exemption) -> ReleasePaper:
    if not exemption.granted:
        abort(404)
    context = {"exemption": exemption, "now": tx.now}
    return ReleasePaper("approval_letter", f"{exemption.reference}-approval.pdf", context)
