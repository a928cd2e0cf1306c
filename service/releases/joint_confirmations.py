"""One written confirmation for several reports of one spill. Only staff decide on it."""

from collections.abc import Sequence

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.releases import chase_news, closing
from service.releases.confirmation_reminders import chased, number_to_call
from service.releases.deadlines import sync_afresh
from service.releases.lookup import outstanding_confirmation, sharing_with
from service.releases.models import Release
from workflows.releases.duties import CONFIRMATION
from workflows.releases.facility_matching import name_key


def same_party(one: Release, other: Release) -> str:
    """What shows that one party answers for both, if anything does."""
    both = (one, other)
    if not all(each.someone_responsible and not each.no_release_at for each in both):
        return ""
    if set.intersection(*map(_names, both)):
        return "name"
    if one.party_name and other.party_name:
        return ""
    if set.intersection(*map(_addresses, both)):
        return "address"
    is_unnamed = not (one.party_name or other.party_name)
    return (
        "facility"
        if is_unnamed and one.facility_id and one.facility_id == other.facility_id
        else ""
    )


def _names(release: Release) -> set[str]:
    given = [release.facility_name, release.reporter_name]
    return set(map(name_key, [release.party_name] if release.party_name else given)) - {""}


def _addresses(release: Release) -> set[str]:
    return {number_to_call(release), *(row.address for row in chased(release))} - {""}


def is_offered(tx: Transaction, one: Release, other: Release) -> bool:
    """Of two linked reports. A waiver on one says nothing of the other."""
    if one is other or (one.joint_id and one.joint_id == other.joint_id):
        return False
    owed = [bool(outstanding_confirmation(tx, each)) for each in (one, other)]
    signed = any(each.confirmations or each.jointly_confirmed_at for each in (one, other))
    return bool(same_party(one, other)) and (all(owed) or (any(owed) and signed))


def join(tx: Transaction, one: Release, other: Release, actor: str) -> None:
    """They must be linked. Each brings those that it already shares with."""
    if not is_offered(tx, one, other):
        raise Refusal("duplicate_reports.not_offered", reference=other.reference)
    members = [each for end in (one, other) for each in (end, *sharing_with(tx, end))]
    with chase_news.telling(tx, *members):
        _journal(tx, "confirmation_shared", one, [other], actor, "")
        _regroup(tx, members)


def leave(tx: Transaction, release: Release, reason: str, actor: str) -> None:
    """Call it within `chase_news.telling`. The rest go on sharing."""
    if rest := sharing_with(tx, release):
        _journal(tx, "confirmation_unshared", release, rest, actor, reason)
        release.joint_id = None
        _regroup(tx, rest)
        _regroup(tx, [release])


def keep_true(tx: Transaction, release: Release) -> None:
    """Within `chase_news.telling`, after a change of who is responsible."""
    if not any(same_party(release, other) for other in sharing_with(tx, release)):
        leave(tx, release, tx.phrase("duplicate_reports", "other_party"), entries.SYSTEM)


def follow(tx: Transaction, release: Release) -> None:
    """After one of its confirmations came, or was taken back."""
    if rest := sharing_with(tx, release):
        _regroup(tx, [release, *rest])


def _regroup(tx: Transaction, members: Sequence[Release]) -> None:
    for release in members:
        release.joint_id = min(each.id for each in members) if members[1:] else None
        theirs = (row for each in members if each is not release for row in each.confirmations)
        release.jointly_confirmed_at = min((row.received_at for row in theirs), default=None)
        release.has_papers |= bool(release.jointly_confirmed_at)
    for release in members:
        with closing.kept_true(tx, release):
            sync_afresh(tx, release, CONFIRMATION)


def _journal(
    tx: Transaction, kind: str, one: Release, others: Sequence[Release], actor: str, reason: str
) -> None:
    for other in others:
        entries.append(tx, one.id, kind, actor, other=other.reference, reason=reason)
        entries.append(tx, other.id, kind, actor, other=one.reference, reason=reason)
