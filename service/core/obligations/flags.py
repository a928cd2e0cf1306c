"""What waits for a person's decision, and has no deadline to put it on the board."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PendingDecision:
    reference: str
    words: str
