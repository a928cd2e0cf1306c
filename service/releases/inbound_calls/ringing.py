"""The greeting, and putting a call through to a person."""

from collections.abc import Collection, Mapping
from contextlib import suppress

import sqlalchemy as sa

from service import limits
from service.core.installation import Installation, Transaction
from service.core.languages import ENGLISH
from service.core.outbox.quotas import Quota
from service.core.providers.sending import Channel
from service.releases import alert_bundling
from service.releases.inbound_calls import interview, taken_calls
from service.releases.inbound_calls.line import Line
from service.releases.inbound_calls.models import InboundCall
from service.releases.inbound_calls.script import UNRECORDED_KEY, Script, Step, language_keys
from service.town.contacts import directory
from workflows.common.addresses import AddressError, parse_phone
from workflows.releases import calls

TAKE_KEY = "1"
#: The count includes the call in hand.
_PUT_THROUGH = Quota(
    alert_bundling.WINDOW, limits.CALLS_PUT_THROUGH + 1, limits.CALLS_PUT_THROUGH_PER_CALLER + 1
)


def greet(line: Line) -> None:
    line.script.say("spoken.greeting")
    line.script.offer_choices()
    _put_through(line)


def choose(line: Line) -> None:
    if line.digits == UNRECORDED_KEY:
        line.call.is_unrecorded = True
        line.script.say("spoken.not_recorded")
    elif language := language_keys().get(line.digits):
        line.speak(language)
        if language != ENGLISH:
            line.script.say("spoken.greeting")
    _put_through(line)


def _put_through(line: Line) -> None:
    """In a flood the dispatcher's phone is spared, and the report is taken by speech."""
    tx, callers = line.tx, sa.select(InboundCall.caller)
    is_flood = _PUT_THROUGH.is_used_up(tx, line.call.caller, callers, InboundCall.started_at)
    if not is_flood and (numbers := numbers_to_ring(tx, barred(tx.installation, line.fields))):
        line.script.say("spoken.connecting")
        line.script.dial(numbers, calls.RING_SECONDS)
    else:
        line.script.twiml.redirect(line.script.url(Step.DIALED))


def barred(installation: Installation, fields: Mapping[str, str]) -> set[str]:
    """Never the caller, the phone that forwarded the call, or ourselves."""
    theirs = (calls.caller_number(fields.get(name, "")) for name in ("From", "ForwardedFrom"))
    return {*theirs, installation.settings.twilio_from_number}


def dispatch_number(installation: Installation) -> str:
    """Empty if it is 911, to which Twilio cannot forward a call."""
    with suppress(AddressError):
        return parse_phone(installation.town.dispatch_phone).partition(" ")[0]
    return ""


def numbers_to_ring(tx: Transaction, but: Collection[str] = ()) -> list[str]:
    """Dispatch, or else those on duty for the first dispatching body that has a phone."""
    if (number := dispatch_number(tx.installation)) and number not in but:
        return [number]
    rule = tx.town.escalation
    for body in (rule.lead, *rule.dispatchers):
        routes = (route for each in directory.first_step(tx, body) for route in each.every_route)
        phones = {route.address for route in routes if route.channel is Channel.VOICE}
        # An extension would be lost, and the call end at a switchboard.
        if found := sorted(each for each in phones if each not in but and " " not in each):
            return found[: limits.PHONES_RUNG_AT_ONCE]
    return []


def screen(script: Script, to: str, *, is_recorded: bool = True) -> None:
    """For whatever picks up. A voicemail presses nothing, and is hung up on."""
    script.language = ENGLISH
    script.say("screening.recorded" if is_recorded else "screening.unrecorded")
    gather = script.twiml.gather(num_digits=1, timeout=4, action=script.url(Step.TAKEN, to=to))
    script.read(script.words("screening.press", digit=TAKE_KEY), gather)
    script.twiml.hangup()


def pick_up(line: Line) -> None:
    call, to = line.call, line.fields.get("to", "")
    call.picked_up = sorted({*call.picked_up, f"+{to}"})
    screen(line.script, to, is_recorded=not call.is_unrecorded)


def take(line: Line) -> None:
    """A script that ends without hanging up joins the two."""
    if line.digits != TAKE_KEY:
        line.script.twiml.hangup()
        return
    line.script.language = ENGLISH
    if line.call.language not in ("", ENGLISH):
        line.script.say("screening.language", code=line.call.language)
    taken_calls.take(line.tx, line.call, f"+{line.fields.get('to', '')}")


def after_dial(line: Line) -> None:
    """Only the key counts: Twilio says "completed" of a voicemail too."""
    tx, call = line.tx, line.call
    if call.taken_at and line.fields.get("DialBridged") != "false":
        line.hang_up("spoken.goodbye")
        return
    if call.awaits_log:
        # The key came too late, and nobody spoke to the caller.
        call.taken_at, call.taken_by = None, ""
    rung = numbers_to_ring(tx, barred(tx.installation, line.fields))
    others = [number for number in rung if number not in call.picked_up]
    is_young = tx.now - call.started_at < calls.RING_AGAIN_WITHIN
    if call.picked_up and others and is_young and Step.DIALED not in call.asked:
        call.asked = [*call.asked, Step.DIALED]
        line.script.dial(others, calls.RING_AGAIN_SECONDS)
    else:
        line.script.say("spoken.nobody_answered")
        interview.begin(line)
