"""Adding a text to its report, and saying what was made of it."""

from service import limits
from service.materials.reading import reader
from service.releases.agency_calls import Call
from service.releases.inbound_sms import languages, location_cards, since
from service.releases.inbound_sms.conversations import Turn
from service.releases.inbound_sms.questions import close_question
from service.releases.inbound_sms.replies import Answer, sms_part
from service.releases.inbound_sms.reply_parts import state_of, tell, understood
from service.releases.updates import Details, add_details, spill_of
from service.town.facilities.lookup import is_registered
from workflows.common.text import one_line
from workflows.conversation import cues, updates
from workflows.conversation.questions import Answered, Question, answer_to
from workflows.conversation.updates import Weight
from workflows.town.profile import FacilityType


def take_in(turn: Turn) -> Answer:
    """The answer is vital if the text set off a page."""
    tx, text, release, read = turn.tx, turn.text, turn.release, reader(turn.tx)
    before, urgent_since = state_of(tx, release, text.sender), release.urgent_since
    newer = since.newer_facts(tx, text, release)
    gloss = languages.gloss(text.body, turn.reply)
    answered = answer_to(turn.now.question, text.body, read(text.body), turn.now.today, gloss)
    if answered and any(vars(answered).get(name) for name in newer):
        answered = None
    details = since.dated(tx, text, release, _details(turn, answered))
    weight = add_details(tx, release, details, turn.actor)
    text.keep_photos(tx, release.id, turn.actor)
    location_cards.fetch_later(tx, release.id, () if "location" in newer else text.cards)
    if text.cards:
        close_question(turn.conversation(), Question.WHERE)
    if turn.now.question is Question.WHAT and text.body:
        close_question(turn.conversation(), Question.WHAT)

    state = state_of(tx, release, text.sender)
    is_alarm = release.urgent_since != urgent_since
    is_changed = spill_of(release) != turn.now.spill or state["facts"] != before["facts"]
    may_be_another = not answered and updates.tells_of_release(text.body, read)
    calls_off = cues.calls_off(gloss or text.body) and not release.no_release_at
    is_warned = is_alarm or (state["urgent"] and weight is Weight.WORSE and may_be_another)
    first = tell(tx, "safety", is_danger=read(text.body).is_danger) if is_warned else ""
    added = understood(
        tx,
        "added",
        first,
        **state,
        reads_back=is_changed or (may_be_another and not calls_off),
        answered=answered,
        cards=text.cards,
    )
    is_advised_anew = is_alarm or _advice_in(before["calls"]) != _advice_in(state["calls"])
    parts = (
        first,
        added,
        sms_part(tx, "receipt", "told", **state) if is_alarm else "",
        sms_part(tx, "receipt", "calls", **state) if is_advised_anew else "",
        tell(tx, "calls_off") if calls_off else tell(tx, "another") if may_be_another else "",
    )
    return Answer("follow_up", parts, vital=is_alarm)


def _advice_in(calls: list[Call]) -> list[tuple[str, bool, str]]:
    return [(c.key, c.advice.reason == "earlier_facts", c.advice.certainty) for c in calls]


def _details(turn: Turn, answered: Answered | None) -> Details:
    text, photos = turn.text, turn.text.photo_count
    if not answered:
        least = Weight.NEWS if turn.now.question is Question.WHAT else Weight.ASIDE
        return Details(text="" if turn.now.is_repeat else text.body, photos=photos, least=least)
    location, facility = _short(answered.location), _short(answered.facility_name)
    # "Today", said just after midnight of a spill that was reported before it.
    notified_on = turn.release.notified_at.astimezone(turn.tx.town.zone).date()
    return Details(
        # Responders get the whole of a long answer, of which the place is only a part.
        text=text.body if location and len(text.body) > len(location) + 10 else "",
        location=location,
        amount=_short(answered.amount),
        facility_name=facility or (location if is_registered(turn.tx, location) else ""),
        facility_type=FacilityType.RESIDENTIAL if answered.is_home else None,
        released_on=answered.released_on and min(answered.released_on, notified_on),
        photos=photos,
    )


def _short(words: str) -> str:
    return one_line(words)[: limits.SHORT_TEXT_CHARACTERS]
