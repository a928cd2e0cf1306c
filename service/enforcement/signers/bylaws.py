"""The profile's bylaws under which papers are signed, and the powers that each gives."""

from dataclasses import dataclass

from service.core.errors import Refusal
from service.toolkit.web.access import COMMISSION, DESK, Role
from workflows.enforcement import events
from workflows.enforcement.rules import EnforcementRules
from workflows.town.profile import Town

APPROVAL_GRANTED = "approval_granted"


@dataclass(frozen=True)
class Bylaw:
    name: str
    #: The body that holds its powers, and can delegate them.
    authority: str
    #: Keys of the glossary's [powers].
    powers: tuple[str, ...]
    #: The accounts that can reach its papers. Any other could hold a power and never use it.
    roles: tuple[Role, ...]

    @property
    def member(self) -> str:
        """What one of its body is called in a sentence."""
        return "Commissioner" if self.authority.endswith("Commissioners") else "member"

    @property
    def member_title(self) -> str:
        """One of the "DPW Commissioners" is a "DPW Commissioner"."""
        body = self.authority
        return body.removesuffix("s") if body.endswith("ers") else f"Member of the {body}"


def bylaws_of(town: Town) -> list[Bylaw]:
    bylaws = []
    if rules := town.enforcement:
        powers = (*_signed(rules), APPROVAL_GRANTED)
        bylaws.append(Bylaw(rules.bylaw, rules.authority, powers, DESK))
    if town.wetlands and (rules := town.wetlands.enforcement):
        bylaws.append(Bylaw(rules.bylaw, rules.authority, _signed(rules), COMMISSION))
    return bylaws


def _signed(rules: EnforcementRules) -> tuple[str, ...]:
    lacking = {
        events.TicketIssued: not rules.tickets,
        events.FineImposed: not rules.fines,
        events.AccessSuspended: not rules.suspension_citation,
    }
    return tuple(
        name for name, each in events.EVENTS.items() if each.is_signed and not lacking.get(each)
    )


def bylaw_named(town: Town, name: str) -> Bylaw:
    if found := next((each for each in bylaws_of(town) if each.name == name), None):
        return found
    raise Refusal("signers.no_such_bylaw", name=name, field="bylaw")
