"""What an alert says, and its wording for each channel."""

from datetime import datetime
from typing import Any

import msgspec

from service.core.installation import Transaction
from service.core.outbox.queue import Words, compose
from service.core.providers.sending import Channel
from workflows.common.text import TWO_SEGMENTS, fit, septets

_LONGEST_SPOKEN = 200


class Briefing(msgspec.Struct, frozen=True, kw_only=True):
    reference: str
    #: Or "drill", or "summary".
    hazard_class: str
    reported_at: datetime
    description: str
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
    facility: str = ""
    reporter: str = ""
    call_back_phone: str = ""
    call_back_email: str = ""
    #: A phone or e-mail as it was typed, which is no valid one but may be near it.
    mistyped: tuple[str, ...] = ()
    #: What the reporter has added since.
    additions: tuple[str, ...] = ()
    #: For a summary: the reports in it.
    members: tuple["Briefing", ...] = ()


def brief(
    tx: Transaction, name: str, channel: Channel, briefing: Briefing, **context: Any
) -> Words:
    """A text is cut to two GSM-7 segments. The reference, number and link are never cut."""

    def words(**parts: str) -> Words:
        return compose(tx, name, channel, briefing=briefing, **context, **parts)

    # In the order in which they give way.
    parts = {
        "story": context.pop("story", " / ".join((*briefing.additions[-1:], briefing.description))),
        "more_materials": ", ".join(briefing.materials[1:]),
        "amount": briefing.amount[:40] if channel is Channel.SMS else briefing.amount,
        "place": briefing.place or briefing.address or briefing.point,
    }
    if channel is Channel.VOICE:
        parts = {name: text[:_LONGEST_SPOKEN] for name, text in parts.items()}
    whole = words(**parts)
    if channel is Channel.SMS and septets(whole.text) > TWO_SEGMENTS:
        return words(**fit(lambda **cut: words(**cut).text, parts, TWO_SEGMENTS))
    return whole
