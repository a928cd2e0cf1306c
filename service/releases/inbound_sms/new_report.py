"""A text or an e-mail that opens a report."""

from datetime import timedelta
from typing import Any

from service import limits
from service.core.installation import Transaction
from service.materials.reading import read
from service.releases.inbound_sms import conversations, languages, location_cards
from service.releases.inbound_sms.conversations import Turn
from service.releases.inbound_sms.models import InboundText
from service.releases.inbound_sms.questions import ask_next, close_question
from service.releases.inbound_sms.replies import NO_REPORT, Answer, IncomingText, sms_part
from service.releases.inbound_sms.reply_parts import state_of, tell, understood
from service.releases.intake import Report, report_release
from service.town.facilities.lookup import registered_to
from workflows.conversation import cues
from workflows.conversation.keywords import Command, Reply
from workflows.conversation.questions import Question
from workflows.town.profile import Via

#: SPILL makes a report of what alerted nobody this long before it.
_SPILL_RECALLS = {Via.TEXT: timedelta(hours=1), Via.EMAIL: timedelta(days=1)}
#: A place that came this long before a spill with none is taken for its place.
_PLACE_RECALLS = timedelta(minutes=10)


def report(tx: Transaction, text: IncomingText, reply: Reply, _turn: Turn | None) -> Answer:
    is_bare = reply.command is Command.SPILL and not reply.rest
    others = _recalled(tx, text, is_bare=is_bare)
    bodies = [each.body for each in others]
    place = sum(each.at <= text.at(tx) for each in others) if text.sent_at else len(others)
    bodies.insert(place, "SPILL" if is_bare and not reply.keyword else text.body)
    words = "\n".join(filter(None, bodies))
    said = Report(
        via=text.via,
        description=words[-limits.LONG_TEXT_CHARACTERS :],
        sender=text.sender,
        insists=is_bare,
        language=languages.of_new_report(tx, text, words),
        notified_at=text.sent_at,
        **_who(tx, text, words),
    )
    release = report_release(tx, said, "the reporter")
    for each in others:
        each.outcome, each.record_id, each.listed_at = "report", release.id, None
    text.keep_photos(tx, release.id, "the reporter")
    conversation = conversations.begin(tx, text, release)
    if shared := [*(url for each in others for url in each.cards or ()), *text.cards]:
        location_cards.fetch_later(tx, release.id, shared)
        close_question(conversation, Question.WHERE)
    state = state_of(tx, release, text.sender)
    is_danger = read(tx, text.body).is_danger
    first = tell(tx, "safety", is_danger=is_danger) if state["urgent"] else ""
    before = first or (sms_part(tx, NO_REPORT, "danger") if is_danger else "")
    parts = (
        first,
        understood(tx, "taken", before, **state),
        *(sms_part(tx, "receipt", name, **state) for name in ("told", "calls", "link")),
        languages.offers(tx, text),
    )
    question = ask_next(tx, conversation, release)
    return Answer("report", parts, release.id, question, vital=not release.held)


def _recalled(tx: Transaction, text: IncomingText, *, is_bare: bool) -> list[InboundText]:
    """The texts that alerted nobody, and now prove to be part of this report."""

    def says_where(body: str) -> bool:
        reading = read(tx, body)
        return bool(reading.place or reading.point)

    lacks_place, is_text = not (text.cards or says_where(text.body)), text.via is Via.TEXT
    return [
        each
        for each in conversations.texts_around(tx, text, _SPILL_RECALLS[text.via])
        if each.outcome == NO_REPORT and not each.record_id
        if is_bare
        # It would have joined this report, had that not been late.
        or (is_text and text.sent_at and each.at > text.sent_at)
        or (is_text and cues.is_part_of_one_text(text.body, each.body, text.at(tx) - each.at))
        or (
            lacks_place
            and text.at(tx) - each.at < _PLACE_RECALLS
            and (each.cards or says_where(each.body))
        )
    ]


def _who(tx: Transaction, text: IncomingText, words: str) -> dict[str, Any]:
    own = "reporter_email" if text.via is Via.EMAIL else "reporter_phone"
    registered = _registered(tx, text.sender, words)
    return {"reporter_name": text.sender_name} | registered | {own: text.sender}


def _registered(tx: Transaction, sender: str, words: str) -> dict[str, Any]:
    if cues.may_be_bystander(words) or not (person := registered_to(tx, sender)):
        return {}
    facility, reading = person.facility, read(tx, words)
    is_there = facility.address and not (reading.place or reading.point)
    return {
        "facility_name": facility.name,
        "facility_type": facility.type,
        "reporter_name": person.name,
        "reporter_email": person.email,
        "reporter_phone": person.phone,
        "location": tell(tx, "registered_place", facility=facility) if is_there else "",
    }
