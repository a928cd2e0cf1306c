"""What becomes of a filing: a decision, a call, an end or a withdrawal. Each is safe to repeat."""

from datetime import date

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.enforcement.exemptions import messages
from service.enforcement.exemptions.intake import check_past, check_span, check_start
from service.enforcement.exemptions.models import ExemptionState, Filing
from service.enforcement.signers.signing import signer_for
from workflows.enforcement.exemptions import ExemptionKind, dye_failures


def signer_of_approvals(tx: Transaction, user_id: int) -> str:
    if not tx.town.enforcement:
        raise Refusal("The town's profile has no [enforcement] table, so nobody can sign.")
    bylaw = tx.town.enforcement.bylaw
    return signer_for(tx, user_id, bylaw=bylaw, power="approval_granted", on=tx.today)


def grant(
    tx: Transaction,
    filing: Filing,
    user_id: int,
    actor: str,
    *,
    first_on: date,
    last_on: date,
    conditions: str,
) -> None:
    """§ 290-7O and § 290-6C both want the approval first, so it cannot reach back."""
    stands = (filing.state, filing.first_on, filing.last_on, filing.terms)
    if stands == (ExemptionState.GRANTED, first_on, last_on, conditions):
        return
    _require_waiting(filing)
    signer = signer_of_approvals(tx, user_id)
    if first_on < tx.today:
        raise Refusal(
            "Approval can only be given in advance. Enter today or a later day.", field="first_on"
        )
    check_start(tx, first_on)
    check_span(first_on, last_on)
    filing.granted, filing.decided_on, filing.signer = True, tx.today, signer
    filing.first_on, filing.last_on, filing.terms = first_on, last_on, conditions
    details = {"first_on": first_on, "last_on": last_on, "conditions": conditions}
    entries.append(tx, filing.id, "filing_granted", actor, signer=signer, **details)
    messages.send_outcome(tx, filing)


def deny(tx: Transaction, filing: Filing, reason: str, actor: str) -> None:
    if (filing.state, filing.terms) == (ExemptionState.DENIED, reason):
        return
    _require_waiting(filing)
    filing.granted, filing.decided_on, filing.terms = False, tx.today, reason
    entries.append(tx, filing.id, "filing_denied", actor, reason=reason)
    messages.send_outcome(tx, filing)


def log_call(tx: Transaction, filing: Filing, spoken_on: date, spoken_to: str, actor: str) -> None:
    """The verbal notice of a dye test that was first notified in writing."""
    if filing.spoken_on == spoken_on:
        return
    if filing.state is not ExemptionState.UNSPOKEN:
        raise Refusal(f"{filing.reference} is not waiting for verbal notice.")
    check_past(tx, spoken_on, "spoken_on")
    if dye_failures(spoken_on, filing.first_on):
        raise Refusal("That is after the test began, so it is not notice of it.", field="spoken_on")
    filing.spoken_on = spoken_on
    entries.append(tx, filing.id, "filing_spoken", actor, on=spoken_on, to=spoken_to)


def set_end(tx: Transaction, filing: Filing, last_on: date, actor: str) -> None:
    """An emergency is lifted or prolonged, and a permit continued or cut short."""
    if filing.kind not in (ExemptionKind.PERMIT, ExemptionKind.EMERGENCY) or filing.withdrawn_at:
        raise Refusal("Only a permit or an emergency that is on file can have its last day set.")
    check_span(filing.first_on, last_on)
    if filing.last_on != last_on:
        filing.last_on = last_on
        entries.append(tx, filing.id, "filing_end_set", actor, last_on=last_on)


def withdraw(tx: Transaction, filing: Filing, reason: str, actor: str) -> None:
    if _withdraw(tx, filing, reason, actor):
        messages.send_outcome(tx, filing)


def may_take_back(tx: Transaction, filing: Filing) -> bool:
    """Once a notice's day has passed it is evidence, and a decision is the Town's to undo."""
    if filing.withdrawn_at or filing.granted is not None:
        return False
    return filing.is_request or tx.today <= filing.first_on


def take_back(tx: Transaction, filing: Filing) -> None:
    """By its sender."""
    if not filing.withdrawn_at and not may_take_back(tx, filing):
        raise Refusal("Only the Town can withdraw this now.")
    if _withdraw(tx, filing, "", messages.FILER):
        messages.tell_desk(tx, filing)


def _withdraw(tx: Transaction, filing: Filing, reason: str, actor: str) -> bool:
    if filing.withdrawn_at:
        return False
    filing.withdrawn_at, filing.withdrawn_because = tx.now, reason
    entries.append(tx, filing.id, "filing_withdrawn", actor, reason=reason)
    messages.take_back_unsent(tx, filing)
    return True


def _require_waiting(filing: Filing) -> None:
    if not filing.is_request:
        raise Refusal(f"{filing.reference} is not a request, so there is nothing to decide.")
    if filing.state is not ExemptionState.WAITING:
        raise Refusal(f"{filing.reference} was already {filing.state}.")
