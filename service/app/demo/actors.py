"""What the invented people do. Each act goes through the action that a real person's would."""

import secrets
from datetime import timedelta
from functools import partial

import sqlalchemy as sa

from service.app.demo.invented import CLERK, INVENTED
from service.app.demo.sandbox import SandboxMessage
from service.app.demo.worker import DemoWorker
from service.core.installation import Installation, Transaction
from service.core.providers.sending import Channel
from service.releases import confirmations
from service.releases.inbound_sms.models import InboundText
from service.releases.inbound_sms.receiving import receive_text
from service.releases.inbound_sms.replies import IncomingText
from service.releases.intake import Report, report_release
from service.releases.models import Release
from workflows.town.profile import Via

_REPORTED_BY = {
    Via.WEB: "the reporter",
    Via.EMAIL: "the reporter",
    Via.API: "Dispatch software (invented)",
}


def send_text(installation: Installation, phone: str, body: str) -> int | None:
    """Returns the id of the record that the text was about, if there was one."""
    sid = f"sandbox-{secrets.token_hex(16)}"
    with installation.writing() as tx:
        replies = receive_text(tx, IncomingText(sid, phone, body))
        sms = partial(SandboxMessage, at=tx.now, channel=Channel.SMS, address=phone)
        tx.session.add(sms(text=body, own=True))
        tx.session.add_all(sms(text=reply) for reply in replies)
        return tx.session.scalar(sa.select(InboundText.record_id).filter_by(sid=sid))


def report(installation: Installation, said: Report) -> int | None:
    if said.via is Via.TEXT:
        release_id = send_text(installation, said.reporter_phone, said.description)
        if said.reporter_responsible is not None:
            answer = "MINE" if said.reporter_responsible else "SAW"
            send_text(installation, said.reporter_phone, answer)
        return release_id
    actor = _REPORTED_BY.get(said.via, CLERK)
    with installation.writing() as tx:
        return report_release(tx, said, actor).id


def confirm(tx: Transaction, release_id: int | None, name: str) -> None:
    release = tx.session.get_one(Release, release_id)
    confirmations.confirm(tx, release, INVENTED.statements[name], "link", "the reporter")


def acknowledge(worker: DemoWorker, release_id: int | None) -> None:
    """Each body that must answer does so, a minute after the last."""
    installation = worker.installation
    with installation.reading() as tx:
        release = tx.session.get_one(Release, release_id)
        if not release.urgent_since:
            return
        reference = release.reference
    for contact in INVENTED.contacts:
        if contact.step == 1 and contact.body in installation.town.escalation.must_acknowledge:
            worker.run_until(installation.clock.now() + timedelta(minutes=1))
            send_text(installation, contact.phone, f"ACK {reference}")
