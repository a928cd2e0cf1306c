"""One thing that is known of the set-up. `doctor` prints these, and the checklist groups them."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from service.core.installation import Installation


class SetupStep(StrEnum):
    """In the order in which a town takes them."""

    ADMINISTRATOR = "administrator"
    CONTACTS = "contacts"
    PROVIDERS = "providers"
    ADDRESS = "address"
    WEBHOOKS = "webhooks"
    DRILL = "drill"


#: "todo" is not known to be wrong, and not yet shown to be right.
Level = Literal["ok", "todo", "warn", "fail"]
#: Warnings that a town may choose to live with.
_ADVICE = ("no_admin_phone", "uncovered", "dead_end", "low_disk")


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
        return self.level != "ok" and self.kind not in _ADVICE

    def words(self, installation: Installation) -> str:
        said = installation.renderer.render("messages/doctor.txt", kind=self.kind, **self.facts)
        return " ".join(said.split())
