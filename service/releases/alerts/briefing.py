"""What an alert says, and its wording for each channel."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import msgspec

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.outbox.queue import Words, compose
from service.core.providers.sending import Channel
from workflows.common.text import TWO_SEGMENTS, fit, one_line, septets, shorten

_LONGEST_SPOKEN = 200
_ROOM_IN_FIRST_TEXT, _ROOM_IN_LATER_TEXTS = 120, 250
#: How many texts' worth of a summary a call reads out.
_PARTS_SPOKEN = 5
#: Twilio would read "OF-12" as "of twelve".
_INITIALS = re.compile(r"\b([A-Z]{1,3})[-_ ]?(?=\d)")


class Briefing(msgspec.Struct, frozen=True, kw_only=True):
    reference: str
    #: Or "drill", or "summary".
    hazard_class: str
    reported_at: datetime
    description: str
    #: Ours, and never quoted as the reporter's: why a call paged with no words to rely on.
    note: str = ""
    #: Since when it has been urgent, if that is not `reported_at`.
    raised_at: datetime | None = None
    #: Its text was missed in an outage, and picked up afterwards.
    is_late: bool = False
    materials: tuple[str, ...] = ()
    gallons: float | None = None
    pounds: float | None = None
    #: In the Emergency Response Guidebook.
    guide: str = ""
    #: As the reporter put it.
    amount: str = ""
    place: str = ""
    #: The nearest known address, the pin, and any doubt that it is in the town.
    address: str = ""
    point: str = ""
    doubt: str = ""
    map_url: str = ""
    reached_water: bool | None = None
    #: Where the drain at the place comes out, if that is sure.
    outfall: str = ""
    #: In an alert's own copy: the one that its messages last named, until that is taken back.
    outfall_told: str = ""
    facility: str = ""
    reporter: str = ""
    #: The reporter's, by its English name, if it is not English.
    language: str = ""
    call_back_phone: str = ""
    call_back_email: str = ""
    #: A phone or e-mail as it was typed, which is no valid one but may be near it.
    mistyped: tuple[str, ...] = ()
    #: What the reporter has added since.
    additions: tuple[str, ...] = ()
    #: For a summary: the reports in it.
    members: tuple["Briefing", ...] = ()

    @property
    def news_at(self) -> datetime:
        return self.raised_at or self.reported_at


def summary_lines(members: Sequence[Briefing]) -> list[str]:
    """Each different spill once, in the members' order. No place is ever shortened."""
    groups: dict[str, list[Briefing]] = {}
    for member in members:
        # Words in which no place was recognized may hold one all the same.
        where = member.place or member.address or member.point
        words = one_line(f"{member.note} {member.description}") or say("call_doubts.no_words")
        where = one_line(where) or shorten(words, TWO_SEGMENTS)
        amount = say("alerts.gallons", gallons=member.gallons) if member.gallons else ""
        water = say("alerts.in_water") if member.reached_water else ""
        spill = ", ".join(filter(None, (*member.materials[:1], where, amount, water)))
        groups.setdefault(spill, []).append(member)
    return [
        f"{'LATE ' if group[0].is_late else ''}{group[0].reference} {spill}"
        + (f" (x{len(group)})" if group[1:] else "")
        for spill, group in groups.items()
    ]


def summary_parts(members: Sequence[Briefing]) -> list[list[str]]:
    """The lines for each text. The first text also has the heading and the link."""
    parts: list[list[str]] = []
    for line in summary_lines(members):
        room = _ROOM_IN_LATER_TEXTS if parts[1:] else _ROOM_IN_FIRST_TEXT
        if parts and septets("; ".join((*parts[-1], line))) <= room:
            parts[-1].append(line)
        else:
            parts.append([line])
    return parts


def brief(
    tx: Transaction, name: str, channel: Channel, briefing: Briefing, **context: Any
) -> Words:
    """A text is cut to two GSM-7 segments. The reference, number and link are never cut.

    The outfall is given whole, and only where nothing else need give way for it.
    """

    def words(**parts: str) -> Words:
        return compose(tx, name, channel, briefing=briefing, **context, **parts)

    if briefing.members:
        story = _summary(briefing, _PARTS_SPOKEN if channel is Channel.VOICE else 1)
        return words(story=context.pop("story", story), more_materials="", amount="", place="")
    told = " / ".join(filter(None, (*briefing.additions[-1:], briefing.description)))
    # In the order in which they give way.
    parts = {
        "story": context.pop("story", told),
        "more_materials": ", ".join(briefing.materials[1:]),
        "amount": briefing.amount[:40] if channel is Channel.SMS else briefing.amount,
        "place": briefing.place or briefing.address or briefing.point,
    }
    if channel is Channel.VOICE:
        parts = {name: text[:_LONGEST_SPOKEN] for name, text in parts.items()}
        spelled = _INITIALS.sub(lambda found: " ".join(found[1]) + " ", briefing.outfall)
        briefing = msgspec.structs.replace(briefing, outfall=spelled)
    whole = words(**parts)
    if channel is Channel.SMS and septets(whole.text) > TWO_SEGMENTS:
        # With nothing to cut, `fit` changes nothing.
        briefing = msgspec.structs.replace(briefing, outfall="")
        return words(**fit(lambda **cut: words(**cut).text, parts, TWO_SEGMENTS))
    return whole


def _summary(briefing: Briefing, most_parts: int) -> str:
    parts = summary_parts(briefing.members)
    shown = [line for part in parts[:most_parts] for line in part]
    left = sum(map(len, parts[most_parts:]))
    return "; ".join([*shown, say("alerts.and_more", count=left)] if left else shown)
