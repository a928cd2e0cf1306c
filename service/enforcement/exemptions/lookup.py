"""Finding notices, requests, permits and emergencies."""

import sqlalchemy as sa
from flask import abort

from service.core.installation import Transaction
from service.core.journal.records import find_by_reference
from service.enforcement.exemptions.models import Exemption
from service.toolkit.web import current_installation
from workflows.enforcement.exemptions import REQUESTS, ExemptionKind, ExemptionRules

EXEMPTION = "exemption"
PREFIX = "N"
IS_WAITING = sa.and_(
    Exemption.kind.in_(REQUESTS), Exemption.granted.is_(None), Exemption.withdrawn_at.is_(None)
)


def rules_or_404() -> ExemptionRules:
    return current_installation().town.exemptions or abort(404)


def kind_or_404(name: str) -> ExemptionKind:
    return next((kind for kind in rules_or_404().kinds if kind == name), None) or abort(404)


def exemption_or_404(tx: Transaction, reference: str) -> Exemption:
    rules_or_404()
    return find_by_reference(tx, Exemption, reference) or abort(404)
