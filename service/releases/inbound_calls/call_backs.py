"""A contact who phones the town's number is most likely returning an alert's call."""

from service.core.installation import Transaction
from service.releases.alerts.sending import is_contact
from service.releases.inbound_calls import ringing
from service.releases.inbound_calls.line import Line
from service.releases.inbound_calls.models import CallOutcome
from service.releases.inbound_calls.script import Step
from service.releases.inbound_sms.from_responders import open_pages
from service.releases.responders import actions

_ACKNOWLEDGE_KEY, _REPORT_KEY = "1", "2"


def is_responder(tx: Transaction, caller: str) -> bool:
    return bool(caller) and (
        is_contact(tx, caller) or caller == ringing.dispatch_number(tx.installation)
    )


def greet(line: Line) -> None:
    line.script.say("call_back.greeting")
    _offer(line)


def _offer(line: Line, tries: int = 1) -> None:
    """The newest alert that waits for them. The key can acknowledge only the one read out."""
    script, waiting = line.script, open_pages(line.tx, line.call.caller)
    alert = waiting[0].alert if waiting else None
    news = script.words("call_back.alert" if alert else "call_back.no_alert", alert=alert)
    prompt = f"{news} {script.words('call_back.to_report')}"
    script.ask_keys(Step.CALL_BACK, prompt, alert=alert.id if alert else 0, tries=tries)


def answer(line: Line) -> None:
    tx, call, tries = line.tx, line.call, int(line.fields.get("tries", 1))
    paged = actions.paged_in(tx, int(line.fields.get("alert", 0)), call.caller)
    if line.digits == _REPORT_KEY:
        call.outcome, call.listed_at = CallOutcome.OPEN, call.started_at
        ringing.greet(line)
    elif line.digits == _ACKNOWLEDGE_KEY and paged:
        line.script.read(actions.acknowledge(tx, paged, "call"))
        _offer(line, tries=2)
    elif line.digits or tries == 1:
        _offer(line, tries=2)
    else:
        line.hang_up("call_back.goodbye")
