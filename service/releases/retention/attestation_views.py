"""The operator's private page, on which they say whether each record is on site."""

from datetime import timedelta

from flask import Blueprint, abort, redirect, url_for
from flask.typing import ResponseReturnValue

from service.core.installation import Transaction
from service.core.journal.private_links import find_link
from service.core.languages import current
from service.releases import reporter_messages
from service.releases.retention import audit_reminders, audits
from service.releases.retention.forms import AttestationForm
from service.releases.retention.models import Audit, AuditItem
from service.releases.retention.record_keepers import OPERATOR, answers_for, language_at, people_at
from service.releases.witness_privacy import operators_copy
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.forms import form_page
from service.toolkit.web.languages import follow_record

# Ends as a reporter's link does, so that it is hidden from staff in the same way.
blueprint = Blueprint("attesting", __name__, url_prefix="/audit/r/<token>")

#: Time to print a lost record and say so.
_OPEN_AFTER_SETTLED = timedelta(days=90)


@blueprint.route("", methods=["GET", "POST"])
@allow(Caller.LINK)
def show(token: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        form = AttestationForm.about(item.release for item in _open_link(tx, token)[1])

    def sign(tx: Transaction) -> None:
        audit, items = _open_link(tx, token)
        form.check_against(items)
        audits.attest(tx, audit, form.answers, form.data["signed_by"], OPERATOR)

    if form.saves(sign):
        return redirect(url_for(".show", token=token, sent=1), 303)
    with current_installation().reading() as tx:
        audit, items = _open_link(tx, token)
        return form_page(
            "pages/retention/attest.html",
            form if form.errors else form.filled(form.values_of(items)),
            token=token,
            audit=audit,
            items=items,
            now=tx.now,
            owed=audit_reminders.owed_of(tx, audit),
        )


@blueprint.post("/language")
@allow(Caller.LINK)
def language(token: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        link = find_link(tx, audit_reminders.LINK_PURPOSE, token) or abort(404)
        code = current().code
        for item in _open_link(tx, token)[1]:
            if any(row.address == link.holder for row in item.release.correspondents):
                reporter_messages.set_language(tx, item.release, link.holder, code)
        for person in people_at(tx, link.holder):
            person.language = code
    return redirect(url_for(".show", token=token), 303)


@blueprint.get("/<reference>.pdf")
@allow(Caller.LINK)
def site_record(token: str, reference: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        theirs = {item.release.reference: item.release for item in _open_link(tx, token)[1]}
        document = operators_copy(tx, theirs.get(reference) or abort(404))
    return document.response(current_installation())


def _open_link(tx: Transaction, token: str) -> tuple[Audit, list[AuditItem]]:
    """It shows what its holder answers for today, so it dies when they leave the facility."""
    link = find_link(tx, audit_reminders.LINK_PURPOSE, token) or abort(404)
    audit = tx.session.get_one(Audit, link.record_id)
    owed = audit_reminders.owed_of(tx, audit)
    settled_at = owed and (owed.met_at or owed.waived_at or owed.cancelled_at)
    items = [
        item
        for item in audit_reminders.live_items(tx, audit)
        if answers_for(tx, link.holder, item.release)
    ]
    if not items or (settled_at and tx.now - settled_at > _OPEN_AFTER_SETTLED):
        abort(404)
    theirs = language_at(tx, link.holder, [item.release for item in items])
    follow_record(theirs, offer=url_for(".language", token=token))
    return audit, items
