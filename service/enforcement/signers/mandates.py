"""Recording who holds office and to whom powers are delegated, and ending either."""

from collections.abc import Collection
from datetime import date

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import town_record
from service.core.journal.scans import file_scan
from service.enforcement.signers.bylaws import Bylaw, bylaw_named
from service.enforcement.signers.models import Mandate, MandateBasis
from service.enforcement.signers.signing import mandates_under
from service.town.accounts.models import User
from workflows.common.calendar import add_years

SCAN = "delegation"
#: What makes two mandates the same one, posted twice.
_TERMS = ("user_id", "basis", "name", "title", "from_on", "until_on", "powers", "scan_id")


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
        is_theirs = (
            other.user_id == user_id and other.basis is MandateBasis.OFFICE and not other.ended_at
        )
        last_shared = min(until_on or date.max, other.until_on or date.max)
        if is_theirs and max(from_on, other.from_on) <= last_shared:
            raise Refusal(
                f"{other.name} already holds the office on some of those days. "
                "End that term first, or begin this one after it.",
                field="from_on",
            )
    return _record(tx, term, "signer_appointed", actor)


def record_delegation(
    tx: Transaction,
    user_id: int,
    *,
    bylaw: str,
    name: str,
    title: str,
    powers: Collection[str],
    signed_by: str,
    signed_on: date,
    from_on: date,
    until_on: date | None,
    scan: bytes,
    actor: str,
) -> Mandate:
    rules = bylaw_named(tx.town, bylaw)
    if not powers or not set(powers) <= set(rules.powers):
        raise Refusal("Tick each power that the delegation gives.", field="powers")
    if not signed_by:
        raise Refusal("Enter who signed the delegation.", field="signed_by")
    if signed_on > tx.today:
        raise Refusal("That is in the future. Enter the day that it was signed.", field="signed_on")
    if from_on < signed_on:
        raise Refusal("A delegation cannot begin before it was signed.", field="from_on")
    if not scan:
        raise Refusal("Attach the signed delegation. It counts only in writing.", field="scan")
    delegation = Mandate(
        user_id=user_id,
        bylaw=bylaw,
        basis=MandateBasis.DELEGATION,
        name=name,
        title=title,
        from_on=from_on,
        until_on=until_on,
        powers=[power for power in rules.powers if power in powers],
        signed_by=signed_by,
        signed_on=signed_on,
    )
    _check(tx, rules, delegation)
    filename = f"delegation-{signed_on}"
    delegation.scan_id = file_scan(tx, town_record(tx).id, SCAN, filename, scan, actor).id
    return _already_recorded(tx, delegation) or _record(tx, delegation, "powers_delegated", actor)


def end_mandate(tx: Transaction, mandate: Mandate, reason: str, actor: str) -> None:
    """It takes effect at once. Papers that were signed under it stand."""
    if not reason:
        raise Refusal("Say why it ends.", field="reason")
    if mandate.ended_at:
        return
    mandate.ended_at, mandate.ended_by, mandate.end_reason = tx.now, actor, reason
    kind = "signer_left_office" if mandate.basis is MandateBasis.OFFICE else "delegation_revoked"
    _journal(tx, mandate, kind, actor, reason=reason)


def _check(tx: Transaction, bylaw: Bylaw, mandate: Mandate) -> None:
    user = tx.find(User, mandate.user_id)
    if not user or not user.active:
        raise Refusal("Choose an account that is open.", field="user_id")
    if user.role not in bylaw.roles:
        raise Refusal(
            f"The role of {user.email} cannot issue papers under {bylaw.name}. Change it first.",
            field="user_id",
        )
    for field, value in (("name", mandate.name), ("title", mandate.title)):
        if not value:
            raise Refusal(f"Enter the {field} to print under their signature.", field=field)
    today, years = tx.today, limits.EVENT_YEARS
    for field in ("signed_on", "from_on", "until_on"):
        day = getattr(mandate, field)
        if day and not add_years(today, -years) <= day <= add_years(today, years):
            message = f"{day} is more than {years} years from today. Check the year."
            raise Refusal(message, field=field)
    if mandate.until_on and mandate.until_on < mandate.from_on:
        raise Refusal("The last day cannot come before the first.", field="until_on")


def _already_recorded(tx: Transaction, new: Mandate) -> Mandate | None:
    standing = (each for each in mandates_under(tx, new.bylaw) if not each.ended_at)
    return next(
        (m for m in standing if all(getattr(m, t) == getattr(new, t) for t in _TERMS)), None
    )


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
