"""What is typed about a contact, in a file or a form, read one way for both."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.providers.sending import Channel
from service.toolkit.spreadsheets.contact_cells import bad_phone, read_email, read_phone
from service.toolkit.spreadsheets.import_plans import quoted
from service.toolkit.spreadsheets.reading import folded
from service.town.contacts.duty_hours import HoursError, parse_hours, show_hours
from service.town.contacts.models import Contact
from workflows.common.text import visible
from workflows.town.profile import Town

_EXTENSION = re.compile(r"\d\W*(x|ext|extension|#)\W*\d")
_CHANNEL_WORDS = {
    **dict.fromkeys(("sms", "text", "texts", "txt"), Channel.SMS),
    **dict.fromkeys(("voice", "call", "calls"), Channel.VOICE),
    **dict.fromkeys(("email", "emails", "mail"), Channel.EMAIL),
}
_STEP = re.compile(r"(?:step ?|#)?(\d{1,3})(?:[.,]0{1,2}|st|nd|rd|th|\.)?", re.ASCII)


@dataclass(frozen=True)
class ContactDetails:
    body: str
    name: str
    phone: str
    email: str
    channels: list[str]
    step: int
    hours: str


def read_details(
    town: Town, typed: Mapping[str, str], known: Contact | None = None
) -> ContactDetails:
    """What `typed` has no key for stays as it is in `known`. A refusal names its field."""
    body, name = read_body(town, typed["body"]), _name(typed["name"])
    if known:
        kept = {"phone": known.phone, "email": known.email, "hours": known.hours}
        typed = {**kept, "step": str(known.step), **typed}
    phone, email = _phone(typed.get("phone", "")), read_email(typed.get("email", ""), "contacts")
    if not (phone or email):
        raise Refusal("contacts.no_address", field="phone")
    possible = _possible(phone, email)
    if known and "channels" not in typed:
        declined = set(_possible(known.phone, known.email)) - set(known.channels)
        channels = [channel for channel in possible if channel not in declined] or possible
    else:
        channels = _channels(typed.get("channels", ""), possible)
    step, hours = _step(typed.get("step", "")), _hours(typed.get("hours", ""))
    return ContactDetails(body, name, phone, email, channels, step, hours)


def identity(body: str, name: str) -> tuple[str, str]:
    """Two contacts with the same identity are one."""
    return body, " ".join(visible(name).casefold().split())


def read_body(town: Town, typed: str) -> str:
    label = folded(typed)
    found = [key for key in town.bodies if label == folded(key)] or [
        key for key, body in town.bodies.items() if label in map(folded, (body.name, *body.aliases))
    ]
    if len(found) == 1:
        return found[0]
    if found:
        raise Refusal("contacts.which_body", typed=quoted(typed), found=found, field="body")
    sentence = "contacts.unknown_body" if typed else "contacts.blank_body"
    raise Refusal(sentence, typed=quoted(typed), town=town, field="body")


def _name(typed: str) -> str:
    if not folded(typed):
        raise Refusal("contacts.no_name", field="name")
    if len(typed) > limits.SHORT_TEXT_CHARACTERS:
        raise Refusal("contacts.long_name", field="name")
    return typed


def _phone(typed: str) -> str:
    if _EXTENSION.search(visible(typed).lower()):
        raise bad_phone(typed, "contacts.extension")
    phone = read_phone(typed, "contacts")
    if " x" in phone:
        raise bad_phone(typed, "contacts.extension")
    if phone.startswith(("+10", "+11")):
        raise bad_phone(typed, "contacts.phone_not_whole")
    return phone


def _possible(phone: str, email: str) -> list[str]:
    return [each.value for each in Channel if (email if each is Channel.EMAIL else phone)]


def _channels(typed: str, possible: list[str]) -> list[str]:
    plain = re.sub(r"\be[- ]mail", "email", visible(typed).casefold())
    plain = re.sub(r"(phone|voice) call", "call", plain).replace("text message", "text")
    words = [word for word in re.findall(r"\w+", plain) if word != "and"]
    if words in ([], ["all"]):
        return possible
    for word in words:
        if word not in _CHANNEL_WORDS:
            raise Refusal("contacts.not_a_channel", word=quoted(word), field="channels")
        if _CHANNEL_WORDS[word] not in possible:
            lacking = "email" if _CHANNEL_WORDS[word] is Channel.EMAIL else "phone"
            raise Refusal(f"contacts.channel_lacks_{lacking}", word=word, field="channels")
    asked = {_CHANNEL_WORDS[word] for word in words}
    return [channel for channel in possible if channel in asked]


def _step(typed: str) -> int:
    match = _STEP.fullmatch(visible(typed).casefold() or "1")
    if not match or not 1 <= int(match[1]) <= limits.LAST_STEP:
        raise Refusal("contacts.bad_step", typed=quoted(typed), field="step")
    return int(match[1])


def _hours(typed: str) -> str:
    try:
        hours = show_hours(parse_hours(typed))
    except HoursError as error:
        unclear = say("contacts.unclear_hours", typed=quoted(typed), error=error)
        raise Refusal.worded(unclear, field="hours") from error
    if len(hours) > limits.SHORT_TEXT_CHARACTERS:
        raise Refusal("contacts.long_hours", field="hours")
    return hours
