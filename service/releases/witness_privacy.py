"""Keeping a bystander's identity from the facility that they reported."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, cast

from service.core.installation import Transaction
from service.core.journal.entries import JournalLine
from service.releases.lookup import corrections_of
from service.releases.models import Confirmation, Release
from service.releases.pdfs import ReleasePaper, site_record
from service.town.facilities.models import Facility
from workflows.releases.facility_matching import address_key

#: All else is withheld, so that what the record gains later is not disclosed by oversight.
_NOT_THE_REPORTERS = ("delivery_statuses", "confirmation", "retention", "now")


def is_bystanders(tx: Transaction, release: Release) -> bool:
    """Someone who has not said is taken for one, unless the record is nobody else's to keep."""
    if release.reporter_responsible is not None:
        return not release.reporter_responsible
    if not (facility := _facility_of(tx, release)):
        return bool(release.party_name)
    theirs = {address for each in facility.people for address in (each.phone, each.email)}
    return not (theirs - {""}) & {release.reporter_phone, release.reporter_email}


def operators_copy(tx: Transaction, release: Release) -> ReleasePaper:
    """A site record without a bystander's details, or the words by which they could be known."""
    record = site_record(tx, release)
    if not is_bystanders(tx, release):
        return record
    words, withheld = (tx.phrase("operators_copy", k) for k in ("words", "withheld"))
    facility = _facility_of(tx, release)
    there = facility.address if facility else ""
    is_there = address_key(release.location) == (address_key(there) or None)
    instead = {"description": words, "location": there if is_there else withheld, "amount": ""}
    personal = _personal(release, record.context["corrections"])
    told = (release, _Censored(release, personal))
    said = {record.context["first_words"], *(getattr(t, field) for t in told for field in instead)}
    findings = record.context["findings"]

    def signed(row: Confirmation) -> _Censored:
        # Its form began with the report's words. A signer who may be the reporter keeps their name.
        copied = {field: instead[field] for field in instead if getattr(row, field) in said}
        is_anothers = release.reporter_responsible is False or release.party_name
        return _Censored(row, personal if is_anothers else (), **copied)

    named = {"facility_name": facility.name} if facility else {}
    context = {key: record.context[key] for key in _NOT_THE_REPORTERS} | {
        "release": _Censored(release, personal, **instead, **named),
        "first_words": words,
        "additions": [],
        "corrections": [],
        "findings": {work: _Censored(each, personal) for work, each in findings.items()},
        "confirmations": [signed(row) for row in record.context["confirmations"]],
    }
    return replace(record, context=context)


def for_party(tx: Transaction, release: Release) -> Release:
    """For the pages of someone who must read the report to confirm it, but not who made it."""
    if not is_bystanders(tx, release):
        return release
    personal = _personal(release, corrections_of(tx, release))
    additions = [_Censored(each, personal) for each in release.additions]
    return cast(Release, _Censored(release, personal, additions=additions))


def _facility_of(tx: Transaction, release: Release) -> Facility | None:
    return tx.session.get(Facility, release.facility_id) if release.facility_id else None


def _personal(release: Release, corrections: list[JournalLine]) -> list[str]:
    """Patterns for their name, e-mail and phone, past or present, however it is punctuated."""

    def ever(fact: str) -> Iterable[str]:
        was = (line.details["changes"].get(fact, {}).get("was") for line in corrections)
        return filter(None, (getattr(release, fact), *was))

    words = sorted((*ever("reporter_email"), *ever("reporter_name")), key=len, reverse=True)
    numbers = (re.findall(r"\d", each)[-10:] for each in ever("reporter_phone"))
    patterns = [rf"(?<!\w){re.escape(each)}(?!\w)" for each in words]
    return patterns + [r"\D{0,3}".join(digits) for digits in numbers if digits]


class _Censored:
    """Reads like the row, but for the values given `instead` and the patterns in its text."""

    def __init__(self, row: object, patterns: Iterable[str], **instead: object) -> None:
        vars(self).update(instead)
        self._row = row
        self._hidden = re.compile("|".join(patterns) or r"(?!)", re.IGNORECASE)

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._row, name)
        return self._hidden.sub("[…]", value) if type(value) is str else value
