"""The conversation's state machine: where it stands, what a text is, and what is done about it.

`hear` sorts a text, and `TABLE` gives the move. Only a keyword can lead to SIGN, SETTLE or LEAVE.
After any move the conversation resumes with its open question.
"""

import re
from dataclasses import dataclass, field, replace
from datetime import date
from enum import Enum, auto

from workflows.common.names import is_titled
from workflows.conversation import cues, updates
from workflows.conversation.keywords import Command, Reply
from workflows.conversation.questions import Question, answer_to
from workflows.conversation.updates import Reader, Spill
from workflows.triage import HazardClass


class Phase(Enum):
    #: The number has no recent report.
    NONE = auto()
    #: It has one, and neither of us has written for hours.
    QUIET = auto()
    #: Someone typed it into the form, and its owner has not said that it was them.
    TYPED = auto()
    #: We are talking, and have nothing to ask.
    OPEN = auto()
    #: We asked about the spill.
    ASKING = auto()
    #: We asked a question of the written confirmation.
    WRITING = auto()
    #: We read the confirmation back.
    SIGNING = auto()


class Heard(Enum):
    NEW_SPILL = auto()
    #: It changes a fact, makes things worse, or brings a photo or a location.
    NEWS = auto()
    STATUS = auto()
    MINE_OR_SAW = auto()
    WRONG_NUMBER = auto()
    CONFIRM = auto()
    SKIP = auto()
    CHANGE = auto()
    LATER = auto()
    SIGN = auto()
    PREVENTION = auto()
    #: About the spill and no worse: an all-clear, or words on whose it is.
    REMARK = auto()
    QUESTION = auto()
    THANKS = auto()
    #: "Yes", "no", "hang on".
    CHATTER = auto()
    WORDS = auto()


class Move(Enum):
    #: Open a report, which alerts.
    REPORT = auto()
    #: Add it to the report. Responders hear as loudly as it deserves.
    JOIN = auto()
    #: Other business: list it on the board, and say that nobody was alerted.
    LIST = auto()
    #: Add it to the report, list it on the board, and give the desk's number.
    REFER = auto()
    #: The same, and say why we wrote and how to stop us.
    EXPLAIN = auto()
    STATUS = auto()
    #: Record whose spill it is.
    SETTLE = auto()
    #: Stop writing to this number.
    LEAVE = auto()
    #: Begin the written confirmation, or an amendment of it.
    BEGIN = auto()
    #: Take in any news, and take it as the answer to the confirmation's question.
    ANSWER = auto()
    SKIP = auto()
    #: Put an earlier question again.
    BACK = auto()
    #: Leave the confirmation unsigned.
    PAUSE = auto()
    SIGN = auto()
    #: Record the prevention part.
    PREVENT = auto()
    #: Put the open question again.
    REPEAT = auto()
    SILENCE = auto()


_TABLE = """
              NONE    QUIET    TYPED    OPEN     ASKING   WRITING  SIGNING
NEW_SPILL     REPORT  REPORT   REPORT   REPORT   REPORT   REPORT   REPORT
NEWS          LIST    JOIN     JOIN     JOIN     JOIN     JOIN     JOIN
STATUS        STATUS  STATUS   STATUS   STATUS   STATUS   STATUS   STATUS
MINE_OR_SAW   LIST    SETTLE   SETTLE   SETTLE   SETTLE   SETTLE   SETTLE
WRONG_NUMBER  LEAVE   LEAVE    LEAVE    LEAVE    LEAVE    LEAVE    LEAVE
CONFIRM       BEGIN   BEGIN    BEGIN    BEGIN    BEGIN    BEGIN    BEGIN
SKIP          LIST    LIST     EXPLAIN  SILENCE  SKIP     SKIP     REPEAT
CHANGE        LIST    REPEAT   EXPLAIN  REPEAT   REPEAT   BACK     BACK
LATER         LIST    JOIN     EXPLAIN  JOIN     JOIN     PAUSE    PAUSE
SIGN          LIST    BEGIN    EXPLAIN  BEGIN    BEGIN    REPEAT   SIGN
PREVENTION    LIST    PREVENT  EXPLAIN  PREVENT  PREVENT  ANSWER   ANSWER
REMARK        LIST    JOIN     EXPLAIN  JOIN     JOIN     ANSWER   JOIN
QUESTION      LIST    LIST     EXPLAIN  REFER    REFER    REFER    REFER
THANKS        LIST    SILENCE  SILENCE  SILENCE  SILENCE  SILENCE  REPEAT
CHATTER       LIST    LIST     EXPLAIN  REPEAT   REPEAT   REPEAT   REPEAT
WORDS         LIST    LIST     EXPLAIN  JOIN     JOIN     ANSWER   JOIN
"""
_PHASES, *_ROWS = (line.split() for line in _TABLE.strip().splitlines())
TABLE = {
    (Heard[heard], Phase[phase]): Move[move]
    for heard, *moves in _ROWS
    for phase, move in zip(_PHASES, moves, strict=True)
}


@dataclass(frozen=True, kw_only=True)
class Situation:
    phase: Phase = Phase.NONE
    spill: Spill = field(default_factory=Spill)
    question: Question | None = None
    #: Nobody is still attending to the report, so a spill told afresh is a new one.
    is_stale: bool = False
    #: Responders have just been paged about it, and have not been called off.
    is_paging: bool = False
    #: We are in the middle of the written confirmation, where an answer may name any material.
    is_mid_answer: bool = False
    #: The text quotes the report's reference.
    is_quoted: bool = False
    #: It is the text that made the report, over again.
    is_repeat: bool = False
    #: It may be the rest of the text before it, which a carrier cut.
    is_next_part: bool = False
    #: The report came by text from this very number, which so cannot be a wrong one.
    is_their_text: bool = False
    wants_prevention: bool = False
    #: Given where the day of a release counts.
    today: date | None = None


_KEYWORDS = {
    Command.STATUS: Heard.STATUS,
    Command.MINE: Heard.MINE_OR_SAW,
    Command.SAW: Heard.MINE_OR_SAW,
    Command.CONFIRM: Heard.CONFIRM,
    Command.SKIP: Heard.SKIP,
    Command.CHANGE: Heard.CHANGE,
    Command.LATER: Heard.LATER,
}
#: "SPILL IS BIGGER NOW" is no command.
_SPILL_IS = re.compile(r"(?:is|was|has|still|now|cleaned|contained|stopped|getting)\b", re.I)


def hear(
    text: str,
    reply: Reply,
    now: Situation,
    read: Reader,
    *,
    photos: int = 0,
    cards: int = 0,
    gloss: str = "",
) -> Heard:
    """In every phase, a text is first read for a new spill and for news of this one.

    `gloss` is the English of a plain answer in another language.
    """
    plain = gloss or text
    is_idle = cues.is_chatter(plain) and now.phase not in (Phase.WRITING, Phase.SIGNING)
    if reply.command in _KEYWORDS and not (photos or cards or is_idle):
        return _KEYWORDS[reply.command]
    is_named = reply.command is Command.SIGN and reply.rest and not cues.is_ongoing(text)
    if (
        is_named
        and _is_only_a_name(reply, read)
        and now.phase is Phase.SIGNING
        and not (photos or cards)
    ):
        return Heard.SIGN  # Even for "Pat Doe, Harbor Fuel".
    answered = answer_to(now.question, text, read(text), now.today, gloss)
    if not answered and _is_new_spill(text, reply, now, read, photos):
        return Heard.NEW_SPILL
    is_pressing = cues.is_ongoing(text) or read(text).is_danger
    is_answer = answered or (_is_account(text, reply, now) and not is_pressing)
    if photos or cards or (not is_answer and _is_news(text, now, read)):
        return Heard.NEWS
    if reply.command is Command.WRONG_NUMBER and not now.is_their_text:
        return Heard.WRONG_NUMBER
    if is_named or (reply.command is Command.SIGN and now.phase is Phase.SIGNING):
        return Heard.SIGN
    if _is_prevention(text, reply, now):
        return Heard.PREVENTION
    if now.phase is Phase.ASKING and cues.does_not_know(plain):
        return Heard.SKIP
    if cues.is_courtesy(plain):
        return Heard.THANKS
    if cues.is_chatter(plain):
        return Heard.CHATTER
    if cues.is_question(text) and not answered:
        return Heard.QUESTION
    is_remark = now.is_quoted or cues.looks_back(text) or cues.speaks_of_whose(text)
    return Heard.REMARK if answered or is_remark else Heard.WORDS


def _is_only_a_name(reply: Reply, read: Reader) -> bool:
    """An English "sign" may be a thing by the road, so only capitals vouch for what follows it."""
    if is_titled(reply.rest) or not reply.keyword:
        return is_titled(reply.rest)
    reading = read(reply.rest)
    return not (reading.materials or reading.is_danger or reading.reached_water)


def _is_new_spill(text: str, reply: Reply, now: Situation, read: Reader, photos: int) -> bool:
    is_shouted = text.lstrip().startswith("SPILL") and not _SPILL_IS.match(reply.rest)
    if reply.keyword:
        is_shouted = text.split()[0].isupper() and not cues.looks_back(text)
    if reply.command is Command.SPILL and (is_shouted or not reply.rest or now.phase is Phase.NONE):
        # The bare word, sent again by someone who is not sure that we heard.
        return not (now.is_repeat or (now.is_paging and not reply.rest))
    reading = read.triage(text) if now.phase in (Phase.NONE, Phase.QUIET) else read(text)
    if now.is_repeat or now.is_quoted or now.is_next_part:
        return False
    if reading.hazard_class is HazardClass.NONE and not photos:
        is_another = cues.says_another(text) and not cues.is_question(text)
        return is_another and now.phase is not Phase.NONE
    if now.phase is Phase.NONE:
        return True
    # Someone who asks why we wrote of a spill is not reporting one.
    is_vague = not (reading.materials or reading.names_unrecognised or reading.place or photos)
    if now.phase is Phase.TYPED and is_vague and not cues.says_another(text):
        return False
    is_answer = now.is_mid_answer or _is_prevention(text, reply, now)
    is_stale = now.is_stale and not is_answer
    return updates.is_another(text, now.spill, read, is_stale=is_stale, is_answer=is_answer)


def _is_news(text: str, now: Situation, read: Reader) -> bool:
    if now.phase is Phase.NONE:
        return False
    # Days later, an address alone or a flooded drain is likelier other business.
    is_meant = cues.looks_back(text) or cues.corrects(text) or updates.is_only_amount(text)
    if now.phase is Phase.QUIET and not is_meant:
        return False
    reading = read(text)
    after = updates.after(text, now.spill, read)
    # "Kept it out of the drain, so it never got in" is an answer first.
    if now.phase is Phase.WRITING and not after.reached_water:
        after = replace(after, reached_water=now.spill.reached_water)
    is_changed = after != now.spill
    return is_changed or cues.is_ongoing(text) or reading.is_danger or bool(reading.point)


def _is_account(text: str, reply: Reply, now: Situation) -> bool:
    """It tells what was done, as we asked. Any news in it is still taken in."""
    tells = cues.is_all_clear(text) or cues.speaks_of_prevention(text)
    return reply.command is Command.PREVENTION or (now.phase is Phase.WRITING and tells)


def _is_prevention(text: str, reply: Reply, now: Situation) -> bool:
    is_said = now.wants_prevention and cues.speaks_of_prevention(text)
    is_free = now.phase in (Phase.QUIET, Phase.OPEN) and not cues.is_question(text)
    return reply.command is Command.PREVENTION or (is_said and is_free)
