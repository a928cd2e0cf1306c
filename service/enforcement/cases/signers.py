"""Whoever is signed in signs what they issue, if they have the authority. No role gives it."""

from flask_login import current_user

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.enforcement.cases.models import CaseFile
from service.enforcement.signers import signing
from workflows.common.event_log import Event


def signer_of(tx: Transaction, file: CaseFile, event: Event) -> str:
    if not event.is_signed:
        return ""
    bylaw = file.rules.bylaw
    return signing.signer_for(tx, current_user.id, bylaw=bylaw, power=event.name(), on=event.on)


def may_issue(tx: Transaction, bylaw: str, event_type: type[Event]) -> bool:
    power = event_type.name()
    return not event_type.is_signed or signing.may_sign(tx, current_user.id, bylaw, power)


def authority_for(tx: Transaction, bylaw: str, event_type: type[Event]) -> dict[str, object]:
    """What a form says beforehand: as whom they will sign, or why they cannot and who can."""
    if not event_type.is_signed:
        return {}
    power, on = event_type.name(), tx.today
    try:
        return {"signer": signing.signer_for(tx, current_user.id, bylaw=bylaw, power=power, on=on)}
    except Refusal as refusal:
        return {"obstacle": str(refusal), "others": signing.who_may_sign(tx, bylaw, power)}
