"""A text that says that the state was called, or that its written form was filed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.languages import ENGLISH, speaking
from service.releases import updates
from service.releases.agency_calls import Call, calls_for
from service.releases.inbound_sms.replies import Answer, IncomingText, sms_part
from service.releases.models import AgencyCall, Release
from service.releases.withdrawn_answers import withdraw_call
from workflows.conversation.state_calls import Act, Said, read_said

OUTCOME = "state_call"


def said_in(tx: Transaction, text: IncomingText) -> Said | None:
    key, now = _key(tx), text.at(tx).astimezone(tx.town.zone)
    return read_said(text.body, tx.town.agencies[key].name, now) if key else None


def _key(tx: Transaction) -> str:
    return next((key for key, each in tx.town.agencies.items() if each.is_state_spill_line), "")


def _call(tx: Transaction, release: Release) -> Call | None:
    return next((each for each in calls_for(tx, release) if each.key == _key(tx)), None)


def _made(tx: Transaction, release: Release) -> AgencyCall | None:
    last = [row for row in release.agency_calls if row.agency == _key(tx)][-1:]
    return last[0] if last and last[0].was_made else None


def likely(tx: Transaction, said: Said, releases: Sequence[Release]) -> list[Release]:
    """Those of which it could be news, or else all of them."""

    def fits(release: Release) -> bool:
        call, made = _call(tx, release), _made(tx, release)
        if said.act is Act.FILED:
            return bool(call and call.has_form and not call.form)
        return bool(made if said.act is Act.UNDO else call and not (made and made.note))

    return [each for each in releases if fits(each)] or list(releases)


def ask_which(tx: Transaction, releases: Sequence[Release]) -> Answer:
    references = [each.reference for each in releases[:5]]
    return Answer(OUTCOME, (_say(tx, "which", references=references),), vital=True, is_listed=True)


def hint(tx: Transaction, release: Release) -> str:
    """For words that recorded nothing, whose sender may think that they did."""
    call = _call(tx, release)
    return _say(tx, "unsure", release) if call and not call.answered else ""


def record(tx: Transaction, text: IncomingText, said: Said, release: Release, actor: str) -> str:
    """Returns the read-back. The text's own words go in the journal, whatever comes of them."""
    name = tx.town.agencies[_key(tx)].name
    entries.append(tx, release.id, "agency_text", actor, agency=name, note=text.body)
    act = {Act.CALLED: _called, Act.FILED: _filed, Act.UNDO: _undo}[said.act]
    try:
        with speaking(ENGLISH):
            kind = act(tx, text, said, release, actor)
    except Refusal:
        kind = "no_day" if said.act is Act.FILED else "no_time"
    return _say(tx, kind, release, made=_made(tx, release), call=_call(tx, release), actor=actor)


def after(answer: Answer, words: str, *, is_vital: bool = True) -> Answer:
    return replace(answer, parts=(*answer.parts, words), vital=answer.vital or is_vital)


def _called(tx: Transaction, text: IncomingText, said: Said, release: Release, actor: str) -> str:
    """A number that comes later, or the same news again, leaves the call's time as it is."""
    made = _made(tx, release)
    if said.lacks_time and not made:
        return "no_time"
    at = said.at or (made.at if made else text.at(tx))
    note = f"RTN {said.number}" if said.number else made.note if made else ""
    if not made or (at, note) != (made.at, made.note):
        # The Town's own note is not passed off as an outsider's, who would then be shown it.
        is_theirs = said.number or not made or made.recorded_by == actor or note.startswith("RTN ")
        updates.record_call(
            tx, release, actor, agency=_key(tx), at=at, note=note if is_theirs else ""
        )
    return "called"


def _filed(tx: Transaction, text: IncomingText, said: Said, release: Release, actor: str) -> str:
    if said.with_call and not _made(tx, release):
        _called(tx, text, said, release, actor)
    if not ((call := _call(tx, release)) and call.has_form):
        return "no_form"
    if call.form and call.form.filed_on and not said.at:
        return "filed"
    if said.lacks_time:
        return "no_day"
    day = (said.at or text.at(tx)).astimezone(tx.town.zone).date()
    updates.answer_form(tx, release, actor, agency=call.key, step="filed", filed_on=day)
    return "filed"


def _undo(tx: Transaction, text: IncomingText, _said: Said, release: Release, actor: str) -> str:
    """Only the sender's own last entry, and none that was made after the text was sent."""
    call, made = _call(tx, release), _made(tx, release)
    if call and call.form:
        if call.form.recorded_by != actor or call.form.at > text.at(tx):
            return "not_yours"
        updates.answer_form(tx, release, actor, agency=call.key, step="undo")
        return "form_undone"
    if not made or made.recorded_by != actor or made.at > text.at(tx):
        return "not_yours"
    withdraw_call(tx, release, str(made.id), text.body, actor)
    return "undone"


def _say(tx: Transaction, kind: str, release: Release | None = None, **context: Any) -> str:
    agency, reference = tx.town.agencies[_key(tx)], release.reference if release else ""
    return sms_part(
        tx, "state_call", "sms", kind=kind, agency=agency, reference=reference, **context
    )
