"""Which language a text is in, judged by its common words."""

import re
from collections.abc import Mapping

from workflows.common.names import without_names
from workflows.common.text import visible, without_accents

#: How many more telltale words the winner needs than the next language.
_MARGIN = 2
#: How many it needs that a writer's known language lacks.
_TO_DISPLACE = 4
_LONGEST = 600
_QUOTED = re.compile(r"""(?<=\w )(["']).+?\1(?!\w)""")


def telltales(text: str, common_words: Mapping[str, frozenset[str]]) -> dict[str, set[str]]:
    words = set(re.findall(r"[^\W\d_]+", without_accents(text[:_LONGEST].lower())))
    return {code: words & common for code, common in common_words.items()}


def guess_language(
    text: str, common_words: Mapping[str, frozenset[str]], instead_of: str | None = None
) -> str | None:
    """None for a text that is short or mixed. The lists are in lower case, without accents.

    Names and quotations are not the writer's own words, and do not count.
    """
    own_words = without_names(_QUOTED.sub(" ", visible(text[:_LONGEST])))
    found = telltales(own_words, common_words)
    best = max(found, key=lambda code: len(found[code]))
    for code, theirs in found.items():
        # A word that two languages share decides nothing between them.
        ahead, behind = len(found[best] - theirs), len(theirs - found[best])
        needed = 1 if not behind and len(found[best]) > _MARGIN else max(_MARGIN, behind)
        needed = max(needed, _TO_DISPLACE) if code == instead_of else needed
        if code != best and ahead - behind < needed:
            return None
    return best
