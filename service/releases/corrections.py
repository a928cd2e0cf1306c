"""Staff putting a report right. The journal keeps the first report, and each change to it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import date, datetime
from typing import Any

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.outbox.models import Rank
from service.materials.reading import materials_named, read
from service.releases import (
    chase_news,
    closing,
    confirmation_reminders,
    hazard_class,
    issued_papers,
    joint_confirmations,
    notices,
    reporter_messages,
)
from service.releases.agency_calls import calls_for
from service.releases.deadlines import sync_deadlines
from service.releases.facility_matching import FACILITY_SET
from service.releases.intake import check_past, check_released_on
from service.releases.lookup import CORRECTED
from service.releases.models import Correspondent, Release
from service.releases.updates import set_facts
from workflows.releases.duties import is_raised
from workflows.town.profile import FacilityType
from workflows.triage import HazardClass, gallons_in, pounds_in

#: The columns that can be corrected, in the order in which a change is told.
FACTS = (
    "description",
    "location",
    "amount",
    "gallons",
    "pounds",
    "materials",
    "reached_water",
    "reporter_name",
    "reporter_phone",
    "reporter_email",
    "reporter_responsible",
    "via",
    "notified_at",
    "released_on",
)
_FACILITY = ("facility_name", "facility_type")
#: The facts of whose correction the reporter hears, and as what.
_TOLD_AS = {
    "description": "words",
    "location": "location",
    **dict.fromkeys(("amount", "gallons", "pounds"), "amount"),
    "materials": "materials",
    "reached_water": "reached_water",
    "notified_at": "notice",
    "released_on": "day",
}


def correct(
    tx: Transaction, release: Release, edits: Mapping[str, Any], reason: str, actor: str
) -> dict[str, Any]:
    """Returns what each fact that changed was before. It can raise the class, never lower it."""
    new = _differing(release, edits)
    if "materials" in new:
        new["materials"] = _as_catalogued(tx, new["materials"], release.materials)
    new = _differing(release, _implied(tx, release, new) | new)
    if not new:
        return {}
    _check(tx, release, new)
    was = {name: getattr(release, name) for name in new}
    advised, known = _calls_advised(tx, release), list(release.correspondents)
    with closing.kept_true(tx, release), chase_news.telling(tx, release):
        revealed = _revealed(tx, release, new)
        changes = {name: {"was": _kept(tx, was[name]), "now": _kept(tx, new[name])} for name in new}
        entries.append(tx, release.id, CORRECTED, actor, reason=reason, changes=changes)
        set_facts(tx, release, new)
        if new.get("reporter_responsible") is False and not release.party_name:
            release.party_address = ""
        if "description" in new:
            release.evidence = [asdict(each) for each in read(tx, release.description).evidence]
        if not _page_for(tx, release, revealed):
            _tell_those_told(tx, release, new)
        notices.notify(tx, release)
        if addresses := [name for name in ("reporter_phone", "reporter_email") if name in new]:
            to = reporter_messages.readdress(tx, release, [was[name] for name in addresses])
            round = str(release.record.journal_length)
            reporter_messages.write(tx, release, "readdressed", to, round=round)
        sync_deadlines(tx, release)
        joint_confirmations.keep_true(tx, release)
    to = [row for row in release.correspondents if row in known]
    _tell_reporter(tx, release, to, new, is_pressing=bool(_calls_advised(tx, release) - advised))
    return was


def set_facility(
    tx: Transaction, release: Release, name: str, type: FacilityType, actor: str
) -> bool:
    """False if the record says so already. The type stands whatever the new name is matched to."""
    if not (new := _differing(release, {"facility_name": name, "facility_type": type}, _FACILITY)):
        return False
    entries.append(tx, release.id, FACILITY_SET, actor, name=name, stated_type=type)
    set_facts(tx, release, new)
    release.facility_type = type
    sync_deadlines(tx, release)
    return True


def _calls_advised(tx: Transaction, release: Release) -> set[tuple[str, str]]:
    """Those that are the reporter's to make."""
    theirs = (call for call in calls_for(tx, release) if call.agency.owed_by != "town")
    return {
        (call.key, call.advice.certainty)
        for call in theirs
        if not call.answered and call.advice.reason != "earlier_facts"
    }


def _tell_reporter(
    tx: Transaction,
    release: Release,
    to: list[Correspondent],
    new: Mapping[str, Any],
    *,
    is_pressing: bool,
) -> None:
    """It names the facts and gives only figures, since a named party hears too.

    It waits for office hours, unless a state or federal call has become advisable.
    """
    changed = list(dict.fromkeys(_TOLD_AS[name] for name in new if name in _TOLD_AS))
    if not changed or release.no_release_at:
        return
    round = str(release.record.journal_length)
    if set(changed) <= {"notice", "day"}:
        # Whoever is being told the new deadline needs no second message.
        last = entries.read(tx, release.id, CORRECTED, issued_papers.CHASE_TOLD)[-1]
        to = [row for row in to if row.address not in last.details.get("addresses", ())]
    signed = release.confirmations[-1:]
    is_outdated = any(issued_papers.changed_since(tx, release, row) for row in signed)
    owing = confirmation_reminders.chased(release)
    for row in to:
        if theirs := [name for name in changed if name != "words" or not row.of_party]:
            reporter_messages.write(
                tx,
                release,
                CORRECTED,
                [row],
                round=round,
                rank=Rank.REPLY if is_pressing else Rank.PAPERWORK,
                changed=theirs,
                gallons=release.gallons if "amount" in theirs else None,
                calls=calls_for(tx, release) if is_pressing else [],
                must_amend=is_outdated and row in owing,
            )


def _kept(tx: Transaction, value: Any) -> Any:
    if not isinstance(value, date):
        return value
    return tx.phrase("upkeep", "time" if isinstance(value, datetime) else "day", at=value)


def _differing(
    release: Release, values: Mapping[str, Any], names: Sequence[str] = FACTS
) -> dict[str, Any]:
    return {
        name: values[name]
        for name in names
        if name in values and values[name] != getattr(release, name)
    }


def _as_catalogued(tx: Transaction, typed: list[str], listed: list[str]) -> list[str]:
    """By the catalogue's names, which bring the ERG guide and the reportable quantity."""
    names: list[str] = []
    for name in typed:
        is_exact = name in listed or materials_named(tx, [name])
        names += [name] if is_exact else read(tx, name).materials or [name]
    return list(dict.fromkeys(names))


def _implied(tx: Transaction, release: Release, new: Mapping[str, Any]) -> dict[str, Any]:
    """What the new words say that the old did not. Earlier corrections of the rest stand."""
    implied: dict[str, Any] = {}
    materials = release.materials
    if "description" in new:
        before, after = read(tx, release.description), read(tx, new["description"])
        gone = set(before.materials) - set(after.materials)
        materials = [name for name in after.materials if name not in before.materials]
        materials += [name for name in release.materials if name not in gone]
        for name in ("reached_water", *(() if release.amount else ("gallons", "pounds"))):
            if getattr(after, name) not in (None, getattr(before, name)):
                implied[name] = getattr(after, name)
    if "amount" in new:
        implied |= {"gallons": gallons_in(new["amount"]), "pounds": pounds_in(new["amount"])}
        # People also name the material under "how much".
        if (named := read(tx, new["amount"])).hazard_class is HazardClass.HAZARDOUS:
            earlier = read(tx, release.amount).materials
            materials = [*materials, *(name for name in named.materials if name not in earlier)]
    return implied | {"materials": list(dict.fromkeys(materials))}


def _check(tx: Transaction, release: Release, new: Mapping[str, Any]) -> None:
    if new.get("description") == "":
        raise Refusal("release_refusals.empty_description", field="description")
    if at := new.get("notified_at"):
        check_past(tx, at, "notified_at")
        if at > release.received_at:
            raise Refusal("release_refusals.notice_after_entry", field="notified_at")
    day = new.get("released_on", release.released_on)
    if day and ("released_on" in new or "notified_at" in new):
        check_released_on(day, new.get("notified_at", release.notified_at), tx.town.zone)
    stated = gallons_in(new.get("amount", release.amount))
    if "gallons" in new and stated and stated != new["gallons"]:
        raise Refusal("release_refusals.gallons_disagree", gallons=f"{stated:,g}", field="gallons")


def _revealed(tx: Transaction, release: Release, new: Mapping[str, Any]) -> HazardClass:
    """The class of what is newly named. Mending a typo must not raise what staff have lowered."""
    added = [name for name in new.get("materials", ()) if name not in release.materials]
    known = materials_named(tx, added)
    classes = {each.hazard_class for each in known}
    if len(known) < len(added):
        classes.add(HazardClass.UNKNOWN)
    if "description" in new:
        before, after = read(tx, release.description), read(tx, new["description"])
        is_named = after.hazard_class is HazardClass.HAZARDOUS or after.names_unrecognised
        if is_named and is_raised(before.hazard_class, after.hazard_class):
            classes.add(after.hazard_class)
    urgent = (HazardClass.HAZARDOUS, HazardClass.UNKNOWN)
    return next((each for each in urgent if each in classes), HazardClass.NONE)


def _page_for(tx: Transaction, release: Release, revealed: HazardClass) -> bool:
    """Returns whether everyone is to be paged afresh, which makes an update needless."""
    alert, since = notices.alert_of(tx, release), release.urgent_since
    is_over = release.closed_at or release.no_release_at or (alert and alert.ended_at)
    if revealed.is_urgent and is_raised(release.hazard_class, revealed):
        release.sender = ""  # Flood control holds back nothing that staff have looked at.
        hazard_class.change_class(tx, release, revealed, entries.SYSTEM, "")
    elif revealed is HazardClass.HAZARDOUS and is_over:
        hazard_class.reopen(tx, release)
    return release.urgent_since != since


def _tell_those_told(tx: Transaction, release: Release, new: Mapping[str, Any]) -> None:
    news = tx.render("messages/correction/changes.txt", new=new, release=release)
    if news and not release.no_release_at:
        told, round = notices.notices_of(tx, release), str(release.record.journal_length)
        notices.follow_up(tx, release, "correction", told, round, story=" ".join(news.split()))
