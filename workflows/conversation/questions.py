"""What to ask a reporter who texts, and what plain words say in answer."""

import re
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from workflows.common.text import visible
from workflows.conversation import cues
from workflows.conversation.bare_numbers import gallons_answered
from workflows.conversation.release_day import day_said
from workflows.conversation.updates import denies_a_figure
from workflows.triage import Reading

#: So a question that news interrupted is put once more, and nobody is nagged.
TIMES_ASKED = 2


class Question(StrEnum):
    """In the order in which they are asked."""

    WHERE = "where"
    WHAT = "what"
    HOW_MUCH = "how_much"
    WHOSE = "whose"
    WHEN = "when"
    COMPANY = "company"


@dataclass(frozen=True, kw_only=True)
class Answered:
    """What words say only because of the question that they answer."""

    location: str = ""
    amount: str = ""
    facility_name: str = ""
    is_home: bool = False
    released_on: date | None = None


_HOME = cues.phrases(
    r"(?:(?:it'?s|at|just|a|my|our|no company)\W+)*"
    r"(?:(?:private )?(?:home|house|residence)|homeowner|residential|casa)"
)
_BUSINESS = cues.phrases(r"co|inc|llc|corp|company|ltd|sons|bros|brothers")
_INTRODUCTION = re.compile(
    r"^(?:i work (?:for|at)|i'?m (?:with|from)|we(?:'re| are)|it'?s|at) ", re.I
)
_NUMBER = re.compile(r"(?:about |maybe |around |~)?(\d[\d,]*(?:\.\d+)?)(?: or so)?", re.IGNORECASE)
_ROUGH_AMOUNT = cues.phrases(
    r"lots?|little|bit|small|large|big|huge|puddle|few|some|not much|gal\w*"
)
_NO_ANSWER = cues.phrases(r"none|no (?:company|business)|wrong|not me")
_NO_ANSWERS = (
    *(cues.is_question, cues.speaks_of_whose, cues.does_not_know, cues.is_courtesy),
    *(cues.is_chatter, cues.is_ongoing, cues.calls_off),
)
_SENTENCE = cues.phrases(
    r"i|it|we|my|they|he|she|there|is|are|was|will|has|have|sorry|please"
    r"|yo|eu|ya|j[aá]|hay|tem|est(?:oy|ou|amos|[aá]n?)|tengo|tenho|voy|vou|perd[oó]n|desculp[ae]"
)
_MOST_WORDS = 8


def next_question(missing: set[Question], asked: list[str]) -> Question | None:
    return next((q for q in Question if q in missing and asked.count(q) < TIMES_ASKED), None)


def answer_to(
    question: Question | None, text: str, reading: Reading, today: date | None, gloss: str = ""
) -> Answered | None:
    """None if the words are no plain answer. `today` is given where the day of a release counts.

    `gloss` is their English, if they are in another language. A name stays as it was written.
    """
    if gloss:
        meant = answer_to(question, gloss, reading, today)
        if not (meant and (meant.location or meant.facility_name)):
            return meant
    bare = visible(text).strip().strip(".!")
    # Unasked, "1/2" is likelier an amount than the second of January.
    may_be_day = question is Question.WHEN or not bare[:1].isdigit() or "ago" in bare
    if today and may_be_day and (day := day_said(bare, today)):
        return Answered(released_on=day)
    if question is Question.HOW_MUCH and (number := _NUMBER.fullmatch(bare.rstrip("?"))):
        return Answered(amount=f"{number[1]} gallons")
    if question is Question.HOW_MUCH and (amount := gallons_answered(bare)):
        return Answered(amount=amount)
    if question is Question.COMPANY and _HOME.fullmatch(bare):
        return Answered(is_home=True)
    if reading.is_danger or _NO_ANSWER.fullmatch(bare) or any(cue(bare) for cue in _NO_ANSWERS):
        return None
    name = _INTRODUCTION.sub("", bare)
    if _is_firm(name, reading, question):
        return Answered(facility_name=name, location=name if question is Question.WHERE else "")
    is_more = reading.hazard_class.is_urgent or reading.gallons or reading.pounds or reading.point
    if is_more or cues.is_all_clear(bare) or (reading.reached_water and not reading.place):
        return None
    if question is Question.WHERE and (reading.place or not reading.materials):
        is_short = len(bare.split()) <= _MOST_WORDS
        return Answered(location=bare if is_short or not reading.place else reading.place)
    if len(bare.split()) > _MOST_WORDS or reading.place:
        return None
    if question is Question.HOW_MUCH and _ROUGH_AMOUNT.search(bare):
        return Answered(amount=bare)
    is_sentence = cues.corrects(bare) or denies_a_figure(bare) or _SENTENCE.search(name)
    if question is Question.COMPANY and not is_sentence:
        return Answered(facility_name=name)
    return None


def _is_firm(name: str, reading: Reading, question: Question | None) -> bool:
    """The name "Harbor Fuel" tells of no spilled fuel, but "Diesel Fuel" and "Also Fuel" do."""
    words = name.split()
    if not 1 < len(words) <= _MOST_WORDS or cues.adds(name) or cues.corrects(name):
        return False
    if reading.gallons or reading.pounds or name[0].isdigit():
        return False
    is_titled = all(word[0].isupper() or word in ("&", "and", "of") for word in words)
    is_asked = question in (Question.WHERE, Question.COMPANY)
    if _BUSINESS.fullmatch(words[-1]):
        return (is_asked and len(words) <= 5) or (is_titled and not cues.is_all_clear(name))
    naming = (e.words for e in reading.evidence if any(m in e.meaning for m in reading.materials))
    of_materials = " ".join(naming).lower().split()
    is_material = reading.materials and all(word.lower() in of_materials for word in words)
    return question is Question.COMPANY and is_titled and not (name.isupper() or is_material)
