"""The visitor's e-mail, which is taken in as one that SendGrid posts would be."""

from email.message import EmailMessage
from email.utils import make_msgid

from service.app.demo.sandbox import SandboxMessage
from service.core.installation import Installation
from service.core.outbox.models import Message
from service.core.outbox.reply_addresses import reply_address
from service.core.providers.sending import Channel
from service.releases.inbound_mail.posts import Delivery
from service.releases.inbound_mail.receiving import receive_mail


def send_email(
    installation: Installation, sender: str, subject: str, body: str, to: str = ""
) -> int | None:
    """Returns the id of the record that it was about. The sender's domain has signed it."""
    to, mail = to or installation.settings.spill_address, EmailMessage()
    domain = sender.partition("@")[2]
    mail["From"], mail["To"], mail["Subject"] = sender, to, subject
    mail["Message-ID"] = make_msgid(domain=domain)
    mail.set_content(body)
    with installation.writing() as tx:
        item = SandboxMessage(at=tx.now, channel=Channel.EMAIL, address=sender, own=True)
        item.subject, item.text = subject, body
        tx.session.add(item)
    delivery = Delivery(mail.as_bytes(), (to,), sender, dkim=f"{{@{domain} : pass}}")
    return receive_mail(installation, delivery)


def reply_to(installation: Installation, item_id: int, body: str) -> int | None:
    """As whoever got that e-mail."""
    with installation.reading() as tx:
        item = tx.session.get_one(SandboxMessage, item_id)
        message = tx.find(Message, item.message_id)
        sender, subject = item.address, f"Re: {item.subject.removeprefix('Re: ')}"
        to = reply_address(tx, message) if message else ""
    return send_email(installation, sender, subject, body, to)
