"""What the public fills in: a filing, and what follows it through the private link."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import wtforms
from flask import request

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Installation
from service.core.journal.attachments import has_room
from service.core.journal.idempotency import Once
from service.enforcement.event_log.attachments import FIELD
from service.enforcement.event_log.storage import Paper
from service.enforcement.parties.matching import Named
from service.limits import MEGABYTE
from service.toolkit.web import current_installation
from service.toolkit.web.forms import (
    Choice,
    EmailInput,
    Form,
    LineInput,
    ParagraphsInput,
    PhoneInput,
    Ticks,
    members,
    new_nonce,
)
from service.town.accounts import throttle
from service.town.accounts.throttle import Allowance
from service.wetlands.permits.actions import FilingParticulars
from workflows.common.addresses import network_of
from workflows.wetlands.rules import FilingKind, WetlandsRules
from workflows.wetlands.submissions import SentAs


class PapersForm(Form):
    nonce = wtforms.HiddenField(default=new_nonce)
    papers = wtforms.MultipleFileField()

    def once(self, sender: object, papers: Sequence[Paper]) -> Once:
        """The words are part of the key: someone who goes back and corrects them sends anew."""
        typed = {name: each for name, each in self.data.items() if name not in ("nonce", "papers")}
        files = [hashlib.sha256(each.content).hexdigest() for each in papers]
        nonce = self.nonce.data if self.nonce.raw_data else None
        return Once.of("wetlands", nonce or sender, type(self).__name__, typed, files)


class ApplicationForm(PapersForm):
    concerns = LineInput()
    location = LineInput()
    parcels = ParagraphsInput()
    description = ParagraphsInput(missing=say("apply_refusals.description"))
    plans_follow = Ticks()
    name = LineInput(missing=say("apply_refusals.name"))
    address = LineInput(missing=say("apply_refusals.address"))
    email = EmailInput()
    phone = PhoneInput()
    wants_texts = wtforms.BooleanField()
    owns = Choice({"yes": True, "no": False}, say("apply_refusals.owns_unanswered"))
    owner_name = LineInput()
    owner_address = LineInput()
    owner_email = EmailInput()
    fee = Choice({})

    def __init__(self, kind: FilingKind, rules: WetlandsRules) -> None:
        self.kind = kind
        self.fees = {key: each for key, each in rules.fees.items() if each.kind is kind}
        super().__init__()

    def process(self, *arguments: Any, **options: Any) -> None:
        self.fee.values = members(*self.fees)
        super().process(*arguments, **options)

    def validate(self, extra_validators: Any = None) -> bool:
        super().validate(extra_validators)
        is_certificate, has_owner = self.kind is FilingKind.CERTIFICATE, self.owns.data is False
        will_follow = "yes" in (self.plans_follow.data or ())
        has_plans = any(self.papers.data or ()) or will_follow or is_certificate
        owner_is_given = self.owner_name.data or self.owner_address.data or self.owner_email.data
        faults = {
            "concerns": is_certificate and not self.concerns.data,
            "location": not (self.location.data or self.parcels.data),
            "papers": not has_plans,
            "email": not (self.email.data or self.phone.data),
            "owns": self.owns.data and owner_is_given,
            "owner_name": has_owner and not self.owner_name.data,
            "owner_address": has_owner and not self.owner_address.data,
        }
        for name, is_wrong in faults.items():
            if is_wrong:
                self[name].errors = [say(f"apply_refusals.{name}")]
        return not self.errors

    def particulars(self, parcels: tuple[str, ...]) -> FilingParticulars:
        typed = self.data
        owner = Named(**{key: typed[f"owner_{key}"] for key in ("name", "address", "email")})
        return FilingParticulars(
            description=typed["description"],
            applicant=Named(**{key: typed[key] for key in ("name", "address", "email", "phone")}),
            owner=None if typed["owns"] else owner,
            location=typed["location"],
            parcels=parcels,
            fee=typed["fee"] or "",
            concerns=typed["concerns"] if self.kind is FilingKind.CERTIFICATE else "",
            is_from_public=True,
            wants_texts=typed["wants_texts"],
        )


class SendingForm(PapersForm):
    sent_as = Choice(members(*SentAs), say("apply_refusals.sent_as"))
    words = ParagraphsInput()


_DAY = timedelta(days=1)


def for_filing() -> list[Allowance]:
    network = f"wetlands filings {network_of(request.remote_addr or 'unknown')}"
    return [
        Allowance(network, limits.WETLANDS_FILINGS_PER_NETWORK_PER_HOUR, timedelta(hours=1)),
        Allowance(f"daily {network}", limits.WETLANDS_FILINGS_PER_NETWORK_PER_DAY, _DAY),
        Allowance("wetlands filings", limits.WETLANDS_FILINGS_PER_DAY, _DAY),
    ]


def for_link(token: str) -> list[Allowance]:
    """Its own, so that no stranger can keep a holder from asking for renewal in time."""
    return [Allowance(f"wetlands link {token.lower()}", limits.SENDINGS_PER_LINK_PER_DAY, _DAY)]


@contextmanager
def spending(allowances: list[Allowance], papers: Sequence[Paper]) -> Iterator[None]:
    """Only what is kept counts."""
    with throttle.unless_refused(current_installation(), allowances) as tries:
        tries.extend(_spend_room(current_installation(), papers))
        yield


def _spend_room(installation: Installation, papers: Sequence[Paper]) -> list[int]:
    """Each megabyte is one try, and there must be room for all of them."""
    if not (megabytes := math.ceil(sum(len(each.content) for each in papers) / MEGABYTE)):
        return []
    if not has_room(installation, megabytes * MEGABYTE):
        raise Refusal.worded(installation.renderer.phrase("no_room", "plans"), field=FIELD)
    network = network_of(request.remote_addr or "unknown")
    caps = {
        f"wetlands uploads {network}": limits.PLAN_BYTES_PER_NETWORK_PER_DAY,
        "wetlands uploads": limits.PLAN_BYTES_PER_DAY,
    }
    room = [
        Allowance(name, max(1, cap // MEGABYTE - megabytes + 1), _DAY) for name, cap in caps.items()
    ]
    try:
        return throttle.begin(installation, room * megabytes)
    except throttle.Throttled as error:
        raise Refusal("throttle.no_more_files", field=FIELD) from error
