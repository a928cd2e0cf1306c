"""Turns of phrase in a later text. Each is a guess, so none signs, waives or drops anything."""

import re
from collections.abc import Callable
from datetime import timedelta

from workflows.common.text import visible


def phrases(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)", re.IGNORECASE)


def _cue(pattern: str) -> Callable[[str], bool]:
    compiled = phrases(pattern)
    return lambda text: bool(compiled.search(visible(text)))


_SPILL = r"(?:spill|leak|release)"
_FLOWS = (
    r"(?:leak|pour|spill|flow|drip|gush|spread|seep|overflow|spray|spew|spurt)(?:p?ing|s)"
    r"|(?:com|runn|go)ing (?:out|in|into|down)|saliendo|goteando|derramando|vazando|saindo"
)
_THAT_SPILL = phrases(
    rf"(?:the|that|this|our|my|\w+day'?s)(?: \w+){{0,2}} {_SPILL}|spil(?:led|t) it"
    rf"|{_SPILL}(?= (?:is |was |has been |all )*(?:clean|contained|stopped|under control))"
    r"|(?:el|ese|este|o|esse) (?:derrame|derramamento|vazamento)"
)
_UNSTOPPED = phrases(
    r"(?:can'?t|cannot|can not|couldn'?t|won'?t|hasn'?t|haven'?t|didn'?t|not|unable to|trying to)"
    r"(?: \w+){0,2} (?:stop(?:ped|ping)?|contain(?:ed)?|shut|plug)"
    r"|out of control|no para|n[aã]o para"
)
#: "Stopped it leaking", "so it can't get worse", "the hose that was leaking".
_NOT_NOW = phrases(
    r"(?:no longer|no more|not|nothing|never|\w+n'?t|cannot|stop(?:ped)?|from|prevent|was|were"
    r"|in case|against|catch|(?:check|inspect|watch|look)\w*(?: \w+){0,3} for)"
    rf"(?: \w+){{0,3}} (?:{_FLOWS}|{_SPILL}|worse|bigger)(?: again)?"
)
_GROWS = phrases(
    rf"(?:still|keeps?|started|now|sigue|ainda|continua)(?: \w+){{0,2}} (?:{_FLOWS})"
    rf"|still (?:going|running|coming)|(?:{_FLOWS}|{_SPILL}e?d?) again|(?:is|it'?s|came) back"
    r"|worse|bigger|larger|growing|spreading|(?:lot|much|way) more|more than (?:i|we)|peor|pior"
)
_FLOWING = phrases(_FLOWS)
_REMEDY = phrases(
    r"clean(?:ed|ing|up)?|cleared|clearing|all (?:clear|set|good|done|gone)|contained|mopp?ed|swept"
    r"|absorb\w*|soaked up|picked up|shovell?ed|pumped|recovered|vacuumed|wiped|washed|dug|hosed"
    r"|pads?|boom(?:s|ed)?|diked|speed[yi] ?dr[yi]|(?:kitty|cat) litter"
    r"|put (?:\w+ ){0,3}(?:down|on)|covered|stopped|shut (?:it )?off|plugged|blocked (?:off|the)"
    r"|fixed|repaired|replaced|no longer|taken care|dealt with"
    r"|under control|resolved|limpi\w+|limp(?:o|a|amos|ei)|contenido|contido"
    r"|absor[bv]\w+|recog(?:imos|í)|recolh(?:emos|i)|(?:cerr|tap|fech|tamp|par)amos|cont(?:uvi|ive)mos"
    r"|barrimos|varremos|(?:pusimos|echamos|colocamos|jogamos) (?:arena|areia|aserr[ií]n|serragem)"
    r"|(?:puse|pusimos|coloqu(?:[eé]|ei)|colocamos|botei|botamos)(?: \w+)? "
    r"(?:barre[i]?ras?|panos?|trapos?|mantas?|toallas)"
    r"|(?:cerr|tap)[eé] (?:el|la)|fechei|tampei|j[aá] parou|ya (?:se )?par[oó]"
)
_UNDONE = phrases(
    r"(?:not|\w+n'?t|nobody|no one|never|needs?|please|someone|be|no)(?: \w+){0,2} "
    r"(?:clean\w*|clear\w*|contained|fixed|stopped|picked up|pads?|booms?)"
    r"|(?:no|n[aã]o|nadie|ningu[eé]m|sin|sem|falta|necesit\w+|precis\w+)(?: \w+){0,2} "
    r"(?:limp\w+|conten?ido|contido|absor[bv]\w+|\w+amos)"
)
_LOST = phrases(rf"{_SPILL}e?d|spilt|burst|overflowed|dumped|tipped|lost|derram\w+|vaz[ao]\w+")
_RELEASED = phrases(rf"{_SPILL}|{_LOST.pattern}")
#: What people did with things that are not the spill: "moved the gasoline cans to the shed".
_HANDLING = re.compile(
    r"(?:^|(?<=[,.;:] )|\b(?:i|we|he|she|they|crew|and|then|also|will|have|now|prevention)\W+)"
    r"(?:moved?|stored?|keep|locked|bought|ordered|used?|using|switched|installed|label+ed|took)"
    r"(?! (?:in|into|towards?|down|past)\b)\b(?:(?! (?:but|because|when|until) )[^,.;!\n]){0,200}",
    re.IGNORECASE,
)
_CHATTER = phrases(
    r"(?:(?:y|yes|yep|yeah|yup|n|no|nope|nah|ok|okay|later|not now|lol|h+m+|u+[hm]+|oh|oops|sorry"
    r"|hang on|hold on|wait|brb|(?:one|1|just a|give me a) (?:sec|second|min|minute|moment)"
    r"|sign(?: it| this)?|s[ií]|sim|n[aã]o)\W*)+"
)
_COURTESY = phrases(
    r"(?:(?:ok|okay|k|thanks?|thank you|thx|ty|got it|will do|great|good|bye|hi|hello|sure|perfect"
    r"|sounds good|understood|appreciate it|much appreciated|for (?:your|the) help|guys|again|a lot"
    r"|gracias|obrigad[oa]|so much|very much)\W*)+"
)
_PART_MARK = re.compile(r"^\W?[1-9] ?(?:/|of) ?[2-9][)\]:]|[(\[][1-9] ?(?:/|of) ?[2-9][)\]]\W*$")
#: A carrier cuts a long text near 153 characters.
_CUT_LENGTHS = range(130, 161)

says_another = _cue(
    rf"(?:another|new|different|second|2nd|separate|unrelated)(?: [a-z]+){{0,2}} "
    rf"(?:{_SPILL}|report|incident)(?! (?:kit|pad|plan|train|detect|tray|pallet|guard|alarm)\w*)"
    r"|otro derrame|otra fuga|outro (?:derrame|derramamento|vazamento)"
)
denies = _cue(r"no|not|never|none|nothing|\w+n'?t|n[aã]o")
adds = _cue(r"also|too|as well|plus|in it|with it|mixed|tambi[eé]n|tamb[eé]m")
corrects = _cue(
    r"meant|i mean|correction|actually|typo|my mistake|turns? out|turned out|should (?:be|say|read)"
    r"|make that|more like|closer to|wrong (?:address|street|place|amount)|was wrong|instead"
    r"|sorry\W+(?:it'?s|it is|it was|that'?s|its|not|only|\d+)|quise decir|quis dizer|na verdade"
    r"|correcci[oó]n|corre[cç][aã]o|en realidad|me equivoqu[eé]|me enganei|mejor dicho|quer dizer"
    r"|(?:perd[oó]n|disculp[ae]|desculp[ae]|perd[aã]o)\W+"
    r"(?:era[mn]?|son|s[aã]o|es|[eé]h?|fue(?:ron)?|foi|foram|solo|s[oó]|\d+)"
    r"|^(?:(?:wait|no|nope|oops|oh|hang on)\W+){1,3}(?:it'?s|it is|it was|make it|only|\d+)"
    r"|(?:first|second|earlier|last|other) one (?:is|was)"
)
calls_off = _cue(
    r"false alarm|disregard|nothing (?:was |has )?spil(?:led|t)|(?:was|is) no spill"
    r"|^never ?mind|cancel (?:that|it|the report|my report)|fals[ao] alarm[ae]|alarme falso"
)
means_the_first = _cue(r"(?:first|1st|earlier|original) (?:one|report)")
#: The spill that we know of has got somewhere.
moves = _cue(
    r"^(?:it|its|now it)|spread\w*|reach\w+|head(?:ing|ed)|towards?|as far as|made it|got (?:in)?to"
    r"|(?:is|it'?s|has|now)(?: now)? (?:running|flowing|going|moving|gone|run)"
)
_SAW = (
    r"(?:not|wasn'?t|isn'?t) (?:me|us|mine|ours)|(?:i|we)(?: just| only)? (?:saw|seen|spotted)"
    r"|neighbou?r'?s?|bystander|witness\w*|(?:passing|walking|driving) (?:by|past)"
    r"|some(?:one|body) else'?s?|lo vi|(?:eu|s[oó]) vi"
    r"|no (?:es m[ií]o|fui yo)|n[aã]o (?:[eé]h? meu|fui eu)"
)
may_be_bystander = _cue(_SAW)
speaks_of_whose = _cue(
    rf"{_SAW}|mine|ours|(?:was|is|it'?s) (?:me|us)|(?:my|our) (?:spill|fault)|whose|responsible"
    r"|(?:i|we)(?: just)? (?:noticed|did it|spilled)|es m[ií]o|[eé]h? meu"
)
speaks_of_prevention = _cue(
    r"prevent\w*|happen(?:s|ing)? again|recur\w*|from now on|in (?:the )?future|going forward"
    r"|replac\w+|install\w+|(?:re)?train(?:ed|ing)|repaired|fixed|inspect\w+|procedure|policy"
    r"|(?:bought|added|ordered|fitted|put in) (?:an? |new )\w+"
    r"|preven[cçi]\w+|vuelva a (?:pasar|ocurrir)|(?:cambi|reemplaz|repar|instal|revis)(?:amos|é)"
    r"|aconte[cç]a de novo|(?:troc|consert|substitu|trein)(?:amos|[ií]mos)|troquei|consertei"
)
asks = _cue(
    r"^(?:who|what|why|when|how|where|huh)(?:'?s| is| are| do| does| did| will| long| \w+\W*$|\W*$)"
    r"|^(?:should|can|do) (?:i|we)"
    r"|^¿\w+|^(?:o )?qu[eé] (?:hago|debo|fa[cç]o|devo|significa)|^(?:qui[eé]n es|quem [eé])"
)
_DOES_NOT_KNOW = phrases(
    r"(?:i |we )?(?:don'?t|do not) know|(?:i'?m )?not sure|no idea|idk|dunno|unknown|unsure"
    r"|(?:i |we )?(?:have )?no (?:idea|clue)|hard to (?:say|tell)|(?:ni|n[aã]o fa[cç]o) idei?a"
    r"|can'?t tell|no s[eé]|n[aã]o sei"
)


def is_question(text: str) -> bool:
    return text.rstrip(" !").endswith("?") or asks(text)


def does_not_know(text: str) -> bool:
    return bool(_DOES_NOT_KNOW.fullmatch(visible(text).strip(" .!?")))


def is_courtesy(text: str) -> bool:
    """Thanks, or a thumbs-up: nothing to pass on, and nothing to answer."""
    words = " ".join(re.findall(r"\w+", visible(text)))
    return len(words) < 60 and bool(_COURTESY.fullmatch(words) or not (words or "?" in text))


def is_chatter(text: str) -> bool:
    """A bare "yes", "no" or "hang on": it answers none of our questions, and tells of nothing."""
    return len(text) < 60 and bool(_CHATTER.fullmatch(visible(text).strip()))


def without_handling(text: str) -> str:
    def kept(found: re.Match[str]) -> str:
        is_loose = _FLOWING.search(found[0]) or _LOST.search(found[0])
        return found[0] if is_loose else " "

    return _HANDLING.sub(kept, text)


def is_ongoing(text: str) -> bool:
    """It is still coming out, or growing."""
    text = visible(text)
    now = _NOT_NOW.sub(" ", text)
    is_flowing = _FLOWING.search(now) and not _tells_of_remedy(text)
    return bool(_UNSTOPPED.search(text) or _GROWS.search(now) or is_flowing)


def is_all_clear(text: str) -> bool:
    """It tells what was done about the spill, and not that it goes on."""
    return _tells_of_remedy(visible(text)) and not is_ongoing(text)


def _tells_of_remedy(text: str) -> bool:
    return bool(_REMEDY.search(_UNDONE.sub(" ", text)))


def looks_back(text: str) -> bool:
    """It speaks of a spill that we both know, and does not tell of one afresh."""
    text = visible(text).strip()
    rest, mentions = _THAT_SPILL.subn(" ", text)
    refers = mentions or re.match(r"(?:it was|(?:it'?s|it is|it) (?:still|getting))\b", text, re.I)
    is_still = re.search(rf"\bstill (?:{_FLOWS})", text, re.IGNORECASE)
    is_afresh = _RELEASED.search(_NOT_NOW.sub(" ", rest))
    return bool(is_still or ((refers or is_all_clear(text)) and not is_afresh))


def is_part_of_one_text(text: str, before: str, gap: timedelta) -> bool:
    """Some carriers deliver a long text as several, in any order."""
    return gap < timedelta(minutes=1) and any(
        len(part) in _CUT_LENGTHS or _PART_MARK.search(part) for part in (text, before)
    )
