"""Mistakes in a profile whose every value is of the right type.

These are checked when a profile is read, and never on the copy of its rules that a record keeps,
which must open whatever is added here. A profile that an earlier release started with must still
start, since a town's spill line hangs on it. So a new check of an old key is one of the `doubts`.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import msgspec

from workflows.common.holidays import state_codes, state_holiday_names
from workflows.common.profile_section import Bodies, Section
from workflows.enforcement.rules import Chapter
from workflows.money import LARGEST, cents
from workflows.town.based_on import whole_profile
from workflows.town.profile import Town
from workflows.town.toml_reader import ProfileError, hint, read


def _no_base(name: str) -> str:
    raise ProfileError(f"`based_on` names {name!r}, which cannot be read")


def parse_profile(text: str, text_of_base: Callable[[str], str] = _no_base) -> Town:
    """Refuses a profile that the service cannot start with."""
    town = read(whole_profile(text, text_of_base), Town)
    if found := [*_place(town), *_unknown_bodies(town), *_rules(town), *_money(town)]:
        raise ProfileError(*found)
    return town


def doubts(town: Town) -> list[str]:
    """What it can start with, though the town hardly means it. This loads pyproj."""
    found = [*_blanks(town, ""), *_hours(town), *_surroundings(town), *_state_plane(town)]
    return [*found, *_repeated_bodies(town), *_paging(town), *_names(town), *_agencies(town)]


def _state_plane(town: Town) -> Iterator[str]:
    if not (name := town.state_plane):
        return
    import pyproj

    try:
        system = pyproj.CRS(name)
    except pyproj.exceptions.CRSError:
        yield f"`state_plane`: {name!r} is no coordinate system. Give its code, like `EPSG:26986`"
        return
    said = f"`state_plane`: {name!r} is {system.name}"
    area = system.area_of_use.name if system.area_of_use else ""
    states = {state: code for state, code in state_codes().items() if state in area}
    is_elsewhere = states and town.state not in {*states, *states.values()}
    if not system.is_projected:
        yield f"{said}, which is not a projected coordinate system"
    elif is_elsewhere and area.startswith("United States"):
        yield f"{said}, which is not for the `state` of {town.state}"


def _blanks(value: Any, key: str) -> Iterator[str]:
    if isinstance(value, Section):
        for field in msgspec.structs.fields(value):
            if (each := getattr(value, field.name)) != "" or field.required:
                yield from _blanks(each, f"{key}.{field.name}".lstrip("."))
    elif isinstance(value, dict):
        for name, each in value.items():
            yield from _blanks(each, f"{key}.{name}")
    elif isinstance(value, str) and not value.strip():
        yield f"`{key}` is blank"


def _place(town: Town) -> Iterator[str]:
    try:
        ZoneInfo(town.time_zone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        said = hint(town.time_zone, available_timezones()) or " Name one like `America/Chicago`"
        yield f"`time_zone`: {town.time_zone!r} is not a time zone.{said}"
    codes = state_codes()
    if town.state not in {*codes, *codes.values()}:
        said = hint(town.state, [*codes, *codes.values()])
        yield f"`state`: {town.state!r} is not a US state's code.{said}"
    elif town.holidays.open_on:
        known = state_holiday_names(town.state)
        for name in town.holidays.open_on:
            if name not in known:
                said = hint(name, known) or f" Those are: {'; '.join(sorted(known))}"
                yield f"`holidays.open_on`: {name!r} is not a holiday in {town.state}.{said}"


def _hours(town: Town) -> Iterator[str]:
    if town.time_zone in ("EST", "MST"):
        yield (
            f"`time_zone`: {town.time_zone!r} never changes for summer. Name one like "
            "`America/New_York`, `America/Denver` or `America/Phoenix`"
        )
    if town.office_closes <= town.office_opens:
        yield (
            f"`office_closes`, {town.office_closes}, is not after `office_opens`, "
            f"{town.office_opens}. Four in the afternoon is 16:00:00"
        )
    for key, at in (
        ("routine_notice.send_at", town.routine_notice.send_at),
        ("confirmation.remind_at", town.confirmation.remind_at),
    ):
        if at.tzinfo:
            yield f"`{key}` must be a local time, like 08:00:00"


def _surroundings(town: Town) -> Iterator[str]:
    if town.name.casefold() in map(str.casefold, town.neighbors):
        yield f"`neighbors` names {town.name} itself, so its own streets would be out of town"
    if len(re.findall("[0-9]", town.dispatch_phone)) < 3:
        yield f"`dispatch_phone`: {town.dispatch_phone!r} is not a number that can be phoned"


def _unknown_bodies(town: Town) -> Iterator[str]:
    for key, bodies in _body_lists(town):
        for body in dict.fromkeys(bodies):
            if body not in town.bodies:
                said = hint(body, town.bodies)
                yield f"`{key}` names {body!r}, which is not under [bodies].{said}"


def _repeated_bodies(town: Town) -> Iterator[str]:
    for key, bodies in _body_lists(town):
        for body, times in Counter(bodies).items():
            if times > 1:
                yield f"`{key}` names {body!r} twice"


def _body_lists(town: Town) -> Iterator[tuple[str, Bodies]]:
    yield "desk", (town.desk,)
    yield "immediate_notice.to", town.immediate_notice.to
    yield "immediate_notice.also_if_reached_water", town.immediate_notice.also_if_reached_water
    yield "routine_notice.to", town.routine_notice.to
    yield "routine_notice.at_once_if_reached_water", town.routine_notice.at_once_if_reached_water
    yield "escalation.must_acknowledge", town.escalation.must_acknowledge
    yield "escalation.dispatchers", town.escalation.dispatchers
    yield "escalation.lead", (town.escalation.lead,)
    yield "confirmation.to", town.confirmation.to
    if town.reporting.to:
        yield "reporting.to", (town.reporting.to,)
    if town.enforcement and town.enforcement.costs:
        yield "enforcement.costs.protest_to", (town.enforcement.costs.protest_to,)
    if town.wetlands:
        yield "wetlands.desk", (town.wetlands.desk,)
        yield "wetlands.withdrawals_approved_by", (town.wetlands.withdrawals_approved_by,)
    for key, body in town.bodies.items():
        yield f"bodies.{key}.copy_to", body.copy_to


def _paging(town: Town) -> Iterator[str]:
    notice, rule = town.immediate_notice, town.escalation
    always = town.with_copies(notice.to)
    ever = (*always, *town.with_copies(notice.also_if_reached_water))
    for key in ("must_acknowledge", "dispatchers"):
        for body in getattr(rule, key):
            if body not in ever:
                yield (
                    f"`escalation.{key}` names {body!r}, which is never paged. "
                    "Add it to `immediate_notice.to`"
                )
    if rule.lead not in always:
        yield f"`escalation.lead` is {rule.lead!r}, which is not in `immediate_notice.to`"
    elif rule.must_acknowledge and rule.lead not in rule.must_acknowledge:
        yield f"`escalation.lead` is {rule.lead!r}, which is not in `escalation.must_acknowledge`"


def _names(town: Town) -> Iterator[str]:
    """A sheet of contacts may call a body by any of them."""
    meanings: dict[str, str] = {}
    for key, body in town.bodies.items():
        for name in (key, body.name, *body.aliases):
            if (other := meanings.setdefault(name.casefold(), key)) != key:
                yield f"`bodies.{key}` and `bodies.{other}` are both called {name!r}"


def _agencies(town: Town) -> Iterator[str]:
    for key, agency in town.agencies.items():
        amounts = {name: getattr(agency, name) for name in ("oil_gallons", "vegetable_oil_gallons")}
        for name, gallons in amounts.items():
            if gallons is not None and not gallons >= 0:
                yield f"`agencies.{key}.{name}` must be zero or more"
        is_called = agency.takes_spills or agency.sewer_overflow
        if is_called and agency.public_advisory:
            yield f"`agencies.{key}` is both an office and a `public_advisory`. Give each a table"
        if not (is_called or agency.public_advisory):
            yield (
                f"`agencies.{key}` would never be shown. Give it `oil_gallons`, `sheen`, "
                "`reportable_quantity`, `sewer_overflow` or `public_advisory`"
            )


def _rules(town: Town) -> Iterator[str]:
    for key, chapter, rules in (
        ("enforcement", Chapter.STORMWATER, town.enforcement),
        ("wetlands.enforcement", Chapter.WETLANDS, town.wetlands and town.wetlands.enforcement),
    ):
        for violation in rules.violations if rules else ():
            if violation.chapter is not chapter:
                yield f"`{key}.violations.{violation}` belongs to the {violation.chapter} bylaw"
    if town.wetlands:
        procedure = town.wetlands.procedure
        weeks, days = divmod(procedure.newspaper_business_days, 5)
        if 7 * weeks + days > procedure.hearing_within_days:
            yield (
                "`wetlands.procedure.newspaper_business_days` is longer than "
                "`hearing_within_days`, so no hearing could open in time"
            )


def _money(town: Town) -> Iterator[str]:
    amounts: dict[str, Decimal] = {}
    wetlands = town.wetlands and town.wetlands.enforcement
    for key, rules in ("enforcement", town.enforcement), ("wetlands.enforcement", wetlands):
        if not rules:
            continue
        for name, fine in ("criminal", rules.criminal), ("fines", rules.fines):
            if fine:
                amounts[f"{key}.{name}.most_per_offense"] = fine.most_per_offense
        ladder = list(rules.tickets.ladder) if rules.tickets else []
        amounts |= {f"{key}.tickets.ladder[{index}]": fine for index, fine in enumerate(ladder)}
        if ladder != sorted(ladder):
            yield f"`{key}.tickets.ladder` goes down. It begins with the first offense"
        if rules.costs and rules.costs.interest_percent > 100:
            yield f'`{key}.costs.interest_percent` is over 100. For 14% a year, write "14"'
        if rules.costs and not 360 <= rules.costs.days_in_year <= 366:
            yield f"`{key}.costs.days_in_year` must be from 360 to 366"
    for key, fee in town.wetlands.fees.items() if town.wetlands else ():
        amounts[f"wetlands.fees.{key}.amount"] = fee.amount
    for key, amount in amounts.items():
        if amount > LARGEST or amount != cents(amount):
            yield f"`{key}` must be whole cents, under a billion dollars, not {amount}"
