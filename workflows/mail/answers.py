"""Whether an answer about a case, a permit or an audit tells of a spill that nobody knows of.

Such answers speak of oil tanks and old spills all the time, and staff read each one anyway.
"""

from workflows.common.text import visible
from workflows.conversation import cues, updates
from workflows.conversation.updates import Reader

_HAPPENED = cues.phrases(
    r"spil(?:led|t|ling)|leak(?:ed|ing)|burst|ruptured|overflowed|tipped|lost|dump(?:ed|ing)"
    r"|(?:ran|went|got) (?:in|down)\w*|an?(?: \w+){0,2} (?:spill|leak|sheen|slick)|smells?"
    r"|derram(?:ó|ou|aron|aram|ando)|vaz(?:ou|aram|ando)|(?:un|um) (?:derram|vazam)\w+|una fuga"
)


def tells_of_fresh_spill(words: str, read: Reader) -> bool:
    if cues.is_ongoing(words) or cues.says_another(words) or read(words).is_danger:
        return True
    sentences = visible(words).replace("\n", ". ").split(". ")
    has_happened = any(
        _HAPPENED.search(each) and not cues.denies(each.partition(",")[0]) for each in sentences
    )
    return has_happened and updates.tells_of_release(words, read) and not cues.looks_back(words)
