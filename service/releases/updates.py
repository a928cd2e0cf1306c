"""What is added to a release after its report, and how responders hear of it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any, Literal

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.languages import ENGLISH, speaking
from service.core.obligations import timers
from service.core.obligations.timers import Due
from service.materials.reading import reader
from service.places.locating import locate
from service.releases import alert_bundling, closing, notices, reporter_messages
from service.releases.agency_calls import FORM_ANSWERED, advice_given, agencies_of, calls_for
from service.releases.deadlines import sync_deadlines
from service.releases.facility_matching import match_again
from service.releases.hazard_class import change_class, reopen
from service.releases.intake import check_released_on
from service.releases.lookup import corrections_of, former
from service.releases.models import Addition, AgencyCall, Release
from service.releases.stay_back import numbers_told
from workflows.common.places import Pin
from workflows.conversation import cues, updates
from workflows.conversation.updates import Spill, Weight
from workflows.releases.guidebook.identifying import placard
from workflows.town.profile import FacilityType
from workflows.triage import HazardClass


def spill_of(release: Release) -> Spill:
    return Spill(
        hazard_class=release.hazard_class,
        materials=tuple(release.materials),
        amount=release.amount,
        gallons=release.gallons,
        pounds=release.pounds,
        location=release.location,
        reached_water=release.reached_water,
    )


def set_facts(
    tx: Transaction, release: Release, new: Mapping[str, Any], pin: Pin | None = None
) -> None:
    """The caller journals the change, tells those who must know, and syncs the deadlines."""
    if advised := advice_given(tx, release):
        release.earlier_advice = advised
    for name, value in new.items():
        setattr(release, name, value)
    if unusable := release.unusable_answers:
        release.unusable_answers = {name: unusable[name] for name in unusable if name not in new}
    release.last_written_at = tx.now
    if pin or "location" in new:
        locate(tx, release.id, release.location, pin)
    if new.keys() & {"facility_name", "location"}:
        match_again(tx, release)


UPDATE_DUE = "update_due"
FormStep = Literal["filed", "not_needed", "undo"]
_OUTSIDERS = ("the reporter", "the person responsible")
#: A slip, or our misreading, can be put right. After this only staff let someone off.
_TIME_TO_RETRACT = timedelta(hours=1)
_ADDRESSES = ("reporter_phone", "reporter_email")
_AS_GIVEN = (
    *("released_on", "facility_name", "facility_type"),
    *("reporter_name", "reporter_responsible", *_ADDRESSES),
)


@dataclass(frozen=True, kw_only=True)
class Details:
    """More about a release. What is empty or None stays as it was."""

    #: Read for facts, and passed on.
    text: str = ""
    #: Read for facts. Only what it changes is passed on.
    remark: str = ""
    #: The whole story, told over in a written confirmation.
    account: str = ""
    location: str = ""
    pin: Pin | None = None
    amount: str = ""
    reached_water: bool | None = None
    released_on: date | None = None
    facility_name: str = ""
    facility_type: FacilityType | None = None
    reporter_name: str = ""
    reporter_phone: str = ""
    reporter_email: str = ""
    reporter_responsible: bool | None = None
    #: How many photos came with it.
    photos: int = 0
    #: The text is passed on at least this loudly.
    least: Weight = Weight.NEWS
    #: When a text was sent, if it reached us late.
    sent_at: datetime | None = None
    #: The facts that have been given since then, which it leaves as they are.
    newer: frozenset[str] = frozenset()


@speaking(ENGLISH)
def add_details(tx: Transaction, release: Release, details: Details, actor: str) -> Weight | None:
    """Returns how loudly responders are to hear of it, if at all."""
    if _is_repeat(tx, release, details.text):
        details = replace(details, text="")
    read, words = reader(tx), details.text or details.remark
    old, new = spill_of(release), _spill_after(tx, release, details)
    facts = vars(new) | {"materials": list(new.materials)} | _about_reporter(tx, release, details)
    del facts["hazard_class"]
    changed = {name: value for name, value in facts.items() if getattr(release, name) != value}
    pin = details.pin or (Pin(*point) if (point := read(words).point) else None)
    pin = None if "location" in details.newer else pin
    weight = updates.weigh(f"{words}\n{details.amount}".strip(), old, new, read)
    if _new_numbers(release, details.text) or (
        release.no_release_at and updates.tells_of_release(words, read)
    ):
        weight = Weight.WORSE
    elif weight is Weight.ASIDE:
        weight = Weight.NEWS if pin or details.photos else details.least
    story = details.text or tx.render(
        "messages/update/changes.txt", changed=changed, pin=pin, photos=details.photos
    )
    if not (story or changed or new != old):
        return None
    if story and details.sent_at:
        story = f"{tx.phrase('texts', 'sent_earlier', at=details.sent_at)} {story}"
    with closing.kept_true(tx, release):
        was = {name: getattr(release, name) for name in changed if name in vars(old)}
        said = changed | ({"pin": vars(pin)} if pin else {})
        entries.append(tx, release.id, "amended", actor, text=words, **said, was=was)
        replaced = [getattr(release, name) for name in _ADDRESSES if name in changed]
        set_facts(tx, release, changed, pin)
        if story:
            _add_news(tx, release, " ".join(story.split()) if not details.text else story, weight)
        _raise_alarm(tx, release, new, words or details.account, weight)
        notices.notify(tx, release)
        # A reporter who gives the day is shown the new deadline. A party whom staff named is not.
        is_anothers = "released_on" in changed and bool(release.party_name)
        obligations = sync_deadlines(tx, release, tell_if_moved=is_anothers)
        if replaced:
            typed = reporter_messages.readdress(tx, release, replaced, unproven=True)
            reporter_messages.send_receipts(tx, release, obligations, typed)
            sync_deadlines(tx, release)
    return weight if story else None


def pass_on_placard(tx: Transaction, release: Release, note: str) -> None:
    """It can change how far to stay back, so all hear of it. The rest of the note is not sent."""
    if numbers := _new_numbers(release, note):
        story = tx.phrase("scene_news", "placard", placards=[placard(each) for each in numbers])
        _add_news(tx, release, story, Weight.WORSE)


def _new_numbers(release: Release, words: str) -> list[int]:
    known = numbers_told(release)
    return [each for each in numbers_told(release, words) if each not in known]


def _is_repeat(tx: Transaction, release: Release, text: str) -> bool:
    """Sent twice, or sent again for want of an answer. After a stand-down it is news afresh."""
    last = release.additions[-1] if release.additions else None
    at, words = (last.at, last.text) if last else (release.received_at, release.description)
    alert = notices.alert_of(tx, release)
    is_recent = tx.now - at < alert_bundling.WINDOW
    return text == words and is_recent and not (alert and alert.ended_at and alert.ended_at >= at)


def _spill_after(tx: Transaction, release: Release, details: Details) -> Spill:
    """A field that was filled in outweighs what is read from the words."""
    read, spill = reader(tx), spill_of(release)
    if words := details.text or details.remark:
        spill = updates.beneath(spill, updates.after(words, spill, read), details.newer)
    if details.account:
        tellings = [*former(corrections_of(tx, release), "description"), release.description]
        tellings += [row.description for row in release.confirmations]
        spill = updates.retold(details.account, tellings, spill, read)
    if details.amount and details.amount != release.amount:
        # People also name the material under "how much".
        if read(details.amount).hazard_class is HazardClass.HAZARDOUS:
            spill = updates.after(details.amount, spill, read)
        spill = spill.with_amount(details.amount)
    given = spill.reached_water if details.reached_water is None else details.reached_water
    location = details.location or spill.location[: limits.SHORT_TEXT_CHARACTERS]
    return replace(spill, location=location, reached_water=given)


def _about_reporter(tx: Transaction, release: Release, details: Details) -> dict[str, Any]:
    given = {
        name: value for name in _AS_GIVEN if (value := getattr(details, name)) not in ("", None)
    }
    if tx.now - release.received_at > _TIME_TO_RETRACT:
        if release.reporter_responsible:
            given.pop("reporter_responsible", None)
        if release.released_on:
            given.pop("released_on", None)
    if "released_on" in given:
        check_released_on(given["released_on"], release.notified_at, tx.town.zone)
    return given


def _add_news(tx: Transaction, release: Release, story: str, weight: Weight) -> None:
    """Each weight has its own allowance and timer, so that lesser news holds up no worse."""
    most = limits.WORSE_UPDATES_PER_MINUTE if weight is Weight.WORSE else limits.UPDATES_PER_MINUTE
    alike = (each.passed_on_at for each in release.additions if each.weight is weight)
    latest, minute = sorted(filter(None, alike))[-most:], timedelta(minutes=1)
    at = latest[0] + minute if len(latest) == most else tx.now
    release.additions.append(Addition(at=tx.now, text=story, weight=weight))
    at = tx.now + minute if weight is Weight.ASIDE else at
    timers.set_timer(tx, release.id, UPDATE_DUE, at, weight, keep=True)


def _raise_alarm(tx: Transaction, release: Release, new: Spill, words: str, weight: Weight) -> None:
    """Later words can raise the class at once. Only staff lower it."""
    read, alert = reader(tx), notices.alert_of(tx, release)
    # Called off or closed by someone who did not know this, or only a line in a summary.
    is_unwatched = alert and (alert.ended_at or release.closed_at or alert.id != release.id)
    if new.hazard_class is not release.hazard_class:
        release.evidence = [vars(each) for each in read(words).evidence]
        change_class(tx, release, new.hazard_class, entries.SYSTEM, "")
    elif is_unwatched and weight is Weight.WORSE:
        reopen(tx, release)
        closing.reopen_because(tx, release, "worse")
    elif read(words).hazard_class is HazardClass.HAZARDOUS and not cues.is_all_clear(words):
        closing.reopen_because(tx, release, "hazard_named")
    if release.urgent_since and release.materials and not read.hazards(release.materials):
        release.class_doubtful = True


def record_call(
    tx: Transaction, release: Release, actor: str, *, agency: str, at: datetime | None, note: str
) -> None:
    """With no time, it records that the call is not needed."""
    agencies = tx.town.agencies | agencies_of(tx, release)
    if agency not in agencies:
        raise Refusal("release_forms.agency", field="agency")
    if at and not release.notified_at - timedelta(days=7) <= at <= tx.now + timedelta(minutes=5):
        raise Refusal("release_refusals.call_time", field="at")
    row = AgencyCall(
        agency=agency, was_made=bool(at), at=min(at or tx.now, tx.now), recorded_by=actor, note=note
    )
    release.agency_calls.append(row)
    said = {"agency": agencies[agency].name, "called_at": at, "note": note}
    entries.append(tx, release.id, "agency_call", actor, **said)
    sync_deadlines(tx, release)


def answer_form(
    tx: Transaction,
    release: Release,
    actor: str,
    *,
    agency: str,
    step: FormStep,
    filed_on: date | None = None,
    note: str = "",
) -> None:
    """Of the written form that follows a call. Only the Town takes back what the Town said."""
    call = next((x for x in calls_for(tx, release) if x.key == agency and x.has_form), None)
    if not (call and call.answered):
        raise Refusal("state_clock.no_form")
    was, filed_on = call.form, (filed_on or tx.today) if step == "filed" else None
    overrules = step == "not_needed" or (
        step == "undo" and was and was.recorded_by not in _OUTSIDERS
    )
    if actor in _OUTSIDERS and overrules:
        raise Refusal("state_clock.only_the_town")
    called_on = call.answered.at.astimezone(tx.town.zone).date()
    if filed_on and not called_on <= filed_on <= tx.today:
        raise Refusal("state_clock.filing_day", called_on=called_on, field="filed_on")
    if (
        (not was)
        if step == "undo"
        else (was and was.filed_on == filed_on and note in ("", was.note))
    ):
        return
    said = {"agency": call.agency.name, "step": step, "filed_on": filed_on, "note": note}
    entries.append(tx, release.id, FORM_ANSWERED, actor, key=agency, **said)
    sync_deadlines(tx, release)


def pass_on_updates(tx: Transaction, due: Due) -> None:
    release = tx.session.get_one(Release, due.record_id)
    fresh = [each for each in release.additions if not each.passed_on_at]
    for addition in fresh:
        addition.passed_on_at = tx.now
    if fresh:
        # A text has room only for the start, so the worst comes first.
        worst_first = sorted(fresh, key=lambda each: each.weight is not Weight.WORSE)
        story = " / ".join(each.text for each in worst_first)
        told = notices.notices_of(tx, release)
        weight = max((each.weight or Weight.NEWS for each in fresh), key=list(Weight).index)
        notices.follow_up(tx, release, "update", told, str(fresh[-1].id), weight, story=story)


def send_now(tx: Transaction, release: Release, actor: str) -> None:
    if release.urgent_since or release.hastened_at:
        return
    release.hastened_at = tx.now
    entries.append(tx, release.id, "hastened", actor)
    notices.notify(tx, release)


def record_prevention(tx: Transaction, release: Release, prevention: str, actor: str) -> None:
    if prevention and prevention != release.prevention:
        release.prevention, release.last_written_at = prevention, tx.now
        entries.append(tx, release.id, "prevention_recorded", actor, prevention=prevention)
        sync_deadlines(tx, release)
