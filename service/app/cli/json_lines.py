"""Standard input as JSON Lines."""

import json
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from service import limits
from service.core.errors import Refusal

T = TypeVar("T")


def read_lines(take: Callable[[Any], T | None], refusal: str) -> Iterator[T]:
    """Stops at the first line in which `take` finds nothing, or fails to."""
    lines = iter(lambda: sys.stdin.buffer.readline(limits.BODY_BYTES + 1), b"")
    for number, line in enumerate(lines, 1):
        if len(line) > limits.BODY_BYTES:
            raise Refusal("commands.long_line", number=number)
        if not line.strip():
            continue
        try:
            found = take(json.loads(line))
        except (ValueError, LookupError, TypeError, RecursionError):
            found = None
        if found is None:
            raise Refusal(refusal, number=number)
        yield found
