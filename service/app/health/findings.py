"""What is known of the set-up, and the checks that it has passed.

A proof speaks only for the settings under which it was made, so a changed key or address has to
be proved again.
"""

import hashlib
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from service.core.installation import Installation, Transaction
from service.core.journal import entries
from service.core.journal.entries import JournalLine
from service.core.journal.records import TOWN_REFERENCE, find_record, town_record


class SetupStep(StrEnum):
    """In the order in which a town takes them."""

    ADMINISTRATOR = "administrator"
    CONTACTS = "contacts"
    PROVIDERS = "providers"
    ADDRESS = "address"
    WEBHOOKS = "webhooks"
    DRILL = "drill"
    ADDRESSES = "addresses"
    PARCELS = "parcels"
    DRAINS = "drains"
    HISTORY = "history"
    BACKUP = "backup"

    def finding(self, level: "Level", kind: str, /, **facts: Any) -> "SetupFinding":
        return SetupFinding(self, level, kind, facts)


#: Alerts go out without these, and not every town has drains on a map or spills on file.
LATER_STEPS = tuple(SetupStep)[tuple(SetupStep).index(SetupStep.DRILL) + 1 :]
#: "todo" is not known to be wrong, and not yet shown to be right.
Level = Literal["ok", "todo", "warn", "fail"]
#: Warnings that a town may choose to live with.
_ADVICE = (
    "rotation",
    *("no_admin_phone", "uncovered", "dead_end", "low_disk", "orphaned_token", "leftover_copy"),
    *("nobody_to_ring", "recordings_left", "no_inbound_secret", "relayed_drill"),
    *("dispatch_is_the_line", "map_elsewhere"),
)


@dataclass(frozen=True)
class SetupFinding:
    #: None for what must already hold before any page can be served.
    step: SetupStep | None
    level: Level
    #: Its wording is under this name in templates/messages/doctor.txt.
    kind: str
    facts: dict[str, Any] = field(default_factory=dict)

    @property
    def stands_in_the_way(self) -> bool:
        return self.level != "ok" and self.kind not in _ADVICE and "is_optional" not in self.facts

    def words(self, installation: Installation) -> str:
        said = installation.renderer.render("messages/doctor.txt", kind=self.kind, **self.facts)
        return " ".join(said.split())


CHECKED = "setup_checked"
WEBHOOK_SEEN = "webhook_seen"


def keep(tx: Transaction, kind: str, actor: str, basis: list[str], **details: Any) -> None:
    entries.append(tx, town_record(tx).id, kind, actor, basis=_digest(basis), **details)


def latest(tx: Transaction, kind: str, basis: list[str]) -> JournalLine | None:
    town, wanted = find_record(tx, TOWN_REFERENCE), _digest(basis)
    lines = entries.read(tx, town.id, kind) if town else []
    return next((line for line in reversed(lines) if line.details.get("basis") == wanted), None)


def _digest(basis: list[str]) -> str:
    """The secrets among these are long and random, so it gives none of them away."""
    return hashlib.sha256("\n".join(basis).encode()).hexdigest()[:16]
