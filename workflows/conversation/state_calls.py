"""Words about the call to the state and its written form, in English, Spanish and Portuguese.

Only a plain statement that it has been done counts. A question, a plan or a denial does not.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from enum import Enum, auto
from functools import cache
from itertools import islice

from workflows.common.text import visible
from workflows.conversation.cues import phrases
from workflows.conversation.vocabulary import folded


class Act(Enum):
    CALLED = auto()
    FILED = auto()
    #: Only the keyword takes an entry back.
    UNDO = auto()
    #: It speaks of the agency, and says none of these for sure.
    UNSURE = auto()


@dataclass(frozen=True)
class Said:
    act: Act
    #: The text, less the words that said it.
    rest: str = ""
    #: The agency's tracking number.
    number: str = ""
    #: None if no time was given.
    at: datetime | None = None
    #: It speaks of an earlier time, and does not say which.
    lacks_time: bool = False
    #: Of a filed form: it tells of the call too.
    with_call: bool = False

    @property
    def says_more(self) -> bool:
        return bool(re.search(r"\w", _IDLE.sub(" ", folded(self.rest))))


_CALLED = (
    r"called(?: it)?(?: in)?|phoned|rang|notified|informed|contacted|told|spoke|spoken|talked"
    r"|reported(?: it| this| the \w+)?|got through|off the phone|made (?:the|a) call"
    r"|llame|llamamos|llamo|llamaron|(?:he|hemos) (?:llamado|avisado|hablado|notificado)|hable"
    r"|hablamos|avise|avisamos|notifique|notificamos|reporte|reportamos|contacte"
    r"|liguei|ligamos|ligou|telefonei|telefonamos|falei|falamos|avisei|notifiquei|comuniquei"
    r"|comunicamos|contatei|contactei|informei|chamei|entrei em contato"
)
_TO = (
    r"(?: (?:to|with|w/?|the|al?|el|con|com|o|ao|para|pr[ao]|no"
    r"|(?:a )?\w+ (?:at|from|del|do))){0,3}"
)
_OTHERS = (
    r"(?: (?:911|nrc|fire(?: dep\w*)?|police|dpw|bomberos|bombeiros),?(?: (?:and|&|y|e))?){0,3}"
)
_IS_DONE = (
    r"(?: (?:was|is|has been|already|ya|ja|fue|foi|esta))*"
    r" (?:called|notified|informed|contacted|llamado|avisado|notificado|ligado"
    r"|call (?:is |was )?(?:made|done))"
    # They called us.
    r"(?! (?:me|us|him|her|them|back|here|about|to|and|asking|the|my|our)\b)"
)
_FORM = phrases(r"forms?|formulario|rnf|paperwork|written (?:report|notice)")
_FILED = phrases(
    r"filed|sent|submitted|mailed|e-?mailed|envie|enviei|enviamos|enviado|entregue|entreguei"
    r"|entregamos|entregado|presente|presentamos|presentado|mande|mandei|mandamos|protocolado"
)
_UNDO = r"wrong|undo|error|erro|errado|deshacer|desfazer"
#: Before the statement, in its clause.
_DOUBT = phrases(
    r"not|no|never|nobody|none|\w+n't|(?:have?|has|had|did|is|was|ca|do|wo)nt|yet to|forgot"
    r"|should\w*|shall|will|\w+'ll|would|could|might|may|must|needs?|going to|gonna|to be|getting"
    r"|if|whether|unless|when|once|before|until|think|thought|guess|believe|maybe|probably"
    r"|hope\w*|says?|said|dice|dijo|diz|disse"
    r"|assume|suppos\w+|sure|tried|almost|wish|you|who|anyone|anybody|someone|somebody|please|pls"
    r"|nao|nunca|nadie|ninguem|si|se|que|cuando|quando|debo|devo|creo|acho|quizas?|talvez|alguien"
    r"|alguem|usted|voce|favor|sin|sem|(?:me|nos)(?= $)(?<!gave me)"
)
_ASKS = re.compile(r"\W*(?:did|have|has|was|is|do|does|can)\b (?!already|just|called|notified)")
#: Anywhere: the call did not go through, or was about something else.
_FAILED = phrases(
    r"no (?:answer|response|reply)|(?:no ?one|nobody) (?:answer|pick|was there)\w*|voice ?mail"
    r"|(?:did|could|do|ca|would)(?:n'?t| not) (?:answer|pick up|get through|reach|get any\w+)"
    r"|left (?:them )?a (?:message|msg|vm)|busy|on hold|not answering|wrong number"
    r"|last (?:year|month|time)|(?:said|told (?:me|us))(?: to)? (?:call back|try (?:again|later))"
    r"|no (?:me )?(?:contest|respond|atend)\w+|nadie (?:contest|respond)\w+|buzon|ocupado"
    r"|nao (?:me )?(?:atend|respond)\w+|ninguem atend\w+|caixa postal"
)
_TAKEN_BACK = re.compile(
    r"\W*(?:not|no|nope|nao|todavia no|aun no|ainda nao)(?: yet)?\W*$| (?:is|was) (?:wrong|not)"
)
_LABEL = (
    r"(?:rtn|(?:release )?tracking|numero de (?:seguimiento|rastreo|rastreamento|rastreio"
    r"|acompanhamento)|protocolo)(?:[ :#.]+(?:number|num|no|is|was|es|e))*[ :#.]*"
)
#: MassDEP's are a region's digit, a dash and up to seven digits.
_NUMBER = re.compile(
    rf"\b{_LABEL}(?P<labelled>\d ?-? ?\d{{4,8}}|(?:[a-z]{{1,4}}-?)?\d[\d-]{{2,18}}\d)\b"
    r"|(?<![\w-])(?P<bare>\d-\d{5,7})(?![\w-])"
)
_CLAUSE_END = re.compile(r"[;!?\n]|[.,](?!\d)|\b(?:but|pero|mas|so)\b")
_AGO = re.compile(
    r"\b(?:(?:hace|ha|faz) (?P<n>\d{1,3}|una?|uma?) ?(?P<u>min|h)\w*"
    r"|(?P<m>\d{1,3}|an?|one|half an) ?(?P<v>min|h)\w* (?:ago|atras))"
)
_CLOCK = re.compile(
    r"(?:\b(?P<at>at|around|about|a las?|as)\s|@ ?)?(?<![\w-])(?P<hour>\d\d?)"
    r"(?:[:h]?(?P<minute>\d\d))?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?| d[ea] (?:la )?(?P<part>man\w+|tarde|no\w+e)|h)?(?![\w-])"
)
_ONLY_A_TIME = re.compile(
    r"[ ,.]+(?:it was )?(?:yesterday ?)?(?:(?:at|around|about) )?(?:\d\d?(?::\d\d)? ?(?:[ap]m)?)?"
    r"(?=[,.]|\s*$)"
)
_YESTERDAY = phrases(r"yesterday|last night|ayer|anoche|ontem")
_EARLIER = phrases(
    r"ago|atras|hace|last week|semana|anteayer|anteontem|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|lunes|martes|miercoles|jueves|viernes|sabado|domingo|segunda|terca|quarta|quinta|sexta"
    r"|\d\d?/\d\d?(?:/\d+)?|the \d\d?(?:st|nd|rd|th)"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* \d\d?"
)
_IDLE = phrases(
    r"i|we|i'?ve|we'?ve|have|has|just|already|also|now|today|ok|okay|yes|hi|fyi|and|the|a|it|its"
    r"|is|was|to|with|for|on|at|of|about|this|that|spill|they|gave|got|me|us|my|our|their|number"
    r"|thanks?|hotline|too|you|sorry|correction|actually|not|morning|ya|yo|y|el|la|le|lo|al|es|hoy|gracias"
    r"|dieron|ja|eu|e|o|ao|hoje|obrigad[oa]|deram|numero|r-\d+-\d+|\d-\d+"
)


@cache
def _agency(name: str) -> str:
    """ "MassDEP" is also "Mass DEP" and "DEP", which is no fire dep or dep chief."""
    words = re.findall(r"[A-Z]+(?![a-z])|[^\W_][^\WA-Z_]*", name)
    names = [" ?".join(map(folded, words))]
    if words and words[-1].isupper() and len(words[-1]) > 2:
        short = r"\.?".join(words[-1].lower())
        names.append(
            rf"(?<!fire )(?<!police )(?<!water )(?<!health )(?:ma |state )?{short}"
            r"(?!\.? (?:chief|sheriff|director))"
        )
    return rf"\b(?:{'|'.join(names)})\b"


def read_said(text: str, agency: str, now: datetime) -> Said | None:
    """None if it does not speak of that agency. `now` is in the town's time."""
    text = visible(text)
    plain, name = folded(text), _agency(agency)
    if not re.search(rf"{name}|\brtn|\brnf\b|(?:^\W*|\b{_LABEL})\d-00\d{{5}}\b", plain):
        return None
    plain = re.sub(name, lambda found: found[0].replace(".", "_"), plain)
    name = name.replace(r"\.?", "_?")
    if re.fullmatch(rf"\W*(?:{name}\W+(?:{_UNDO})|(?:{_UNDO})\W+{name})(?:\W+r?[\d-]+)?\W*", plain):
        return Said(Act.UNDO)
    numbers = [each for each in _first(_NUMBER.finditer(plain)) if _is_given(plain, each)][:1]
    calls = re.finditer(
        rf"\b(?:{_CALLED}){_TO}{_OTHERS}{_TO} {name}|{name}:?{_IS_DONE}\b|\bgave {name} a call",
        plain,
    )
    stated, denied = _sorted_out(plain, _first(calls))
    filings = [each for each in _first(_FILED.finditer(plain)) if _is_filing(plain, each, name)]
    if filed := _sorted_out(plain, filings)[0]:
        act, spans = Act.FILED, [*filed, *_FORM.finditer(plain), *stated]
    elif (stated and (numbers or not _FAILED.search(plain))) or (numbers and not denied):
        act, spans = Act.CALLED, stated or numbers
    else:
        return Said(Act.UNSURE, text)
    said, timing = _timed(Said(act, with_call=bool(stated)), plain, spans[0], now)
    whole = text
    for each in (*spans, *numbers, *timing, *re.finditer(name, plain)):
        text = text[: each.start()] + " " * len(each[0]) + text[each.end() :]
    number = (numbers[0]["labelled"] or numbers[0]["bare"]) if numbers else ""
    number = re.sub(r"(?<=\d) (?=\d)", "-", number).replace(" ", "").upper()
    said = replace(said, rest=" ".join(text.split()).strip(" ,.;:-"), number=number)
    # In "DEP called, they are on their way" the agency made the call.
    is_theirs = re.fullmatch(rf"{name} called", spans[0][0]) and said.says_more and not number
    return Said(Act.UNSURE, whole) if is_theirs else said


def _first(found: Iterable[re.Match[str]]) -> list[re.Match[str]]:
    """So that the work is linear in a text's length."""
    return list(islice(found, 8))


def _clause(plain: str, found: re.Match[str]) -> tuple[int, int]:
    start = max((x.end() for x in _CLAUSE_END.finditer(plain, 0, found.start())), default=0)
    end = _CLAUSE_END.search(plain, found.end())
    return start, end.start() if end else len(plain)


def _is_stated(plain: str, found: re.Match[str]) -> bool:
    start, end = _clause(plain, found)
    # "It is not in the drain and I called DEP."
    before = re.split(r"\b(?:and|y|e) (?=(?:i|we|ya|ja) )", plain[start : found.start()])[-1]
    is_question = plain[end : end + 1] == "?" or "¿" in before or _ASKS.match(before + found[0])
    return not (is_question or _DOUBT.search(before) or _TAKEN_BACK.match(plain, found.end()))


def _sorted_out(
    plain: str, found: list[re.Match[str]]
) -> tuple[list[re.Match[str]], list[re.Match[str]]]:
    stated = [each for each in found if _is_stated(plain, each)]
    return stated, [each for each in found if each not in stated]


def _is_given(plain: str, number: re.Match[str]) -> bool:
    start, _ = _clause(plain, number)
    is_anothers = re.search(
        r"\b(?:nrc|ups|fedex|old|like)\b\W*(?:\w+\W+)?$", plain[start : number.start()]
    )
    return _is_stated(plain, number) and not is_anothers


def _is_filing(plain: str, verb: re.Match[str], name: str) -> bool:
    """ "DEP sent the form" is the blank one, on its way to us."""
    start, end = _clause(plain, verb)
    is_from_them = re.search(
        rf"(?:{name}|\bthey)(?: \w+)? $", plain[start : verb.start()]
    ) and not _FORM.search(plain, start, verb.start())
    is_to_us = re.match(r" (?:me|us)\b", plain[verb.end() :])
    return bool(_FORM.search(plain, start, end)) and not (is_from_them or is_to_us)


def _timed(
    said: Said, plain: str, statement: re.Match[str], now: datetime
) -> tuple[Said, list[re.Match[str]]]:
    """Only a time in the statement's own clause is the call's: another may be the spill's."""
    start, end = _clause(plain, statement)
    if joined := list(re.finditer(r"\b(?:and|then|y|e)\b", plain[: statement.start()])):
        start = max(start, joined[-1].end())
    if only_a_time := _ONLY_A_TIME.match(plain, end):
        end = only_a_time.end()
    plain = _NUMBER.sub(lambda found: " " * len(found[0]), plain)
    if ago := _AGO.search(plain, start, end):
        count, is_hours = ago["n"] or ago["m"], (ago["u"] or ago["v"]) == "h"
        units = int(count) if count.isdecimal() else 0.5 if count == "half an" else 1
        return replace(said, at=now - timedelta(minutes=units * (60 if is_hours else 1))), [ago]
    if earlier := _EARLIER.search(plain, start, end):
        return replace(said, lacks_time=True), [earlier]
    yesterday = _YESTERDAY.search(plain, start, end)
    day = now - timedelta(days=bool(yesterday))
    clock = next((x for x in _CLOCK.finditer(plain, start, end) if _is_a_time(plain, x)), None)
    words = [each for each in (yesterday, clock) if each]
    if not clock:
        is_enough = yesterday and said.act is Act.FILED
        return replace(
            said, at=day if is_enough else None, lacks_time=bool(yesterday and not is_enough)
        ), words
    times = [datetime.combine(day.date(), each, now.tzinfo) for each in _readings(clock)]
    past = [each for each in times if each <= now + timedelta(minutes=5)]
    if not past or (yesterday and past[1:]):
        return replace(said, lacks_time=True), words
    return replace(said, at=min(max(past), now)), words


def _is_a_time(plain: str, clock: re.Match[str]) -> bool:
    """Not the 12 of "at 12 Main St", nor the 20 of "about 20 gallons"."""
    is_marked = clock["half"] or clock["part"] or re.search(r"\d[:h]", clock[0])
    is_last = re.match(
        r"\W*(?:$|[.,;]|(?:and|today|this|yesterday|hoy|hoje|ayer|ontem|y|e)\b)",
        plain[clock.end() :],
    )
    is_valid = int(clock["hour"]) < 24 and int(clock["minute"] or 0) < 60
    return is_valid and bool(is_marked or (clock["at"] and is_last))


def _readings(clock: re.Match[str]) -> list[time]:
    hour, minute = int(clock["hour"]), int(clock["minute"] or 0)
    if hour > 12 or clock["hour"].startswith("0"):
        return [time(hour, minute)]
    half = clock["half"] or (clock["part"] and ("a" if clock["part"].startswith("man") else "p"))
    return [time(hour % 12 + 12 * (each == "p"), minute) for each in half or "ap"]
