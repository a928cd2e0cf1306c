"""Finding filings."""

import sqlalchemy as sa
from flask import abort

from service.core.installation import Transaction
from service.core.journal.records import find_by_reference
from service.enforcement.exemptions.models import Filing
from service.toolkit.web import current_installation
from workflows.enforcement.exemptions import REQUESTS, ExemptionKind, ExemptionRules

EXEMPTION = "exemption"
PREFIX = "N"
IS_WAITING = sa.and_(
    Filing.kind.in_(REQUESTS), Filing.granted.is_(None), Filing.withdrawn_at.is_(None)
)


def rules_or_404() -> ExemptionRules:
    return current_installation().town.exemptions or abort(404)


def kind_or_404(name: str) -> ExemptionKind:
    return next((kind for kind in rules_or_404().kinds if kind == name), None) or abort(404)


def find_filing(tx: Transaction, reference: str) -> Filing | None:
    return find_by_reference(tx, Filing, reference)


def filing_or_404(tx: Transaction, reference: str) -> Filing:
    rules_or_404()
    return find_filing(tx, reference) or abort(404, "No notice or request has that reference.")
