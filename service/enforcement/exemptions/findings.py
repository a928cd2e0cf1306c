"""Findings on an exemption. A release's live in its journal; a case's are events of the case."""

import re
from collections.abc import Sequence
from datetime import date

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import find_by_reference
from service.enforcement.exemptions.lookup import PREFIX
from service.enforcement.exemptions.models import Exemption
from service.releases.models import Release
from workflows.enforcement.events import Letter
from workflows.enforcement.exemptions import ExemptionRules

_FOUND, _WITHDRAWN = "release_exemption_found", "release_exemption_withdrawn"
_REFERENCE = re.compile(rf"\b{PREFIX}-\d{{4}}-\d+\b", re.IGNORECASE)


def check_finding(tx: Transaction, letter: str | None, rests_on: str, on: date) -> None:
    """For a finding that excuses. It has no letter if it is of an approval to obstruct."""
    if objection := objection_to(tx, letter, rests_on, on):
        raise Refusal.worded(objection, field="rests_on")


def objection_to(tx: Transaction, letter: str | None, rests_on: str, on: date) -> str:
    """Words that name no record of ours stand as they are: not every paper is in Spillwire."""
    letters = tx.town.exemptions.letters.items() if tx.town.exemptions else ()
    if not rests_on and any(each.needs for name, each in letters if name == letter):
        return say("exemptions.ask_rests_on")
    for reference in _REFERENCE.findall(rests_on):
        exemption = find_by_reference(tx, Exemption, reference)
        if fault := _fault(exemption, letter or "", on):
            context = {"reference": reference.upper(), "exemption": exemption, "letter": letter}
            return tx.phrase("cannot_rest_on", fault, **context)
    return ""


def _fault(exemption: Exemption | None, letter: str, on: date) -> str | None:
    if not exemption:
        return "unknown"
    if exemption.letter != letter:
        return "other_letter"
    if not exemption.can_support:
        return exemption.state
    return "not_begun" if on < exemption.first_on else None


def finding_on(tx: Transaction, release_id: int) -> entries.JournalLine | None:
    lines = entries.read(tx, release_id, _FOUND, _WITHDRAWN)
    return lines[-1] if lines and lines[-1].kind == _FOUND and lines[-1].details else None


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
        check_finding(tx, letter, rests_on, tx.today)
    entries.append(tx, release.id, _FOUND, actor, **details)


def withdraw_finding(tx: Transaction, release: Release, reason: str, actor: str) -> None:
    if standing := finding_on(tx, release.id):
        citation = standing.details["citation"]
        entries.append(tx, release.id, _WITHDRAWN, actor, citation=citation, reason=reason)
