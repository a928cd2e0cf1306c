"""Staff putting a report right. The journal keeps the first report, and each change to it."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import date, datetime
from typing import Any

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.materials.reading import materials_named, read
from service.releases import closing, hazard_class, notices, reporter_messages
from service.releases.deadlines import sync_deadlines
from service.releases.intake import check_past, check_released_on
from service.releases.lookup import CORRECTED
from service.releases.models import Release
from service.releases.updates import set_facts
from workflows.releases.duties import is_raised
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
    with closing.kept_true(tx, release):
        revealed = _revealed(tx, release, new)
        changes = {name: {"was": _kept(tx, was[name]), "now": _kept(tx, new[name])} for name in new}
        entries.append(tx, release.id, CORRECTED, actor, reason=reason, changes=changes)
        set_facts(tx, release, new)
        if "description" in new:
            release.evidence = [asdict(each) for each in read(tx, release.description).evidence]
        if not _page_for(tx, release, revealed):
            _tell_those_told(tx, release, new)
        notices.notify(tx, release)
        if addresses := [name for name in ("reporter_phone", "reporter_email") if name in new]:
            to = reporter_messages.readdress(tx, release, [was[name] for name in addresses])
            round = str(release.record.journal_length)
            reporter_messages.write(tx, release, "readdressed", to, round=round)
        sync_deadlines(tx, release, tell_if_moved="released_on" in new)
    return was


def _kept(tx: Transaction, value: Any) -> Any:
    if not isinstance(value, date):
        return value
    return tx.phrase("upkeep", "time" if isinstance(value, datetime) else "day", at=value)


def _differing(release: Release, values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: values[name]
        for name in FACTS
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
