"""What differs with the bylaw that a case is under: its rules, its desk and its kind of record."""

from workflows.enforcement.rules import Chapter, EnforcementRules, Violation
from workflows.town.profile import Town

CASE, WETLANDS_CASE = "case", "wetlands_case"
#: The board, the digest and the feed share records out among the offices by their kind.
RECORD_KINDS = {Chapter.STORMWATER: CASE, Chapter.WETLANDS: WETLANDS_CASE}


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
