"""What differs with a case's bylaw: its rules, its desk and whose work the case is."""

from flask import abort, g

from service.core.glossary import say
from service.toolkit.web.access import COMMISSION, DESK
from workflows.enforcement.rules import Chapter, EnforcementRules, Violation
from workflows.town.profile import Town

CASE, WETLANDS_CASE = "case", "wetlands_case"
#: The board, the digest and the feed share records out among the offices by their kind.
RECORD_KINDS = {Chapter.STORMWATER: CASE, Chapter.WETLANDS: WETLANDS_CASE}
#: Whoever works some kind of case, which is as much as a route can declare.
CASEWORKERS = tuple({*DESK, *COMMISSION})


def rules_by_chapter(town: Town) -> dict[Chapter, EnforcementRules]:
    wetlands = town.wetlands.enforcement if town.wetlands else None
    found = {Chapter.STORMWATER: town.enforcement, Chapter.WETLANDS: wetlands}
    return {chapter: rules for chapter, rules in found.items() if rules}


def sections_of(town: Town) -> dict[Violation, str]:
    """Every violation that can be charged, with the section that it breaks."""
    return {
        violation: section
        for chapter, rules in rules_by_chapter(town).items()
        for violation, section in rules.violations.items()
        if violation.chapter is chapter
    }


def desk_for(town: Town, violation: Violation) -> str:
    """The key of the body that is reminded, and to which a violator's questions go."""
    return town.wetlands.desk if town.wetlands and violation.is_wetlands else town.desk


def may_work(violation: Violation) -> bool:
    """Whether a case is the caller's to change. All staff can read one."""
    return g.role in (COMMISSION if violation.is_wetlands else DESK)


def require_worker(violation: Violation) -> None:
    if not may_work(violation):
        abort(403, say("case_refusals.other_office"))
