"""What is new in an e-mail: not what it quotes, nor its greeting, signature or legal footer.

Every cut is a guess, so a sentence is kept wherever it stands unless it is plainly boilerplate.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

import quotequail

from workflows.common.text import visible

#: More than a report can hold.
_MOST_LINES, _MOST_CHARACTERS = 600, 30_000
#: Forwards of forwards.
_DEEPEST = 5


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_TAGS = r"(?:\[[^\]]{0,30}\]:?\s*|ext(?:ernal)?:\s*)*"
_FORWARD, _REPLY = r"fwd?|rv|enc|reenv|tr|wg", r"re|res|aw|sv"
_PREFIXES = _pattern(rf"{_TAGS}(?:(?:{_FORWARD}|{_REPLY})(?:\[\d+\])? ?:\s*{_TAGS})*")
_IS_FORWARD = _pattern(rf"{_TAGS}(?:{_FORWARD}) ?:")
_IS_REPLY = _pattern(rf"{_TAGS}(?:{_REPLY})(?:\[\d+\])? ?:")
_NO_SUBJECT = _pattern(r"\(?(?:no subject|sin asunto|sem assunto)\)?")
_FORWARD_MARK = _pattern(
    r"(?m)^[>\s-]{0,20}(?:(?:begin )?forwarded message|(?:inicio del )?mensaje reenviado"
    r"|(?:in[ií]cio da )?mensagem (?:re)?encaminhada)[ :-]*$"
)
#: Lines that introduce a quotation and that quotequail does not know, in words that it does.
_INTRODUCTIONS = (
    (_FORWARD_MARK, "Begin forwarded message:"),
    (_pattern(r"(?m)^-{2,} ?mensagem original ?-{2,}$"), "-----Original Message-----"),
    (
        _pattern(r"(?m)^(?=.*(?:@|\d:\d\d)).{1,300} escreveu(?: \(.{1,60}\))?:$"),
        r"On \g<0> wrote:",
    ),
)
_HEADER_LINE = _pattern(
    r"\*?(?:from|to|cc|sent|date|reply-to|importance|de|para|fecha|data|responder a"
    r"|enviad[oa]s?(?: e[lm])?|(?P<subject>subject|asunto|assunto)):\*?\s*"
)
_FROM, _LABELLED = _pattern(r"\*?(?:from|de):"), _pattern(r"\*?[-\w ]+:(?!\d\d)")
_INTRODUCTION = _pattern(
    r"(?:(?:on|el|em) .*(?:wrote|escribió|escreveu)|begin forwarded message):|[_-]{8,}"
    r"|-{2,} ?(?:original message|mensaje original) ?-{2,}"
)
_GREETING = _pattern(
    r"(?:hi|hello|hey|dear|good (?:morning|afternoon|evening)|hola|buen[oa]s(?: \w+)?|estimad\w+"
    r"|ol[aá]|oi|bom dia|boa (?:tarde|noite)|prezad\w+)"
    r"(?: (?-i:[A-Z])[\w.]*| all| there){0,3}[,:!.]?"
    r"|to whom it may concern[,:]?"
)
_CLOSING = _pattern(
    r"(?:(?:many )?thanks(?: again)?|thank you|thx|(?:best|kind|warm)(?: regards| wishes)?|regards"
    r"|sincerely(?: yours)?|respectfully|cheers|v/r|(?:muchas )?gracias|(?:un )?saludos?"
    r"(?: cordial(?:es)?)?|atentamente|cordialmente|(?:muito )?obrigad[oa]|atenciosamente|att?e?"
    r"|abra[cç]os?|(?:com os )?(?:melhores )?cumprimentos)[,.!]?"
)
_DEVICE = _pattern(
    r"(?:sent (?:from|via|with) (?:my|the|mail|outlook|yahoo|gmail|aol|proton)|get outlook for"
    r"|enviado (?:desde|d[eo]) (?:mi|meu|o meu|outlook|correo|yahoo)"
    r"|(?:obtener|obter o|baixar o) outlook).{0,60}"
)
_BOILERPLATE = _pattern(
    r"intended (?:only |solely )?(?:for the (?:sole |exclusive )?(?:use|named|addressee|individual)"
    r"|recipient)|(?:e-?mail|message|communication|transmission) in error"
    r"|confidentiality not(?:ic)?e|^\W*disclaimer|privileged (?:and|or|and/or) confidential"
    r"|confidential (?:and|or|and/or) (?:legally )?privileged|before printing"
    r"|secretary of (?:state|the commonwealth).{0,200}public record|e-?mails? (?:is|are) (?:a )?"
    r"public record|aviso (?:legal|de confidencialidad)|antes de imprimir"
    r"|(?:mensaje|correo|mensagem|e-?mail).{0,150}"
    r"(?:(?:cont(?:iene|ener|er|ém)|son|são).{0,60}confidencia|por (?:error|engano))"
)
#: A mail filter puts these above the message.
_BANNER = _pattern(
    r"originated from outside|do not click (?:on )?(?:any )?links|you don't often get email from"
)
_POSTSCRIPT = _pattern(r"p\.? ?[sd]\b")
_IN_A_SENTENCE = _pattern(
    r"\b(?:i|it|it's|its|is|was|are|has|just|now|also|still|there|spilled|spilling|leaking|leaked"
    r"|est[aá]|hay|ahora|sigue|tambi[eé]n|agora|ainda|tamb[eé]m|tem|derram[oó]u?|vaz(?:ou|ando))\b"
)
_WAY_TO_REACH = _pattern(r"\d{3}\D{1,2}\d{3}\D\d{4}|\w@\w|www\.|https?:")
_NAME = re.compile(r"[-~ ]*[A-ZÀ-Þ][\w.'-]*(?:,? (?:[A-ZÀ-Þ][\w.'-]*|d[aeo]s?)){1,4}")
#: No title or firm's name gives an amount, or runs on in small letters.
_OF_THE_SCENE = re.compile(r"^(?:[a-z]+ ){3}|\d ?(?:[Gg]al|[Ll]it(?:er|re|ro)|[Ll]bs?\b|[Qq]uart)")
_PICTURE_MARK = re.compile(r"\[(?:cid|image):[^\]]{0,200}\]|<[\w. -]+\.(?:jpe?g|png|heic)>|\ufffc")
_WRAPPED = re.compile(r"(?m)^(.{58,78}(?<![.!?:]))\n(?=\w)")


@dataclass(frozen=True)
class Thread:
    #: What its sender wrote.
    own: str
    #: The first message that it quotes or forwards, with its headers and all that it quotes.
    quoted: str


def bare_subject(subject: str) -> str:
    """Without "Re:", "Fwd:" or a mail filter's tag."""
    found = _PREFIXES.match(subject)
    bare = subject[found.end() if found else 0 :].strip()
    return "" if _NO_SUBJECT.fullmatch(bare) else bare


def is_reply(subject: str) -> bool:
    return bool(_IS_REPLY.match(subject))


def is_forward(subject: str, text: str) -> bool:
    """Outlook writes a reply and a forward alike, but for the subject."""
    first = _split(text).quoted.partition("\n")[0]
    return bool(_IS_FORWARD.match(subject) or _FORWARD_MARK.match(first))


def own_words(text: str, sender_name: str = "") -> str:
    return _without_trimmings(_split(text).own, sender_name)


def with_forwarded(text: str, sender_name: str, is_ours: Callable[[str], bool]) -> str:
    """Also the messages below, down to the first that `is_ours`."""
    said = [own_words(text, sender_name)]
    for _ in range(_DEEPEST):
        if not (quoted := _split(text).quoted):
            break
        head, text = _unquoted(quoted)
        words = _split(text).own
        if is_ours(f"{head}\n{words}"):
            break
        said.append(joined(_subject_in(head), _without_trimmings(words, "")))
    return "\n\n".join(filter(None, said))


def machine_words(text: str) -> str:
    """A monitor's lines look like headers and signatures, and are its whole report."""
    return "\n".join(_without_boilerplate("\n".join(_lines(text)))).strip()


def without_copy(words: str, ours: str) -> str:
    """For a help desk, or a mail program, that repeats our message and marks no quotation."""
    known, lines = " ".join(ours.split()), words.split("\n")
    first, *rest = (" ".join(line.split()) for line in lines)
    # A keyword on the first line is theirs, although our message names it too.
    kept = [first] if len(first.split()) < 3 or first not in known else []
    return "\n".join((*kept, *(line for line in rest if line not in known))).strip()


def joined(subject: str, words: str) -> str:
    """A subject that the words repeat is given once, so that no amount is counted twice."""
    if subject.casefold() in words.casefold():
        return words
    return f"{subject}{'.' if words and subject[-1].isalnum() else ''}\n{words}".strip()


def _lines(text: str) -> list[str]:
    lines = text[:_MOST_CHARACTERS].replace("\xa0", " ").split("\n")[:_MOST_LINES]
    return [_PICTURE_MARK.sub("", line).strip() for line in lines]


def _split(text: str) -> Thread:
    text = "\n".join(_lines(text))
    for pattern, known in _INTRODUCTIONS:
        text = pattern.sub(known, text)
    if not (found := quotequail.unwrap(text)):
        return Thread(text, "")
    top = found.get("text_top", "")
    rest = text.strip().removeprefix(top).strip().split("\n")
    if _LABELLED.match(rest[0]) and not _INTRODUCTION.fullmatch(rest[0]):
        # Quotequail takes "Update: it is worse", or a report laid out as a form, for headers.
        start = next((n for n in range(len(rest)) if _begins_quotation(rest, n)), len(rest))
        top = text.strip().removesuffix("\n".join(rest[start:])).strip()
        rest = rest[start:]
    marked = [n for n, line in enumerate(rest) if line.startswith(">")]
    has_headers = any(_HEADER_LINE.match(line) for line in rest[: marked[0] if marked else None])
    if not marked or has_headers or marked[0] > 4:
        return Thread(top, "\n".join(rest))
    # Answers may stand between the quoted lines, or below them.
    below = [line for line in rest[marked[0] :] if not line.startswith(">")]
    quoted = [*rest[: marked[0]], *(rest[n] for n in marked)]
    between = _without_trimmings("\n".join(below), "")
    return Thread(f"{between}\n\n{top}".strip(), "\n".join(quoted))


def _begins_quotation(lines: list[str], n: int) -> bool:
    if not _FROM.match(lines[n]):
        return any(_INTRODUCTION.fullmatch(" ".join(lines[n : n + more])) for more in (1, 2))
    return "@" in lines[n] or bool(_subject_in("\n".join(lines[n : n + 8])))


def _unquoted(quoted: str) -> tuple[str, str]:
    """A quoted message's introduction and headers, and its text."""
    lines = [re.sub("^> ?", "", line) for line in quoted.split("\n")]
    start = 0
    for n, line in enumerate(lines[:20]):
        is_wrapped = n and lines[n - 1] and n == start and "@" in line
        has_ended = n > start and _subject_in("\n".join(lines[:start]))
        if has_ended or not (
            not line or is_wrapped or _HEADER_LINE.match(line) or _INTRODUCTION.fullmatch(line)
        ):
            break
        start = n + 1 if line else start
    return "\n".join(lines[:start]), "\n".join(lines[start:])


def _subject_in(head: str) -> str:
    found = ((line, _HEADER_LINE.match(line)) for line in head.split("\n"))
    return next((bare_subject(line[x.end() :]) for line, x in found if x and x["subject"]), "")


def _without_trimmings(text: str, sender_name: str) -> str:
    lines = [line for line in _without_boilerplate(text) if not _INTRODUCTION.fullmatch(line)]
    lines = "\n".join(lines).strip().split("\n")
    if any(lines[1:]) and _GREETING.fullmatch(lines[0]):
        lines = "\n".join(lines[1:]).strip().split("\n")
    start = next((n for n in range(len(lines)) if _signs_off(lines, n, sender_name)), len(lines))
    afterthoughts = [line for line in lines[start:] if _is_sentence(line)]
    words = "\n".join((*lines[:start], *afterthoughts)).strip()
    return _WRAPPED.sub(r"\1 ", re.sub(r"\n{3,}", "\n\n", words))


def _without_boilerplate(text: str) -> list[str]:
    """Lawyers write paragraphs. One that begins with something else loses only its later lines."""
    kept: list[str] = []
    for paragraph in re.split(r"\n{2,}", _WRAPPED.sub(r"\1 ", text)):
        lines = [line for line in paragraph.split("\n") if not _BANNER.search(visible(line))]
        legal = (n for n, line in enumerate(lines) if _BOILERPLATE.search(visible(line)))
        start = next(legal, len(lines))
        # The sentences before it on the same line, unless they are its own beginning.
        head = "".join(lines[start : start + 1])
        found = _BOILERPLATE.search(visible(head))
        before = head[: found.start()].rpartition(". ")[0] if found else ""
        is_legal = re.search(r"(?i)message|mail|mensa|correo|confiden|caution|notice", before)
        kept += [*lines[:start], *([f"{before}."] if before and not is_legal else []), ""]
    return kept


def _signs_off(lines: list[str], n: int, sender_name: str) -> bool:
    line = lines[n]
    if line in ("--", "—") or _DEVICE.fullmatch(line):
        return True
    if not (n and line):
        return False
    if _CLOSING.fullmatch(line.partition(", ")[0]) and not _is_sentence(line):
        return True
    names = set(re.findall(r"\w{2,}", sender_name.casefold()))
    first = re.findall(r"\w{2,}", re.split("[,|]", line)[0].casefold())
    is_named = first and (set(first) <= names or (len(names) > 1 and names <= set(first)))
    if is_named and len(first) <= len(names) + 1:
        return True
    block = [each for each in lines[n:] if each][:8]
    is_card = len(block) > 3 and _WAY_TO_REACH.search(" ".join(block))
    is_name = _NAME.fullmatch(line) and not re.search(r"\d", line)
    return bool(not lines[n - 1] and is_name and is_card and not any(map(_is_sentence, block)))


def _is_sentence(line: str) -> bool:
    is_prose = len(line.split()) > 2 and _IN_A_SENTENCE.search(line) and not line.istitle()
    is_news = _POSTSCRIPT.match(line) or is_prose or _OF_THE_SCENE.search(line)
    return bool(is_news) and not _DEVICE.fullmatch(line)
