"""Findings on an exemption. A release's live in its journal; a case's are events of the case."""

from collections.abc import Sequence

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.issued.comparing import compare
from service.core.journal import entries
from service.enforcement.exemptions import grounds
from service.enforcement.exemptions.grounds import FOUND, Incident
from service.releases.models import Release
from workflows.enforcement.events import Letter
from workflows.enforcement.exemptions import ExemptionRules

_WITHDRAWN = "release_exemption_withdrawn"


def check_finding(tx: Transaction, letter: str | None, rests_on: str, incident: Incident) -> None:
    """For a finding that excuses. It has no letter if it is of an approval to obstruct."""
    letters = tx.town.exemptions.letters.items() if tx.town.exemptions else ()
    if not rests_on and any(each.needs for name, each in letters if name == letter):
        raise Refusal("exemptions.ask_rests_on", field="rests_on")
    grounds.check(tx, incident, letter or "", rests_on)


def compare_finding(tx: Transaction, release: Release) -> None:
    papers = []
    if (line := finding_on(tx, release.id)) and line.details["exempts"]:
        letter, rests_on = line.details["letter"], line.details["rests_on"]
        gaps = grounds.gaps_in(tx, Incident.of(tx, release), letter, rests_on)
        title = tx.phrase("finding_titles", "release", line=line)
        papers.append(grounds.as_issued(tx, f"finding/{line.position}", title, gaps, "release"))
    compare(tx, release.id, papers, family="finding")


def finding_on(tx: Transaction, release_id: int) -> entries.JournalLine | None:
    lines = entries.read(tx, release_id, FOUND, _WITHDRAWN)
    return lines[-1] if lines and lines[-1].kind == FOUND and lines[-1].details else None


def record_finding(
    tx: Transaction,
    rules: ExemptionRules,
    release: Release,
    actor: str,
    *,
    letter: Letter,
    met: Sequence[bool],
    significant_contributor: bool,
    rests_on: str,
    note: str,
) -> None:
    """It changes no class, notice or deadline: § 290-7 excuses the discharge, not the report."""
    exempts = all(met) and not significant_contributor
    conditions = zip(rules.conditions_of(letter), met, strict=True)
    details = {
        "letter": letter,
        "citation": rules.citation + letter,
        "name": rules.letters[letter].name,
        "conditions": [{"words": words, "met": is_met} for words, is_met in conditions],
        "significant_contributor": significant_contributor,
        "exempts": exempts,
        "rests_on": rests_on,
        "note": note,
    }
    if standing := finding_on(tx, release.id):
        if standing.details == details:
            return
        raise Refusal("exemptions.has_finding", release=release)
    if exempts:
        check_finding(tx, letter, rests_on, Incident.of(tx, release))
    entries.append(tx, release.id, FOUND, actor, **details)
    compare_finding(tx, release)


def withdraw_finding(tx: Transaction, release: Release, reason: str, actor: str) -> None:
    if not (standing := finding_on(tx, release.id)):
        raise Refusal("exemptions.no_finding")
    citation = standing.details["citation"]
    entries.append(tx, release.id, _WITHDRAWN, actor, citation=citation, reason=reason)
    compare_finding(tx, release)
