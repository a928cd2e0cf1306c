"""Changes to rotations and their swaps. Each is journalled on the town's record."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date, time, timedelta
from typing import Any

import msgspec

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import town_record
from service.town.contacts import directory
from service.town.contacts.models import StoredRotation
from service.town.contacts.schedules import Schedule, schedule_of, schedules
from workflows.common.calendar import ONE_DAY
from workflows.town.rotations import Swap, first_showing

#: The journal entries that tell of one rotation.
KINDS = (
    *("rotation_started", "rotation_changed", "rotation_ended", "rotation_resumed"),
    *("swap_added", "swap_taken_back", "rotation_feed_made", "rotation_feed_revoked"),
)


@dataclass(frozen=True)
class RotationDetails:
    step: int
    #: The first is on call from now until the hand-over.
    member_ids: list[int]
    days: int
    first_on: date
    at: time


def details_of(schedule: Schedule) -> RotationDetails:
    """Counted from the present turn, so that a change to the order leaves that turn alone."""
    rule = schedule.rule
    next_on = rule.first_on + timedelta(days=rule.turn_at(schedule.now) * rule.days)
    return RotationDetails(rule.step, list(schedule.order), rule.days, next_on, rule.at)


def start_rotation(
    tx: Transaction, body: str, details: RotationDetails, actor: str
) -> StoredRotation:
    if same := next((each for each in schedules(tx, body) if details_of(each) == details), None):
        return same.row  # The same form, sent twice.
    row = StoredRotation(body=body, **asdict(details))
    _check(tx, row, details)
    tx.session.add(row)
    _note(tx, row, "rotation_started", actor)
    return row


def change_rotation(
    tx: Transaction, row: StoredRotation, details: RotationDetails, actor: str, *, hands_over: bool
) -> None:
    """The present turn changes hands only if `hands_over` says that it is meant to."""
    schedule = schedule_of(tx, row)
    if details == details_of(schedule):
        return
    _check(tx, row, details, staying=row.member_ids)
    if details.member_ids[0] != schedule.order[0] and not hands_over:
        name = schedule.name(schedule.order[0])
        raise Refusal("rotations.moves_this_turn", name=name, field="hands_over")
    for field, value in asdict(details).items():
        setattr(row, field, value)
    _note(tx, row, "rotation_changed", actor)


def end_rotation(tx: Transaction, row: StoredRotation, actor: str, reason: str) -> None:
    if not row.ended_at:
        row.ended_at = tx.now
        _note(tx, row, "rotation_ended", actor, reason=reason)


def resume_rotation(tx: Transaction, row: StoredRotation, actor: str, reason: str) -> None:
    """The turns fall as if it had never stopped."""
    if row.ended_at:
        _check_step(tx, row, row.step)
        row.ended_at = None
        _note(tx, row, "rotation_resumed", actor, reason=reason)


def add_swap(tx: Transaction, row: StoredRotation, parts: Sequence[Swap], actor: str) -> None:
    schedule = schedule_of(tx, row)
    standing = [swap for swap in schedule.rule.swaps if swap.end > tx.now]
    if len(standing) + len(parts) > limits.SWAPS_PER_ROTATION:
        raise Refusal("rotations.too_many_swaps")
    for part in parts:
        _check_swap(tx, schedule, part)
    row.swaps = msgspec.to_builtins([*standing, *parts])
    _note(tx, row, "swap_added", actor, parts=_in_words(tx, schedule, parts))


def take_back_swap(tx: Transaction, row: StoredRotation, key: str, actor: str, reason: str) -> None:
    schedule = schedule_of(tx, row)
    if not (parts := swaps_not_over(schedule).get(key)):
        raise Refusal("edit_forms.gone_already")
    row.swaps = [each for each in row.swaps if each["key"] != key]
    _note(tx, row, "swap_taken_back", actor, parts=_in_words(tx, schedule, parts), reason=reason)


def swaps_not_over(schedule: Schedule) -> dict[str, list[Swap]]:
    found: dict[str, list[Swap]] = {}
    for swap in sorted(schedule.rule.swaps, key=lambda swap: swap.start):
        if swap.end > schedule.now:
            found.setdefault(swap.key, []).append(swap)
    return found


def journal(tx: Transaction, row: StoredRotation, kind: str, actor: str, **details: Any) -> None:
    which = {"rotation_id": row.id, "body": row.body, "step": row.step}
    entries.append(tx, town_record(tx).id, kind, actor, **which | details)


def _note(tx: Transaction, row: StoredRotation, kind: str, actor: str, **details: Any) -> None:
    directory.announce_change(tx)
    schedule = schedule_of(tx, row)
    plan = tx.phrase("rotations", "plan", schedule=schedule)
    journal(tx, row, kind, actor, plan=plan, **details)


def _in_words(tx: Transaction, schedule: Schedule, parts: Sequence[Swap]) -> list[str]:
    return [tx.phrase("rotations", "swap", schedule=schedule, swap=part) for part in parts]


def _check(
    tx: Transaction, row: StoredRotation, details: RotationDetails, staying: Sequence[int] = ()
) -> None:
    _check_step(tx, row, details.step)
    contacts = directory.roster(tx, row.body).contacts
    own = {key for key, contact in contacts.items() if contact.body == row.body}
    if not set(details.member_ids) <= {*own, *staying}:
        raise Refusal("rotations.not_of_the_body", field="member_ids")
    if len(set(details.member_ids)) < 2:
        raise Refusal("rotations.too_few", field="member_ids")
    if len(details.member_ids) > limits.ROTATION_PLACES:
        raise Refusal("rotations.too_many", field="member_ids")
    if details.first_on > tx.today + timedelta(days=limits.FIRST_HAND_OVER_DAYS):
        raise Refusal("rotations.hand_over_far_off", field="first_on")
    if first_showing(details.first_on, details.at, tx.town.zone) <= tx.now:
        raise Refusal("rotations.hand_over_past", field="first_on")


def _check_step(tx: Transaction, row: StoredRotation, step: int) -> None:
    if any(each.row.step == step and each.row is not row for each in schedules(tx, row.body)):
        raise Refusal("rotations.step_taken", step=step, field="step")


def _check_swap(tx: Transaction, schedule: Schedule, swap: Swap) -> None:
    if swap.end <= max(swap.start, tx.now):
        raise Refusal("rotations.swap_ends_early", field="end")
    if swap.end > tx.now + timedelta(days=limits.SWAP_DAYS_AHEAD):
        raise Refusal("rotations.swap_far_off", field="end")
    if swap.taker not in (each.id for each in schedule.eligible):
        raise Refusal("rotations.not_of_the_body", field="taker")
    taker, name = schedule.rota.members[swap.taker], schedule.name(swap.taker)
    if not taker.reachable:
        raise Refusal("rotations.taker_unreachable", name=name, field="taker")
    for away in taker.absences:
        days = away.first_on, away.last_on + ONE_DAY
        leaves, returns = (first_showing(day, time(), tx.town.zone) for day in days)
        if leaves < swap.end and swap.start < returns:
            raise Refusal("rotations.taker_away", name=name, away=away, field="taker")
