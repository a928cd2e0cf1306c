"""The written approval."""

from flask import abort

from service.core.installation import Transaction
from service.enforcement.exemptions.models import Exemption
from service.releases.pdfs import ReleasePaper


def approval_letter(tx: Transaction, exemption: Exemption) -> ReleasePaper:
    if not exemption.granted:
        abort(404)
    context = {"exemption": exemption, "now": tx.now}
    return ReleasePaper("approval_letter", f"{exemption.reference}-approval.pdf", context)
