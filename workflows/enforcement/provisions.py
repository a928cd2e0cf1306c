"""§ 336-9F: each provision that is violated is a separate offense, so each must be known again."""

import re
from collections.abc import Sequence
from typing import Literal

from workflows.common.event_log import EventRow, Impossible
from workflows.common.text import unmarked

_FILLER = {"the", "of", "no", "number", "section", "sec", "s", "condition", "paragraph", "para"}
_PAPER_WORDS = {"permit", "order", "special", "general", "conditions", "in", "dated"}
#: "4", "4(a)", "27-14" or "w-2027-0001".
_NUMBER = r"(?:[a-z]{1,3}-)?\d(?:[-./(]?\w)*(?: \(\w{1,3}\))?"
_MARKED = r"\W*(?:no\b|number)?\W*"
_CONDITION_WORD = "(?:condition|cond|paragraph|para|item|section|sec)"
_CONDITION = (
    re.compile(rf"(?:\b{_CONDITION_WORD}(?![a-z])|[¶§]){_MARKED}({_NUMBER}|[a-z]\b)"),
    re.compile(rf"(?<![\w./(-])({_NUMBER})\W*$"),
)
_PAPER = re.compile(rf"\b(?:permit|order|of conditions){_MARKED}{_NUMBER}\W*$")

Words = tuple[str, ...]


class Provision(EventRow, frozen=True, kw_only=True):
    of: Literal["bylaw", "regulations", "permit", "order"]
    #: Its section, or the permit or order with the number of the condition.
    cited: str

    @property
    def key(self) -> Words:
        """Alike for "§ 336-9A" and "Section 336-9(a)", and not for "1.2" and "12"."""
        return self.of, *_words(unmarked(self.cited).casefold())

    @property
    def parts(self) -> tuple[set[Words], Words]:
        """What says which permit or order it is, and the number of the condition. A permit is
        known by its numbers alone."""
        cited = unmarked(self.cited).casefold()
        patterns = _CONDITION[:1] if _PAPER.search(cited) else _CONDITION
        found = next(filter(None, (each.search(cited) for each in patterns)), None)
        rest = f"{cited[: found.start()]} {cited[found.end() :]}" if found else cited
        names = re.findall(_NUMBER if self.of == "permit" else rf"{_NUMBER}|\w+", rest)
        paper = {words for name in names if name not in _PAPER_WORDS and (words := _words(name))}
        return paper, _words(found[1]) if found else ()

    def may_be(self, other: "Provision", *, same_filing: bool | None = None) -> bool:
        """True unless their words, or the filings that their cases came from, tell them apart."""
        if self.key == other.key:
            return True
        if self.of != other.of or self.of not in ("permit", "order"):
            return False
        (paper, condition), (other_paper, other_condition) = self.parts, other.parts
        if not condition or condition != other_condition:
            return False
        if self.of == "permit" and same_filing is not None and not paper & other_paper:
            return same_filing
        return paper <= other_paper or other_paper <= paper


def _words(cited: str) -> Words:
    words = re.findall(r"[^\W\d_]+|\d+", cited)
    return tuple(word.lstrip("0") or "0" for word in words if word not in _FILLER)


def check_provisions(provisions: Sequence[Provision]) -> None:
    for count, each in enumerate(provisions):
        if len(each.key) == 1:
            raise Impossible("provisions", f"“{each.cited}” names no section or condition.")
        if any(map(each.may_be, provisions[:count])):
            raise Impossible("provisions", f"“{each.cited}” is listed twice.")
