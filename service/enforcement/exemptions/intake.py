"""Putting a notice, a request, a permit or an emergency on file."""

from dataclasses import asdict, dataclass
from datetime import date, timedelta

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.attachments import file_scan
from service.core.journal.idempotency import Once
from service.core.journal.records import open_record
from service.enforcement.exemptions import messages
from service.enforcement.exemptions.lookup import EXEMPTION, PREFIX
from service.enforcement.exemptions.models import Exemption, Instrument
from service.places.locating import locate
from workflows.enforcement.exemptions import ExemptionKind, ExemptionRules, Pool, dye_failures
from workflows.town.profile import Via

SCAN = "exemption_scan"
_LONGEST = timedelta(days=366 * limits.EXEMPTION_YEARS)


@dataclass(frozen=True, kw_only=True)
class ExemptionParticulars:
    kind: ExemptionKind
    name: str
    first_on: date
    last_on: date | None = None
    via: Via | None = None
    #: For what staff enter later. None is today.
    received_on: date | None = None
    phone: str = ""
    #: None where no box was offered.
    wants_texts: bool | None = None
    email: str = ""
    location: str = ""
    description: str = ""
    need: str = ""
    pool: Pool | None = None
    instrument: Instrument | None = None
    number: str = ""


def take_exemption(
    tx: Transaction,
    rules: ExemptionRules,
    given: ExemptionParticulars,
    actor: str,
    once: Once,
    scan: bytes = b"",
) -> Exemption:
    """A notice that fails a condition is filed all the same: the desk needs to know of it most."""
    if earlier := once.earlier_record_id(tx):
        return tx.session.get_one(Exemption, earlier)
    received_on = given.received_on or tx.today
    _check(tx, given, received_on)
    record = open_record(tx, EXEMPTION, PREFIX)
    is_dye = given.kind is ExemptionKind.DYE
    is_spoken = is_dye and given.via in (Via.PHONE, Via.IN_PERSON)
    exemption = Exemption(
        **{name: value for name, value in vars(given).items() if name != "pool"},
        record=record,
        letter=rules.letter_for(given.kind),
        citation=rules.citation_for(given.kind),
        failures=[*dye_failures(received_on, given.first_on)] if is_dye else [],
        spoken_on=received_on if is_spoken else None,
    )
    exemption.received_on = received_on
    if given.kind in (ExemptionKind.POOL, ExemptionKind.DYE):
        exemption.last_on = given.last_on or given.first_on
    details = asdict(given)
    if pool := given.pool:
        exemption.chlorine_ppm = details["pool"]["chlorine_ppm"] = str(pool.chlorine_ppm)
        exemption.standing_since = pool.standing_since
        exemption.stood_on = pool.stood_on(rules)
        exemption.failures = [*pool.failures(given.first_on, rules)]
    tx.session.add(exemption)
    tx.session.flush()
    once.remember(tx, exemption.id)
    entries.append(tx, exemption.id, "filing_taken", actor, failures=exemption.failures, **details)
    locate(tx, exemption.id, exemption.location)
    if scan:
        add_scan(tx, exemption, scan, actor)
    if exemption.via:
        messages.send_receipt(tx, exemption)
        messages.tell_desk(tx, exemption)
    return exemption


def add_scan(tx: Transaction, exemption: Exemption, scan: bytes, actor: str) -> None:
    file_scan(tx, exemption.id, SCAN, exemption.reference, scan, actor)


def check_span(first_on: date, last_on: date | None) -> None:
    if last_on and last_on < first_on:
        raise Refusal("web.days_reversed", field="last_on")
    if last_on and last_on - first_on > _LONGEST:
        raise Refusal("exemptions.too_long", field="last_on")


def check_past(tx: Transaction, day: date, field: str) -> None:
    if day > tx.today:
        raise Refusal("exemptions.in_future", field=field)
    if tx.today - day > _LONGEST:
        raise Refusal("exemptions.too_long_ago", field=field)


def check_start(tx: Transaction, first_on: date) -> None:
    if (first_on - tx.today).days > limits.EXEMPTION_DAYS_AHEAD:
        raise Refusal("exemptions.too_far_ahead", field="first_on")


def _check(tx: Transaction, given: ExemptionParticulars, received_on: date) -> None:
    check_past(tx, received_on, "received_on")
    check_start(tx, given.first_on)
    if given.first_on < tx.today or given.kind is ExemptionKind.EMERGENCY:
        check_past(tx, given.first_on, "first_on")
    if given.via is Via.WEB and given.first_on < received_on:
        raise Refusal("exemptions.has_passed", field="first_on")
    check_span(given.first_on, given.last_on)
    days = ((given.last_on or given.first_on) - given.first_on).days + 1
    if given.kind in (ExemptionKind.POOL, ExemptionKind.DYE) and days > limits.POOL_OR_DYE_DAYS:
        raise Refusal("exemptions.too_many_days", field="last_on")
    if given.pool:
        check_past(tx, given.pool.standing_since, "standing_since")
