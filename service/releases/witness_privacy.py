"""What the holder of a link or a phone is shown of a release.

The person accused gets nothing that a bystander wrote or sent. An address that somebody typed may
be a stranger's, whatever its holder says, so it gets the report without who made it.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, cast

from service.core.installation import Transaction
from service.core.journal import entries
from service.places.locating import place_of
from service.places.models import Place
from service.releases import pdfs
from service.releases.facility_matching import MATCHED
from service.releases.issued_papers import PARTY_NAMED, PARTY_WITHDRAWN, signings
from service.releases.link_holders import LETTER
from service.releases.lookup import former
from service.releases.masking import (
    Hide,
    hiding_clues,
    hiding_identity,
    masked,
    masked_line,
    nameless,
)
from service.releases.models import Confirmation, Release
from service.releases.pdfs import ReleasePaper
from service.town.facilities.models import Facility
from workflows.releases.facility_matching import address_key
from workflows.town.profile import Via

#: As the journal names them.
REPORTER, PARTY = "the reporter", "the person responsible"
#: All else is withheld, so that what the record gains later is not disclosed by oversight.
_NOT_THE_REPORTERS = ("delivery_statuses", "confirmation", "retention", "now")
_TOLD = ("description", "location", "amount")


def is_bystanders(tx: Transaction, release: Release) -> bool:
    """Someone who has not said is taken for one, unless the record is nobody else's to keep."""
    if release.reporter_responsible is not None:
        return not release.reporter_responsible
    if not (facility := _facility_of(tx, release)):
        named = {row.address for row in release.correspondents if row.of_party and not row.muted}
        return bool(release.party_name) and not named & _addresses_of(release)
    theirs = {address for each in facility.people for address in (each.phone, each.email)}
    return not theirs & _addresses_of(release)


class WholeView:
    """For the browser or the phone that sent the report."""

    def __init__(self, tx: Transaction, release: Release, holder: str | None = None) -> None:
        self._tx, self._release, self._holder = tx, release, holder

    @cached_property
    def release(self) -> Release:
        """Only for showing."""
        return self._release

    @property
    def place(self) -> Place | None:
        return place_of(self._tx, self._release.id)

    def hide(self, words: str) -> str:
        return words

    def unmasked(self, said: Mapping[str, str]) -> dict[str, str]:
        """What a form showed masked, and was sent back unchanged, stands for the true words."""
        return dict(said)

    def site_record(self) -> ReleasePaper:
        return pdfs.site_record(self._tx, self._release)

    def confirmation(self, confirmation_id: int) -> ReleasePaper:
        paper = pdfs.confirmation(self._tx, self._release, confirmation_id)
        rows = self._rows()
        signed = next(row for row in rows["confirmations"] if row.id == confirmation_id)
        return replace(paper, context=paper.context | rows | {"signed": signed})

    def _rows(self) -> dict[str, Any]:
        seen = self.release
        rows = {"additions": list(seen.additions), "confirmations": list(seen.confirmations)}
        return {"release": seen, **rows}


class _GuardedView(WholeView):
    def __init__(self, tx: Transaction, release: Release, holder: str | None = None) -> None:
        super().__init__(tx, release, holder)
        self._lines = entries.read(tx, release.id)
        self._identity = hiding_identity(release, self._lines)
        self._clues = hiding_clues(release, self._lines)
        signed = signings(release, self._lines)
        self._signed = [(row, line) for row, line in signed if row in release.confirmations]

    def hide(self, words: str) -> str:
        return self._clues(words)


class NamelessView(_GuardedView):
    """The report, without who made it or where they stood."""

    @cached_property
    def release(self) -> Release:
        release = self._release
        confirmations = []
        for row, line in self._signed:
            is_own = self._holder and line.details.get("holder") == self._holder
            other = REPORTER if line.actor == REPORTER else self._identity(row.signed_by)
            signer = row.signed_by if is_own else other
            confirmations.append(masked(row, self._identity, signed_by=signer, **self._told(row)))
        seen = nameless(
            release,
            self._identity,
            **self._told(release),
            facility_name=release.facility_name,
            party_name=release.party_name,
            additions=[masked(each, self._clues) for each in release.additions],
            confirmations=confirmations,
        )
        return cast(Release, seen)

    def _told(self, row: Release | Confirmation) -> dict[str, str]:
        """The place is searched for the whole name only, since a surname may be a street's."""
        return {"description": self.hide(row.description), "amount": self.hide(row.amount)}

    @property
    def place(self) -> Place | None:
        place = super().place
        return None if place and place.pin else place

    def unmasked(self, said: Mapping[str, str]) -> dict[str, str]:
        shown, stored = ([each, *each.confirmations[-1:]] for each in (self.release, self._release))
        true = {
            (name, *getattr(seen, name).split()): getattr(row, name)
            for seen, row in zip(shown, stored, strict=True)
            for name in (*_TOLD, "actions_taken", "prevention")
            if hasattr(row, name)
        }
        return {name: true.get((name, *words.split()), words) for name, words in said.items()}

    def site_record(self) -> ReleasePaper:
        record = super().site_record()
        whole = record.context
        context = {key: whole[key] for key in _NOT_THE_REPORTERS} | {
            **self._rows(),
            "first_words": self.hide(whole["first_words"]),
            "corrections": [masked_line(line, self._clues) for line in whole["corrections"]],
            "findings": {work: masked(row, self._clues) for work, row in whole["findings"].items()},
        }
        return replace(record, context=context)


class AccusedView(_GuardedView):
    """The material, amount, water and time of a bystander's report, and what the accused added."""

    @cached_property
    def release(self) -> Release:
        release, facility = self._release, _facility_of(self._tx, self._release)
        instead: dict[str, Any] = {"description": "", "location": self._own_address(), "amount": ""}
        instead |= {"facility_name": facility.name} if facility else {}
        hers = (line.details.get("prevention") for line in self._lines if line.actor == REPORTER)
        if self._is_anothers and release.prevention in hers:
            instead["prevention"] = ""
        # Never masked, or a name could be tried until one was.
        for name in ("location", "amount", "facility_name", "prevention"):
            if self._is_own(name):
                instead[name] = getattr(release, name)
        seen = nameless(
            release,
            self._clues,
            **instead,
            party_name=release.party_name,
            party_address=release.party_address,
            additions=[
                each for each in release.additions if ("text", each.text) in self._own_words
            ],
            confirmations=[self._unquoted(row, str) for row in self._own_confirmations()],
        )
        return cast(Release, seen)

    @property
    def place(self) -> Place | None:
        return None

    def site_record(self) -> ReleasePaper:
        record = super().site_record()
        words, withheld = (self._tx.phrase("operators_copy", k) for k in ("words", "withheld"))
        is_anothers = self._is_anothers
        own, findings = self._own_confirmations(), record.context["findings"]
        confirmations = [
            self._unquoted(row, str if row in own or not is_anothers else self._clues, words)
            for row, line in self._signed
            if not (is_anothers and line.actor == REPORTER)
        ]
        context = {key: record.context[key] for key in _NOT_THE_REPORTERS} | {
            "release": masked(self.release, str, location=self.release.location or withheld),
            "first_words": words,
            "additions": [],
            "corrections": [],
            "findings": {work: masked(each, self._clues) for work, each in findings.items()},
            "confirmations": confirmations,
        }
        return replace(record, context=context)

    @property
    def _is_anothers(self) -> bool:
        """Until then, a reporter who signs may be the operator, and the record keeps their part."""
        return self._release.reporter_responsible is False or bool(self._release.party_name)

    @cached_property
    def _predecessor_left(self) -> int:
        """Where in the journal another party's naming was taken back. Their words are theirs."""
        mine = self._release.party_name
        withdrawn = (line for line in self._lines if line.kind == PARTY_WITHDRAWN)
        return max((line.position for line in withdrawn if line.details["name"] != mine), default=0)

    @cached_property
    def _own_words(self) -> set[tuple[str, str]]:
        return {
            (name, value)
            for line in self._lines[self._predecessor_left :]
            if line.actor == PARTY and line.kind in ("amended", "confirmed", "prevention_recorded")
            for name, value in line.details.items()
            # A signature may have been put under words that the form had filled in.
            if isinstance(value, str) and not (line.kind == "confirmed" and name in _TOLD)
        }

    def _is_own(self, fact: str) -> bool:
        return (fact, getattr(self._release, fact)) in self._own_words

    def _own_address(self) -> str:
        """The place is told only if it is theirs: any other may be the bystander's home."""
        release, facility = self._release, _facility_of(self._tx, self._release)
        theirs = (facility.address if facility else "", *re.split("[\n,]", release.party_address))
        key = address_key(release.location) or None
        return next((each.strip() for each in theirs if address_key(each) == key), "")

    def _own_confirmations(self) -> list[Confirmation]:
        """Those that they signed, or that staff took from them once they were named."""
        since = self._lines[self._predecessor_left :]
        named = [line.position for line in since if line.kind == PARTY_NAMED]
        return [
            row
            for row, line in self._signed
            if line.actor != REPORTER and line.position > self._predecessor_left
            if line.details.get("holder") not in _addresses_of(self._release)
            if line.actor == PARTY or (named and line.position > named[0])
        ]

    def _unquoted(self, row: Confirmation, hide: Hide, words: str = "") -> Any:
        """Without what its form had filled in from the bystander's report."""
        corrections = [line for line in self._lines if "changes" in line.details]
        said = set(former(corrections, *_TOLD))
        for line in self._lines:
            if line.kind == "amended":
                said.add(line.details.get("was", {}).get("location", ""))
        said |= {getattr(self._release, name) for name in _TOLD if not self._is_own(name)}
        said |= set(map(self._identity, said))
        instead = {"description": words, "location": self._own_address(), "amount": ""}
        copied = {name: instead[name] for name in _TOLD if getattr(row, name) in said}
        return masked(row, hide, **copied)


def view_for(tx: Transaction, release: Release, holder: str) -> WholeView:
    """`holder` is a link's, or the number that a text came from."""
    row = next((each for each in release.correspondents if each.address == holder), None)
    if holder == LETTER or (row and row.of_party):
        # A letter's holder who renames the facility, and so undoes its match, learns no more.
        is_unsaid = release.reporter_responsible is None and not release.party_name
        was_matched = (
            is_unsaid and not release.facility_id and entries.read(tx, release.id, MATCHED)
        )
        view = AccusedView if was_matched or is_bystanders(tx, release) else NamelessView
        return view(tx, release, holder)
    if not holder or any(
        (line.details.get("via"), line.details.get(address)) == (via, holder)
        for line in entries.read(tx, release.id, "reported")
        for via, address in ((Via.TEXT, "reporter_phone"), (Via.EMAIL, "reporter_email"))
    ):
        return WholeView(tx, release, holder)
    return NamelessView(tx, release, holder)


def view_for_operator(tx: Transaction, release: Release) -> WholeView:
    """For papers that go to whoever runs the site."""
    return (AccusedView if is_bystanders(tx, release) else WholeView)(tx, release)


def operators_copy(tx: Transaction, release: Release) -> ReleasePaper:
    return view_for_operator(tx, release).site_record()


def confirmation_to_file(tx: Transaction, release: Release, confirmation_id: int) -> ReleasePaper:
    """The person accused can download their own."""
    view = view_for_operator(tx, release)
    is_theirs = any(row.id == confirmation_id for row in view.release.confirmations)
    return (view if is_theirs else WholeView(tx, release)).confirmation(confirmation_id)


def _addresses_of(release: Release) -> set[str]:
    return {release.reporter_phone, release.reporter_email} - {""}


def _facility_of(tx: Transaction, release: Release) -> Facility | None:
    return tx.session.get(Facility, release.facility_id) if release.facility_id else None
