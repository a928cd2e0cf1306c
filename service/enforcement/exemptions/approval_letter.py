"""The written approval."""

from flask import abort

from service.core.installation import Transaction
from service.enforcement.exemptions.models import Filing
from service.releases.pdfs import ReleasePaper


def approval_letter(tx: Transaction, filing: Filing) -> ReleasePaper:
    if not filing.granted:
        abort(404, "No approval has been granted, so there is no letter.")
    context = {"filing": filing, "now": tx.now}
    return ReleasePaper("approval_letter", f"{filing.reference}-approval.pdf", context)
