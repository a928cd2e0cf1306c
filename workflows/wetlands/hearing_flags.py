"""What is amiss with a hearing: its date, its notices or its extensions."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from workflows.common.event_log import Flag, Log, LoggedEvent
from workflows.wetlands import events
from workflows.wetlands.hearings import Hearing
from workflows.wetlands.notices import announced_on, lacking_for, publish_by
from workflows.wetlands.rules import FilingKind


def hearing_flags(hearing: Hearing, as_of: date) -> Iterator[Flag]:
    application, log = hearing.application, hearing.log
    if set_for := hearing.scheduled:
        is_pending = not log.first(events.Decision)
        for flag in _date_flags(hearing, set_for, as_of):
            yield replace(flag, needs_action=flag.needs_action and is_pending)
    if (sitting := hearing.next_sitting) and sitting.event.date < as_of:
        yield Flag("sitting_not_recorded", sitting.number, {"day": sitting.event.date})
    is_guess = hearing.asked_on not in (application.received_on, hearing.complete_on)
    if application.kind is FilingKind.DETERMINATION and is_guess:
        yield Flag("request_date_unknown", None, {"day": hearing.asked_on}, needs_action=False)
    yield from _extension_flags(hearing)
    for revision in log.all(events.Revision):
        if lacking_for(revision, application, hearing.calendar):
            yield Flag("revised_without_hearing", revision.number)


def _date_flags(
    hearing: Hearing, set_for: LoggedEvent[events.HearingScheduled], as_of: date
) -> Iterator[Flag]:
    log, day, number = hearing.log, set_for.event.date, set_for.number
    if day < set_for.on:
        yield Flag("hearing_set_afterwards", number, needs_action=False)
    if hearing.hold_by and day > hearing.hold_by and not hearing.opened_on:
        yield Flag("hearing_set_too_late", number, {"due": hearing.hold_by})
    held = (events.HearingOpened, events.HearingContinued, events.HearingClosed)
    if (held_on := log.since(set_for.on).first_on(*held)) and set_for.on < held_on < day:
        yield Flag("hearing_held_early", number, {"day": day})
    by = publish_by(day, hearing.application.rules, hearing.calendar)
    published_on = hearing.published_on(set_for)
    if published_on and published_on > by:
        yield Flag("newspaper_late", number, {"due": by})
    elif not published_on and hearing.opened_on and day <= as_of:
        yield Flag("newspaper_not_on_file", number)
    if not (hearing.opened_on or announced_on(log, set_for, events.HearingNoticeSent)):
        yield Flag("hearing_notice_not_sent", number)


def _extension_flags(hearing: Hearing) -> Iterator[Flag]:
    entries = hearing.log.entries
    for given in hearing.log.all(events.ExtensionAuthorized):
        before = replace(hearing.application, log=Log(entries[: entries.index(given)]))
        then = Hearing(before, hearing.calendar)
        due_on = then.open_by if given.event.of == "hearing" else then.decide_by
        if due_on and given.on > due_on:
            yield Flag("extension_given_late", given.number, {"due": due_on}, needs_action=False)
