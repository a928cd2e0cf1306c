"""Where Twilio brings calls, each step of them, and word of their end."""

import secrets
from collections.abc import Mapping

from flask import Blueprint, Response, abort, request

from service.core.installation import Installation
from service.core.languages import ENGLISH
from service.releases.inbound_calls import ringing
from service.releases.inbound_calls.receiving import receive_call, sid_in
from service.releases.inbound_calls.script import PATH, Script, Step, language_keys
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.errors import log_fault
from service.toolkit.web.twilio import signed_form, twiml_response
from workflows.releases.calls import RING_SECONDS

blueprint = Blueprint("inbound_calls", __name__)

#: Nobody is listening, and a 503 has Twilio try again.
_NEWS = (Step.RECORDING, Step.ENDED)


@blueprint.post(PATH)
@allow(Caller.PROVIDER)
def ring() -> Response:
    return _answer(signed_form(), Step.RING)


@blueprint.post("/webhooks/twilio/call-ended")
@allow(Caller.PROVIDER)
def ended() -> Response:
    return _answer(signed_form(), Step.ENDED)


@blueprint.post(f"{PATH}/<name>")
@allow(Caller.PROVIDER)
def step(name: str) -> Response:
    fields = signed_form() | request.args.to_dict()
    return _answer(fields, Step(name) if name in list(Step) else abort(404))


def _answer(fields: Mapping[str, str], step: Step) -> Response:
    installation = current_installation()
    if step is Step.RING and not sid_in(fields):
        # The addresses in our answer will carry this one.
        fields = {**fields, "CallSid": secrets.token_hex(16)}
    if not (sid := sid_in(fields)):
        abort(400, "CallSid is required.")
    script = Script(installation, sid, fields.get("lang", ENGLISH), int(fields.get("turn", 0)))
    ours = installation.settings.twilio_from_number
    is_our_own = step in (Step.RING, Step.ENDED) and bool(ours) and fields.get("From") == ours
    if step in _NEWS:
        if not is_our_own:
            installation.write(lambda tx: receive_call(tx, step, fields))
        return Response(status=204)
    if is_our_own:
        # A phone that we rang forwards to the spill line.
        script.twiml.reject(reason="busy")
        return twiml_response(script.twiml)
    try:
        twiml = installation.write(lambda tx: receive_call(tx, step, fields))
    except Exception:
        # After a 500 the caller would hear only that an application error has occurred.
        log_fault()
        _do_without_saving(script, step, fields)
        return twiml_response(script.twiml)
    return Response(twiml, mimetype="text/xml")


def _do_without_saving(script: Script, step: Step, fields: Mapping[str, str]) -> None:
    """A person can still take the call. Otherwise the caller is told to phone."""
    if step is Step.PICKED_UP:
        ringing.screen(script, fields.get("to", ""))
    elif step is Step.TAKEN and fields.get("Digits") == ringing.TAKE_KEY:
        script.language = ENGLISH
        script.say("screening.not_saved")
    elif step is Step.TAKEN:
        script.twiml.hangup()
    elif step in (Step.RING, Step.CHOICE):
        script.language = language_keys().get(fields.get("Digits", ""), ENGLISH)
        script.say("spoken.greeting")
        if numbers := _numbers(script.installation, fields):
            script.say("spoken.connecting")
            script.dial(numbers, RING_SECONDS)
        else:
            _say_to_phone(script)
    else:
        _say_to_phone(script)


def _say_to_phone(script: Script) -> None:
    """In every language, unless the caller has chosen one."""
    codes = language_keys().values() if script.language == ENGLISH else [script.language] * 2
    for script.language in codes:
        script.say("spoken.not_saved")
    script.twiml.hangup()


def _numbers(installation: Installation, fields: Mapping[str, str]) -> list[str]:
    """A full disk can still be read."""
    barred = ringing.barred(installation, fields)
    if (dispatch := ringing.dispatch_number(installation)) and dispatch not in barred:
        return [dispatch]
    try:
        with installation.reading() as tx:
            return ringing.numbers_to_ring(tx, barred)
    except Exception:
        log_fault()
        return []
