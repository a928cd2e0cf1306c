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


def is_sighting(words: str) -> bool:
    """Whether they tell of an outfall, or of something seen on open water."""
    plain = " ".join(without_accents(words).casefold().split())
    return bool(_OUTLET.search(plain) or (_SIGN.search(plain) and _OPEN_WATER.search(plain)))
