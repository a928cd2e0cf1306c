"""Telling a report of where something came out from a report of where it was spilled."""

import re

from workflows.common.text import without_accents

#: The reporter's words, as the form, a text or a call gives them: English, Spanish or Portuguese.
_OUTLET = re.compile(
    r"\b(?:out ?falls?|head ?walls?|(?:outlet|discharge|outflow) pipes?|emisario|emissario"
    r"|(?:out of|from) (?:the|a|that) (?:storm ?drain|(?:storm|drain(?:age)?) pipe|culvert))\b"
)
_SIGN = re.compile(
    r"\b(?:sheens?|slicks?|rainbowy?|film|foam\w*|suds\w*|milky|cloudy|discolou?r\w*|plume|oily"
    r"|floating|dead fish|fish kill|smell\w*|(?:out of|from) (?:the|a|that) pipe"
    r"|manchas?|espuma|arco ?iris|peces muertos|peixes mortos)\b"
)
_OPEN_WATER = re.compile(
    r"\b(?:harbou?r|ocean|sea|bay|cove|beach|shore|brook|creek|stream|river|pond|lake|marsh|swamp"
    r"|wetland|reservoir|canal|(?:on|in) the water"
    r"|puerto|porto|mar|playa|praia|arroyo|riacho|rio|lago|laguna|lagoa|bahia|baia"
    r"|(?:en el|na) agua)"
    # "Beach Street" is no beach.
    r"\b(?! (?:st|street|rd|road|ave|avenue|ln|lane|way|dr|drive|ct|court|hill)\b)"
)
#: A bare number must end its phrase, unlike the 20 of "outfall 20 feet from the pier".
_LABEL = re.compile(
    r"\bout ?fall (?:no\.? |number |# ?)?"
    r"(of \d+|\d+[a-z]?)(?=$|[,;!?)]|\.(?!\d)| (?:and|at|by|has|in|is|near|on)\b)"
    r"|\b([a-z]{1,4}-?\d+[a-z]?)\b"
)


def outfall_key(name: str) -> str:
    """The same for "Outfall OF-01", "of1" and "1"."""
    return re.sub(r"^(?:outfall)?(?:of)?0*", "", re.sub(r"[\W_]", "", name.casefold()))


def outfalls_named(words: str) -> set[str]:
    """The `outfall_key` of each word that could be an outfall's label."""
    found = _LABEL.finditer(" ".join(words.casefold().split()))
    return {outfall_key(each[1] or each[2]) for each in found} - {""}


def is_sighting(words: str) -> bool:
    """Whether they tell of an outfall, or of something seen on open water."""
    plain = " ".join(without_accents(words).casefold().split())
    return bool(_OUTLET.search(plain) or (_SIGN.search(plain) and _OPEN_WATER.search(plain)))
