"""What staff may let linked reports share, a confirmation and a class, and unlinking them."""

from dataclasses import dataclass

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.releases import chase_news, closing, hazard_class, joint_confirmations
from service.releases.duplicate_reports import groups
from service.releases.lookup import sharing_with
from service.releases.models import Release
from workflows.releases.duties import is_raised

_CLASS_SHARED = "class_shared"


@dataclass(frozen=True)
class Offers:
    #: Each report with which one confirmation could be taken, and what shows the same party.
    confirmations: list[tuple[Release, str]]
    #: Each report whose class is below the gravest, and the one that has that.
    classes: list[tuple[Release, Release]]


def offers_in(tx: Transaction, release: Release, group: list[Release]) -> Offers:
    offered = (other for other in group if joint_confirmations.is_offered(tx, release, other))
    spills = [each for each in group if not (each.no_release_at or each.is_imported)]
    gravest = spills[0] if spills else release
    for each in spills:
        gravest = each if is_raised(gravest.hazard_class, each.hazard_class) else gravest
    return Offers(
        [(other, joint_confirmations.same_party(release, other)) for other in offered],
        [(each, gravest) for each in spills if is_raised(each.hazard_class, gravest.hazard_class)],
    )


def share_confirmation(tx: Transaction, release: Release, other: Release, actor: str) -> None:
    if other not in groups.group_of(tx, release):
        raise Refusal("duplicate_reports.not_offered", reference=other.reference)
    joint_confirmations.join(tx, release, other, actor)


def stop_sharing(tx: Transaction, release: Release, reason: str, actor: str) -> None:
    if not sharing_with(tx, release):
        raise Refusal("taking_back.gone")
    with chase_news.telling(tx, release):
        joint_confirmations.leave(tx, release, reason, actor)


def share_class(tx: Transaction, lesser: Release, seen: str, actor: str) -> None:
    """`seen` is the class that the person was offered."""
    gravest = dict(offers_in(tx, lesser, groups.group_of(tx, lesser)).classes).get(lesser)
    if not gravest or gravest.hazard_class != seen:
        raise Refusal("duplicate_reports.class_not_offered", reference=lesser.reference)
    reason = tx.phrase("duplicate_reports", "same_spill", reference=gravest.reference)
    with closing.kept_true(tx, lesser):
        hazard_class.reclassify(tx, lesser, gravest.hazard_class, reason, actor)
    entries.append(tx, lesser.id, _CLASS_SHARED, actor, other=gravest.reference)


def unlink(
    tx: Transaction, release: Release, other: Release, reason: str, actor: str
) -> list[Release]:
    """`other` leaves the group. Returns those whose class rested on the link.

    Their class is put in doubt and not lowered, since that would call responders off.
    """
    if other is release or other not in groups.group_of(tx, release):
        raise Refusal("taking_back.gone")
    with chase_news.telling(tx, other):
        joint_confirmations.leave(tx, other, reason, actor)
    rest = groups.unlink(tx, other, reason, actor)
    doubted = [each for each in rest if _class_came_from(tx, each) == other.reference]
    if _class_came_from(tx, other) in {each.reference for each in rest}:
        doubted.append(other)
    for each in doubted:
        each.class_doubtful = True
        closing.reopen_because(tx, each, "class_in_doubt")
    return doubted


def _class_came_from(tx: Transaction, release: Release) -> str | None:
    last = entries.read(tx, release.id, "reclassified", _CLASS_SHARED)[-1:]
    return last[0].details.get("other") if last else None
