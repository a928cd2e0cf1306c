"""§ 336-9F: each provision that is violated is a separate offense, so each must be known again."""

import re
from collections.abc import Sequence
from typing import Literal

from workflows.common.event_log import EventRow, Impossible
from workflows.common.text import unmarked

_FILLER = {"the", "of", "no", "number", "section", "sec", "s", "condition", "paragraph", "para"}


class Provision(EventRow, frozen=True, kw_only=True):
    of: Literal["bylaw", "regulations", "permit", "order"]
    #: Its section, or the permit or order with the number of the condition.
    cited: str

    @property
    def key(self) -> tuple[str, ...]:
        """Alike for "§ 336-9A" and "Section 336-9(a)", and not for "1.2" and "12"."""
        words = re.findall(r"[^\W\d_]+|\d+", unmarked(self.cited).casefold())
        return self.of, *(word.lstrip("0") or "0" for word in words if word not in _FILLER)


def check_provisions(provisions: Sequence[Provision]) -> None:
    seen = set()
    for each in provisions:
        if len(each.key) == 1:
            raise Impossible("provisions", f"“{each.cited}” names no section or condition.")
        if each.key in seen:
            raise Impossible("provisions", f"“{each.cited}” is listed twice.")
        seen.add(each.key)
