"""Telling whoever owes the confirmation that its deadline has moved, or that it is not theirs."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import date

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.outbox import queue
from service.core.outbox.models import UNSENT, Audience, Message, Rank
from service.releases import confirmation_reminders as chase
from service.releases import issued_papers, reporter_messages
from service.releases.issued_papers import CHASE_TOLD
from service.releases.lookup import first_due, live_obligation, sharing_with
from service.releases.models import Correspondent, Release
from workflows.releases.duties import CONFIRMATION

#: The message to someone of whom nothing more is asked.
LET_OFF = "let_off"
#: A journal entry: the chase has changed, and no message could say so.
UNTOLD = "chase_untold"
#: The same address may be a responder's, whose alert must still go.
_NOT_AN_OFFICES = Message.audience.in_((Audience.REPORTER, Audience.TYPED))


@dataclass(frozen=True)
class _Chase:
    #: None unless the confirmation is outstanding.
    due_on: date | None
    is_required: bool
    is_met: bool
    party: str
    whom: str
    #: Each address that is asked, and whether it is asked as the named party's.
    asked: frozenset[tuple[str, bool]]
    #: The other reports that the same confirmation is to cover.
    others: tuple[str, ...]


def _chase_of(tx: Transaction, release: Release) -> _Chase:
    owed = live_obligation(tx, release, CONFIRMATION)
    due_on = first_due(tx, release, owed).due_on if owed and owed.is_unsettled else None
    return _Chase(
        due_on=due_on,
        is_required=bool(owed and owed.required),
        is_met=bool(owed and owed.met_at),
        party=release.party_name,
        whom=issued_papers.addressee(release),
        asked=frozenset((row.address, row.of_party) for row in chase.chased(release) if due_on),
        others=tuple(each.reference for each in sharing_with(tx, release)),
    )


@contextmanager
def telling(tx: Transaction, *releases: Release) -> Iterator[None]:
    """Around a change that syncs the deadlines. Those who share their confirmation are covered."""
    shared = (other for release in releases for other in sharing_with(tx, release))
    before = {release: _chase_of(tx, release) for release in (*releases, *shared)}
    with ExitStack() as stack:
        for release in before:
            stack.enter_context(issued_papers.reviewed_after(tx, release))
        yield
        heard: set[tuple[str, int]] = set()
        after = {release: _chase_of(tx, release) for release in before}
        # Of reports that share a confirmation, the one that is due first speaks for the rest.
        for release in sorted(
            before, key=lambda each: (bool(chase.chased_with(tx, each)), each.id)
        ):
            was, now = before[release], after[release]
            _let_off(tx, release, was, now)
            if now.due_on:
                _ask(tx, release, was, now, heard)


def _let_off(tx: Transaction, release: Release, was: _Chase, now: _Chase) -> None:
    """A party whose naming is taken back has been told already, and a signer knows."""
    is_over = was.due_on and not now.due_on
    if not (is_over or (was.due_on and now.party and not was.party)) or release.confirmations:
        return
    gone = {address for address, _ in was.asked} - {address for address, _ in now.asked}
    rows = [row for row in release.correspondents if row.address in gone]
    why = "covered" if now.is_met else "not_needed"
    let_go(tx, release, rows, why, was.whom, others=now.others)


def let_go(
    tx: Transaction,
    release: Release,
    rows: Sequence[Correspondent],
    why: str,
    whom: str | None,
    *,
    others: Sequence[str] = (),
) -> None:
    """`whom` is the name under which they were asked, unless they still are, elsewhere."""
    if not (rows := [row for row in rows if not row.muted]):
        return
    theirs = Message.address.in_([row.address for row in rows])
    queue.cancel(tx, release.id, theirs, _NOT_AN_OFFICES, Message.cause.in_(chase.REQUESTS))
    round = str(release.record.journal_length)
    reached = reporter_messages.write(
        tx, release, LET_OFF, rows, round=round, rank=Rank.PAPERWORK, why=why, others=others
    )
    _note(tx, release, reached, whom, None)


def _ask(
    tx: Transaction, release: Release, was: _Chase, now: _Chase, heard: set[tuple[str, int]]
) -> None:
    """`heard` has each address that was told of one confirmation for several reports."""
    joint = release.joint_id or release.id
    round = f"moved/{release.record.journal_length}"
    rows = [row for row in chase.remindable(tx, release) if (row.address, joint) not in heard]
    is_new = bool(now.party) and now.party != was.party
    fresh = [row for row in rows if row.of_party and (row.address, True) not in was.asked]
    named = fresh if is_new or was.due_on else []
    why = _why(was, now)
    if not (why or named or is_new):
        return
    causes = (chase.REMINDER, chase.OVERDUE, chase.HANDED_OVER)
    waiting = queue.messages_of(tx, release.id, *causes)
    unsent = {each.cause for each in waiting if each.status in UNSENT}
    theirs = Message.address.in_([row.address for row in rows])
    queue.cancel(tx, release.id, Message.cause == LET_OFF, theirs)
    if why == "moved" or is_new:
        # What waits for office hours, or for a provider, gives the old date or the old name.
        queue.cancel(tx, release.id, Message.cause.in_(causes))
        if chase.HANDED_OVER in unsent and not rows:
            chase.hand_over(tx, release)
    reached = chase.ask(tx, release, chase.PARTY_NAMED, named, round) if named else []
    rest = [row for row in rows if row not in named]
    if why == "moved" and chase.REMINDER in unsent:
        reached += chase.ask(tx, release, chase.REMINDER, rest, round)
    elif why:
        reached += chase.ask(tx, release, chase.CHANGED, rest, round, why=why, others=now.others)
    is_known = any((row.address, joint) in heard for row in chase.chased(release))
    heard.update((row.address, joint) for row in reached)
    if reached or not (is_known or (rest and not why)):
        _note(tx, release, reached, now.whom, now.due_on)


def _why(was: _Chase, now: _Chase) -> str:
    """The news for someone who is asked, if there is any."""
    if now.others != was.others:
        return "joint" if now.others else "apart"
    if was.is_met:
        return "taken_back"
    if not was.due_on or (was.party and not now.party):
        return "needed"
    if now.due_on != was.due_on:
        return "moved"
    return "required" if now.is_required and not was.is_required else ""


def _note(
    tx: Transaction, release: Release, to: list[Correspondent], whom: str | None, due: date | None
) -> None:
    addresses = [row.address for row in to]
    kind = CHASE_TOLD if to else UNTOLD
    entries.append(tx, release.id, kind, entries.SYSTEM, addresses=addresses, whom=whom, due=due)
