"""Finding what an address or a form names."""

from flask import abort, request

from service.core.glossary import say
from service.core.installation import Row, Transaction
from service.core.journal.records import find_by_reference
from service.releases.lookup import release_or_404
from service.releases.retention.audits import Subject, subject_of
from service.releases.retention.models import Audit
from service.town.facilities.lookup import surviving
from service.town.facilities.models import Facility


def row_or_404(tx: Transaction, model: type[Row], key: int) -> Row:
    return tx.find(model, key) or abort(404)


def audit_or_404(tx: Transaction, reference: str) -> Audit:
    return find_by_reference(tx, Audit, reference) or abort(404, say("audit_pages.not_found"))


def named_facility(tx: Transaction) -> Facility | None:
    if "facility" not in request.values:
        return None
    return surviving(tx, row_or_404(tx, Facility, request.values.get("facility", 0, type=int)))


def named_subject(tx: Transaction) -> Subject:
    release = request.values.get("release", "")
    return named_facility(tx) or subject_of(tx, release_or_404(tx, release))
