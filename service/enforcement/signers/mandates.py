"""Recording who holds office and to whom powers are delegated, and ending either."""

from datetime import date
from operator import attrgetter

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.attachments import file_scan
from service.core.journal.records import town_record
from service.enforcement.event_log.storage import check_day
from service.enforcement.signers.bylaws import Bylaw, bylaw_named
from service.enforcement.signers.models import Mandate, MandateBasis
from service.enforcement.signers.signing import mandates_under
from service.town.accounts.models import User

SCAN = "delegation"
#: What makes two mandates the same one, posted twice.
_terms = attrgetter("user_id", "basis", "name", "title", "from_on", "until_on", "powers", "scan_id")


def appoint_commissioner(
    tx: Transaction,
    user_id: int,
    *,
    bylaw: str,
    name: str,
    from_on: date,
    actor: str,
    until_on: date | None = None,
    title: str = "",
) -> Mandate:
    rules = bylaw_named(tx.town, bylaw)
    term = Mandate(
        user_id=user_id,
        bylaw=bylaw,
        basis=MandateBasis.OFFICE,
        name=name,
        title=title or rules.member_title,
        from_on=from_on,
        until_on=until_on,
        powers=[],
        signed_by="",
    )
    _check(tx, rules, term)
    if same := _already_recorded(tx, term):
        return same
    for other in mandates_under(tx, bylaw):
        is_theirs = other.user_id == user_id and other.basis is MandateBasis.OFFICE
        last_shared = min(until_on or date.max, other.until_on or date.max)
        if is_theirs and not other.ended_at and max(from_on, other.from_on) <= last_shared:
            raise Refusal("signers.overlap", name=other.name, field="from_on")
    return _record(tx, term, "signer_appointed", actor)


def record_delegation(tx: Transaction, delegation: Mandate, scan: bytes, actor: str) -> Mandate:
    rules, signed_on = bylaw_named(tx.town, delegation.bylaw), delegation.signed_on
    if not delegation.powers or not set(delegation.powers) <= set(rules.powers):
        raise Refusal("signers.ask_powers", field="powers")
    if not signed_on or signed_on > tx.today:
        raise Refusal("signers.signed_in_future", field="signed_on")
    if delegation.from_on < signed_on:
        raise Refusal("signers.before_signing", field="from_on")
    if not scan:
        raise Refusal("signers.ask_scan", field="scan")
    delegation.powers = [power for power in rules.powers if power in delegation.powers]
    _check(tx, rules, delegation)
    filename = f"delegation-{signed_on}"
    delegation.scan_id = file_scan(tx, town_record(tx).id, SCAN, filename, scan, actor).id
    return _already_recorded(tx, delegation) or _record(tx, delegation, "powers_delegated", actor)


def end_mandate(tx: Transaction, mandate: Mandate, reason: str, actor: str) -> None:
    """It takes effect at once. Papers that were signed under it stand."""
    if mandate.ended_at:
        if reason == mandate.end_reason:
            return
        raise Refusal("edit_forms.gone_already")
    mandate.ended_at, mandate.ended_by, mandate.end_reason = tx.now, actor, reason
    kind = "signer_left_office" if mandate.basis is MandateBasis.OFFICE else "delegation_revoked"
    _journal(tx, mandate, kind, actor, reason=reason)


def _check(tx: Transaction, bylaw: Bylaw, mandate: Mandate) -> None:
    user = tx.find(User, mandate.user_id)
    if not user or not user.active:
        raise Refusal("signers.account_closed", field="user_id")
    if user.role not in bylaw.roles:
        raise Refusal("signers.wrong_role", user=user, bylaw=bylaw, field="user_id")
    for field in ("signed_on", "from_on", "until_on"):
        if day := getattr(mandate, field):
            check_day(tx, day, field, may_be_ahead=True)
    if mandate.until_on and mandate.until_on < mandate.from_on:
        raise Refusal("web.days_reversed", field="until_on")


def _already_recorded(tx: Transaction, new: Mandate) -> Mandate | None:
    standing = (each for each in mandates_under(tx, new.bylaw) if not each.ended_at)
    return next((each for each in standing if _terms(each) == _terms(new)), None)


def _record(tx: Transaction, mandate: Mandate, kind: str, actor: str) -> Mandate:
    mandate.recorded_at, mandate.recorded_by = tx.now, actor
    tx.session.add(mandate)
    tx.session.flush()
    terms = ("title", "from_on", "until_on", "powers", "signed_by", "signed_on")
    _journal(tx, mandate, kind, actor, **{each: getattr(mandate, each) for each in terms})
    return mandate


def _journal(tx: Transaction, mandate: Mandate, kind: str, actor: str, **details: object) -> None:
    who = {"name": mandate.name, "account": mandate.user.email, "bylaw": mandate.bylaw}
    entries.append(tx, town_record(tx).id, kind, actor, mandate=mandate.id, **who, **details)
