"""What a release's signed confirmation and chasing letter rest on."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any

from service.core.installation import Transaction
from service.core.issued import comparing
from service.core.issued.comparing import Issued
from service.core.journal import entries, private_links
from service.core.journal.entries import JournalLine
from service.core.obligations.ledger import business_calendar
from service.releases.link_holders import LETTER
from service.releases.lookup import (
    CORRECTED,
    first_due,
    live_obligation,
    outstanding_confirmation,
    sharing_with,
)
from service.releases.models import Confirmation, Release
from service.releases.reporter_messages import LINK_PURPOSE
from workflows.common.changed_facts import Facts
from workflows.conversation.updates import how_much
from workflows.releases.duties import CONFIRMATION
from workflows.releases.facility_matching import name_key
from workflows.triage import HazardClass

#: Kinds of journal entry.
SIGNED, LETTER_PRINTED, CHASE_TOLD = "confirmed", "letter_printed", "chase_told"
PARTY_NAMED, PARTY_WITHDRAWN = "party_named", "party_withdrawn"
_CHANGES = (CORRECTED, "amended", "reclassified", "no_release", "deadline_moved")
_READ = (SIGNED, LETTER_PRINTED, CHASE_TOLD, PARTY_NAMED, PARTY_WITHDRAWN, *_CHANGES)
#: The columns that a confirmation prints.
_SIGNED_FOR = ("location", "amount", "gallons", "pounds", "materials", "reached_water")
#: It prints these too. Its journal entry has them, unless an earlier version wrote that.
_TIMES = {"notified_at": datetime.fromisoformat, "released_on": date.fromisoformat}
_LABELS = "paper_facts"


def review(tx: Transaction, release: Release) -> None:
    """Flags each paper that differs from today's facts. It is safe to repeat."""
    if release.has_papers and not release.disposed_at and release.id not in _held(tx):
        lines = entries.read(tx, release.id, *_READ)
        signed = _confirmation(tx, release, lines) or _shared_confirmation(tx, release)
        papers = (signed, _letter(tx, release, lines))
        comparing.compare(tx, release.id, filter(None, papers))


@contextmanager
def reviewed_after(tx: Transaction, release: Release) -> Iterator[None]:
    """Around a change of several steps, so that what only holds between them flags nothing."""
    _held(tx).append(release.id)
    try:
        yield
    finally:
        _held(tx).remove(release.id)
    review(tx, release)


def _held(tx: Transaction) -> list[int]:
    held: list[int] = tx.session.info.setdefault(__name__, [])
    return held


def signings(release: Release, lines: list[JournalLine]) -> list[tuple[Confirmation, JournalLine]]:
    """Each confirmation, standing or not, with its entry among these."""
    signed = [line for line in lines if line.kind == SIGNED]
    return list(zip(release.every_confirmation, signed, strict=False)) if signed else []


def changed_since(tx: Transaction, release: Release, row: Confirmation) -> list[str]:
    """The names of the facts in which the latest confirmation differs from the record."""
    papers = comparing.papers_of(tx, release.id)
    return [name for paper in papers if paper.key == _key(row) for name in paper.changed]


def as_signed(
    tx: Transaction, release: Release, row: Confirmation
) -> tuple[dict[str, Any], date | None]:
    """What the release's columns held when this was signed, and its deadline then."""
    lines = entries.read(tx, release.id, *_READ)
    then = _rolled_back(tx, release, row, lines)
    said = next((line.details for each, line in signings(release, lines) if each is row), {})
    times = {name: said[name] and read(said[name]) for name, read in _TIMES.items() if name in said}
    return then.columns | times, then.due_on


def _key(row: Confirmation) -> str:
    return f"confirmation:{row.id}"


@dataclass(frozen=True)
class _Record:
    """The release as it stands, or as it stood."""

    columns: dict[str, Any]
    is_nothing: bool
    due_on: date | None
    party: str


def _today(tx: Transaction, release: Release) -> _Record:
    owed = live_obligation(tx, release, CONFIRMATION)
    columns = {name: getattr(release, name) for name in (*_SIGNED_FOR, "hazard_class")}
    due_on = owed.due_on if owed else None
    return _Record(columns, bool(release.no_release_at), due_on, release.party_name)


def _rolled_back(
    tx: Transaction, release: Release, row: Confirmation, lines: list[JournalLine]
) -> _Record:
    then = _today(tx, release)
    signed_at = next((line.position for each, line in signings(release, lines) if each is row), 0)
    for line in reversed([each for each in lines if 0 < signed_at < each.position]):
        details, was = line.details, {}
        if line.kind == CORRECTED:
            was = {name: change["was"] for name, change in details["changes"].items()}
        elif line.kind == "amended":
            was = details.get("was", {})
        elif line.kind == "reclassified":
            was = {"hazard_class": HazardClass(details["was"])}
        elif line.kind == "no_release":
            then = replace(then, is_nothing=False)
        elif line.kind == "deadline_moved" and details["obligation"] == CONFIRMATION:
            then = replace(then, due_on=date.fromisoformat(details["was"]))
        then.columns.update({name: was[name] for name in then.columns if name in was})
    naming = (PARTY_NAMED, PARTY_WITHDRAWN)
    named = [line for line in lines if line.kind in naming and line.position < signed_at]
    party = named[-1].details["name"] if named and named[-1].kind == PARTY_NAMED else ""
    return replace(then, party=party)


def _confirmation(tx: Transaction, release: Release, lines: list[JournalLine]) -> Issued | None:
    if not release.confirmations:
        return None
    row = release.confirmations[-1]
    then = _signed_facts(tx, release, _rolled_back(tx, release, row, lines))
    now = _signed_facts(tx, release, _today(tx, release))
    if not then["party"]:
        # To name afterwards the company whose driver signed is the ordinary course.
        del then["party"]
    for name in ("location", "party"):
        if name in then and _letters(then[name]) == _letters(now[name]):
            now[name] = then[name]
    return Issued(
        key=_key(row),
        title=tx.phrase("release_papers", "confirmation", signed=row),
        facts=now,
        facts_then=lambda: then,
        labels=_LABELS,
        remedy=tx.phrase("release_papers", "amend"),
        tell=[row.signed_by, *map(tx.town.body_name, release.terms.confirmation.to)],
    )


def _shared_confirmation(tx: Transaction, release: Release) -> Issued | None:
    """Another report's. It rests on this one as it was when staff took it for both."""
    if not (signers := [each for each in sharing_with(tx, release) if each.confirmations]):
        return None
    other = max(signers, key=lambda each: each.confirmations[-1].id)
    row, now = other.confirmations[-1], _signed_facts(tx, release, _today(tx, release))
    signed = _signed_facts(
        tx, other, _rolled_back(tx, other, row, entries.read(tx, other.id, *_READ))
    )
    # Another party ends the sharing, and taking the graver class is the ordinary course.
    del now["party"], now["hazard_class"]
    papers = comparing.papers_of(tx, release.id)
    then = next((each.rested_on for each in papers if each.key == _key(row)), now)
    for name, fact in now.items():
        # A correction towards what was signed leaves the paper right.
        agreeing = (then[name],) if name == "timing" else (then[name], signed[name])
        places = {_letters(str(each)) for each in agreeing}
        if fact in agreeing or (name == "location" and _letters(fact) in places):
            now[name] = then[name]
    return Issued(
        key=_key(row),
        title=tx.phrase("release_papers", "shared", signed=row, reference=other.reference),
        facts=now,
        labels=_LABELS,
        remedy=tx.phrase("release_papers", "amend_shared"),
        tell=[row.signed_by, *map(tx.town.body_name, release.terms.confirmation.to)],
    )


def _letters(words: str) -> str:
    """Capitals and punctuation make no other place or person."""
    return " ".join(words.casefold().replace(",", " ").replace(".", "").split())


def _signed_facts(tx: Transaction, release: Release, record: _Record) -> dict[str, Any]:
    columns, owed = record.columns, live_obligation(tx, release, CONFIRMATION)
    came_on = owed and owed.met_at and business_calendar(tx).local_date(owed.met_at)
    is_late = came_on and record.due_on and came_on > record.due_on
    return {
        "amount": how_much("", columns["gallons"], columns["pounds"]) or columns["amount"],
        "location": columns["location"],
        "materials": tuple(columns["materials"]),
        "hazard_class": "no release" if record.is_nothing else str(columns["hazard_class"]),
        "reached_water": "reached" if columns["reached_water"] else "not reached, or not known",
        "timing": "late" if is_late else "on time",
        "party": record.party,
    }


def addressee(release: Release) -> str:
    """A reporter who has not said that it is theirs may be a witness, and is not named."""
    if release.party_name:
        return release.party_name
    name = release.reporter_name if release.reporter_responsible else ""
    names = {name_key(each): each for each in (name, release.facility_name) if each}
    return ", ".join(names.values())


def _letter(tx: Transaction, release: Release, lines: list[JournalLine]) -> Issued | None:
    printed = next((line for line in reversed(lines) if line.kind == LETTER_PRINTED), None)
    # An earlier version kept nothing of what a letter said.
    if not (printed and printed.details):
        return None
    said = printed.details
    then: Facts = {
        "addressee": said["whom"],
        "address": said["party_address"],
        "due": date.fromisoformat(said["due"]),
    }
    whom, owed = addressee(release), outstanding_confirmation(tx, release)
    is_theirs = whom == said["whom"] and release.someone_responsible
    if not release.someone_responsible or release.party_address != said["party_address"]:
        end_letters_link(tx, release)
    is_answered = not owed and (release.confirmations or release.jointly_confirmed_at)
    due = first_due(tx, release, owed).due_on if owed else None
    theirs = due.isoformat() if due and is_theirs else None
    told = [
        line.details["due"]
        for line in lines
        if line.kind == CHASE_TOLD and line.position > printed.position
        if line.details["whom"] == said["whom"]
    ]
    was_told = told[-1:] == [theirs]
    if is_answered or (was_told and not theirs):
        return None
    now = {"addressee": whom, "address": release.party_address}
    return Issued(
        key=f"letter:{printed.position}",
        title=tx.phrase("release_papers", "letter", at=printed.at),
        facts=now | {"due": then["due"] if was_told else due},
        facts_then=lambda: then,
        labels=_LABELS,
        remedy=tx.phrase("release_papers", "print_again" if owed else "nothing_owed"),
        tell=[said["whom"] or tx.phrase("link_holders", LETTER)],
    )


def end_letters_link(tx: Transaction, release: Release, kind: str = "letter_link_lapsed") -> None:
    if private_links.revoke(tx, release.id, LINK_PURPOSE, LETTER):
        entries.append(tx, release.id, kind, entries.SYSTEM)
